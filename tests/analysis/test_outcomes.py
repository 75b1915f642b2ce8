"""Claims of convergence, bubbles and likeness to people that the price path does not support."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from ltf_analysis.results import analyse
from ltf_analysis.writing.display.groups import trend_following
from ltf_analysis.writing.display.names import Names
from tests.analysis.markets import noisy, played
from tests.analysis.test_findings import told

OPTIONS = {"fundamental": 60, "dated_by": "made"}


def build_table(prices):
    """Return one market for each row of `prices`, with two seats that forecast the last price plus noise."""
    market, seat, period = np.indices((len(prices), 2, prices.shape[1])).reshape(3, -1)
    forecast = prices[market, (period - 1).clip(0)] + np.random.default_rng(0).normal(0, 0.3, len(market))
    columns = {"market": market, "seat": seat, "period": period + 1, "forecast": forecast}
    return pd.DataFrame(columns | {"price": prices[market, period]})


def draw_ar1(persistence, sd, market_count):
    shocks = np.random.default_rng(1).normal(0, sd * np.sqrt(1 - persistence**2), (market_count, 150))
    return lfilter([1], [1, -persistence], shocks)[:, -50:]


@pytest.mark.parametrize("sd", [0.8, 2, 4])
@pytest.mark.parametrize("persistence", [0, 0.8])
def test_a_stationary_series_does_not_converge(persistence, sd):
    markets = analyse(build_table(60 + draw_ar1(persistence, sd, 300)), **OPTIONS).markets
    assert (markets["periods_to_convergence"].fillna(0) > 0).mean() <= 0.07


@pytest.mark.parametrize(
    ("sd", "expected"),
    [
        (0.5, "stayed near the fundamental from the start in 4 of 4"),
        (8, "did not converge to the fundamental"),
    ],
)
def test_the_sentence_on_a_stationary_series_claims_no_convergence(sd, expected):
    _, first, topics = told(build_table(60 + draw_ar1(0.5, sd, 4)), **OPTIONS)
    assert f"The price {expected}" in " ".join(first)
    assert "converged" not in " ".join(first) + topics["Market outcomes"]


def test_a_price_that_falls_toward_a_new_fundamental_is_no_bubble():
    market = {"slope": 0.95, "fundamental": 60, "shifts": {"21": 25}}
    results, first, _ = told(played(noisy("adaptive"), kind="linear", market=market, replications=6))
    assert (results.decisions.query("period == 23")["price"] > 50).any()
    assert not results.markets["bubble"].any()
    assert not any("bubble" in text for text in first)


@pytest.mark.parametrize(
    ("prices", "verdict"),
    [
        (80 + draw_ar1(0.7, 0.5, 6), "differs"),
        (60 + draw_ar1(0, 10, 6), "differs"),
        (60 + 12 * np.sin(np.arange(50) / 4 + np.arange(6)[:, None]), "matches"),
    ],
    ids=["stuck", "erratic", "slow swings"],
)
def test_failing_to_converge_is_no_likeness_to_people(prices, verdict):
    card = analyse(build_table(prices), set={"market_kind": "positive"}, **OPTIONS).scorecard
    assert card.query("fact == 'convergence'")["verdict"].item() == verdict


def test_a_group_whose_beta_cannot_be_told_shows_none_in_the_table():
    table = played(noisy(), replications=3)
    results = analyse(table[(table["seat"] == 1) | (table["period"] <= 5)], keep_learning=True)
    assert results.treatments.loc[0, "cannot_tell"]
    assert results.treatments.loc[0, ["beta", "beta_full"]].notna().all()
    headings = [column.heading for column, _ in trend_following(results, Names(results)).filled()]
    assert not {"β", "β full", "95% interval", "Median β full"} & set(headings)


def test_missing_prices_do_not_count_against_convergence():
    prices = np.array([[40.0] * 6 + [60] * 14])
    table = build_table(prices).assign(price=lambda rows: rows["price"].where(rows["period"] <= 17))
    assert analyse(table, **OPTIONS).markets["periods_to_convergence"].tolist() == [7]


def test_an_imprecise_beta_from_one_market_comes_with_its_standard_error():
    results, first, _ = told(played(noisy("naive", 2, noise_sd=1), periods=12), keep_learning=True)
    expected = np.linalg.norm(results.estimates["beta_full_se"]) / 2
    assert f"no interval, and the seats' fits alone leave a standard error of {expected:.2f}" in first[0]


def test_a_price_that_starts_outside_the_band_did_not_stay_near_from_the_start():
    prices = np.array([[55.0, 56] + [58, 62] * 24, [58.0, 56] + [58, 62] * 24])
    assert analyse(build_table(prices), **OPTIONS).markets["periods_to_convergence"].tolist() == [3, 0]
