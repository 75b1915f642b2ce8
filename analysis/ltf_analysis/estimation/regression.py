"""Many small regressions at once: OLS with backward elimination. An intercept is a column like any other.

A sample's rows lie together, and samples may differ in length. Each is first reduced to the triangle R of
the QR decomposition of [X y], which holds all that a regression on any of its columns needs. Normal
equations would be as fast, but lose half the digits when a forecast tracks the price closely.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr

from ltf_analysis.reading.cells import Array

SIGNIFICANCE = 0.05


class Problems(NamedTuple):
    """By sample: its triangle, its number of rows, and the length that is mere floating-point error."""

    r: Array
    sizes: Array
    negligible: Array

    def where(self, samples: Array) -> Problems:
        return Problems(*(part[samples] for part in self))

    def truncate_terms(self, term_count: int) -> Problems:
        """Return the regressions of the same y on the first `term_count` terms only."""
        indices = [*range(term_count), -1]
        r = self.r[:, indices][:, :, indices]
        r[:, -1, -1] = np.linalg.norm(self.r[:, term_count:, -1], axis=1)
        return self._replace(r=r)


class Fit(NamedTuple):
    """By sample and term. A term that is left out has the coefficient 0 and no standard error."""

    coefficients: Array
    errors: Array
    p_values: Array
    kept: Array
    residual: Array  # by sample, the root of the sum of squared residuals
    inverse: Array  # by sample, the inverse of the kept terms' R, with zero rows for the other terms


def two_sided(t: Array, freedom: Array) -> Array:
    return 2 * stdtr(freedom, -np.abs(t))


def triangles(columns: Sequence[Array], sizes: Array) -> Array:
    """R for each sample, by modified Gram-Schmidt. No sample may be empty."""
    starts, left = np.cumsum(sizes) - sizes, list(columns)
    r = np.zeros((len(sizes), len(left), len(left)))
    for i, column in enumerate(left):
        squares = np.add.reduceat(column * column, starts)
        r[:, i, i] = np.sqrt(squares)
        for j in range(i + 1, len(left)):
            slope = np.add.reduceat(column * left[j], starts) / np.where(squares > 0, squares, 1.0)
            r[:, i, j] = slope * r[:, i, i]
            left[j] = left[j] - np.repeat(slope, sizes) * column
    return r


def _only(r: Array, kept: Array) -> Array:
    """R without the other terms. Each moves to a row of its own, where it meets neither y nor a term."""
    if kept.all():
        return r
    terms = kept.shape[1]
    own_rows = np.eye(terms, terms + 1) * ~kept[:, :, None]
    present = np.column_stack([kept, np.ones(len(kept), dtype=bool)])
    without_others = r * present[:, None, :]
    stacked = np.concatenate([without_others, own_rows], axis=1)
    return np.asarray(np.linalg.qr(stacked, mode="r"))


def find_redundant_terms(problems: Problems, kept: Array) -> Array:
    """Return by sample and term whether a `kept` term is a linear combination of the kept terms before it."""
    return _find_negligible_diagonal(_only(problems.r, kept), kept, problems.negligible)


def _find_negligible_diagonal(r: Array, kept: Array, negligible: Array) -> Array:
    """As `find_redundant_terms`, for an `r` that is already reduced to the `kept` terms."""
    added = np.abs(np.diagonal(r, axis1=1, axis2=2)[:, :-1])
    return kept & (added <= negligible[:, None])


def distinct_terms(problems: Problems) -> tuple[Array, Array]:
    """By sample, the terms to fit, and whether another choice would be just as good.

    They are all of them, unless the regressors are collinear. So they are for a seat that repeats the last
    price: its own last forecast is the price before last.
    """
    kept = np.ones((len(problems.r), problems.r.shape[1] - 1), dtype=bool)
    ambiguous = np.zeros(len(kept), dtype=bool)
    if (collinear := find_redundant_terms(problems, kept).any(axis=1)).any():
        kept[collinear], ambiguous[collinear] = _fewest_terms(problems.where(collinear))
    return kept, ambiguous


def _fewest_terms(problems: Problems) -> tuple[Array, Array]:
    """The smallest set of terms that does not fit significantly worse than the best, by an F-test."""
    r, sizes, negligible = problems
    choices = np.array(list(product([False, True], repeat=r.shape[1] - 1)))
    residuals = np.empty((len(choices), len(r)))
    for place, choice in enumerate(choices):
        kept = np.tile(choice, (len(r), 1))
        reduced = _only(r, kept)
        left = np.maximum(np.abs(reduced[:, -1, -1]), negligible)
        is_collinear = _find_negligible_diagonal(reduced, kept, negligible).any(axis=1)
        residuals[place] = np.where(is_collinear, np.inf, left)
    count = choices.sum(axis=1)[:, None]
    rank = np.where(np.isfinite(residuals), count, 0).max(axis=0)
    dropped = np.maximum(rank - count, 1)
    f = ((residuals / residuals.min(axis=0)) ** 2 - 1) * (sizes - rank) / dropped
    fits = fdtrc(dropped, sizes - rank, f) >= SIGNIFICANCE
    fewest = np.where(fits, count, rank).min(axis=0)
    rivals = np.where(count == fewest, residuals, np.inf)
    return choices[rivals.argmin(axis=0)], (rivals <= rivals.min(axis=0) + negligible).sum(axis=0) > 1


def fit(problems: Problems, kept: Array) -> Fit:
    """OLS on the `kept` terms. A residual below `negligible` is floating-point error: the fit is exact."""
    terms, r, negligible = kept.shape[1], _only(problems.r, kept), problems.negligible
    inverse, residual = np.linalg.inv(r[:, :terms, :terms]), np.abs(r[:, terms, terms])
    coefficients = np.where(kept, (inverse * r[:, None, :terms, terms]).sum(axis=2), 0.0)
    freedom = (problems.sizes - kept.sum(axis=1))[:, None]
    spread = np.where(kept, np.sqrt((inverse**2).sum(axis=2) / freedom), np.nan)
    # Testing against at least `negligible` keeps a coefficient of 1e-16 from counting as significant.
    t = coefficients / (spread * np.maximum(residual, negligible)[:, None])
    residual = np.where(residual > negligible, residual, 0.0)
    errors, p_values = spread * residual[:, None], two_sided(t, freedom)
    return Fit(coefficients, errors, p_values, kept, residual, inverse * kept[:, :, None])


def combine_p_values(p_values: Array, group: Array) -> Array:
    """Return by sample Fisher's combination of the `p_values` of its `group`. NaN values do not count."""
    known = ~np.isnan(p_values)
    statistic = np.bincount(group, -2 * np.log(np.where(known, np.maximum(p_values, 1e-300), 1)))
    return chdtrc(2 * np.bincount(group, known), statistic)[group]


def eliminate(problems: Problems, full: Fit, protected: Array | bool = False) -> Fit:
    """While the largest p-value is 0.05 or more, drop that term and refit. `protected` terms stay."""
    final = Fit(*(part.copy() for part in full))
    while True:
        p_values = np.where(final.kept & np.logical_not(protected), final.p_values, -1.0)
        again = np.flatnonzero(p_values.max(axis=1) >= SIGNIFICANCE)
        if not len(again):
            return final
        final.kept[again, p_values[again].argmax(axis=1)] = False
        for whole, part in zip(final, fit(problems.where(again), final.kept[again]), strict=True):
            whole[again] = part
