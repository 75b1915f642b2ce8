"""In studies without a true effect, the first screen claims one in at most 7%.

A study takes its markets, without replacement, from a pool that was played and estimated once.
"""

import copy
import itertools
import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

from ltf_analysis.inference import permutation
from ltf_analysis.inference.compare import HEADLINE_MEASURES
from ltf_analysis.inference.pairs import FEEDBACK
from ltf_analysis.results import analyse
from tests.analysis.markets import noisy, played

pytestmark = pytest.mark.slow

STUDY_COUNT, POOL_SIZE, SEAT_COUNT, BOUND = 300, 600, 6, 0.07
DESIGNS = {
    "1 factor": ((2,), 6, ("positive",)),
    "3 factors, replicated": ((2, 2, 2), 3, ("positive",)),
    "3 factors, the paper's grid": ((2, 3, 3), 1, ("positive", "negative")),
    "6 factors": ((2,) * 6, 1, ("positive",)),
}
"""The number of levels of each factor, the markets in each cell, and the market kinds."""


@cache
def build_pool(kind):
    return analyse(played(noisy(), kind=kind, replications=POOL_SIZE))


def build_template(level_counts, replications, kinds):
    """Return the analysis of one study with this design, before any test is computed."""
    tables = []
    for kind, levels in itertools.product(kinds, itertools.product(*map(range, level_counts))):
        factors = json.dumps({"market_kind": kind} | dict(zip("abcdef", levels, strict=False)))
        table = played(noisy(), kind=kind, replications=replications, tag=str(levels))
        tables.append(table.assign(treatment=f"{kind} {levels}", factors=factors))
    return analyse(pd.concat(tables))


def draw_study(template, rng):
    """Return `template` with the estimates and measures of other markets from the pool."""
    study = copy.copy(template)
    market_parts, seat_parts = [], []
    for kind, markets in template.markets.groupby("market_kind"):
        pool, drawn = build_pool(kind), rng.choice(POOL_SIZE, len(markets), replace=False)
        source, target = (
            (SEAT_COUNT * np.asarray(indices)[:, None] + range(SEAT_COUNT)).ravel()
            for indices in (drawn, markets.index)
        )
        market_parts.append(pool.markets.iloc[drawn].set_axis(markets.index))
        seat_parts.append(pool.seats.iloc[source].set_axis(target))
    labels = ["market", "market_name", "treatment"]
    study.markets = pd.concat(market_parts).sort_index().assign(**template.markets[labels])
    study.seats = pd.concat(seat_parts).sort_index().assign(**template.seats[[*labels, "span"]])
    return study


def count_claims(study):
    """Return how many tests that can reach the first screen are significant. The feedbacks do differ."""
    tests = study.comparisons.query(f"p_holm < 0.05 and comparison != {FEEDBACK!r}")
    competing = [row.measure in HEADLINE_MEASURES.get(row.comparison, ()) for row in tests.itertuples()]
    return sum(competing) + (study.effects["p_holm"] < 0.05).sum()


@pytest.mark.parametrize("name", DESIGNS)
def test_the_first_screen_seldom_claims_an_effect(name, record_property, monkeypatch):
    for function in ("exchanged", "run_mann_whitney_test"):  # slow, and no claim rests on them
        monkeypatch.setattr(permutation, function, lambda *_: np.nan)
    template, rng = build_template(*DESIGNS[name]), np.random.default_rng(0)
    assert draw_study(template, rng).effects["factor"].nunique() == len(DESIGNS[name][0])
    rate = np.mean([count_claims(draw_study(template, rng)) > 0 for _ in range(STUDY_COUNT)])
    record_property(name, float(rate))
    assert rate <= BOUND
