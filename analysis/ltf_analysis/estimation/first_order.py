"""The first-order heuristic (Heemeijer et al. 2009), estimated for each occupant of each seat.

    forecast[t] - f = alpha1 (price[t-1] - f) + alpha2 (forecast[t-1] - f) + beta (price[t-1] - price[t-2])

That is the published equation, which anchors every seat on the fundamental f. For a seat with another
anchor it reports a beta that is not there. The full fit therefore adds two anchor terms, each where it is
significant: an intercept, and the change in f since the seat's first row, for an anchor that ignores shifts.

To add a term, add its regressor to REGRESSORS, and its columns to `ltf_analysis.tables`. The rest of this
file, and the arithmetic in `regression`, take any number of terms.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.estimation import regression
from ltf_analysis.estimation.history import History
from ltf_analysis.estimation.panel import first_rows
from ltf_analysis.estimation.specification import FittedSample, run_specification_tests
from ltf_analysis.reading.cells import Array

REGRESSORS: dict[str, Callable[[History], Array]] = {
    "alpha1": lambda past: past.price(1) - past.fundamental,
    "alpha2": lambda past: past.own_forecast(1) - past.fundamental,
    "beta": lambda past: past.price(1) - past.price(2),
}
TERMS = tuple(REGRESSORS)
_BETA, _INTERCEPT = TERMS.index("beta"), len(TERMS)

MIN_ROWS = 8
LARGEST_ERROR = 1.0
"""A standard error above this spans every rule there is, so the estimate stays out of all means."""

NEVER_SETTLED = "the learning phase never ends"
TOO_FEW_ROWS = f"fewer than {MIN_ROWS} usable periods"
STILL_PRICE = "the price never moves"
COLLINEAR = "collinear regressors"
UNIDENTIFIED = f"a standard error above {LARGEST_ERROR:g}"
COARSE = "the price moves less than the smallest step in forecasts"
FEWEST_TERMS = "fewest terms that fit"
EXACT = "exact fit"
OUTSIDE = "estimate outside [-1, 1]"

_BATCH = 2000  # regressions at a time, which bounds the memory that they take
_FLOATING_POINT_ERROR = 1e-11  # relative to the size of the data


class Sample(NamedTuple):
    """The rows that can enter the regressions, an occupant's together."""

    row: Array  # index in the table
    occupant: Array
    period: Array
    columns: list[Array]  # the regressors, then the forecast less the fundamental
    level: Array  # the size of the numbers from which a row's differences were taken

    @classmethod
    def of(cls, past: History, occupant: Array) -> Sample:
        """Every row of the table. `occupant` says by row which regression it belongs to."""
        columns = [*(regressor(past) for regressor in REGRESSORS.values()), past.forecast - past.fundamental]
        level = sum(map(np.abs, columns), start=len(columns) * np.abs(past.fundamental))
        return cls(np.arange(len(level), dtype=np.int32), occupant, past.period, columns, level)

    def where(self, rows: Array) -> Sample:
        columns = [column[rows] for column in self.columns]
        return Sample(self.row[rows], self.occupant[rows], self.period[rows], columns, self.level[rows])


def estimate(past: History, every_row: Sample, *, keep_learning: bool, diagnose: bool = True) -> pd.DataFrame:
    """One row for each regression. `diagnose` adds the specification tests."""
    occupant, learned = every_row.occupant, past.after_learning | keep_learning
    starts = first_rows(occupant)
    usable = learned & past.free_choice & ~np.isnan(every_row.level)
    sizes = np.add.reduceat(usable, starts)
    rows = np.flatnonzero(usable & (sizes >= MIN_ROWS)[occupant])
    market = past.markets[past.slot[starts]]
    market_starts = starts[np.searchsorted(market, market[_BATCH::_BATCH])]  # a batch holds whole markets
    batches = np.split(rows, np.searchsorted(rows, market_starts))
    fitted = [_fit_batch(past, every_row.where(batch), diagnose) for batch in batches]
    estimates = pd.concat(fitted).reindex(range(len(sizes)))
    errors = estimates[[f"{term}_full_se" for term in TERMS]]
    reasons: dict[str, Any] = {
        NEVER_SETTLED: ~np.logical_or.reduceat(learned, starts),
        TOO_FEW_ROWS: sizes < MIN_ROWS,
        STILL_PRICE: estimates.pop("still") == 1,
        COLLINEAR: estimates["beta"].isna() | (estimates.pop("confounded") == 1),
        COARSE: past.coarse[starts],
        UNIDENTIFIED: (errors > LARGEST_ERROR).any(axis=1),
    }
    remarks = {
        FEWEST_TERMS: errors.isna().any(axis=1),
        EXACT: estimates["residual_sd"] == 0,
        OUTSIDE: (estimates[list(TERMS)].abs() > 1 + 1e-9).any(axis=1),
    }
    first_period = np.fmin.reduceat(np.where(usable, every_row.period, np.nan), starts)
    return estimates.assign(
        n=sizes,
        first_period=pd.array(first_period, dtype="Int64"),
        identified=~np.any(list(reasons.values()), axis=0),
        note=_notes(reasons, remarks),
    )


def _notes(reasons: dict[str, Any], remarks: dict[str, Any]) -> Array:
    """The first reason to leave a seat out, or else every remark that applies."""
    notes = np.full(len(reasons[TOO_FEW_ROWS]), "", dtype=object)
    for remark, applies in remarks.items():
        notes[applies] = [f"{before}; {remark}" if before else remark for before in notes[applies]]
    for reason, applies in reversed(reasons.items()):
        notes[applies] = reason
    return notes


