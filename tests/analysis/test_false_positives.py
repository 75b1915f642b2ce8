"""No test finds what is not there in more than 7% of 1,000 experiments.

An experiment draws its markets, without replacement, from a large pool that was played and estimated once.
"""

import itertools
from functools import cache

import numpy as np
import pandas as pd
import pytest

from ltf_analysis.inference import permutation, rationality
from ltf_analysis.inference.contrasts import against_zero
from ltf_analysis.inference.doubts import Side, get_bias
from ltf_analysis.inference.groups import GROUP
from ltf_analysis.inference.headlines import treatment_table
from ltf_analysis.inference.linear_model import LinearModel
from ltf_analysis.inference.measures import FROM_ESTIMATES, FROM_SEATS, market_values, measures_of
from ltf_analysis.inference.scorecard import DIFFERS, scorecard_table
from ltf_analysis.results import analyse
from tests.analysis.markets import first_order, noisy, played
from tests.analysis.two_groups import compare_groups

pytestmark = pytest.mark.slow

EXPERIMENTS, POOL, BOUND = 1000, 1000, 0.07
SEATS = {
    "switching": noisy(),
    "quiet": first_order(0.7, 0.3, 0.3, noise_sd=0.25),
    "loud": first_order(0.7, 0.3, 0.3, noise_sd=1.5),
    "like people": first_order(0.7, 0.3, 0.67, noise_sd=2),
    "rational": noisy("fundamentalist", 2, 0.4),
}


@cache
def pool(seats, kind="positive"):
    market = {"shock_sd": 0.5} if kind == "bubble" else {}
    return analyse(played(SEATS[seats], kind=kind, market=market, replications=POOL, tag=seats))


@cache
def draws(markets, seed=0):
    return np.random.default_rng(seed).permuted(np.tile(range(POOL), (EXPERIMENTS, 1)), axis=1)[:, :markets]


def rate(p_values, name, record_property):
    record_property(name, found := float(np.mean(np.asarray(p_values) < 0.05)))
    return found


def exchanged(a, b):
    both = np.concatenate([a, b])
    known = ~np.isnan(both)
    return permutation.exchanged(both[known], (np.arange(len(both)) < len(a))[known])


@pytest.mark.parametrize(("first", "second"), [(3, 3), (24, 24), (3, 24)])
@pytest.mark.parametrize("kind", ["positive", "negative"])
def test_between_treatments(kind, first, second, record_property):
    values, drawn = pool("switching", kind).values, draws(first + second)
    for measure in measures_of(values):
        a, b = np.split(values[measure].to_numpy()[drawn], [first], axis=1)
        assert rate(compare_groups(a, b).p, measure, record_property) <= BOUND
        assert rate(list(map(exchanged, a, b, strict=True)), f"{measure}, permuted", record_property) <= BOUND


@pytest.mark.parametrize(("quiet", "loud"), [(3, 3), (24, 24), (3, 24), (24, 3)])
def test_noise_is_not_taken_for_another_rule(quiet, loud, record_property):
    markets = [
        (Side.of(pool(name).values), draws(n, len(name))) for name, n in (("quiet", quiet), ("loud", loud))
    ]
    for measure in FROM_ESTIMATES:
        a, b = (side.columns[measure][drawn] for side, drawn in markets)
        bias = np.subtract(*(np.nanmean(get_bias(measure, side)[drawn], axis=1) for side, drawn in markets))
        assert rate(compare_groups(a, b, bias).p, measure, record_property) <= BOUND


@cache
def divisions(split):
    """For each way to choose so many of six seats: by market, their values less those of the others."""
    results, found = pool("switching"), []
    for side in itertools.combinations(range(1, 7), split):
        seats = results.seats.assign(side=results.seats["seat"].isin(side))
        values = market_values(seats, results.markets, ["side"]).set_index(["side", "span"])[list(FROM_SEATS)]
        found.append(values.loc[True] - values.loc[False])
    return found


