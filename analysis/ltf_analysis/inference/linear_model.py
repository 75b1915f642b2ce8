"""Tests of a contrast between markets, allowing for unequal variances, unequal cells and session effects."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.inference import permutation
from ltf_analysis.inference.contrasts import MIN_MARKETS, NO_VARIATION, Contrast, satterthwaite, t_test
from ltf_analysis.reading.cells import Array

NO_SESSION = -1
"""The session code of a market without people, which shares no session effect with any other."""

CONFOUNDED_SESSIONS = "session and treatment coincide, so a difference between sessions looks the same"

_ZERO = 1e-8


class Unit(StrEnum):
    """What a test treats as independent."""

    MARKET = "market"
    MARKET_IN_SESSION = "market within session"
    SESSION = "session"


def encode_sessions(seats: pd.DataFrame) -> Array:
    """Return by span the code of its session, or `NO_SESSION`. A seat of unknown kind may be a person."""
    may_be_person = ~seats["seat_kind"].isin(["llm", "rule"]) & (seats["session"] != "")
    sessions = seats["session"].where(may_be_person).groupby(seats["span"]).first()
    return pd.factorize(sessions)[0].astype(np.int64)


class LinearModel:
    """Weighted least squares with HC2 errors and the degrees of freedom of Bell and McCaffrey.

    For two groups of equal size, a test is Welch's. With few markets on one side that rejects too often, so
    it gets no more degrees of freedom than equal variances would give, and Student's test must agree.

    Parameters
    ----------
    design : (units, terms) array
    weights : (units,) array
        They define the estimate only. The errors come from the residuals of the unweighted fit.
    """

    def __init__(self, design: Array, weights: Array) -> None:
        root = np.sqrt(weights)
        self._design = design
        self._projector = np.linalg.pinv(design * root[:, None], rtol=_ZERO) * root  # (terms, units)
        vectors, singular_values, _ = np.linalg.svd(design, full_matrices=False)
        self._basis = vectors[:, singular_values > _ZERO * singular_values[0]]
        self._one_minus_leverage = 1 - (self._basis**2).sum(axis=1)

    def test_contrast(self, contrast: Array, y: Array, bias: Array) -> Contrast | None:
        """Test that contrast @ coefficients is 0. `y` and its allowance for `bias` have shape (units,).

        Terms beyond the end of `contrast` have weight 0. Return None if the design does not identify the
        contrast, a unit in it has no replicate, or `y` does not vary.
        """
        contrast = np.pad(contrast, (0, self._design.shape[1] - len(contrast)))
        loadings = contrast @ self._projector
        used = np.abs(loadings) > _ZERO / len(y)
        if np.abs(loadings @ self._design - contrast).max() > _ZERO:
            return None
        residual_share = self._one_minus_leverage[used]
        if residual_share.min() < _ZERO:
            return None
        residuals = y - self._basis @ (y @ self._basis)
        weights, squares = loadings[used] ** 2, residuals[used] ** 2
        parts = weights / residual_share * squares
        if np.sqrt(parts.sum()) <= NO_VARIATION * max(np.abs(y).max(), 1e-3):
            return None
        df = _compute_bell_mccaffrey_df(weights / residual_share, residual_share, self._basis[used])
        pooled = weights.sum() * squares.sum() / residual_share.sum(), max(residual_share.sum(), df)
        if residual_share.mean() > 0.5 - _ZERO:
            # The residuals can then show that one side is noisier, as in Welch's test.
            side = loadings[used] > 0
            side_df = np.bincount(side, residual_share)
            observed, balanced = (satterthwaite(np.bincount(side, v), side_df) for v in (parts, weights))
            df = df * min(observed / balanced, 1)
        return t_test(loadings @ y, (parts.sum(), df), pooled, bias=loadings @ bias)


def _compute_bell_mccaffrey_df(weights: Array, one_minus_leverage: Array, basis: Array) -> Array:
    """Return the degrees of freedom of a weighted sum of squared residuals under a common variance."""
    scaled = basis * np.sqrt(weights)[:, None]
    gram = scaled.T @ scaled if len(scaled) > scaled.shape[1] else scaled @ scaled.T
    diagonal = (weights**2 * (2 * one_minus_leverage - 1)).sum()
    return (weights * one_minus_leverage).sum() ** 2 / (diagonal + (gram**2).sum())


class Hypothesis(NamedTuple):
    """A contrast of a `MarketDesign`'s terms."""

    contrast: Array
    term_counts: list[int]  # how many leading terms to fit, in order of preference
    side: Array  # by market: 1 or -1 if it enters the contrast with that sign, else 0
    strata: Array | None  # by market, a code for the other factors; None if no permutation tests the contrast