def _fit_batch(past: History, sample: Sample, diagnose: bool) -> pd.DataFrame:
    """Return the estimates by occupant: the stepwise fit of the published equation, and the full fit."""
    starts = first_rows(sample.occupant)
    sizes = np.diff(starts, append=len(sample.occupant))
    magnitude = np.sqrt(np.add.reduceat(sample.level**2, starts))
    negligible = _FLOATING_POINT_ERROR * magnitude + 1e-150
    # The intercept's column has the scale of the data, so that `negligible` applies to it too.
    scale = magnitude / np.sqrt(sizes)
    fundamental = past.fundamental[sample.row]
    shift = fundamental - np.repeat(fundamental[starts], sizes)
    *regressors, response = sample.columns
    regressors += [np.repeat(scale, sizes), *([shift] if shift.any() else [])]
    problems = regression.Problems(regression.triangles([*regressors, response], sizes), sizes, negligible)

    published = problems.truncate_terms(len(TERMS))
    terms, ambiguous = regression.distinct_terms(published)
    no_intercept = regression.fit(published, terms)
    stepwise = regression.eliminate(published, no_intercept)
    full, confounded = _fit_full_equation(problems, terms, past.spans[past.slot[sample.row[starts]]])

    lengths = np.linalg.norm(published.r, axis=1)
    total_squares = np.where(lengths[:, -1] > 0, lengths[:, -1] ** 2, np.nan)
    intercept = full.coefficients[:, _INTERCEPT] * scale
    columns = {
        "r2": 1 - stepwise.residual**2 / total_squares,
        "beta_no_intercept": no_intercept.coefficients[:, _BETA],
        "intercept": intercept,
        "intercept_se": full.errors[:, _INTERCEPT] * scale,
        "anchor": fundamental[starts] + intercept / _estimate_anchor_weight(full, sizes),
        "residual_df": sizes - full.kept.sum(axis=1),
        "has_own_anchor": full.kept[:, _INTERCEPT:].any(axis=1).astype(float),
        "confounded": confounded.astype(float),
    }
    for suffix, result in (("", stepwise), ("_full", full)):
        columns[f"residual_sd{suffix}"] = result.residual / np.sqrt(sizes - result.kept.sum(axis=1))
        for index, term in enumerate(TERMS):
            columns[f"{term}{suffix}"] = result.coefficients[:, index]
            columns[f"{term}{suffix}_se"] = result.errors[:, index]
    if diagnose:
        fitted = FittedSample(sample.period, past.slot[sample.row], sizes, regressors, response, full)
        columns |= run_specification_tests(past, fitted, change=regressors[_BETA])
    still = lengths[:, _BETA] <= negligible
    estimates = pd.DataFrame(columns, index=sample.occupant[starts])
    estimates[still | ambiguous] = np.nan
    return estimates.assign(still=still.astype(float))


def _fit_full_equation(
    problems: regression.Problems, terms: Array, span: Array
) -> tuple[regression.Fit, Array]:
    """Fit `terms` (occupants, len(TERMS)), and each anchor term significant for the seat or its `span`.

    A seat's own test often misses an anchor in a short or noisy series, which leaves a false beta. The
    combined test of all seats in the market does not.

    Also return by occupant whether the intercept and beta are exactly interchangeable, as they are for a
    seat that always forecasts the last price plus a constant.
    """
    kept = np.ones((len(terms), problems.r.shape[1] - 1), dtype=bool)
    kept[:, :_INTERCEPT] = terms
    redundant = regression.find_redundant_terms(problems, kept)
    confounded = redundant[:, _INTERCEPT] & terms[:, _BETA]
    if confounded.any():
        without_beta = kept[confounded] & (np.arange(kept.shape[1]) != _BETA)
        still_redundant = regression.find_redundant_terms(problems.where(confounded), without_beta)
        confounded[confounded] = ~still_redundant[:, _INTERCEPT]
    kept[:, _INTERCEPT:] &= ~redundant[:, _INTERCEPT:]
    unrestricted, protected = regression.fit(problems, kept), np.ones_like(kept)
    for term in range(_INTERCEPT, kept.shape[1]):
        p_values = np.where(unrestricted.residual > 0, unrestricted.p_values[:, term], np.nan)
        is_significant = regression.combine_p_values(p_values, span) < regression.SIGNIFICANCE
        protected[:, term] = is_significant & ~np.isnan(p_values)
    return regression.eliminate(problems, unrestricted, protected), confounded


@np.errstate(divide="ignore", invalid="ignore")
def _estimate_anchor_weight(full: regression.Fit, sizes: Array) -> Array:
    """Return 1 - alpha1 - alpha2 by occupant, or NaN where a t-test cannot tell it from 0."""
    alphas = [TERMS.index("alpha1"), TERMS.index("alpha2")]
    weight = 1 - full.coefficients[:, alphas].sum(axis=1)
    degrees_of_freedom = sizes - full.kept.sum(axis=1)
    unit_error = np.linalg.norm(full.inverse[:, alphas].sum(axis=1), axis=1)
    t = weight / (unit_error * full.residual / np.sqrt(degrees_of_freedom))
    is_significant = regression.two_sided(t, degrees_of_freedom) < regression.SIGNIFICANCE
    return np.where(is_significant & (np.abs(weight) > 1e-6), weight, np.nan)
