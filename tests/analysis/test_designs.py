"""Interactions, unequal cells, sessions, unequal lengths and the one correction."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ltf_analysis.inference import compare, pairs
from ltf_analysis.inference.linear_model import CONFOUNDED_SESSIONS
from ltf_analysis.results import analyse
from tests.analysis.markets import first_order, foreign, played, relabelled
from tests.analysis.test_findings import told

SEATS = range(1, 7)
ON_BETA = "measure == 'beta_full'"


def play_cell(beta, market_count, factors, *, seat_kind="llm", session="s1", seed=1):
    """Return markets of first-order rules, labelled as one treatment with the settings `factors`."""
    label = json.dumps(factors)
    seats = first_order(0.4, 0.3, beta)
    table = played(seats, replications=market_count, tag=f"{label} {session}", session=session, seed=seed)
    table = relabelled(table, SEATS, seat_kind, "m" * (seat_kind == "llm"))
    return table.assign(treatment=label, treatment_key=label, factors=label)


def play_crossover(sizes):
    """Temperature raises beta by 0.4 at memory 1, and lowers it by 0.4 at memory 5."""
    cells = {(1, 0.3): 0.1, (1, 1.0): 0.5, (5, 0.3): 0.5, (5, 1.0): 0.1}
    return pd.concat(
        play_cell(beta, size, {"memory": memory, "temperature": temperature})
        for ((memory, temperature), beta), size in zip(cells.items(), sizes, strict=True)
    )


@pytest.mark.parametrize("sizes", [(6, 6, 6, 6), (12, 12, 3, 3)])
def test_a_crossover_is_reported_as_an_interaction_with_the_effect_at_each_level(sizes):
    results, first, _ = told(play_crossover(sizes))
    effects = results.effects.query(ON_BETA)
    main, interaction, conditional = (
        effects[effects["effect_type"] == name] for name in ("main", "interaction", "conditional")
    )
    assert main["estimate"].tolist() == pytest.approx([0, 0], abs=0.07)
    assert interaction["estimate"].item() == pytest.approx(-0.8, abs=0.15)
    at_each_level = conditional.query("factor == 'temperature'")["estimate"].tolist()
    assert at_each_level == pytest.approx([0.4, -0.4], abs=0.12)
    assert first[0].startswith(
        "The effect of temperature 1 rather than 0.3 on trend following (β full) depends"
    )
    assert all(f"{estimate:.2f} (95% interval" in first[0] for estimate in at_each_level)
    assert not any("No average effect" in text or "raises trend" in text for text in first)

    markets = results.data.with_settings(results.markets)
    fit = smf.ols("beta_full ~ C(memory, Sum) * C(temperature, Sum)", markets).fit(cov_type="HC2")
    expected = fit.params.iloc[1:] * [-2, -2, 4]
    assert [*main["estimate"], *interaction["estimate"]] == pytest.approx(expected.tolist(), abs=1e-10)


def test_an_effect_with_one_sign_at_every_level_leads_as_an_average():
    cells = {(1, 0.3): -0.3, (1, 1.0): 0.3, (5, 0.3): -0.3, (5, 1.0): 0.6}
    table = pd.concat(play_cell(beta, 6, {"memory": m, "temperature": t}) for (m, t), beta in cells.items())
    _, first, _ = told(table)
    assert first[0].startswith("Temperature 1 rather than 0.3 raises trend following (β full) by 0.")
    assert "averaged over memory" in first[0]
    assert "depends on memory" in first[1]


def test_a_design_without_one_cell_has_main_effects_and_no_interaction():
    effects = analyse(play_crossover((4, 4, 4, 1)).query("~treatment.str.contains('5.*1.0')")).effects
    assert set(effects["effect_type"]) == {"main"}
    assert effects.query(ON_BETA)["estimate"].tolist() == pytest.approx([0.4, 0.4], abs=0.12)


def test_people_are_compared_with_the_mean_over_a_setting_that_only_models_have():
    cells = [
        (0.6, {"mix": "people"}),
        (0.1, {"mix": "models", "memory": 1}),
        (0.3, {"mix": "models", "memory": 3}),
    ]
    results = analyse(pd.concat(play_cell(beta, 4, factors) for beta, factors in cells))
    means = (
        results.data.with_settings(results.markets)
        .fillna({"memory": 0})
        .groupby("memory")["beta_full"]
        .mean()
    )
    effects = results.effects.query(ON_BETA).set_index("factor")["estimate"]
    assert effects.to_dict() == pytest.approx(
        {"mix": (means[1] + means[3]) / 2 - means[0], "memory": means[3] - means[1]}
    )


def play_sessions(layout):
    """`layout` has, by session, its beta and its number of markets in each of two treatments."""
    return pd.concat(
        play_cell(beta, count, {"tag": tag}, seat_kind="human", session=f"day{index}")
        for index, (beta, *counts) in enumerate(layout)
        for tag, count in zip("ab", counts, strict=True)
        if count
    )


def test_sessions_are_blocks_where_treatments_vary_within_them():
    results = analyse(play_sessions([(0.2, 5, 1), (0.5, 1, 5)]))
    effect, comparison = (table.query(ON_BETA).iloc[0] for table in (results.effects, results.comparisons))
    fit = smf.ols("beta_full ~ C(treatment) + C(session)", results.markets).fit()
    assert effect["estimate"] == pytest.approx(fit.params.iloc[1]) == -comparison["difference"]
    assert effect["unit"] == comparison["unit"] == "market within session"
    assert min(effect["p"], comparison["p"], effect["p_permutation"]) > 0.05
    assert np.isnan(effect["p_rank"])


def test_session_means_are_tested_where_each_treatment_has_three_sessions():
    results = analyse(
        play_sessions([(0.2, 2, 0), (0.3, 3, 0), (0.4, 2, 0), (0.3, 0, 2), (0.5, 0, 2), (0.4, 0, 4)])
    )
    effect = results.effects.query(ON_BETA).iloc[0]
    a, b = np.split(results.markets.groupby("session")["beta_full"].mean().to_numpy(), 2)
    assert (effect["unit"], effect["note"]) == ("session", "")
    assert effect["p"] == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)
    assert effect["p_rank"] == pytest.approx(stats.mannwhitneyu(a, b).pvalue)


def test_the_headline_says_if_session_and_treatment_coincide():
    results, first, _ = told(play_sessions([(0.1, 3, 0), (0.1, 3, 0), (0.6, 0, 3), (0.6, 0, 3)]))
    assert set(results.effects["unit"]) == {"market"}
    assert "raises trend following" in first[0]
    assert first[0].count(CONFOUNDED_SESSIONS) == 1


def test_runs_without_people_are_not_blocks():
    tables = [play_cell(0.3, 3, {"tag": tag}, session=tag) for tag in "ab"]
    effects = analyse(pd.concat(tables)).effects
    assert set(zip(effects["unit"], effects["note"], strict=True)) == {("market", "")}


def test_volatility_detects_larger_shocks():
    results = analyse(played(first_order(0.5, 0.2, 0.3), market={"shock_sd": [0.5, 1.0]}, replications=6))
    effect = results.effects.query("measure == 'price_change_sd'").iloc[0]
    assert effect["p_holm"] < 0.01
    assert effect["estimate"] == pytest.approx(0.55, abs=0.15)


def test_markets_of_different_lengths_are_compared_over_common_periods():
    table = played(first_order(0.5, 0.2, 0.3), periods=[25, 50], replications=6)
    results, first, _ = told(table)
    truncated = analyse(table[table["period"] <= 25])
    assert results.effects["estimate"].tolist() == pytest.approx(truncated.effects["estimate"].tolist())
    assert results.ranking["mean"].tolist() == pytest.approx(truncated.ranking["mean"].tolist())
    assert first[0].startswith("No effect of periods")
    assert "only the first 25 periods can be compared" in first[0]
    assert set(results.markets["periods"]) == {25, 50}


@pytest.mark.parametrize(
    ("length", "markets", "note"), [(48, 12, "first 48 periods"), (20, 11, "1 market that")]
)
def test_one_market_that_ended_early_costs_as_little_data_as_possible(length, markets, note):
    table = played(first_order(0.5, 0.2, [0.1, 0.3]), replications=6)
    effects = analyse(table[(table["market"] != table["market"][0]) | (table["period"] <= length)]).effects
    assert set(effects["markets"]) == {markets}
    assert effects["note"].str.contains(note).all()


@pytest.fixture(scope="module")
def mixed_results():
    seats = first_order(0.5, 0.2, [0.3, 0.6], count=3), first_order(0.5, 0.2, 0.1, count=3)
    table = played(*seats, kind=["positive", "negative"], replications=5)
    return analyse(relabelled(relabelled(table, [1, 2, 3], "human"), [4, 5, 6], "llm", "m"))


def test_everything_that_can_reach_the_first_screen_shares_one_correction(mixed_results):
    tests = mixed_results.comparisons
    competes = [
        row.measure in compare.HEADLINE_MEASURES.get(row.comparison, ()) for row in tests.itertuples()
    ]
    family = pd.concat([mixed_results.effects, tests[competes]])
    assert set(tests[competes]["comparison"]) == {pairs.FEEDBACK, pairs.WITHIN}
    assert family["p_holm"].tolist() == pytest.approx(multipletests(family["p"], method="holm")[1])


def test_rank_tests_are_scipys_on_market_values(mixed_results):
    values = mixed_results.values.set_index(["treatment", "forecasters"]).sort_index()["beta_full"]
    for row in mixed_results.comparisons.query(ON_BETA).itertuples():
        a, b = values[row.treatment_a, row.forecasters_a], values[row.treatment_b, row.forecasters_b]
        test = stats.wilcoxon if row.comparison == pairs.WITHIN else stats.mannwhitneyu
        assert row.p_rank == pytest.approx(test(a.to_numpy(), b.to_numpy()).pvalue)


def test_people_and_a_model_are_compared_over_mixes_that_are_too_small_alone():
    tables = []
    for day, kind, memory in itertools.product(("day1", "day2"), ("positive", "negative"), (1, 3)):
        seats = first_order(0.5, 0.2, 0.65, count=3), first_order(0.5, 0.2, 0.1, count=3)
        table = played(*seats, kind=kind, session=day, tag=f"{day} {memory}", market={"shock_sd": 0.5})
        table = relabelled(relabelled(table, [1, 2, 3], "human"), [4, 5, 6], "llm", "m", memory=memory)
        label, factors = f"{kind}, memory={memory}", json.dumps({"market_kind": kind, "memory": memory})
        tables.append(table.assign(treatment=label, treatment_key=label, factors=factors))
    results, first, _ = told(pd.concat(tables), keep_learning=True)
    tests = results.comparisons.query(f"comparison == '{pairs.WITHIN}' and {ON_BETA}")
    assert tests["markets_a"].tolist() == [4, 4]
    assert tests["difference"].tolist() == pytest.approx([-0.55, -0.55], abs=0.15)
    assert any(
        "higher for people than for model m in the same markets in the pooled" in text for text in first
    )


def test_the_baseline_of_an_external_table_does_not_depend_on_its_row_order():
    table = foreign(markets=9).assign(treatment=lambda rows: rows["market"].str[1].astype(int) % 3)
    table["treatment"] = table["treatment"].map({0: "anti", 1: "high", 2: "base"})
    forward, backward = (
        analyse(rows, fundamental=60, dated_by="made").effects for rows in (table, table[::-1])
    )
    pd.testing.assert_frame_equal(forward, backward)
    assert set(forward["baseline"]) == {"anti"}


def test_an_effect_that_only_another_level_has_is_on_the_first_screen():
    varied = played(first_order(0.4, 0.3, -0.2, count=3), first_order(0.4, 0.3, 0.5, count=3), replications=5)
    label = json.dumps({"tag": "varied"})
    varied = relabelled(varied, SEATS, "llm", "m").assign(treatment=label, treatment_key=label, factors=label)
    _, first, _ = told(
        pd.concat([play_cell(0.1, 5, {"tag": "low"}), play_cell(0.7, 5, {"tag": "high"}), varied])
    )
    assert first[0].startswith("Tag “high” rather than “low” raises trend following")
    assert "another level changes heterogeneity" in first[0]
