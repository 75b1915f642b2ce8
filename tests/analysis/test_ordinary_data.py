"""What real data hold, and what the estimates and findings make of it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ltf_analysis.estimation import first_order as notes
from ltf_analysis.estimation.strategies import NO_RULE
from ltf_analysis.results import analyse
from tests.analysis import truth
from tests.analysis.markets import first_order, foreign, noisy, played, relabelled

TERMS = ["alpha1", "alpha2", "beta"]
PLAIN = ["market", "seat", "period", "forecast", "price"]


def one_market(prices, forecasts):
    """Two seats that forecast alike."""
    rows = [
        (1, seat, t, *pair)
        for seat in (1, 2)
        for t, pair in enumerate(zip(forecasts, prices, strict=True), 1)
    ]
    return analyse(pd.DataFrame(rows, columns=PLAIN), fundamental=60, dated_by="made", keep_learning=True)


def test_seats_that_follow_a_rule_exactly_get_the_fewest_terms():
    seats = (
        noisy("naive", 3, 0),
        noisy("fundamentalist", 1, 0),
        first_order(0.7, 0.3, 0.7, count=2, noise_sd=0),
    )
    results = analyse(played(*seats))
    expected = [[1, 0, 0]] * 3 + [[0, 0, 0]] + [[0.7, 0.3, 0.7]] * 2
    assert results.estimates[TERMS].to_numpy() == pytest.approx(np.array(expected), abs=0.01)
    assert results.estimates["note"].tolist()[:4] == ["fewest terms that fit; exact fit"] * 4
    assert results.estimates["strategy"].tolist()[2:4] == ["naive", "fundamentalist"]
    assert results.treatments.loc[0, ["beta", "beta_median"]].tolist() == pytest.approx([0.233, 0], abs=0.005)


def test_a_naive_seat_that_strays_in_its_last_period_is_still_naive():
    prices = 60 + np.random.default_rng(0).normal(0, 2, 30).round(2)
    seat = one_market(prices, [60, *prices[:-2], prices[-2] + 0.5]).estimates.iloc[0]
    assert seat[TERMS].tolist() == [pytest.approx(1, abs=0.05), 0, 0]


@pytest.mark.parametrize(
    ("prices", "forecasts", "reason"),
    [
        ([57] * 20, [57, 58, 56.5, 57.2] * 5, notes.STILL_PRICE),
        ([50, 70] * 10, [70, 50] * 10, notes.COLLINEAR),
        ([60.1, 59.8, 60.05, 60, 59.9] * 4, [60, 61, 61, 60] * 5, notes.COARSE),
    ],
)
def test_where_the_data_cannot_tell_the_headline_says_why(prices, forecasts, reason):
    results = one_market(prices, forecasts)
    assert results.treatments.loc[0, "cannot_tell"] == f"none of 2 seats could be estimated ({reason})"
    assert results.treatments[TERMS].isna().all(axis=None)


def test_forecasts_at_the_edge_stay_out_and_are_counted():
    table = played(noisy("trend"), kind="bubble", replications=4)
    (group,) = analyse(table).treatments.to_dict("records")
    assert group["beta"] == pytest.approx(2, abs=0.02)
    assert group["at_edge"] == table["forecast"].isin([0.01, 1000]).sum() > 100
    assert "at the edge" in group["note"]

    unstated = analyse(table[PLAIN], fundamental=60, dated_by="made", set={"horizon": 2})
    assert any("--set max_forecast=1000" in text for text in unstated.warnings)
    stated = analyse(
        table[PLAIN],
        fundamental=60,
        set={"horizon": 2, "max_forecast": 1000, "min_forecast": 0.01},
        dated_by="made",
    )
    assert (stated.treatments.loc[0, "beta"], stated.warnings) == (pytest.approx(2, abs=0.002), [])


@pytest.mark.parametrize("keep_learning", [False, True])
def test_the_period_of_a_shift_stays_out_and_findings_go_by_segment(keep_learning):
    study = truth.study_of("linear, falling", "fundamentalist", "shifts", seed=1)
    rows = [row for plan in study.plans() for row in truth.play(plan, "shifts")[0]]
    results = analyse(truth.table_of(rows), keep_learning=keep_learning)
    assert results.treatments.loc[0, ["beta_full", "at_shift"]].tolist() == [pytest.approx(0, abs=0.02), 72]
    by_segment = results.segment_treatments[
        ["first_period", "fundamental", "converged", "periods_to_convergence"]
    ]
    assert by_segment.fillna(0).to_numpy().tolist() == [[1, 60, 0, 0], [18, 45, 6, 2], [35, 62, 6, 2]]
    assert set(results.markets["periods_to_convergence"]) == {2}
    assert results.rationality["p_holm"].min() > 0.05


def test_each_segment_has_its_own_learning_phase():
    market = {"slope": -0.5, "shifts": {"26": 30}}
    results = analyse(played(noisy("adaptive", noise_sd=0.2), kind="linear", market=market))
    ends = results.segments["learning_end"].tolist()
    assert ends[1] > 26
    assert set(results.estimates["n"]) == {(26 - max(ends[0], 3)) + (51 - ends[1])}


def test_a_fundamental_that_always_moves_has_no_shifts():
    table = foreign(periods=30).assign(fundamental=lambda rows: 60 + rows["period"] / 100)
    results = analyse(table, dated_by="made")
    assert results.segments.empty
    assert results.estimates["identified"].all()


def test_an_unidentified_seat_keeps_its_row_and_stays_out_of_means():
    table = foreign(markets=3, periods=30)
    wild = (table["market"] == "m1") & (table["seat"] == 1)
    table.loc[wild & (table["period"] == 30), "forecast"] = 6012
    results = analyse(table, fundamental=60, dated_by="made")
    seat, (group,) = results.estimates.iloc[0], results.treatments.to_dict("records")
    assert (seat["identified"], seat["note"], abs(seat["beta_full"]) > 10) == (
        False,
        f"{notes.UNIDENTIFIED}; 1 wild forecast (period 30)",
        True,
    )
    others = results.estimates["beta_full"].iloc[1:]
    assert [group["beta_full"], group["beta_full_median"]] == pytest.approx([others.mean(), others.median()])
    assert results.markets["estimated"].tolist() == [3, 4, 4]
    assert "counting the 1 seat left out" in group["note"]


def test_one_seat_that_carries_the_mean_is_named():
    results = analyse(played(noisy("adaptive", 5, 0.05), first_order(0.7, 0.3, 3, count=1, noise_sd=0.05)))
    assert "without one seat at 3.0" in results.treatments.loc[0, "note"]


def test_a_finding_says_if_the_seats_left_out_could_change_it():
    table = played(first_order(0.6, 0.3, [0.2, 0.35, 0.9], noise_sd=0.2), replications=6)
    table.loc[(table["seat"] == 1) & (table["period"] > 8), ["forecast", "status"]] = np.nan, "timeout"
    results = analyse(table)
    effects = results.effects.query("measure == 'beta_full' and p_holm < 0.05")
    assert effects["note"].tolist() == ["the seats left out could change this", ""]
    assert (
        "left out could change this"
        in results.scorecard.query("treatment.str.contains('0.9')")["reason"].iloc[0]
    )


def test_an_erratic_seat_is_no_fundamentalist():
    seats = noisy("fundamentalist", 3, 0.4), noisy("fundamentalist", 3, 8)
    estimates = analyse(played(*seats, replications=4), keep_learning=True).estimates
    bare = estimates[(estimates[TERMS] == 0).all(axis=1) & estimates["identified"]]
    assert bare.groupby(bare["seat"] > 3)["strategy"].agg(set).tolist() == [{"fundamentalist"}, {NO_RULE}]


def test_a_stepwise_beta_that_noise_has_shrunk_does_not_differ_from_people():
    results = analyse(played(first_order(0.7, 0.3, 0.67, noise_sd=2), replications=12))
    assert results.treatments.loc[0, "beta_high"] < 0.67
    assert results.scorecard.loc[0, "verdict"] == "inconclusive"


def test_the_interval_allows_for_the_bias_of_short_series():
    results = analyse(played(first_order(0.7, 0.3, 0.6), periods=20, replications=150))
    (group,) = results.treatments.to_dict("records")
    assert stats.ttest_1samp(results.markets["beta_full"].dropna(), 0.6).pvalue < 0.01
    assert group["beta_full_low"] < 0.6 < group["beta_full_high"]
    ranked = results.ranking.query("measure == 'beta_full'")[["low", "high"]].iloc[0].tolist()
    assert ranked == pytest.approx([group["beta_full_low"], group["beta_full_high"]])


def test_a_model_column_separates_models():
    table = foreign(markets=3)
    table = table.assign(model=np.where(table["seat"] <= 2, "a", "b"))
    assert analyse(table, fundamental=60, dated_by="made").treatments["forecasters"].tolist() == [
        "model a",
        "model b",
    ]


def test_each_variable_is_analysed_as_if_it_stood_alone():
    table = played(first_order(0.6, 0.3, [0.1, 0.5], noise_sd=0.05), kind="new_keynesian", replications=3)
    table = relabelled(table, [1, 2, 3], "human")
    both = analyse(table)
    assert both.variables == ["inflation", "output_gap"]
    assert both.estimates["identified"].all()
    assert both.markets[["relative_deviation", "bubble"]].isna().all(axis=None)
    assert "mean_absolute_deviation" in set(both.effects["measure"])
    for variable in both.variables:
        alone = analyse(table[table["variable"] == variable])
        for name in (
            "estimates",
            "markets",
            "treatments",
            "effects",
            "comparisons",
            "ranking",
            "rationality",
        ):
            ours, theirs = (
                getattr(each, name).drop(columns="p_holm", errors="ignore") for each in (both, alone)
            )
            pd.testing.assert_frame_equal(ours[ours["variable"] == variable].reset_index(drop=True), theirs)


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize(("kind", "noise"), [("negative", 0.4), ("new_keynesian", 0.1)])
def test_the_unit_of_measurement_changes_nothing(kind, noise, factor):
    columns = [*PLAIN, "variable", "target_period", "fundamental", "treatment", "market_kind"]
    table = played(noisy(["adaptive", "fundamentalist"], noise_sd=noise), kind=kind, replications=3)[columns]
    usual = analyse(table, dated_by="made")
    scaled = analyse(
        table.assign(**{name: table[name] * factor for name in ("forecast", "price", "fundamental")}),
        dated_by="made",
    )
    for name, same in {
        "estimates": [*TERMS, "n", "note", "strategy"],
        "markets": ["learning_end", "periods_to_convergence", "relative_deviation", "strategy_spread"],
        "effects": ["p", "p_permutation"],
        "rationality": ["p"],
    }.items():
        pd.testing.assert_frame_equal(getattr(usual, name)[same], getattr(scaled, name)[same])


@pytest.mark.parametrize(("kind", "market"), [("cobweb", {}), ("new_keynesian", {"inflation_target": 0})])
def test_a_market_that_only_its_shocks_move_has_converged(kind, market):
    results = analyse(
        played(noisy("fundamentalist", noise_sd=0.05), kind=kind, market=market, replications=3)
    )
    assert results.markets["periods_to_convergence"].fillna(99).max() <= 10
    assert results.estimates["identified"].all()
    assert set(results.estimates["strategy"]) == {"fundamentalist"}
