"""What the pages say and accept, the texts and questions of a lab's own included."""

import re
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from ltf_market.errors import StudyError
from ltf_market.study.reading import study_from
from otree_project import screens
from tests.live.browsing import await_page, await_period, enter, go_on, look, open_page
from tests.live.gallery import pages_of
from tests.live.harness import Served, live_study
from tests.studies import design, models, people, rows_in, rules, write_study

RISK = {"name": "risk", "text": "Wie risikobereit sind Sie?", "type": "scale", "min": 0, "max": 10}
WAGE = {"name": "wage", "text": "Ihr Stundenlohn?", "type": "number", "min": 0}
LENGTH = {
    "name": "length",
    "text": "Wie viele Perioden gibt es?",
    "options": ["Fünf", "{periods}"],
    "answer": "{periods}",
    "explanation": "Es steht im ersten Absatz.",
}


def study_and_plan(*seats, **settings):
    study = study_from(design(*seats or [people(6)], **settings))
    return study, study.plans()[0]


@pytest.mark.parametrize(
    ("market", "points"),
    [
        ({}, lambda error: 1300 * (1 - (error / 7) ** 2)),
        ({"max_points": 50, "zero_at": 0.35}, lambda error: 50 * (1 - (error / 0.35) ** 2)),
        ({"max_points": 9000, "zero_at": 123}, lambda error: 9000 * (1 - (error / 123) ** 2)),
        ({"kind": "cobweb"}, lambda error: 1300 * (1 - error**2 / 5)),
        ({"kind": "new_keynesian"}, lambda error: 100 / (1 + error)),
    ],
)
def test_the_payoff_table_and_the_quiz_follow_the_payoff(market, points):
    texts = screens.texts(*study_and_plan(market=market))
    rows = re.findall(r"\| (?:≥ )?([\d.]+) \| (\d+) \|", texts["instructions"])
    assert len(dict(rows)) == len(rows) > 25
    assert all(int(shown) == pytest.approx(max(points(float(error)), 0), abs=0.5) for error, shown in rows)
    asked = re.search(r"`points`: .*? ([\d.]+)\. How many.*?\[x\] (\d+)", texts["quiz"], re.DOTALL)
    assert asked.groups() in rows


@pytest.mark.parametrize(("kind", "period"), [("positive", 3), ("bubble", 4), ("new_keynesian", 4)])
def test_the_quiz_knows_how_far_ahead_seats_forecast(kind, period):
    assert re.search(rf"\[x\] .*eriod {period}\n", screens.texts(*study_and_plan(kind=kind))["quiz"])


def test_the_consent_form_is_true_of_every_market_that_a_person_can_be_drawn_into():
    alone = {"name": "alone", "seats": [people(6)], "periods": 20}
    study = study_from(design(treatments=[alone, {"name": "mixed", "seats": [people(2), models(count=4)]}]))
    consent = screens.texts(study, study.plans()[0])["consent"]
    assert "for 20 to 50 periods" in consent
    assert "may be computer programs" in consent
    assert "will be people" in screens.texts(*study_and_plan())["consent"]
    assert "may be computer programs" in screens.texts(*study_and_plan(standin={"kind": "rule"}))["consent"]


def test_own_items_replace_or_follow_the_built_in_ones():
    own = {
        "quiz": [LENGTH, LENGTH | {"name": "points"}],
        "questions": [RISK, WAGE | {"name": "age"}, WAGE | {"ask": "models"}],
    }
    study, plan = study_and_plan(**own)
    assert screens.right_answers(study, plan) == {
        "target": "1",
        "points": "1",
        "information": "0",
        "advisors": "0",
        "length": "1",
    }
    assert screens.mark_quiz(study, plan, {"target": "1", "length": "0"}) == (False, 1)
    names = re.findall(r"`(\w+)`", screens.texts(study, plan)["questionnaire"])
    assert names == ["strategy", "age", "gender", "field_of_study", "experiments_before", "risk", "comments"]
    study, plan = study_and_plan(session={"quiz": False, "questionnaire": False}, **own)
    assert list(screens.right_answers(study, plan)) == ["length", "points"]
    assert re.findall(r"`(\w+)`", screens.texts(study, plan)["questionnaire"]) == ["risk", "age"]


@pytest.mark.parametrize(
    ("form", "stored"),
    [
        ({}, None),
        ({"risk": "11"}, None),
        ({"risk": "0", "unasked": "1"}, {"risk": 0}),
        (
            {"risk": "3", "wage": " 12,50", "age": "３０", "gender": "0"},
            {"risk": 3, "wage": 12.5, "age": 30, "gender": "Female"},
        ),
        *(({"risk": "3", "wage": typed}, None) for typed in ("1.000", "-1", "nan", "1e3", "zwölf")),
        *(({"risk": "3", "age": typed}, None) for typed in ("30,5", "9")),
        ({"risk": "3", "comments": "a\r\n" * 2500}, {"risk": 3, "comments": ("a\n" * 2500).strip()}),
        *(({"risk": "3", "comments": typed}, None) for typed in ("a" * 5001, "\0")),
    ],
)
def test_what_counts_as_an_answer(form, stored):
    study, plan = study_and_plan(language="de", questions=[RISK | {"required": True}, WAGE])
    assert screens.read_answers(study, plan, form) == stored


def test_a_question_cannot_take_the_name_of_a_column():
    with pytest.raises(StudyError, match="already uses the name seat"):
        study_and_plan(questions=[WAGE | {"name": "seat"}])


