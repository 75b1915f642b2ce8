"""The fit of the switching model, against the weights that rule seats really used."""

import numpy as np
import pandas as pd
import pytest

from ltf_analysis.results import analyse
from ltf_market.rules.switching import Switching, names_of
from ltf_market.study.reading import study_from
from tests.analysis.markets import noisy, played
from tests.studies import design

TWO = {"heuristics": {"adaptive": 0.75, "trend": 1}}


def true_shares(table, seat, horizon):
    """From the rule as a seat runs it: one float at a time."""
    rows = []
    for (kind, variable, *_), own in table.groupby(["market_kind", "variable", "market", "seat"]):
        rule = Switching(seat)
        for period, price, forecast in own[["period", "price", "forecast"]].to_numpy().tolist():
            rule.observe(price, forecast, horizon)
            shares = zip(names_of(seat.heuristics), rule.weights, strict=True)
            rows += [(kind, variable, int(period) + 1, name, share) for name, share in shares]
    keys = ["market_kind", "variable", "period", "rule"]
    return pd.DataFrame(rows, columns=[*keys, "true"]).groupby(keys)["true"].mean()


@pytest.mark.parametrize(
    ("kind", "horizon", "settings", "tolerance"),
    [
        (["positive", "negative"], 1, {"noise_sd": 0}, 0.001),
        (["positive", "negative"], 1, {"noise_sd": 0.4}, 0.03),
        (["positive", "negative"], 1, TWO | {"intensity": 1.5, "fitness_memory": 0.1, "inertia": 0.1}, 0.03),
        ("positive", 1, {"noise_sd": 0, "intensity": 2, "fitness_memory": 0.4, "inertia": 0.5}, 0.01),
        ("bubble", 2, {"intensity": 0.1, "fitness_memory": 0.3, "inertia": 0.6}, 0.03),
        ("new_keynesian", 2, TWO | {"noise_sd": 0, "intensity": 20, "inertia": 0.3}, 0.01),
    ],
)
def test_data_made_by_the_rule_give_back_its_shares(kind, horizon, settings, tolerance):
    table = played(noisy(**settings), kind=kind, replications=6)
    truth = true_shares(table, study_from(design(noisy(**settings))).treatments[0].seats[0], horizon)
    results = analyse(table)
    shares = results.switching_shares.join(truth, on=truth.index.names)
    assert set(shares["period"]) == set(range(3, 51))
    assert shares["true"].notna().all()  # the right heuristics
    assert (shares["share"] - shares["true"]).abs().mean() < tolerance
    assert (
        results.switching["beyond_switching"].dropna() > -0.005
    ).all()  # late on, one heuristic may be all of it


def test_the_last_third_has_no_say_in_the_fit_and_gives_the_error():
    table = played(noisy(noise_sd=0.2), replications=3)
    late = table.assign(forecast=table["forecast"] + 5 * (table["period"] == 50))
    usual, shifted = (analyse(each).switching.set_index("rule") for each in (table, late))
    columns = ["fitted_error", "intensity", "fitness_memory", "inertia"]
    pd.testing.assert_frame_equal(usual[columns], shifted[columns])
    assert shifted.loc["switching", "error"] - usual.loc["switching", "error"] == pytest.approx(
        5 / 16, abs=0.03
    )


def test_a_single_heuristics_error_is_its_plain_distance_and_is_not_beaten_on_its_own_data():
    table = played(noisy("first_order", alpha1=1, alpha2=0, beta=0.4), replications=4)
    price = table.groupby(["market", "seat"])["price"]
    miss = (table["forecast"] - 1.4 * price.shift(1) + 0.4 * price.shift(2)).abs()
    errors = analyse(table).switching.set_index("rule")
    assert errors.loc["trend 0.4", "error"] == pytest.approx(miss[table["period"] > 34].mean())
    assert errors["error"].idxmin() == "trend 0.4"


def test_the_fit_does_not_depend_on_the_unit():
    table = played(noisy(intensity=2, inertia=0.5, noise_sd=0.1), replications=3)
    plain = table[["market", "seat", "period", "forecast", "price", "fundamental"]]
    small = plain.assign(**{name: plain[name] / 1000 for name in ("forecast", "price", "fundamental")})
    one, other = (analyse(each, dated_by="made").switching_shares["share"] for each in (plain, small))
    assert (one - other).abs().mean() < 0.02


def test_gaps_are_bridged_and_too_few_forecasts_give_no_fit():
    table = played(noisy(), replications=2)[["market", "seat", "period", "forecast", "price", "fundamental"]]
    gappy = table.assign(forecast=table["forecast"].mask(np.arange(len(table)) % 7 == 0)).query(
        "period != 20"
    )
    results = analyse(gappy, dated_by="made")
    assert results.switching["error"].notna().all()
    assert set(results.switching_shares["period"]) == set(range(3, 51)) - {20, 21, 22}
    assert results.switching_shares.groupby("period")["share"].sum().to_numpy() == pytest.approx(1)
    assert analyse(table.query("period <= 2"), dated_by="made").switching.empty
    assert analyse(table.query("period <= 4"), dated_by="made").switching_shares.empty
