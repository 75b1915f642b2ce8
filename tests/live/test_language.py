"""Every text comes from the catalogue. In a language without Latin letters, no page or prompt has one."""

import json
import re
import string
from html.parser import HTMLParser

import pytest
from playwright.sync_api import expect

import ltflab
from ltf_market.study.reading import load_study
from ltf_market.wording.catalogue import PLACEHOLDER, built_in
from otree_project import screens
from tests.live.browsing import await_page, await_period, enter, go_on, open_page
from tests.live.gallery import NEWS_ECONOMY, pages_of
from tests.live.harness import Served
from tests.studies import design, models, people, rules, write_study

KINDS = ["positive", "negative", "bubble", "cobweb", "new_keynesian", "news.py"]
_CYRILLIC = str.maketrans(string.ascii_letters, "абцдефгхийклмнопярстувшжыз" * 2)


def marked(text):
    return re.sub(
        f"{PLACEHOLDER.pattern}|[A-Za-z]", lambda at: at[0] if at[0][1:] else at[0].translate(_CYRILLIC), text
    )


def marked_study(folder, kind, *seats, session=None, **settings):
    entries = built_in("en") | {"names.short_run": "near", "names.long_run": "far"}
    (folder / "wording").mkdir(exist_ok=True)
    lines = (f"{name} = {json.dumps(marked(entry))}\n" for name, entry in entries.items())
    (folder / "wording" / "text.toml").write_text("".join(lines))
    own_words = re.sub(r'"([A-Z][^"]*|fund)"', lambda at: marked(at[0]), NEWS_ECONOMY)
    (folder / "news.py").write_text(own_words, encoding="utf-8")
    scale = {"type": "scale", "options": [marked("no"), marked("yes")], "required": True}
    questions = [{"name": "sure", "text": marked("Sure?"), "ask": "both", **scale}]
    session = {"currency": "₿", "show_up_fee": 4} | (session or {})
    settings = {"periods": 6, "language": "xx", "wording": "wording", "questions": questions} | settings
    return write_study(folder / f"{kind}.toml", design(*seats, kind=kind, session=session, **settings))


class _Words(HTMLParser):
    """Whatever a person can come to see or hear: text, labels, and what the scripts are given to show."""

    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_data(self, data):
        self.found.append(data)

    def handle_starttag(self, tag, attributes):
        shown = ("aria-label", "alt", "title", "placeholder", "data-running", "data-over", "data-text")
        self.found += [PLACEHOLDER.sub("", value) for name, value in attributes if name in shown]
        self.found += [
            json.loads(value)["axisLabel"] or "" for name, value in attributes if name == "data-chart"
        ]


def latin_in(*texts):
    return {word for text in texts for word in re.findall("[A-Za-z][A-Za-z_]*|[{}]", text)}


def test_no_page_of_any_economy_has_unmarked_text(tmp_path):
    mixed = [people(2), models(count=2), rules(count=2)]
    studies = [
        marked_study(tmp_path, "positive", people(6)),
        marked_study(tmp_path, "negative", *mixed, disclosure="possible", session={"seating": "arrival"}),
        *(marked_study(tmp_path, kind, *mixed, standin={"kind": "rule"}) for kind in KINDS[2:]),
    ]
    for kind, pages in zip(KINDS, pages_of(tmp_path, *studies), strict=True):
        assert len(pages) > 50
        found = {name: latin_in(*_Words(page).found) for name, page in pages.items()}
        assert {name: words for name, words in found.items() if words} == {}, kind


@pytest.mark.parametrize("kind", KINDS)
def test_no_prompt_of_any_economy_has_unmarked_text(tmp_path, fake, kind):
    """The first reply of each call is refused, so that the complaints are sent too."""
    study = marked_study(tmp_path, kind, models(fake.url, 1), rules(count=1), periods=3)
    names = [each.name for each in load_study(study).plans()[0].outline.variables]
    keys = {"reasoning", "answer", *(names if names[1:] else ["predictedValue"])}
    good, low = (json.dumps(dict.fromkeys(keys, number) | {"reasoning": "-"}) for number in (5, -1000))
    replies = iter(["?", good, "{}", good, low])
    fake.respond = lambda _: next(replies, good)
    ltflab.simulate(study, out=tmp_path / "out")
    sent = {
        each["content"]
        for request in fake.requests
        for each in request["messages"]
        if each["role"] != "assistant"
    }
    assert len(fake.requests) >= 2 * 3
    assert latin_in(*sent) - keys - {"{", "}"} == set()


@pytest.mark.slow
def test_what_the_server_and_the_scripts_add_is_marked_too(browser, tmp_path):
    def seen():
        assert latin_in(*_Words(page.content()).found) <= {"P"}  # as in P7

    session = {"timeout_seconds": 600}
    path = marked_study(tmp_path, "positive", people(1), rules(count=5), periods=3, session=session)
    with Served(tmp_path, path) as served:
        study = served.run.study
        for address in (
            f"/join/{served.run.join_code}?participant_label=<",
            "/ltflab/instructions/0",
            "/p/0/market/Forecast/6",
        ):
            page = open_page(browser, served.url + address)
            seen()
        page = open_page(browser, f"{served.url}/join/{served.run.join_code}")
        for name in ("join", "consent", "instructions", "quiz"):
            await_page(page, name)
            seen()
            for item, right in (
                screens.right_answers(study, study.plans()[0]).items() if name == "quiz" else ()
            ):
                page.check(f"[name={item}][value='{right}']")
            go_on(page)
        await_period(page, 1)
        page.locator("a[data-help]").last.click()
        expect(page.locator("dialog .payoffs")).to_be_visible()
        seen()
        page.keyboard.press("Escape")
        await_period(page, 1)
        enter(page, "50")
        await_period(page, 2)
        enter(page, "5000")
        expect(page.locator(".question")).to_contain_text("5000")
        seen()
        served.intervene("end").raise_for_status()
        for name in ("result", "questionnaire"):
            await_page(page, name)
            seen()
            if name == "questionnaire":
                page.check("[name=sure][value='3']")
            go_on(page)
        await_page(page, "end")
        seen()
    assert page.troubles == []
