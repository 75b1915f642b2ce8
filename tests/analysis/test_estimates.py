import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import ltflab
from tests.analysis.markets import first_order, foreign, noisy, played
from tests.analysis.reference import largest_gap, samples


def messy(seed):
    """Gaps, lost rows, outliers, constant forecasters, and markets that never settle, in no order."""
    luck, table = np.random.default_rng(seed), foreign(markets=12, seats=5, periods=30, seed=seed)
    table.loc[luck.random(len(table)) < 0.01, "forecast"] *= 50
    table.loc[(table["seat"] == 1) & table["market"].isin(["m1", "m2"]), "forecast"] = 57.5
    table.loc[(table["seat"] == 2) & (table["market"] == "m2"), "forecast"] = 60.0
    table.loc[table["market"] == "m3", "forecast"] += 25
    table.loc[(table["market"] == "m4") & (table["period"] < 25), "forecast"] += 25
    table.loc[luck.random(len(table)) < 0.05, "forecast"] = np.nan
    table = table[(table["market"] != "m5") | (table["period"] != 12)]
    return table.sample(frac=0.97, random_state=seed)


@pytest.mark.parametrize("keep_learning", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_plain_statsmodels_loop_agrees_on_messy_data(seed, keep_learning):
    table = messy(seed)
    estimates = ltflab.analyze(table, keep_learning=keep_learning, fundamental=60, dated_by="made")
    assert largest_gap(estimates, table, keep_learning=keep_learning) < 1e-8
    reasons = {"the learning phase never ends", "fewer than 8 usable periods"} - set(estimates["note"])
    assert keep_learning or not reasons
    assert {"fewest terms that fit; exact fit", "exact fit"} <= set(estimates["note"])


@pytest.mark.parametrize(("kind", "ahead"), [("positive", 0), ("negative", 0), ("bubble", 1)])
def test_the_loop_agrees_on_our_own_markets(kind, ahead):
    table = played(kind=kind, replications=5)
    edges = 0.01, 1000 if kind == "bubble" else 1e6
    assert largest_gap(ltflab.analyze(table), table, ahead=ahead, edges=edges) < 1e-8


@pytest.mark.parametrize(
    ("kind", "rule"),
    [("positive", (0.6, 0.3, 0.7)), ("negative", (0.4, 0.5, -0.3)), ("bubble", (0.7, 0.3, 0.9))],
)
def test_known_parameters_are_recovered(kind, rule):
    table = played(first_order(*rule, noise_sd=0.2), kind=kind, replications=10, market={"shock_sd": 0.5})
    assert ltflab.analyze(table)[["alpha1", "alpha2", "beta"]].mean().tolist() == pytest.approx(
        rule, abs=0.03
    )


def test_rules_get_their_names():
    rules = ("naive", "obstinate", "adaptive", "trend", "fundamentalist")
    seats = [noisy(rule, 1, 0.1) for rule in rules] + [first_order(1, 0, -0.8, count=1, noise_sd=0.1)]
    names = ["naive", "obstinate", "adaptive", "trend following", "fundamentalist", "trend reversing"]
    assert ltflab.analyze(played(*seats), keep_learning=True)["strategy"].tolist() == names


def test_rounding_error_is_no_term():
    seats = first_order(0, 1, 1, count=1, noise_sd=0), noisy(count=5)
    exact, *_ = ltflab.analyze(played(*seats), keep_learning=True).to_dict("records")
    assert [exact[name] for name in ("alpha1", "alpha2", "beta")] == [0, pytest.approx(1), pytest.approx(1)]
    # Its forecasts are also exactly the last price plus a constant, so beta_full could be 0 as well.
    assert (exact["identified"], exact["note"]) == (False, "collinear regressors")


def test_the_learning_phase_ends_with_more_than_half_of_the_seats_within_five_percent():
    table = foreign(markets=1, seats=4, periods=30).assign(fundamental=60)
    table.loc[table["period"] <= 7, ["forecast", "price"]] = 20, 60.2
    table.loc[(table["period"] == 5) & (table["seat"] <= 2), "forecast"] = 60.2  # only half
    table.loc[(table["period"] == 6) & (table["seat"] <= 3), "forecast"] = 63.22  # just outside
    table.loc[(table["period"] == 7) & (table["seat"] <= 3), "forecast"] = 63.21  # on the edge
    assert set(ltflab.analyze(table, dated_by="made")["first_period"]) == {7}
    assert set(ltflab.analyze(table, keep_learning=True, dated_by="made")["first_period"]) == {3}


def test_an_estimate_outside_the_unit_range_is_flagged_and_not_clipped():
    estimates = ltflab.analyze(played(first_order(1, 0, 1.5, count=1), noisy("naive", 5)))
    assert estimates.loc[0, "beta"] == pytest.approx(1.5, abs=0.2)
    assert "outside" in estimates.loc[0, "note"]


def test_each_occupant_is_estimated_on_their_own_periods():
    table = played(first_order(0.7, 0.3, 0.5, noise_sd=0.05), noisy("trend", 1, 0))
    leaver, standin = (table[table["seat"] == seat] for seat in (1, 7))
    table.loc[leaver.index[25:], "forecast"] = standin["forecast"].to_numpy()[25:]
    table.loc[leaver.index[25:], "occupant"] = "later"
    table = table[["market", "seat", "occupant", "period", "forecast", "price", "fundamental"]]
    first, later = ltflab.analyze(table, keep_learning=True, dated_by="made").head(2).to_dict("records")
    assert (first["n"], first["beta"]) == (23, pytest.approx(0.5, abs=0.05))
    assert (later["first_period"], later["beta"], later["note"]) == (27, pytest.approx(1), "exact fit")


def test_the_autocorrelation_test_is_durbins_and_accuracy_follows_the_rows():
    table = played(first_order(0.6, 0.4, 0.7, noise_sd=0.2))
    estimates = ltflab.analyze(table)
    for (_, seat), sample in samples(table):
        row, own = estimates.iloc[seat - 1], table[table["seat"] == seat]
        residuals = sm.OLS(sample[:, 3], sample[:, :3]).fit().resid
        augmented = sm.OLS(
            residuals, np.column_stack([sample[:, :3], pd.Series(residuals).shift(fill_value=0)])
        )
        assert row["autocorrelation_p"] == pytest.approx(augmented.fit().pvalues[-1])
        assert row["mean_absolute_error"] == pytest.approx((own["forecast"] - own["price"]).abs().mean())
        assert row["points"] == pytest.approx(own["points"].sum())
