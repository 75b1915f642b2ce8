"""Permutation and rank p-values on markets, which need no assumption about the distribution.

Permutation tests use every arrangement if there are few, and else a fixed random draw. All tests of one
shape share their arrangements, so that a test is one matrix product.
"""

from functools import lru_cache
from itertools import combinations, product
from math import comb, prod

import numpy as np

from ltf_analysis.reading.cells import Array

_TIE = 1e-9
_MAX_IMBALANCE = 0.2  # total variation distance between the two sides' shares of each stratum


def _draws(markets: int) -> int:
    return 9999 if markets <= 100 else 999


def exchanged(values: Array, chosen: Array, strata: Array | None = None) -> float:
    """For the `chosen` markets against the others, exchanging them only within a stratum.

    It is exact if the sides are alike. The statistic is Welch's t, so in large samples one may be noisier.
    """
    strata = np.zeros(len(values), dtype=int) if strata is None else strata
    sizes, picked = np.bincount(strata), np.bincount(strata, chosen).astype(int)
    mixed = (picked > 0) & (picked < sizes)
    if not mixed.any():
        return np.nan
    centred = values - (np.bincount(strata, values) / np.maximum(sizes, 1))[strata]
    centred = centred[np.lexsort((~chosen, strata))][np.repeat(mixed, sizes)]
    sides = _sides(tuple(zip(sizes[mixed].tolist(), picked[mixed].tolist(), strict=True)))
    powers = np.column_stack([np.ones(len(centred)), centred, centred**2])
    one = np.concatenate([block @ powers for block in np.array_split(sides, 1 + sides.size // 500_000)])
    count, total, squares = np.stack([one, powers.sum(axis=0) - one]).transpose(2, 0, 1)
    variance = ((squares - total**2 / count) / np.maximum(count - 1, 1) / count).sum(axis=0)
    gap = total[0] / count[0] - total[1] / count[1]
    return _share_as_extreme(gap / np.sqrt(np.maximum(variance, _TIE * np.mean(centred**2) + 1e-300)))


def flipped(gaps: Array) -> float:
    """For a mean of 0, giving each market's value either sign."""
    return _share_as_extreme(_signs(len(gaps)) @ gaps)


def run_mann_whitney_test(values: Array, chosen: Array, strata: Array) -> float:
    """Return the two-sided p-value for the `chosen` markets against the others.

    The test cannot adjust for `strata`, so it returns NaN if the two sides have a different mix of them.
    """
    from scipy.stats import mannwhitneyu  # slow to import, and unused in an analysis without tests

    if chosen.all() or not chosen.any():
        return np.nan
    imbalance = np.bincount(strata, chosen / chosen.sum() - ~chosen / (~chosen).sum())
    if np.abs(imbalance).sum() / 2 > _MAX_IMBALANCE:
        return np.nan
    return float(mannwhitneyu(values[chosen], values[~chosen]).pvalue)


def run_wilcoxon_test(differences: Array) -> float:
    """Return the two-sided p-value of the signed-rank test that `differences` are centred on 0."""
    from scipy.stats import wilcoxon

    return float(wilcoxon(differences).pvalue)


def _share_as_extreme(statistics: Array) -> float:
    """The first is the one that was observed."""
    return float(np.mean(np.abs(statistics) >= np.abs(statistics[0]) * (1 - _TIE)))


@lru_cache(maxsize=16)
def _sides(strata: tuple[tuple[int, int], ...]) -> Array:
    """By arrangement and market, whether it is chosen. A stratum is its size and how many are chosen."""
    draws = _draws(sum(size for size, _ in strata))
    if prod(comb(*stratum) for stratum in strata) <= draws:
        ways = [[np.isin(range(size), way) for way in combinations(range(size), n)] for size, n in strata]
        return np.array([np.concatenate(arrangement) for arrangement in product(*ways)])
    luck = np.random.default_rng(0)
    blocks = [np.tile(np.arange(size) < n, (draws + 1, 1)) for size, n in strata]
    for block in blocks:
        luck.permuted(block[1:], axis=1, out=block[1:])
    return np.hstack(blocks)


@lru_cache(maxsize=16)
def _signs(markets: int) -> Array:
    if 2**markets <= _draws(markets):
        return np.array(list(product([1, -1], repeat=markets)), dtype=np.int8)
    drawn = np.random.default_rng(0).integers(0, 2, (_draws(markets), markets), dtype=np.int8) * 2 - 1
    return np.vstack([np.ones(markets, dtype=np.int8), drawn])
