"""Specification tests: does a seat's forecast depend on something that the full equation lacks?

Each test adds one regressor z to the fitted terms X. With residuals e, and z* the part of z that X does not
explain, its t statistic is r sqrt(df / (1 - r^2)), where r = z'e / (|z*| |e|). For z = e[t-1] this is
Durbin's alternative test, which stays valid with the seat's own last forecast as a regressor.
"""

from typing import NamedTuple

import numpy as np

from ltf_analysis.estimation.history import History
from ltf_analysis.estimation.regression import Fit, two_sided
from ltf_analysis.reading.cells import Array

MISFITS = {
    "autocorrelation": "autocorrelated residuals",
    "second_lag": "a reaction to the price change before last",
    "running_mean": "a reaction to the mean of past prices",
    "anchor_drift": "an anchor that drifts",
    "beta_drift": "a beta that drifts",
    "asymmetry": "a different beta for rises and falls",
}
"""By test, what a rejection indicates."""

T_COLUMNS = [f"{name}_t" for name in MISFITS]

_MIN_UNEXPLAINED_SHARE = 1e-9  # of z'z; below it z is collinear with X


class FittedSample(NamedTuple):
    """A batch of regressions. `sizes` and `fit` go by occupant, and the other arrays by row."""

    period: Array
    slot: Array
    sizes: Array
    regressors: list[Array]
    response: Array
    fit: Fit


@np.errstate(divide="ignore", invalid="ignore")
def run_specification_tests(past: History, sample: FittedSample, change: Array) -> dict[str, Array]:
    """Return `T_COLUMNS` and autocorrelation_p by occupant; NaN for an exact fit.

    `change` is the regressor of beta, by row.
    """
    sizes, fit = sample.sizes, sample.fit
    starts = np.cumsum(sizes) - sizes
    terms = zip(sample.regressors, fit.coefficients.T, strict=True)
    residual = sample.response - sum(regressor * np.repeat(slope, sizes) for regressor, slope in terms)
    has_lag = np.diff(sample.period, prepend=0) == 1
    has_lag[starts] = False
    time = sample.period - np.repeat(np.add.reduceat(sample.period, starts) / sizes, sizes)
    added_regressors = {
        "autocorrelation": np.where(has_lag, np.roll(residual, 1), 0.0),
        "second_lag": past.second_lag_change[sample.slot],
        "running_mean": past.running_mean_deviation[sample.slot],
        "anchor_drift": time,
        "beta_drift": time * change,
        "asymmetry": np.abs(change),
    }
    degrees_of_freedom, columns = sizes - fit.kept.sum(axis=1) - 1, {}
    for name, added in added_regressors.items():
        products = np.column_stack([np.add.reduceat(added * column, starts) for column in sample.regressors])
        projection = np.einsum("ij,ijk->ik", products, fit.inverse)
        squares = np.add.reduceat(added**2, starts)
        unexplained = squares - (projection**2).sum(axis=1)
        correlation = np.add.reduceat(added * residual, starts) / (np.sqrt(unexplained) * fit.residual)
        t = correlation * np.sqrt(degrees_of_freedom / np.maximum(1 - correlation**2, 1e-12))
        is_testable = (fit.residual > 0) & (unexplained > _MIN_UNEXPLAINED_SHARE * squares)
        columns[f"{name}_t"] = np.where(is_testable, t, np.nan)
    return columns | {"autocorrelation_p": two_sided(columns["autocorrelation_t"], degrees_of_freedom)}
