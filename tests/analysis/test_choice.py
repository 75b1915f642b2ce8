"""The ranking of shadowing bots."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import ltflab
from ltf_analysis.inference.choice import UNRANKED, choice_table, fair_score
from tests.studies import design, rules


def test_the_score_is_its_definition_and_needs_two_draws():
    draws = np.array([[3.0, np.nan, -1.0, 0.5], [2.0, np.nan, np.nan, np.nan]])
    given = (3.0, -1.0, 0.5)
    expected = (
        np.mean([abs(x - 1) for x in given]) - np.mean([abs(a - b) for a, b in permutations(given, 2)]) / 2
    )
    np.testing.assert_allclose(fair_score(draws, np.array([1.0, 1.0])), [expected, np.nan])


@pytest.mark.parametrize("draws", [2, 3, 20])
def test_the_number_of_draws_does_not_change_the_expected_score(draws):
    normal = np.random.default_rng(0).normal(size=(40_000, draws + 1))
    assert fair_score(normal[:, 1:], normal[:, 0]).mean() == pytest.approx(1 / np.sqrt(np.pi), abs=0.01)


def shadowed(bots, markets=4):
    """Each bot is a function from the market and the period to its forecast. The recorded one is 0."""
    rows = [
        {
            "market": f"m{market}",
            "period": period,
            "draw": draw,
            "shadow": name,
            "shadow_forecast": bot(market, period),
        }
        for name, bot in bots.items()
        for market in range(markets)
        for period in range(2, 12)
        for draw in (1, 2)
    ]
    same = {"treatment": "t", "seat_kind": "human", "variable": "price", "seat": 1, "forecast": 0.0}
    table = pd.DataFrame(rows).assign(**same, naive_forecast=1.0, switching_forecast=lambda t: t.period % 2)
    return choice_table(table.assign(shadow_key=table.shadow), seed=1).set_index("shadow")


def test_the_held_out_markets_have_no_say_in_the_choice():
    lucky = shadowed(
        {f"only in {n}": lambda market, _, n=n: 4.0 * (market != n) for n in range(2)}, markets=2
    )
    chosen = lucky[lucky["chosen"]].iloc[0]
    assert (chosen["choosing_score"], chosen["held_out_score"]) == (0, 4)
    assert lucky.loc[lucky["rank"] == 2, "beyond_chosen"].tolist() == [-4]


def test_refusing_the_hard_histories_wins_nothing():
    table = shadowed(
        {
            "picky": lambda _, period: 2.0 if period < 9 else np.nan,
            "willing": lambda _, period: 1.0 if period < 9 else 50.0,
            "silent": lambda _, period: 0.0 if period == 2 else np.nan,
        }
    )
    assert table.loc[["willing", "picky"], ["rank", "held_out_score"]].values.tolist() == [[1, 1], [2, 2]]
    assert table.loc["silent", "note"] == UNRANKED


def test_the_rules_stand_beside_the_bots_with_their_own_errors():
    table = shadowed({"bot": lambda *_: 1.0})
    assert table.loc["naive rule with its own errors", "held_out_score"] == 0
    assert table.loc["switching rule with its own errors", "held_out_score"] == pytest.approx(0.25, abs=0.01)


@pytest.mark.slow
def test_among_too_little_the_right_and_too_much_noise_it_picks_the_right(tmp_path):
    right = []
    for seed in range(10):
        people = ltflab.simulate(design(rules(noise_sd=1), replications=6, seed=seed))
        bots = design(rules(count=2, noise_sd=[0, 1, 2]), seed=100 + seed)
        ltflab.shadow(people, bots, tmp_path / str(seed))
        ranked = pd.read_csv(tmp_path / f"{seed}/choice.csv").dropna(subset="rank").set_index("shadow")
        distances = pd.read_csv(tmp_path / f"{seed}/likeness.csv").set_index("shadow")["distance"]
        assert distances.idxmin() == "switching rule"
        right.append(
            {ranked["rank"].idxmin(), ranked["held_out_score"].idxmin()} == {"switching rule, noise_sd=1.0"}
        )
    assert sum(right) >= 9, right
