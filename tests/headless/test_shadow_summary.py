"""The sentences under the ranking that `shadow` prints."""

import numpy as np
import pandas as pd
import pytest

from ltf_analysis.inference.choice import choice_table
from ltf_analysis.inference.likeness import likeness_table
from ltflab.shadowing.summary import print_summary


def render_summary(capsys, market_count, rival_interval=None):
    """Return the summary for two bots, with the second bot's (difference, low, high) overridden if given."""
    rows = [
        {"market": f"m{market}", "period": 2, "draw": draw, "shadow": name, "shadow_forecast": forecast}
        for name, forecast in {"first": 1.0, "second": 2.0}.items()
        for market, draw in np.ndindex(market_count, 2)
    ]
    constants = {"treatment": "t", "seat_kind": "human", "variable": "price", "seat": 1, "forecast": 0.0}
    table = pd.DataFrame(rows).assign(**constants, naive_forecast=1.0, switching_forecast=1.0)
    table["shadow_key"] = table["shadow"]
    choice = choice_table(table, seed=1)
    if rival_interval:
        choice = choice.head(2)
        choice.loc[1, ["beyond_chosen", "beyond_chosen_low", "beyond_chosen_high"]] = rival_interval
    print_summary(likeness_table(table), choice)
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("rival_interval", "expected"),
    [
        ((-0.004, -0.08, 0.07), "No clear difference"),
        ((0.1, -0.01, 0.21), "No clear difference"),
        ((0.0, 0.0, 0.0), "No clear difference"),
        ((-0.1, -0.15, -0.05), "More alike than that"),
        ((0.1, 0.05, 0.15), "Less alike"),
    ],
)
def test_a_difference_needs_an_interval_that_excludes_zero(capsys, rival_interval, expected):
    summary = render_summary(capsys, 6, rival_interval)
    assert f"Checked on the other 3 markets. {expected}: second. Score:" in summary


@pytest.mark.parametrize(("market_count", "expected"), [(1, "No market is left"), (2, "cannot be told")])
def test_no_difference_is_claimed_without_an_interval(capsys, market_count, expected):
    summary = render_summary(capsys, market_count)
    assert expected in summary
    assert not any(claim in summary for claim in ("More alike", "Less alike", "most alike"))