@pytest.mark.parametrize("markets", [3, 24])
@pytest.mark.parametrize("split", [3, 2])
def test_within_markets(split, markets, record_property):
    """Each market of an experiment has its identical seats divided anew."""
    values = divisions(split)
    chosen = np.random.default_rng(1).integers(len(values), size=(EXPERIMENTS, markets))
    for measure in FROM_SEATS:
        gaps = np.array([each[measure] for each in values])[chosen, draws(markets)]
        assert rate(against_zero(gaps).p, measure, record_property) <= BOUND
        flipped = [permutation.flipped(each[~np.isnan(each)]) for each in gaps]
        assert rate(flipped, f"{measure}, permuted", record_property) <= BOUND


@pytest.mark.parametrize(
    "cells",
    [
        [(0,)] * 3 + [(1,)] * 3,
        [(0,)] * 3 + [(1,)] * 24,
        list(itertools.product(range(3), range(3))),
        list(itertools.product(range(3), range(3), range(2))),
        [(0, 0)] * 3 + [(0, 1)] * 9 + [(1, 0)] * 6 + [(1, 1)] * 6,
    ],
    ids=["3 and 3", "3 and 24", "3 by 3", "the paper's grid", "24 in unequal cells"],
)
def test_effects(cells, record_property):
    values, codes = pool("switching").values.dropna(subset="strategy_spread"), np.array(cells)
    levels = [column == level for column in codes.T for level in range(1, column.max() + 1)]
    x, pair = np.column_stack([np.ones(len(codes)), *levels]), codes[:, 0] <= 1
    strata = codes[pair, 1:] @ (3 ** np.arange(codes.shape[1] - 1))
    cell = pd.factorize(pd.Series(cells))[0]
    model, luck = LinearModel(x, 1 / np.bincount(cell)[cell]), np.random.default_rng(0)
    for measure in measures_of(values):
        drawn = [luck.choice(values[measure], len(codes), replace=False) for _ in range(EXPERIMENTS)]
        p_values = [model.test_contrast(np.array([0, 1]), y, 0 * y).p for y in drawn]
        assert rate(p_values, measure, record_property) <= BOUND
        permuted = [permutation.exchanged(y[pair], levels[0][pair], strata) for y in drawn]
        assert rate(permuted, f"{measure}, permuted", record_property) <= BOUND


@pytest.mark.parametrize("markets", [3, 24])
@pytest.mark.parametrize("kind", ["positive", "bubble"])
def test_rational_errors(kind, markets, record_property):
    results = pool("rational", kind)
    values = rationality.market_statistics(results.panel, results.seats, keep_learning=False)
    for name in rationality.TESTS:
        found = values[name].to_numpy()[draws(markets)]
        assert rate(against_zero(found).p, name, record_property) <= BOUND
        assert rate(list(map(permutation.flipped, found)), f"{name}, permuted", record_property) <= BOUND


@pytest.mark.parametrize("markets", [3, 12, 24])
def test_noisy_seats_with_the_beta_of_people_are_not_said_to_differ(markets, record_property):
    results, spans = pool("like people"), draws(markets).ravel()
    seats = results.seats.iloc[(6 * spans[:, None] + range(6)).ravel()].reset_index(drop=True)
    seats = seats.assign(span=seats.index // 6, treatment=(seats.index // (6 * markets)).astype(str))
    values = market_values(seats, results.markets.iloc[spans].reset_index(drop=True), GROUP)
    groups = treatment_table(seats, values).set_index("treatment", drop=False).rename_axis(None)
    # One at a time, since the scorecard corrects for the number of its groups.
    cards = [
        scorecard_table(groups.loc[[name]], markets, results.comparisons)
        for name, markets in values.groupby("treatment")
    ]
    card = pd.concat(cards)
    verdicts = card.loc[card["fact"].str.startswith("trend"), "verdict"]
    record_property("differs", share := float(pd.Series(verdicts == DIFFERS).mean()))
    assert (len(verdicts), share <= BOUND) == (EXPERIMENTS, True), share