class Evidence(NamedTuple):
    """The results of all tests of one hypothesis."""

    contrast: Contrast
    unit: Unit
    p_permutation: float
    p_rank: float
    note: str

    def to_columns(self) -> dict[str, object]:
        others = {"unit": self.unit.value, "p_permutation": self.p_permutation, "p_rank": self.p_rank}
        return self.contrast._asdict() | others


class MarketDesign:
    """The markets of a test. Every cell has the same weight, however many markets it holds.

    People of one session resemble each other. A contrast is therefore estimated within sessions if the
    design allows it; else on session means if each side has `MIN_MARKETS` of them; else on markets.

    Parameters
    ----------
    terms : (markets, terms) array
        The regressors, with the intercept.
    cell, session : (markets,) integer arrays
        Codes of the combination of factor levels, and of the session or `NO_SESSION`.
    """

    def __init__(self, terms: Array, cell: Array, session: Array) -> None:
        self._terms, self._cell, self._session = terms, cell, session
        self._block = pd.factorize(session)[0]
        self._get_model: Callable[[Unit, int], LinearModel] = cache(self._build_model)

    def test_hypothesis(self, hypothesis: Hypothesis, y: Array, bias: Array) -> Evidence | None:
        """Return the first test that the design supports. `y` and `bias` go by market, without NaN."""
        for unit in self._list_units(hypothesis.side):
            values, biases = (self._average_by_unit(column, unit) for column in (y, bias))
            for count in hypothesis.term_counts:
                test = self._get_model(unit, count).test_contrast(hypothesis.contrast[:count], values, biases)
                if test is not None:
                    note = CONFOUNDED_SESSIONS if unit is Unit.MARKET and self._block.any() else ""
                    return Evidence(test, unit, *self._run_exact_tests(hypothesis, values, unit), note)
        return None

    @cached_property
    def _cluster(self) -> Array:
        """By market, a code that only markets of one session with people share."""
        own_codes = -1 - np.arange(len(self._session))
        return pd.factorize(np.where(self._session == NO_SESSION, own_codes, self._session))[0]

    def _list_units(self, side: Array) -> Iterator[Unit]:
        if self._block.any():
            yield Unit.MARKET_IN_SESSION
            if min(len(np.unique(self._cluster[side == sign])) for sign in (1, -1)) >= MIN_MARKETS:
                yield Unit.SESSION
        yield Unit.MARKET

    def _average_by_unit(self, values: Array, unit: Unit) -> Array:
        """Return `values` (markets,) as one mean for each `unit`."""
        if unit is not Unit.SESSION:
            return values
        return np.bincount(self._cluster, values) / np.bincount(self._cluster)

    def _build_model(self, unit: Unit, term_count: int) -> LinearModel:
        terms, units_in_cell = self._terms[:, :term_count], np.bincount(self._cell)
        if unit is Unit.MARKET_IN_SESSION:
            terms = np.column_stack([terms, np.eye(self._block.max() + 1)[self._block]])
        elif unit is Unit.SESSION:
            terms = np.column_stack([self._average_by_unit(column, unit) for column in terms.T])
            units_in_cell = np.bincount(np.unique([self._cell, self._cluster], axis=1)[0])
        return LinearModel(terms, self._average_by_unit(1 / units_in_cell[self._cell], unit))

    def _run_exact_tests(self, hypothesis: Hypothesis, values: Array, unit: Unit) -> tuple[float, float]:
        """Return the permutation and rank p-values of `values` (units,)."""
        side, strata = self._average_by_unit(hypothesis.side, unit), hypothesis.strata
        if strata is None:
            return np.nan, np.nan
        if unit is Unit.MARKET_IN_SESSION:
            strata = strata * (self._block.max() + 1) + self._block
        elif unit is Unit.SESSION:
            strata = pd.factorize(pd.Series(strata).groupby(self._cluster).agg(frozenset))[0]
        used = np.abs(side) == 1
        sample = values[used], side[used] > 0, pd.factorize(strata[used])[0]
        return permutation.exchanged(*sample), permutation.run_mann_whitney_test(*sample)