def test_the_lines_of_a_receipt_add_up():
    study, plan = study_and_plan(language="de", session={"show_up_fee": 4, "round_up_to": 0.5})
    receipt = screens.Receipt("P1", 12345.6, Decimal("5.00"), Decimal(4), Decimal("11.50"), Decimal("2.5"))
    page = screens.end(study, "finished", receipt, None, screens.debriefing(study, plan)).variables
    assert [amount for _, amount in page["lines"]] == ["4,75 EUR", "2,50 EUR", "4,00 EUR", "0,25 EUR"]
    assert (page["lines"][0][0], page["total"]) == ("Ihre Prognosen: 12.346 Punkte", "11,50 EUR")


@pytest.mark.parametrize(
    ("earnings", "other", "lines"),
    [
        ("1.01", "0", {"Your forecasts: 2601 points": "1.01 EUR"}),
        (
            "3.00",
            "-3",
            {
                "Your forecasts: 2601 points": "1.00 EUR",
                "A loss does not reduce your show-up fee": "2.00 EUR",
            },
        ),
    ],
)
def test_neither_a_cent_nor_a_waived_loss_is_shown_as_rounding(earnings, other, lines):
    study, plan = study_and_plan()
    total = Decimal(earnings) + Decimal(other) + 4
    receipt = screens.Receipt("P1", 2601, Decimal(earnings), Decimal(4), total, Decimal(other))
    page = screens.end(study, "finished", receipt, None, screens.debriefing(study, plan)).variables
    assert {
        label: amount for label, amount in page["lines"] if label not in ("Other tasks", "Show-up fee")
    } == lines


def test_the_questionnaire_says_what_is_optional_and_what_is_wrong_with_a_number():
    study, plan = study_and_plan(
        questions=[{"name": "rent", "text": "Rent?", "type": "number", "required": True}]
    )
    page = screens.questionnaire(study, plan, {"age": "2x", "rent": "1,200"}).variables
    assert "optional unless" in page["opening"]
    assert {item["name"]: item["problem"] for item in page["items"] if item["problem"]} == {
        "age": "Please enter one number, in digits.",
        "rent": "Please enter one number, without thousands separators.",
    }


def test_a_labs_own_text_stays_text(tmp_path):
    markup = '"><b id=x>'
    (tmp_path / "wording").mkdir()
    entries = (
        "pages.submit",
        "pages.time_left",
        "pages.missed.timeout_cell",
        "names.price",
        "number.thousands",
    )
    (tmp_path / "wording" / "text.toml").write_text("".join(f"{name} = '{markup}'\n" for name in entries))
    item = {"name": "own", "text": markup, "options": [markup, "b"]}
    own = {"quiz": [item | {"answer": "b", "explanation": markup}], "questions": [item | {"type": "choice"}]}
    session = {"currency": markup, "consent": markup, "debriefing": markup}
    study = design(people(6), periods=12, wording="wording", session=session, **own)
    (pages,) = pages_of(tmp_path, write_study(tmp_path / "study.toml", study))
    assert [name for name, page in pages.items() if "<b id" in page] == []
    assert "Market 3" in pages["handout"]


def test_a_german_session_with_an_image_a_quiz_item_and_two_questions(browser, tmp_path, database_url):
    (tmp_path / "wording").mkdir()
    (tmp_path / "wording" / "der markt.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="9"/>'
    )
    instructions = (
        "Es gibt {periods} Perioden; {points_per_unit} Punkte sind 1 {currency}.\n\n"
        "![Markt](<der markt.svg>)\n\n{disclosure}"
    )
    (tmp_path / "wording" / "positive.md").write_text(instructions)
    own = {"language": "de", "wording": "wording", "quiz": [LENGTH], "questions": [RISK, WAGE]}
    session = {"intro": True, "quiz": False, "questionnaire": False}
    study = live_study(tmp_path, people(1), rules(count=5), periods=2, session=session, **own)
    with Served(tmp_path, study, database_url=database_url) as served:
        page = open_page(browser, served.links[0]["url"])
        go_on(page)
        expect(page.locator("main")).to_contain_text("Es gibt 2 Perioden; 2600 Punkte sind 1 EUR.")
        page.wait_for_function("document.querySelector('main img').naturalWidth === 90")
        go_on(page)
        page.get_by_label("Fünf").check()
        go_on(page)
        expect(page.locator(".problem")).to_have_text("Das stimmt nicht. Es steht im ersten Absatz.")
        page.get_by_label("2").check()
        go_on(page)
        for period in (1, 2):
            await_period(page, period)
            enter(page, "50,25")
        await_page(page, "result")
        expect(page.locator(".history .own")).to_have_text(["50,25"] * 2)
        go_on(page)
        page.get_by_label("7").check()
        page.fill("[name=wage]", "12,5")
        look(page, "own-questions")
        go_on(page)
        await_page(page, "end")
        out = served.export()
    (answers,), (paid,) = rows_in(out, "questionnaire.csv"), rows_in(out, "payments.csv")
    assert [answers[name] for name in ("quiz_mistakes", "risk", "wage")] == ["1", "7", "12.5"]
    assert "Ihr Stundenlohn?" in screens.questionnaire_codebook(served.run.study)["wage"]
    assert page.inner_text("#total") == f"{paid['total']} EUR".replace(".", ",")
    assert page.troubles == []
