"""Effects, the ranking, and who gains from whom: what was planted is found, and nothing else."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ltf_analysis.inference import compare, pairs
from ltf_analysis.inference.factors import factors_of
from ltf_analysis.results import analyse
from tests.analysis.markets import first_order, foreign, noisy, played, relabelled

KINDS = ["positive", "negative"]


def as_model(table, name, **factors):
    """As if a study had varied these settings of a model. The label gives none of them away."""
    settings = {key: value for key, value in factors.items() if key in ("memory", "temperature")}
    table = relabelled(table, range(1, 7), "llm", factors.get("model", "m"), **settings)
    return table.assign(treatment=table["market_kind"] + " " + name, factors=json.dumps(factors))


def grid(models, seed=2):
    """One market per cell. Each step of memory adds 0.15 to beta, and temperature does nothing."""
    cells = itertools.product(models, (5, 3, 1), (0.3, 0.7, 1.0))
    return pd.concat(
        as_model(
            played(
                first_order(0.3, 0.4, 0.15 * memory - 0.35, noise_sd=0.3), kind=KINDS, tag=f"c{n}", seed=seed
            ),
            f"cell {n}",
            model=model,
            memory=memory,
            temperature=temperature,
        )
        for n, (model, memory, temperature) in enumerate(cells)
    )


@pytest.fixture(scope="module")
def paper():
    return analyse(grid(["a", "b"]))


def test_a_grid_with_one_market_per_cell_shows_the_planted_effect_and_no_other(paper):
    for effects in (paper.effects, analyse(grid(["a"])).effects):
        found = effects.query("p_holm < 0.05")
        assert set(found["factor"]) == {"memory"}
        assert len(found.query("measure == 'beta_full' and level == '5'")) == len(KINDS)
        on_beta = effects.query("factor == 'memory' and measure == 'beta_full'")
        cells = on_beta[["market_kind", "level", "baseline"]].to_numpy().tolist()
        assert cells == [[kind, level, "1"] for kind in KINDS for level in "35"]
        assert on_beta["estimate"].tolist() == pytest.approx([0.3, 0.6] * 2, abs=0.06)
        assert (on_beta["low"] > 0).all()
        numbers = ["estimate", "low", "high", "p", "p_holm", "p_permutation", "p_rank"]
        assert effects[numbers].notna().all(axis=None)
    assert paper.effects["measure"].nunique() == 5
    assert paper.comparisons.empty
    assert set(paper.untested["reason"]) == {compare.TOO_FEW_MARKETS}


@pytest.mark.slow
def test_the_planted_effect_is_found_with_every_seed_and_temperature_seldom():
    found = [analyse(grid(["a", "b"], seed)).effects.query("p_holm < 0.05") for seed in range(20)]
    planted = "factor == 'memory' and measure == 'beta_full' and level == '5'"
    assert all(len(each.query(planted)) == len(KINDS) for each in found)
    assert sum("temperature" in set(each["factor"]) for each in found) <= 1


def test_effects_are_those_of_a_regression_written_out(paper):
    markets = paper.data.with_settings(paper.markets).query("market_kind == 'negative'")
    fit = smf.ols("beta_full ~ C(model) + C(memory) + C(temperature)", markets).fit(cov_type="HC2")
    row = paper.effects.query("market_kind == 'negative' and measure == 'beta_full' and level == '0.7'").iloc[
        0
    ]
    term = "C(temperature)[T.0.7]"
    assert row["estimate"] == pytest.approx(fit.params[term], abs=1e-10)
    errors = (row["high"] - row["estimate"]) / fit.bse[term]
    assert stats.t.ppf(0.975, fit.df_resid) < errors < stats.t.ppf(0.975, 3)
    family = paper.effects
    assert family["p_holm"].tolist() == pytest.approx(multipletests(family["p"], method="holm")[1])


@pytest.mark.parametrize("sizes", [(4, 4), (3, 8)])
def test_the_effect_of_a_single_factor_is_the_comparison_of_its_levels(sizes):
    table = played(first_order(0.6, 0.3, [0.2, 0.4]), replications=sizes[1])
    results = analyse(table[table["treatment"].str.contains("0.4") | (table["replication"] <= sizes[0])])
    effects, tests = (each.set_index("measure") for each in (results.effects, results.comparisons))
    assert set(effects["factor"]) == {"beta"}
    assert effects["estimate"].to_dict() == pytest.approx((-tests["difference"]).to_dict())
    for name in ("p", "p_permutation", "p_rank"):
        assert effects[name].to_dict() == pytest.approx(tests[name].to_dict())


def test_settings_that_vary_together_are_one_factor_and_numbers_start_from_the_lowest():
    settings = pd.DataFrame(
        {"model": ["z", "a", "z", "a"], "effort": ["low", "high"] * 2, "memory": [10, 10, 2, np.nan]},
        index=list("abcd"),
    )
    levels = {
        name: list(column.cat.categories) for name, column in factors_of(settings, list("abcd")).items()
    }
    assert levels == {"model and effort": ["z and low", "a and high"], "memory": ["2", "10", "not set"]}
    assert list(factors_of(settings[[]], ["b", "a"])) == ["treatment"]


def test_noise_alone_has_no_effect_on_trend_following_however_many_markets_there_are():
    results = analyse(played(first_order(0.7, 0.3, 0.3, noise_sd=[0.1, 1.5]), periods=20, replications=150))
    quiet, loud = (markets["beta_full"].dropna() for _, markets in results.markets.groupby("treatment"))
    assert stats.ttest_ind(quiet, loud, equal_var=False).pvalue < 0.05
    for table in (results.effects, results.comparisons):
        assert table.query("measure == 'beta_full'")["p"].item() > 0.05


def test_a_factor_that_another_hides_gets_no_effect():
    cells = [("a", 1), ("b", 3), ("c", 3)]
    parts = [
        as_model(played(replications=3, tag=model), model, model=model, memory=memory)
        for model, memory in cells
    ]
    results = analyse(pd.concat(parts))
    assert results.effects.empty
    assert len(results.comparisons.query("measure == 'beta_full'")) == 3


def test_a_planted_bubble_is_ranked_first_and_counted():
    results = analyse(played(noisy(["naive", "trend", "fundamentalist"]), kind="bubble", replications=5))
    ranking = results.ranking.query("rank == 1").set_index("measure")
    bubbles = results.ranking.query("measure == 'bubble'")
    assert bubbles["mean"].tolist() == [1, 0, 0]
    assert bubbles[["low", "high"]].iloc[0].tolist() == pytest.approx(stats.binomtest(5, 5).proportion_ci())
    for measure in ("bubble", "relative_absolute_deviation", "price_change_sd", "beta_full"):
        assert ranking.loc[measure, "treatment"] == "bubble, 6 trend rule"
    trend = results.markets.query("treatment == 'bubble, 6 trend rule'")
    interval = stats.ttest_1samp(trend["price_change_sd"], 0).confidence_interval()
    assert ranking.loc["price_change_sd", ["low", "high"]].tolist() == pytest.approx(interval)
    assert results.treatments.set_index("treatment").loc["bubble, 6 trend rule", "bubbles"] == 5


@pytest.mark.parametrize(
    ("winner", "loser", "names"),
    [
        ({"model": "good"}, {"model": "poor"}, ("model good", "model poor")),
        (
            {"model": "m", "memory": 1},
            {"model": "m", "memory": 5},
            ("model m, memory 1", "model m, memory 5"),
        ),
        (None, None, ("naive rule", "obstinate rule")),
    ],
)
def test_a_forecaster_that_earns_more_than_others_in_its_markets_is_named(winner, loser, names):
    table = played(noisy("naive", 4), noisy("obstinate", 2), replications=8)
    if winner:
        table = relabelled(relabelled(table, [1, 2, 3, 4], "llm", **winner), [5, 6], "llm", **loser)
    results = analyse(table, keep_learning=True)
    (test,) = results.comparisons.query("measure == 'earnings'").to_dict("records")
    assert (test["comparison"], test["forecasters_a"], test["forecasters_b"]) == (pairs.AMONG, *names)
    points = table.groupby([table["seat"] <= 4, "market"])["points"].mean()
    assert test["difference"] == pytest.approx((points[True] - points[False]).mean())
    assert test["p"] == pytest.approx(stats.ttest_rel(points[True], points[False]).pvalue)
    assert test["low"] > 0


def test_planted_heterogeneity_is_found_and_mere_noise_is_not_taken_for_it():
    varied = [first_order(0.6, 0.3, beta, count=2) for beta in (-0.3, 0.3, 0.9)]
    seats = {
        "none": [first_order(0.6, 0.3, 0.3)],
        "varied": varied,
        "loud": [first_order(0.6, 0.3, 0.3, noise_sd=2)],
    }
    parts = [as_model(played(*each, replications=8), name, persona=name) for name, each in seats.items()]
    effects = analyse(pd.concat(parts)).effects.query("measure == 'strategy_spread'").set_index("level")
    assert set(effects["baseline"]) == {"none"}
    assert (effects.loc["varied", "p_holm"] < 0.01, effects.loc["varied", "note"]) == (True, "")
    assert effects.loc["loud", "estimate"] > 0.05
    assert effects.loc["loud", "p"] > 0.05


def test_errors_of_trend_followers_are_predictable_and_those_of_optimists_biased():
    table = played(noisy(["fundamentalist", "adaptive"]), replications=8)
    tests = analyse(table).rationality
    found = tests.query("p_holm < 0.05")
    assert set(found["treatment"]) == {"positive, 6 adaptive rule"}
    assert "last error" in set(found["test"])
    rational = table[table["model"] == "fundamentalist"]
    optimists = analyse(rational.assign(forecast=rational["forecast"] + 1)).rationality.set_index("test")
    assert optimists.loc["bias", "estimate"] == pytest.approx(1, abs=0.1)
    assert optimists.loc["bias", "p_permutation"] == 2 / 2**8


def test_the_ranking_gives_no_negative_limit_for_a_distance():
    table = foreign(markets=2)
    wider = table["market"] == "m2"
    table.loc[wider, ["forecast", "price"]] = 60 + 3 * (table.loc[wider, ["forecast", "price"]] - 60)
    assert (
        analyse(table, fundamental=60, dated_by="made")
        .ranking.set_index("measure")
        .loc["price_change_sd", "low"]
        == 0
    )
