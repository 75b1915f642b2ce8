"""The verdict on switching: its error rates on seats whose true rule is known, and its sentences."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from ltf_analysis.inference.switching import GROUP_RULE, SEAT_RULES, Verdict, decide_verdict
from ltf_analysis.results import analyse
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.findings import switching as findings
from tests.analysis.markets import first_order, noisy, played

STARTER = noisy(heuristics={"adaptive": 0.75, "trend": 1}, intensity=1.5, fitness_memory=0.1, inertia=0.1)
FIXED_RULES = {
    "like people": [first_order(0.7, 0.3, 0.67)],
    "anchored": [first_order(0.5, 0.2, 0.3)],
    "one of the heuristics": [noisy("trend")],
    "adaptive": [first_order(0.75, 0.25, 0)],
    "mixed": [noisy("trend", 2), noisy("naive", 2), noisy("fundamentalist", 2)],
}


def simulate_groups(seats, seed_count, replications=6, **settings):
    """Return one table with a treatment per seed. Treatments are fitted independently."""
    tables = [
        played(*seats, seed=seed, tag=str(seed), replications=replications, **settings).assign(
            treatment=f"seed {seed}"
        )
        for seed in range(1, seed_count + 1)
    ]
    return pd.concat(tables, ignore_index=True)


def count_verdicts(table, **options):
    groups = analyse(table, **options).switching.groupby("treatment", observed=True)
    return Counter(decide_verdict(rows)[0] for _, rows in groups)


def describe_verdict(table):
    results = analyse(table)
    return " ".join(findings.fit(results, Names(results)))


def simulate_anchored_on_65(seed_count):
    """Return seats that anchor on 65 in markets whose price law has the fundamental 60."""
    rng, rows = np.random.default_rng(0), []
    for seed, market in np.ndindex(seed_count, 6):
        forecasts, prices = rng.uniform(40, 70, 6), []
        for period in range(1, 51):
            prices.append(20 / 21 * (forecasts.mean() + 3) + rng.normal(0, 0.5))
            rows += [
                (f"seed {seed}", f"{seed}-{market}", seat, period, forecast, prices[-1], 60.0)
                for seat, forecast in enumerate(forecasts, 1)
            ]
            forecasts = 65 + 0.6 * (prices[-1] - 65) + 0.2 * (forecasts - 65) + rng.normal(0, 0.4, 6)
    columns = ["treatment", "market", "seat", "period", "forecast", "price", "fundamental"]
    return pd.DataFrame(rows, columns=columns)


SEED_COUNTS = [2, pytest.param(20, marks=pytest.mark.slow)]


@pytest.mark.parametrize("seed_count", SEED_COUNTS)
@pytest.mark.parametrize("kind", ["positive", "negative"])
@pytest.mark.parametrize("name", FIXED_RULES)
def test_fixed_rules_are_not_reported_as_switching(name, kind, seed_count):
    verdicts = count_verdicts(simulate_groups(FIXED_RULES[name], seed_count, kind=kind))
    assert (verdicts[Verdict.BETTER], verdicts.total()) == (0, seed_count)


@pytest.mark.parametrize("seed_count", SEED_COUNTS)
def test_another_anchor_is_not_reported_as_switching(seed_count):
    table = simulate_anchored_on_65(seed_count)
    assert count_verdicts(table, dated_by="made") == {Verdict.WORSE: seed_count}


@pytest.mark.parametrize("seed_count", SEED_COUNTS)
def test_switching_seats_are_detected(seed_count):
    assert count_verdicts(simulate_groups([STARTER], seed_count)) == {Verdict.BETTER: seed_count}


def test_switching_seats_that_settle_on_one_heuristic_are_detected():
    assert count_verdicts(simulate_groups([noisy()], 2, kind="negative")) == {Verdict.BETTER: 2}


@pytest.mark.parametrize("seat", [first_order(1, 0, 0.4, noise_sd=0), noisy("trend", noise_sd=0)])
def test_rounding_error_is_not_reported_as_switching(seat):
    assert not count_verdicts(simulate_groups([seat], 4, market={"shock_sd": 0}))[Verdict.BETTER]


def test_group_rule_follows_a_shift_in_the_held_out_periods():
    market = {"slope": 0.95, "fundamental": 56, "shifts": {"40": 25}}
    table = played(first_order(0.5, 0.2, 0.3), replications=3, kind="linear", market=market)
    errors = analyse(table).switching.set_index("rule")["error"]
    assert errors[GROUP_RULE] < 0.4


def test_group_rule_matches_median_regression_despite_outliers():
    table = played(first_order(0.5, 0.2, 0.3), replications=4)
    table.loc[table.query("period == 34 and seat == 1").index, "forecast"] = 95.0
    lagged = table.groupby(["market", "seat"])[["price", "forecast"]]
    regressors = sm.add_constant(lagged.shift(1).assign(earlier_price=lagged.shift(2)["price"]))
    is_training = table["period"].between(3, 34)
    reference = sm.QuantReg(table["forecast"][is_training], regressors[is_training]).fit()
    expected = (table["forecast"] - reference.predict(regressors)).abs()
    row = analyse(table).switching.set_index("rule").loc[GROUP_RULE]
    assert row["fitted_error"] == pytest.approx(expected[is_training].mean(), rel=0.005)
    assert row["error"] == pytest.approx(expected[table["period"] > 34].mean(), rel=0.02)


def test_a_late_occupant_gets_the_group_rule():
    table = played(first_order(0.5, 0.2, 0.3), replications=3)
    table = table.query("period >= 33 or seat > 1")
    assert analyse(table).switching.set_index("rule").loc[SEAT_RULES, "error"] < 0.4


@pytest.mark.parametrize(
    ("seats", "replications", "expected"),
    [
        ([STARTER], 6, "the switching model beats one fixed rule (mean error"),
        ([STARTER], 2, "cannot be told from fewer than 3 markets"),
        (FIXED_RULES["anchored"], 6, "does worse than one fixed rule"),
        (FIXED_RULES["mixed"], 6, "does worse than a fixed rule per seat"),
        (FIXED_RULES["one of the heuristics"], 6, "does not clearly beat"),
    ],
)
def test_sentence_states_the_verdict(seats, replications, expected):
    assert expected in describe_verdict(simulate_groups(seats, 1, replications))


def test_summary_of_many_groups_counts_verdicts_and_not_point_estimates(monkeypatch):
    monkeypatch.setattr(findings, "LISTED", 1)
    small = simulate_groups([STARTER], 2, replications=2)
    assert "cannot be told: each of the 2 groups has fewer than 3 markets" in describe_verdict(small)
    large = played(STARTER, replications=6, seed=3, tag="large").assign(treatment="large")
    summary = describe_verdict(pd.concat([small, large]))
    assert "beats fixed rules in 1 of 3 groups and does worse in 0" in summary
    assert "In 2, with fewer than 3 markets, it cannot be told." in summary
