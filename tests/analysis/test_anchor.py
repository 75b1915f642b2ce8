"""Seats that anchor away from the fundamental, or that the equation misdescribes in another way."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm

from ltf_analysis.results import analyse
from ltf_market.study.reading import study_from
from tests.analysis import misspecified, truth
from tests.analysis.markets import first_order, played, table_of
from tests.analysis.reference import largest_gap
from tests.analysis.test_findings import told
from tests.studies import design


def play_study(deviation, rule="no trend", seed=1, noise_sd=0.4, **settings):
    seats = first_order(0, 0, 0, noise_sd=noise_sd)
    study = study_from(design(seats, seed=seed, **{"replications": 6} | settings))
    markets = [misspecified.play_market(plan, deviation, rule, (40, 60))[0] for plan in study.plans()]
    return table_of(itertools.chain(*markets))


def test_an_anchor_of_65_is_not_taken_for_trend_following():
    table = play_study("an anchor far above")
    results, first, topics = told(table)
    (group,) = results.treatments.to_dict("records")
    assert group["beta"] > 0.4
    assert group["beta_full"] == pytest.approx(0, abs=0.06)
    assert group["anchor_median"] == pytest.approx(65, abs=0.5)
    assert results.estimates["intercept"].mean() == pytest.approx(0.3 * 5, abs=0.2)
    assert "the published equation mistakes an anchor other than the fundamental for trend" in first[0]
    assert "with a median anchor of 6" in topics["Trend following"]
    assert "matches" not in set(results.scorecard["verdict"])
    assert results.estimates["strategy"].isin(["adaptive", "naive"]).mean() > 0.5
    assert "trend following" not in set(results.estimates["strategy"])
    assert largest_gap(results.estimates, table) < 1e-8


@pytest.mark.slow
@pytest.mark.parametrize(
    ("deviation", "rule"),
    [
        ("an anchor far above", "no trend"),
        ("an anchor below", "no trend"),
        ("autocorrelated noise", "first order"),
    ],
)
def test_no_seed_matches_peoples_beta(deviation, rule):
    for seed in range(15):
        results = analyse(play_study(deviation, rule, seed))
        assert results.scorecard["verdict"].iloc[0] != "matches"
        assert results.treatments["caveat"].item()


def test_an_anchor_is_found_in_series_too_short_for_one_seats_test():
    table = play_study("an anchor just above", noise_sd=1.5, kind="negative", periods=20, replications=60)
    (group,) = analyse(table).treatments.to_dict("records")
    assert group["beta_no_intercept"] > 0.2
    assert group["beta_full"] == pytest.approx(0, abs=0.04)


def test_a_seat_that_anchors_on_the_fundamental_gets_it_as_its_anchor():
    results = analyse(played(first_order(0.5, 0.2, 0.3), replications=6))
    assert results.treatments.loc[0, ["anchor_median", "caveat"]].tolist() == [60, ""]
    unchanged = results.estimates.query("intercept == 0")
    assert len(unchanged) >= 24
    assert unchanged["beta_full"].tolist() == pytest.approx(unchanged["beta_no_intercept"].tolist())


def test_there_is_no_anchor_where_the_alphas_sum_to_one():
    estimates = analyse(played(first_order(0.7, 0.3, 0.3), replications=6)).estimates
    assert estimates["anchor"].notna().mean() < 0.2


def test_an_anchor_that_ignores_shifts_is_not_taken_for_trend_following():
    study = truth.study_of("linear, rising", "no trend", "an anchor that ignores shifts", seed=1)
    markets = [
        misspecified.play_market(plan, "an anchor that ignores shifts", "no trend")[0]
        for plan in study.plans()
    ]
    (group,) = analyse(table_of(itertools.chain(*markets))).treatments.to_dict("records")
    assert group["beta_full"] == pytest.approx(0, abs=0.05)
    assert (group["anchor_median"], group["anchor_mistaken"]) == (pytest.approx(60, abs=0.5), True)


def test_autocorrelated_noise_is_a_caveat_in_the_headline_and_no_match():
    results, first, _ = told(play_study("autocorrelated noise", "first order"))
    rejected = (results.estimates["autocorrelation_p"] < 0.05).sum()
    assert f"show autocorrelated residuals (significant in {rejected} of 36 seats)" in first[0]
    assert results.scorecard["verdict"].iloc[0] != "matches"


def test_a_specification_test_is_the_t_test_of_the_added_regressor():
    table = play_study("a second lag").query("replication == 1")
    seats = analyse(table, keep_learning=True).seats.set_index("seat")
    for seat, rows in table.groupby("seat"):
        price, forecast = rows["price"] - 60, rows["forecast"] - 60
        terms = [price.shift(), forecast.shift(), price.diff().shift()]
        terms += [np.ones(len(rows))] * int(seats.loc[seat, "intercept"] != 0)
        x = np.column_stack([*terms, price.diff().shift(2).fillna(0)])
        assert seats.loc[seat, "second_lag_t"] == pytest.approx(
            sm.OLS(forecast[2:], x[2:]).fit().tvalues.iloc[-1]
        )
