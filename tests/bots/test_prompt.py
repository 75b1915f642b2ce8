import json

import pytest

from llm_bots.seat.prompt import Prompt
from ltf_market.study.reading import study_from
from ltf_market.view import views_of
from tests.studies import design, models, plan_of

REPLIES = {1: "first", 2: "second", 3: "third"}


def request(period=4, plan=None, **settings):
    plan = plan or plan_of(models(**settings))
    views = views_of(plan.outline, {"price": [51.0, 52.0, 53.5]}, [[51.0, None, 50.0]], period)
    return Prompt(plan, plan.seats[0]).request(views, REPLIES, 7)


def test_the_first_prompt_asks_for_a_guess():
    system, turn = request(period=1)["messages"]
    assert system["role"] == "system"
    assert system["content"].index('"reasoning"') < system["content"].index('"predictedValue"')
    assert "between 1 and 100" in turn["content"]


@pytest.mark.parametrize(
    ("order", "data", "sentence"),
    [
        (
            "newest_first",
            "[53.50, 52.00, 51.00]; your predictions: [50.00, none, 51.00]",
            "newest to the oldest",
        ),
        (
            "oldest_first",
            "[51.00, 52.00, 53.50]; your predictions: [51.00, none, 50.00]",
            "oldest to the newest",
        ),
    ],
)
def test_the_history_and_its_description_agree(order, data, sentence):
    system, turn = request(history_order=order, memory=0)["messages"]
    assert f"market prices: {data}; Total earnings: 2275 points" in turn["content"]
    assert sentence in system["content"]


def test_memory_replays_the_last_exchanges_as_they_were():
    _, *remembered, _ = request(memory=2)["messages"]
    assert [message["role"] for message in remembered] == ["user", "assistant"] * 2
    assert [message["content"] for message in remembered[1::2]] == [
        "first",
        "third",
    ]  # the second came too late
    assert "market prices: [52.00, 51.00]; your predictions: [none, 51.00]" in remembered[2]["content"]


def test_memory_in_messages():
    _, *remembered, _ = request(memory=3, memory_unit="messages")["messages"]
    assert remembered == request(memory=2)["messages"][2:-1]


def test_provider_settings():
    assert request().keys() == {"model", "temperature", "response_format", "seed", "messages"}
    sent = request(
        temperature="default",
        reply_format="none",
        send_seed=False,
        token_limit=9,
        reasoning_effort="low",
        extra={"top_k": 0},
    )
    del sent["messages"]
    assert sent == {"model": "gpt-6-luna", "max_tokens": 9, "reasoning_effort": "low", "top_k": 0}
    assert request(reply_format="json")["response_format"] == {"type": "json_object"}
    assert request(token_limit=9, token_limit_field="max_completion_tokens")["max_completion_tokens"] == 9


def test_a_persona_opens_the_prompt():
    assert request(persona="You are cautious.")["messages"][0]["content"].startswith("You are cautious.\n\n")


@pytest.mark.parametrize("joined", [True, False])
def test_a_message_list_of_the_papers_form_is_sent_word_for_word(tmp_path, joined):
    texts = [f"Part {n}. P(t), ‘‘‘quoted‘‘‘, {{braces}} and ’keys’ stay." for n in range(8)]
    listed = json.dumps([{"role": "system", "content": text} for text in texts], ensure_ascii=False, indent=2)
    (tmp_path / "positive.json").write_text(listed, encoding="utf-8")
    study = study_from(design(models(memory=0, join_system_messages=joined), wording="."), tmp_path)
    *opening, _ = request(plan=study.plans()[0])["messages"]
    assert [message["content"] for message in opening] == (["\n\n".join(texts)] if joined else texts)
