"""The switching model's rival: a first-order rule with constant coefficients, fitted on the same forecasts.

With forecast x, price p and fundamental f, the rule is

    x(t) - f(t) = c + alpha1 (p(t-1) - f(t)) + alpha2 (x(t-1) - f(t)) + beta (p(t-1) - p(t-2)) + gamma f(t)

The intercept c allows any anchor. gamma allows an anchor that does not move with the fundamental, and is 0
if the fundamental is constant in the training periods.
"""

import numpy as np

from ltf_analysis.estimation.panel import first_rows
from ltf_analysis.estimation.switching import Histories
from ltf_analysis.reading.cells import Array

MIN_FORECASTS = 10

_ITERATION_COUNT = 8
_RIDGE = 1e-10
_MIN_RELATIVE_RESIDUAL = 1e-2
"""Lower bound of a residual in the weights, as a fraction of the group's mean absolute residual."""


def fit_fixed_rule(histories: Histories, group_index: Array) -> Array:
    """Estimate each group's coefficients by least absolute deviations, the switching model's loss.

    Iteratively reweighted least squares approximates the solution for all groups at once. Forecasts at a
    bound of the allowed range are censored, and are excluded if the group has `MIN_FORECASTS` others.

    Parameters
    ----------
    histories
        Arrays of shape (periods, occupants). Only `histories.fitted` is used as the response.
    group_index
        Shape (occupants,). Each occupant's group, sorted and numbered from 0.

    Returns
    -------
    Array
        Shape (groups, 5): c, alpha1, alpha2, beta, gamma. A constant regressor gets the coefficient 0.
    """
    starts = first_rows(group_index)

    def sum_by_group(values: Array) -> Array:
        return values if len(starts) == len(values) else np.add.reduceat(values, starts)

    is_observed = np.isfinite(histories.fitted)
    is_interior = is_observed & ~((histories.fitted <= histories.low) | (histories.fitted >= histories.high))
    has_interior_sample = sum_by_group(is_interior.sum(axis=0)) >= MIN_FORECASTS
    is_used = np.where(has_interior_sample[group_index], is_interior, is_observed)
    rows = is_used.any(axis=1)
    is_used = is_used[rows].T
    response = np.where(is_used, (histories.fitted - histories.fundamental)[rows].T, 0)
    regressors = _build_regressors(histories)[:, rows] * is_used[..., None]
    counts = np.maximum(sum_by_group(is_used.sum(axis=1)), 1)[:, None]

    # Standardizing makes the ridge, which resolves collinearity, independent of the prices' unit and level.
    means = sum_by_group(regressors.sum(axis=1)) / counts
    means[:, 0] = 0
    centered = (regressors - means[group_index, None]) * is_used[..., None]
    scales = np.sqrt(sum_by_group(np.square(centered).sum(axis=1)) / counts)
    scales[scales <= 1e-9 * np.abs(means).max(axis=1, keepdims=True)] = np.inf
    design = centered / scales[group_index, None]

    transposed = np.ascontiguousarray(design.transpose(0, 2, 1))
    ridge = _RIDGE * counts[..., None] * np.eye(design.shape[-1])

    weights = np.ones(response.shape)
    for _ in range(_ITERATION_COUNT):
        weighted = transposed * weights[:, None]
        gram, moments = sum_by_group(weighted @ design), sum_by_group(weighted @ response[..., None])
        solution = np.linalg.solve(gram + ridge, moments)
        residuals = np.abs(response - (design @ solution[group_index])[..., 0])
        mean_residual = sum_by_group(residuals.sum(axis=1))[:, None] / counts
        relative = residuals / np.where(mean_residual > 0, mean_residual, 1)[group_index]
        weights = 1 / np.maximum(relative, _MIN_RELATIVE_RESIDUAL)
    coefficients = solution[..., 0] / scales
    coefficients[:, 0] -= (coefficients * means).sum(axis=1)
    return coefficients


def predict_fixed_rule(histories: Histories, coefficients: Array) -> Array:
    """Return unbounded forecasts of shape (rules, periods, occupants).

    `coefficients` has shape (rules, occupants, 5). The first two periods lack the lagged prices, and their
    values are meaningless.
    """
    return histories.fundamental + np.einsum("opk,rok->rpo", _build_regressors(histories), coefficients)


def _build_regressors(histories: Histories) -> Array:
    """Return the regressors in the order of the coefficients, with shape (occupants, periods, 5)."""
    fundamental = histories.fundamental.T
    last_price, last_forecast = (np.roll(values.T, 1, axis=1) for values in (histories.price, histories.own))
    change = last_price - np.roll(last_price, 1, axis=1)
    constant = np.ones(fundamental.shape)
    return np.stack(
        [constant, last_price - fundamental, last_forecast - fundamental, change, fundamental], -1
    )
