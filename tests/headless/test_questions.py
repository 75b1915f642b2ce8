"""The study's questions, put to models after the last period."""

import json

import pytest

import ltflab
from ltflab.headless.replay import replay
from tests.billing import PRICES
from tests.studies import calls_in, comparable, design, models, rows_in, rules

QUESTIONS = [
    {"name": "how", "text": "How did you forecast in the {periods} periods?", "ask": "both"},
    {"name": "known", "text": "Do you know it?", "type": "choice", "options": ["yes", "no"], "ask": "models"},
    {"name": "slope", "text": "Guess the slope.", "type": "number", "max": 1, "ask": "models"},
    {"name": "sure", "text": "How sure?", "type": "scale", "options": ["not", "very"], "ask": "models"},
    {"name": "coffee", "text": "Did you like the coffee?"},
]
ANSWERS = {"How did": "=I guessed.", "Do you": "no", "Guess": -0.95, "How sure": 5}


def answering(request):
    asked = request["messages"][-1]["content"]
    return next((json.dumps({"answer": said}) for start, said in ANSWERS.items() if start in asked), None)


def study(fake, **settings):
    return design(models(fake.url, 2, memory=2, **PRICES), rules(count=1), periods=3, **settings)


def test_each_model_answers_with_its_own_memory_and_no_forecast_changes(fake, tmp_path):
    fake.respond = answering
    ltflab.simulate(study(fake), tmp_path / "without")
    forecasts, fake.requests = fake.requests, []
    ltflab.simulate(study(fake, questions=QUESTIONS), tmp_path)
    assert sorted(map(str, fake.requests[:6])) == sorted(map(str, forecasts))
    assert comparable(tmp_path) == comparable(tmp_path / "without")
    assert not (tmp_path / "without/model_answers.csv").exists()
    rows = rows_in(tmp_path, "model_answers.csv")
    assert [row["answer"] for row in rows] == ["'=I guessed.", "no", "-0.95", "5"] * 2
    assert rows[0]["question_text"] == "How did you forecast in the 3 periods?"
    own = [call for call in calls_in(tmp_path) if call["seat"] == 2]
    *_, second, _, third, asked = own[-1]["request"]["messages"]
    assert [second["content"], third["content"]] == [call["reply"] for call in own[1:3]]
    assert f"market prices: [{float(rows_in(tmp_path)[-1]['price']):.2f}, " in asked["content"]
    assert 'where 1 means "not" and 7 means "very"' in asked["content"]
    assert "guessed" not in str(fake.requests)
    assert "coffee" not in str(fake.requests)
    assert "model_answers.csv" in replay(tmp_path)


@pytest.mark.parametrize(("said", "stored"), [(2, ("2", "ok")), (2.5, ("", "invalid"))])
def test_a_whole_number_is_asked_of_a_model_as_of_a_person(fake, tmp_path, said, stored):
    question = {"name": "others", "text": "How many?", "type": "number", "whole": True, "ask": "models"}
    fake.respond = lambda request: json.dumps({"answer": said}) if "How many?" in str(request) else None
    ltflab.simulate(study(fake, questions=[question]), tmp_path)
    assert "a whole number" in fake.requests[-1]["messages"][-1]["content"]
    assert {(row["answer"], row["status"]) for row in rows_in(tmp_path, "model_answers.csv")} == {stored}


def test_questions_can_be_added_later_and_are_budgeted_and_bought_once(fake, tmp_path):
    fake.respond = answering
    ltflab.simulate(study(fake), tmp_path)
    spent = sum(call["cost_usd"] for call in calls_in(tmp_path))
    with pytest.raises(ltflab.LtflabError, match="budget"):
        ltflab.simulate(study(fake, questions=QUESTIONS, run={"budget_usd": spent}), tmp_path)
    assert len(fake.requests) == 6
    for _ in range(2):
        ltflab.simulate(study(fake, questions=QUESTIONS), tmp_path)
        assert (len(fake.requests), len(rows_in(tmp_path, "model_answers.csv"))) == (14, 8)
    written = (tmp_path / "model_answers.csv").read_text()
    (tmp_path / "model_answers.csv").write_text(written.replace("-0.95", "-0.5"))
    with pytest.raises(ltflab.LtflabError, match=r"question slope: answer is '-0\.5'"):
        replay(tmp_path)


@pytest.mark.parametrize(
    ("place", "answer"),
    [(0, 3), (0, ""), (1, "maybe"), (1, []), (2, "-1"), (2, 2), (3, 4.5), (3, 8), (3, True)],
)
def test_an_answer_of_the_wrong_kind_is_never_repaired(fake, tmp_path, place, answer):
    fake.respond = lambda request: answering(request) and json.dumps({"answer": answer})
    ltflab.simulate(study(fake, questions=[QUESTIONS[place]]), tmp_path)
    assert [(row["answer"], row["status"]) for row in rows_in(tmp_path, "model_answers.csv")] == [
        ("", "invalid")
    ] * 2
    assert len(fake.requests) == 6 + 2 * 3
