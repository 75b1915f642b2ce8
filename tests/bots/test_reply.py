import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_bots.seat.reply import ReplyForm
from ltf_market.errors import InadmissibleForecast
from tests.studies import plan_of

PLAN = plan_of()
FORM = ReplyForm(PLAN.outline, PLAN.treatment.catalogue)


def reply(value):
    return f'{{"reasoning": "why", "predictedValue": {value}}}'


@pytest.mark.parametrize(
    "text",
    [
        reply(61.5),
        reply(61.499),
        reply("6.15e1"),
        f"```json\n{reply(61.5)}\n```",
    ],
)
def test_admissible(text):
    assert FORM.parse(text, 1) == ((61.5,), "why")


@pytest.mark.parametrize(
    "text",
    [
        "I cannot predict the price for period 3.",
        "61.5",
        f"My answer: {reply(61.5)}",
        f"{reply(61.5)} or perhaps 62",
        reply(61.5) + reply(62),
        f"[{reply(61.5)}]",
        reply(61.5)[:-2],
        '{"predictedValue": 61.5}',
        '{"reasoning": "", "predictedValue": 1, "predictedValue": 2}',
        "[" * 100_000,
        *map(
            reply, ["NaN", "Infinity", "1e999", -3000, 0, 0.004, 100.01, "true", "null", '"61.5"', "9" * 5000]
        ),
    ],
    ids=lambda text: text[:50],
)
def test_never_a_forecast(text):
    with pytest.raises(InadmissibleForecast):
        FORM.parse(text, 1)


@given(st.floats(0.01, 100), st.text())
def test_a_valid_reply_comes_through_rounded(value, reasoning):
    text = json.dumps({"reasoning": reasoning, "predictedValue": value})
    assert FORM.parse(text, 1) == ((round(value, 2),), reasoning)


@given(st.integers(0, len(reply(61.25)) - 1), st.text(min_size=1).filter(str.strip))
def test_a_reply_cut_short_or_followed_by_text_is_refused(length, prose):
    for text in (reply(61.25)[:length], reply(61.25) + prose):
        with pytest.raises(InadmissibleForecast):
            FORM.parse(text, 1)
