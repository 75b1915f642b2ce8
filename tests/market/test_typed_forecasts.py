import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltf_market.errors import InadmissibleForecast
from ltf_market.forecast import parse_typed
from ltf_market.variable import Variable
from ltf_market.wording.catalogue import Catalogue


def read(typed, high, language="en", **settings):
    return parse_typed(typed, Variable("x", high=high, **settings), 2, Catalogue(language))


def test_negative_numbers_zero_and_other_keyboards():
    typed = ["-1,5", "\u22121.5", "-0", "\uff15\uff18\uff0e\uff17\uff15"]
    assert [str(read(each, 100, low=-100)) for each in typed] == ["-1.5", "-1.5", "0.0", "58.75"]


def test_three_decimals_are_read_unless_they_could_be_a_thousand():
    assert read("1.250", 5000, decimals=3) == read("1,250", 5000, "de", decimals=3) == 1.25
    for typed, language in (("1,250", "en"), ("1.250", "de")):
        with pytest.raises(InadmissibleForecast):
            read(typed, 5000, language, decimals=3)


@pytest.mark.parametrize(
    ("text", "value"), [("61,5", 61.5), (" 61.50 ", 61.5), ("61.", 61), (",5", 0.5), ("+7", 7), ("100", 100)]
)
def test_read(text, value):
    assert read(text, 100) == value


@pytest.mark.parametrize(
    "text",
    [
        "1,000",
        "1.000",
        "1,000.5",
        "1..5",
        "inf",
        "nan",
        "-3",
        "0",
        "",
        " ",
        ".",
        "101",
        "1e1",
        "5\u00b2",
        "6 1",
        "9" * 400,
    ],
)
def test_refused(text):
    with pytest.raises(InadmissibleForecast):
        read(text, 100)


@given(st.text("0123456789.,+- e", max_size=7))
def test_what_is_accepted_is_exactly_what_was_typed(text):
    try:
        value = read(text, 1000)
    except InadmissibleForecast:
        return
    assert 0 < value == float(text.replace(",", ".")) <= 1000
