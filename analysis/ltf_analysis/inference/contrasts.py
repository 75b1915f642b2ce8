"""The t-tests. Markets lie on the last axis of an array, and NaN stands for a market without a value."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ltf_analysis.estimation.regression import two_sided
from ltf_analysis.reading.cells import Array

MIN_MARKETS = 3
NO_VARIATION = 1e-9
"""A standard error this small, relative to the values, is floating-point error."""


class Contrast(NamedTuple):
    """An estimate with its 95% interval and two-sided p-value. All but the first are NaN without a test."""

    estimate: Array
    low: Array
    high: Array
    p: Array


def compute_bias_slack(bias: Any, standard_error: Any) -> Any:
    """Return the part of `bias` that an interval must add. Half a standard error hardly affects coverage."""
    return np.maximum(np.abs(bias) - standard_error / 2, 0)


def t_test(estimate: Array, *accounts: tuple[Array, Array], bias: Any = 0.0) -> Contrast:
    """Each account of the error is a variance with its degrees of freedom. The most cautious one holds.

    `bias` is how far the estimate may be off however many markets there are. It widens the interval and
    counts against the estimate.
    """
    errors = [(np.sqrt(variance), freedom) for variance, freedom in accounts]
    slack = compute_bias_slack(bias, errors[0][0])
    margin = slack + np.max([stdtrit(freedom, 0.975) * error for error, freedom in errors], axis=0)
    beyond = np.maximum(np.abs(estimate) - slack, 0)
    p = np.max([two_sided(beyond / error, freedom) for error, freedom in errors], axis=0)
    return Contrast(estimate, estimate - margin, estimate + margin, p)


def satterthwaite(parts: Array, freedoms: Array) -> Array:
    """The degrees of freedom of a sum of variance estimates, which lie on the first axis."""
    return parts.sum(axis=0) ** 2 / (parts**2 / freedoms).sum(axis=0)


@np.errstate(divide="ignore", invalid="ignore")
def against_zero(values: Array, bias: Any = 0.0) -> Contrast:
    """The one-sample t-test. On the gaps between two groups in the same markets it is the paired test."""
    size, mean, variance = _summary(values)
    testable = _testable(size, np.abs(mean), variance / size)
    return t_test(mean, (np.where(testable, variance / size, np.nan), size - 1), bias=bias)


def _summary(values: Array) -> Array:
    size = np.sum(~np.isnan(values), axis=-1)
    mean = np.nansum(values, axis=-1) / size
    return np.array([size, mean, np.nansum((values - mean[..., None]) ** 2, axis=-1) / (size - 1)])


def _testable(markets: Array, size: Array, variance: Array) -> Array:
    return (markets >= MIN_MARKETS) & (np.sqrt(variance) > NO_VARIATION * np.maximum(size, 1e-3))


def holm(tests: pd.DataFrame, family: list[Any]) -> pd.Series:
    """The column `p` with Holm's correction among the rows that agree in `family`.

    It is that of statsmodels, for all families at once: each call of theirs runs the garbage collector.
    """
    families = tests.groupby(family).ngroup()
    p = tests["p"].dropna().sort_values(kind="stable")
    left = p.groupby(families).cumcount(ascending=False) + 1
    return (p * left).groupby(families).cummax().clip(upper=1).reindex(tests.index)
