import pytest
from scipy import stats

from ltf_analysis.inference import compare, pairs
from ltf_analysis.results import analyse
from tests.analysis.markets import first_order, noisy, played, relabelled

EVERY_SEAT = range(1, 7)


def on_beta(results, comparison):
    tests = results.comparisons
    return tests[(tests["comparison"] == comparison) & (tests["measure"] == "beta_full")]


def test_noise_lowers_beta_but_not_beta_full():
    quiet, loud = analyse(
        played(first_order(0.7, 0.3, 0.3, noise_sd=[0.25, 1.5]), replications=30)
    ).treatments.to_dict("records")
    assert quiet["beta"] - loud["beta"] > 0.1
    assert quiet["beta_full"] == pytest.approx(loud["beta_full"], abs=0.05)


def test_intervals_and_tests_count_each_market_once():
    results = analyse(played(kind=["positive", "negative"], replications=5))
    means = results.estimates.groupby(["market_kind", "market"])[["beta", "beta_full"]].mean()
    (test,) = on_beta(results, pairs.FEEDBACK).to_dict("records")
    expected = stats.ttest_ind(
        means.loc["positive", "beta_full"], means.loc["negative", "beta_full"], equal_var=False
    )
    assert test["p"] == pytest.approx(expected.pvalue)
    assert test["p"] < 0.001
    interval = stats.ttest_1samp(means.loc["positive", "beta"], 0).confidence_interval()
    assert results.treatments.loc[0, ["beta_low", "beta_high"]].tolist() == pytest.approx(list(interval))


def test_too_few_markets_give_no_test_and_no_verdict():
    results = analyse(played(kind=["positive", "negative"], replications=2))
    assert results.comparisons.empty
    assert results.untested.to_numpy().tolist() == [[pairs.FEEDBACK, compare.TOO_FEW_MARKETS, 1]]
    assert set(results.scorecard["verdict"]) == {"no verdict"}


def test_models_are_compared_with_people_in_the_same_and_in_other_markets():
    mixed = played(first_order(0.7, 0.3, 0.7, count=3), first_order(0.7, 0.3, 0.2, count=3), replications=6)
    mixed = relabelled(relabelled(mixed, [1, 2, 3], "human"), [4, 5, 6], "llm", "m").assign(treatment="mixed")
    alone = relabelled(played(first_order(0.7, 0.3, 0.7), replications=6), EVERY_SEAT, "human")
    results = analyse([mixed, alone.assign(treatment="people")])
    means = results.estimates.query("treatment == 'mixed'").pivot_table("beta_full", "market", "seat_kind")
    (within,) = on_beta(results, pairs.WITHIN).to_dict("records")
    assert within["p"] == pytest.approx(stats.ttest_rel(means["llm"], means["human"]).pvalue)
    (between,) = on_beta(results, pairs.BETWEEN).to_dict("records")
    assert (within["difference"], between["difference"]) == pytest.approx((-0.5, -0.5), abs=0.1)
    card = results.scorecard.query("forecasters == 'model m' and fact.str.startswith('trend')")
    sources = ("published", "people in the same markets", "people in people")
    assert dict(zip(card["source"], card["verdict"], strict=True)) == dict.fromkeys(sources, "differs")


@pytest.mark.parametrize(
    ("kind", "seats", "verdicts"),
    [
        ("positive", first_order(0.7, 0.3, 0.67), ["matches", "matches"]),
        ("negative", noisy("adaptive"), ["matches", "matches"]),
        ("positive", first_order(0.2, 0.2, 0), ["differs", "differs"]),
        ("negative", noisy("trend"), ["no verdict", "differs"]),
    ],
)
def test_the_scorecard(kind, seats, verdicts):
    assert analyse(played(seats, kind=kind, replications=6)).scorecard["verdict"].tolist() == verdicts


def test_a_grid_with_one_market_in_each_cell_is_judged_pooled():
    results = analyse(played(first_order([0.5, 0.6, 0.7], [0.2, 0.3], 0.1)))
    card = results.scorecard.query("fact.str.startswith('trend')")
    assert card["verdict"].tolist() == ["differs", *["no verdict"] * 6]
    assert card["treatment"].iloc[0] == "positive, 6 treatments pooled"
    interval = stats.ttest_1samp(results.markets["beta"], 0).confidence_interval()
    assert results.pooled.loc[0, ["beta_low", "beta_high"]].tolist() == pytest.approx(list(interval))
