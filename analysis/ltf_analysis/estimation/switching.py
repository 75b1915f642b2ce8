"""The switching rule on recorded histories, and the search for the parameters that bring it closest to them.

The rule's own code runs on arrays: one column for each occupant, one row for each set of parameters.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from ltf_analysis.estimation.history import FIRST_PERIOD
from ltf_analysis.estimation.panel import Panel, first_rows, numbers_in
from ltf_analysis.reading.cells import Array
from ltf_market.rules.switching import Arithmetic, Parameters, Switching

FITTED_SHARE = 2 / 3
LEAST_GAIN = 0.02
"""The share of the error that other parameters must save to replace those that the search starts from."""

_ARRAYS = Arithmetic(np.exp, lambda arrays: reduce(np.maximum, arrays), np.round)
# A point of the search is (log10 intensity, fitness_memory, inertia).
_LOWEST, _HIGHEST = np.array([-12.0, 0.0, 0.0]), np.array([12.0, 1.0, 1.0])
_GRID = np.array(list(product((-1.5, 0.0, 1.5), (0.2, 0.8), (0.2, 0.8))))
_STEPS = np.concatenate([sign * np.diag([0.5, 0.2, 0.2]) for sign in (1, -1)])
_ROUNDS = 16


class Histories(NamedTuple):
    """Arrays by period and occupant. A market's first period is row 0."""

    price: Array
    own: Array  # the forecast, or the price where there is none, as the rule takes it
    fitted: Array  # the forecasts that the fit may see, and NaN elsewhere
    held_out: Array  # the later ones
    period: Array
    fundamental: Array  # 0 in a market that does not state it
    low: Array  # by occupant, the range of forecasts
    high: Array

    def of(self, occupants: Array) -> Histories:
        return Histories(*(np.ascontiguousarray(each[..., occupants]) for each in self))


def histories(panel: Panel) -> Histories:
    """Over a gap the rule carries the last price on, and the two periods after it are not judged."""
    calendar, span = panel.calendar, panel.markets()
    place, lengths = np.arange(len(span)) - first_rows(span)[span], np.bincount(span)
    by_span = np.full((3, lengths.max(), len(lengths)), np.nan)
    by_span[:, place, span] = calendar.price, calendar.period, calendar.fundamental
    starts = first_rows(panel.occupant)
    own_span = span[calendar.slot[starts]]
    price, period = _filled(by_span[0])[:, own_span], by_span[1][:, own_span]
    forecast = np.full(price.shape, np.nan)
    forecast[place[calendar.slot], panel.occupant] = panel.table["forecast"].to_numpy()
    informed = np.zeros(by_span[0].shape, dtype=bool)
    informed[place, span] = ~np.isnan(calendar.price_after(-1) + calendar.price_after(-2))
    early = np.arange(len(price))[:, None] < FIRST_PERIOD - 1 + FITTED_SHARE * (lengths - FIRST_PERIOD + 1)
    fitted, held_out = (
        np.where((informed & part)[:, own_span], forecast, np.nan) for part in (early, ~early)
    )
    low = np.fmin.reduceat(numbers_in(panel.table, "min_forecast"), starts)
    high = np.fmax.reduceat(numbers_in(panel.table, "max_forecast"), starts)
    own, fundamental = np.where(np.isnan(forecast), price, forecast), _filled(by_span[2])[:, own_span]
    return Histories(price, own, fitted, held_out, period, fundamental, low, high)


def _filled(values: Array) -> Array:
    """Each column's last known value, and before that its first."""
    known = ~np.isnan(values)
    rows = np.where(known, np.arange(len(values))[:, None], known.argmax(axis=0))
    return np.nan_to_num(np.take_along_axis(values, np.maximum.accumulate(rows), axis=0))


def steps(seen: Histories, parameters: Parameters, horizon: int) -> Iterator[tuple[int, Switching]]:
    """Each row from the second on, with the rule as it stands when that row's forecast is due."""
    rule = Switching(parameters, _ARRAYS)
    for row in range(1, len(seen.price)):
        rule.observe(seen.price[row - 1], seen.own[row - 1], horizon)
        yield row, rule


def miss(seen: Histories, suggested: Array, recorded: Array) -> Array:
    """The distance from the recorded forecast, once a suggestion is bounded as a seat's would be."""
    return np.abs(np.fmin(np.fmax(suggested, seen.low), seen.high) - recorded)


def fit(seen: Histories, group: Array, start: Parameters, horizon: int) -> tuple[Array, Array]:
    """By group, the three parameters with the least summed distance from `seen.fitted`, and that sum.

    `group` numbers the occupants' groups from 0, in order. A pattern search from the best of a coarse grid
    moves all groups at once, where an optimiser from scipy would take seconds for a study with many.
    """
    starts, last = first_rows(group), np.flatnonzero(~np.isnan(seen.fitted).all(axis=1))[-1]
    seen = seen._replace(price=seen.price[: last + 1])

    def best_of(points: Array) -> tuple[Array, Array]:
        """`points` go by candidate, group and coordinate."""
        parameters = Parameters(start.heuristics, *_parameters(points).transpose(2, 0, 1)[:, :, group])
        total = np.zeros((len(points), len(group)))
        for row, rule in steps(seen, parameters, horizon):
            total += np.fmax(miss(seen, rule.forecast(), seen.fitted[row]), 0)
        sums = np.add.reduceat(total, starts, axis=1)
        return points[sums.argmin(axis=0), np.arange(len(starts))], sums.min(axis=0)

    # Intensity multiplies squared errors, so its grid follows the scale of the prices' changes.
    changes = np.add.reduceat((np.diff(seen.price, axis=0) ** 2).mean(axis=0), starts) / np.bincount(group)
    scale = np.log10(np.maximum(changes, 1e-10))
    grid = _GRID[:, None] - np.outer(scale, [1, 0, 0])
    published = np.tile([np.log10(start.intensity), start.fitness_memory, start.inertia], (1, len(starts), 1))
    (point, error), stride = best_of(np.concatenate([published, grid])), np.ones(len(starts))
    path = [point] * 3
    for _ in range(_ROUNDS):
        onward = [point + times * (point - earlier) for earlier in path[-3:-1] for times in (0.5, 2)]
        around = point + _STEPS[:, None] * stride[:, None]
        near, lower = best_of(np.concatenate([around, onward]).clip(_LOWEST, _HIGHEST))
        better = lower < error * (1 - 1e-6)  # more than another machine's arithmetic could change
        point, error = np.where(better[:, None], near, point), np.where(better, lower, error)
        stride[~better] /= 2
        path.append(point)
    # Where the data say little about a parameter, the search would follow their noise.
    usual, usual_error = best_of(published)
    gains = error < usual_error * (1 - LEAST_GAIN)
    return _parameters(np.where(gains[:, None], point, usual)), np.where(gains, error, usual_error)


def _parameters(points: Array) -> Array:
    return np.concatenate([10 ** points[..., :1], points[..., 1:]], axis=-1)
