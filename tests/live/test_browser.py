"""The participants' pages, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.live.browsing import (
    DESKTOP,
    PHONE,
    TABLET,
    await_page,
    await_period,
    enter,
    go_on,
    look,
    open_page,
    tab_to,
)
from tests.live.facts import assert_whole, rows_of
from tests.live.harness import Served, live_study
from tests.studies import models, people, rows_in, rules, run


def export_and_analyse(served):
    out = served.folder / "results"
    assert run("export", "--data", served.data.path, "--out", out, env=served.env).returncode == 0
    analysis = run("analyze", out, "--out", out, "--no-report")
    assert (analysis.returncode, "Warning" in analysis.stdout) == (0, False), analysis
    return rows_in(out), rows_in(out, "estimates.csv")


def follow_the_price(page, period, offset):
    await_period(page, period)
    last = page.inner_text(".last-value")
    typed = f"{(float(last) if period > 1 else 45) + offset:.2f}"
    enter(page, typed)
    return float(typed)


@pytest.mark.slow
def test_a_person_plays_fifty_periods_beside_five_models(browser, fake, tmp_path):
    with Served(tmp_path, live_study(tmp_path, people(1), models(fake.url, 5))) as served:
        page, typed = open_page(browser, served.links[0]["url"]), []
        for period in range(1, 51):
            if period in (1, 50):
                await_period(page, period)
                assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
                look(page, f"period-{period}")
            typed.append(follow_the_price(page, period, period * 7 % 5 / 4 - 0.5))
        expect(page.locator("h1")).to_have_text("Your result")
        rows, estimates = export_and_analyse(served)
    own = rows_of(rows, served.seat_of(served.links[0]))
    assert_whole(rows, markets=1, periods=50)
    assert [float(row["forecast"]) for row in own] == typed
    shown = [text.split("\t") for text in page.locator(".history tbody tr").all_inner_texts()]
    digits = {"period": 0, "forecast": 2, "price": 2, "points": 0}
    assert shown == [[f"{float(row[name]):.{digits[name]}f}" for name in digits] for row in reversed(own)]
    assert page.inner_text("#total-points") == f"{sum(float(row['points']) for row in own):,.0f}"
    assert [(row["seat_kind"], bool(row["beta"])) for row in estimates] == [
        ("human", True),
        *[("llm", True)] * 5,
    ]
    assert page.troubles == []


@pytest.mark.slow
def test_six_people_play_together(browser, tmp_path):
    periods = 50
    with Served(tmp_path, live_study(tmp_path, people(6), kind="negative", periods=periods)) as served:
        pages = [open_page(browser, link["url"]) for link in served.links]
        for period in range(1, periods + 1):
            for number, page in enumerate(pages):
                await_period(page, period)
                enter(page, f"{59 + (number + 1) * period * 7 % 11 / 5:.2f}")
        for page in pages:
            expect(page.locator("h1")).to_have_text("Your result")
        rows, estimates = export_and_analyse(served)
    assert_whole(rows, markets=1, periods=periods)
    assert [(row["seat_kind"], bool(row["beta"])) for row in estimates] == [("human", True)] * 6


@pytest.mark.slow
def test_the_wait_page_keeps_the_history_and_reveals_nothing(browser, tmp_path):
    with Served(tmp_path, live_study(tmp_path, people(2))) as served:
        page, other = (open_page(browser, link["url"]) for link in served.links)
        for each, text in ((page, "31.17"), (other, "12.93")):
            await_period(each, 1)
            enter(each, text)
        await_period(page, 2)
        enter(page, "28")
        expect(page.get_by_text("Received. Please wait")).to_be_visible()
        expect(page.locator(".chart canvas")).to_be_visible()
        expect(page.locator(".history tbody tr").last).to_contain_text("31.17")
        look(page, "waiting")
        page.get_by_role("link", name="Payoff table").click()
        expect(page.locator("dialog tr", has_text="3.5")).to_contain_text("975")
        look(page, "payoff-table")
        page.keyboard.press("Escape")
        page.get_by_role("link", name="Instructions").click()
        expect(page.locator("dialog")).to_contain_text("Your role")
        assert not any(secret in page.content() for secret in ("12.93", "20/21", "fundamental"))
        assert "60" not in page.inner_text("body").replace("2600", "").replace(
            page.inner_text(".last-value"), ""
        )


def test_what_people_type(browser, tmp_path, database_url):
    refused = {
        "1,000": "no thousands separator",
        "inf": "one number",
        "nan": "one number",
        "-3": "above 0",
        " ": "enter your forecast",
        "101": "at most 100",
        '"><script>alert(1)</script>': "one number",
    }
    study = live_study(tmp_path, people(1), rules(count=5), periods=3)
    with Served(tmp_path, study, database_url=database_url) as served:
        page = open_page(browser, served.links[0]["url"])
        for text, message in refused.items():
            await_period(page, 1)
            with page.expect_response("**/Forecast/*"):
                page.fill("#id_forecast", text)
                go_on(page)
            expect(page.locator("form:not([aria-busy]) .problem")).to_contain_text(message)
            expect(page.locator("#id_forecast")).to_have_value(text)
        look(page, "refused")
        for period, text in enumerate(["61,5", " ６１．５０ ", "101"], 1):
            await_period(page, period)
            enter(page, text)
        served.wait_until_ended()
        assert [row["forecast"] for row in served.decisions()[::6]] == ["61.5", "61.5", "101.0"]
    assert page.troubles == []


@pytest.mark.slow
def test_a_half_typed_forecast_is_discarded_at_the_timeout(browser, tmp_path):
    study = live_study(tmp_path, people(1), rules(count=5), periods=1, session={"timeout_seconds": 7})
    with Served(tmp_path, study) as served:
        page = open_page(browser, served.links[0]["url"])
        await_period(page, 1)
        page.keyboard.type("6")
        expect(page.locator("main .timer")).to_contain_text("left")
        look(page, "countdown")
        expect(page.locator("h1")).to_have_text("Your result")
        assert [served.decisions()[0][name] for name in ("status", "forecast")] == ["timeout", ""]


@pytest.mark.slow
def test_reloads_the_back_button_two_tabs_and_a_server_that_dies(browser, tmp_path, database_url):
    study = live_study(tmp_path, people(1), rules(count=5), periods=6)
    with Served(tmp_path, study, database_url=database_url) as served:
        link = served.links[0]["url"]
        page = open_page(browser, link)
        await_period(page, 1)
        first_address = page.url
        enter(page, "51")
        await_period(page, 2)
        page.reload()
        await_period(page, 2)
        page.keyboard.type("52")
        page.evaluate(
            "const form = document.querySelector('main form'); form.requestSubmit(); form.requestSubmit()"
        )
        await_period(page, 3)
        page.goto(first_address)
        await_period(page, 3)
        page.goto(f"{served.url}/ltflab/instructions/{link.rpartition('/')[2]}")
        page.go_back()
        await_period(page, 3)
        tab = open_page(browser, link)
        await_period(tab, 3)
        page.keyboard.type("9")
        enter(tab, "53")
        expect(page.locator(".gate")).to_contain_text("Period 4 has just opened")
        page.click(".gate button")
        await_period(page, 4)
        enter(page, "54")
        await_period(page, 5)
        served.kill()
        enter(page, "55")
        expect(page.locator("body > .trouble .offline")).to_be_visible()
        look(page, "offline")
        served.start()
        await_period(tab, 6)
        enter(tab, "56")
        served.wait_until_ended()
        rows = served.decisions()
    assert_whole(rows, markets=1, periods=6)
    assert [float(row["forecast"]) for row in rows[::6]] == [51, 52, 53, 54, 55, 56]


@pytest.mark.parametrize(
    "size",
    [*(pytest.param(size, marks=pytest.mark.slow) for size in (DESKTOP, TABLET)), PHONE],
    ids=["desktop", "tablet", "phone"],
)
def test_the_whole_session_by_keyboard(browser, fake, tmp_path, size):
    def on(heading):
        expect(page.locator("h1").first).to_have_text(heading)
        look(page, f"{size[0]}-{heading.lower().replace(' ', '-')}")

    def by_keyboard():
        tab_to(page, "button.primary")
        page.keyboard.press("Enter")

    def choose(question, option):
        tab_to(page, f"[name={question}]")
        page.keyboard.press("Space")
        for _ in range(option):
            page.keyboard.press("ArrowDown")

    session = {"intro": True, "show_up_fee": 5, "timeout_seconds": 90}
    with Served(
        tmp_path, live_study(tmp_path, people(1), models(fake.url, 5), periods=3, session=session)
    ) as served:
        page = open_page(browser, served.links[0]["url"], size)
        on("Welcome")
        by_keyboard()
        on("Instructions")
        expect(page.locator("main")).to_contain_text("5 are AI language models. You have 90 seconds")
        by_keyboard()
        on("A few questions")
        for question, option in {"target": 0, "points": 2, "information": 0, "advisors": 1}.items():
            choose(question, option)
        by_keyboard()
        expect(page.locator(".problem")).to_have_count(1)
        look(page, f"{size[0]}-quiz-mistake")
        page.keyboard.press("ArrowDown")
        by_keyboard()
        for period in (1, 2, 3):
            follow_the_price(page, period, 0.5)
            if period == 2:
                await_period(page, 3)
                on("Period 3 of 3")
        on("Your result")
        by_keyboard()
        on("Questionnaire")
        tab_to(page, "[name=models_guess]")
        page.keyboard.type("4")
        page.keyboard.press("Enter")  # sends nothing yet
        choose("gender", 2)
        by_keyboard()
        on("Your payment")
        out = served.export()
    (answers,), (paid,) = rows_in(out, "questionnaire.csv"), rows_in(out, "payments.csv")
    assert [answers[name] for name in ("quiz_mistakes", "models_guess", "gender", "age")] == [
        "1",
        "4",
        "Another",
        "",
    ]
    assert page.inner_text("#total") == f"{paid['total']} EUR"
    assert page.troubles == []


@pytest.mark.slow
def test_joining_declining_and_changing_computers(browser, tmp_path):
    session = {"intro": True, "labels": ["A1", "A2", "A3"], "no_consent_url": "http://127.0.0.1:9/declined"}
    with Served(tmp_path, live_study(tmp_path, people(2), session=session)) as served:

        def join(label):
            page = open_page(browser, f"{served.url}/room/lab", PHONE)
            page.fill("[name=participant_label]", label)
            go_on(page)
            return page

        page = join("B7")
        expect(page.locator(".problem")).to_contain_text("not on the list")
        page.fill("[name=participant_label]", "A3")
        go_on(page)
        page.get_by_role("button", name="I do not agree").click()
        expect(page.locator("h1")).to_have_text("You are not taking part")
        expect(page.get_by_role("link", name="Leave")).to_have_attribute("href", session["no_consent_url"])

        old = join("A1")
        old.get_by_role("button", name="I agree").click()
        await_page(old, "lobby")
        new = join("A1")
        await_page(new, "notice")
        with new.expect_response("**/room/lab"):
            look(new, "label-in-use")
        expect(new.locator("h1")).to_have_text("This name is in use on another computer")
        with served.stored() as stored:
            number = next(person.number for person in stored.people if person.label == "A1")
        served.act("allow_move", person=number).raise_for_status()
        await_page(new, "lobby")
        old.reload()
        await_page(old, "notice")
    assert page.troubles + old.troubles + new.troubles == []
