import pytest

from ltf_market.record.served_models import is_another_model, served_model_warnings


@pytest.mark.parametrize(
    ("asked", "served", "another"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", False),
        ("claude-sonnet-4-5", "claude-sonnet-4-5-20250929", False),
        ("mistral-large-latest", "mistral-large-2411", False),
        ("gemini-2.5-flash", "models/gemini-2.5-flash", False),
        ("llama3.2", "Llama3.2:latest", False),
        ("gpt-4o", "", False),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", True),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06", True),
        ("claude-sonnet-4", "claude-sonnet-4-5", True),
        ("gemini-3.5-flash", "gemini-3.6-flash", True),
        ("llama3.2:1b", "llama3.2:3b", True),
    ],
)
def test_a_snapshot_is_the_same_model_and_a_sibling_is_not(asked, served, another):
    assert is_another_model(asked, served) is another


def test_a_change_of_snapshot_is_warned_of():
    names = [("a", "a-0613"), ("a", ""), ("a", "a-1106"), ("b", "b"), ("c", "d"), ("c", "d")]
    changed, other = served_model_warnings(names)
    assert "a-0613 and as a-1106" in changed
    assert "asks for c, but the provider answered as d" in other
