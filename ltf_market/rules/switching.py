"""The heuristic switching model (Anufriev and Hommes 2012).

Several heuristics each suggest a forecast, and the seat gives their weighted mean. When a price is announced,

    fitness = fitness_memory fitness - (price - suggestion)^2
    weight  = inertia weight + (1 - inertia) softmax(intensity fitness)
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ltf_market.study.seats import Heuristics, RuleSeat
from ltf_market.view import View

Number = Any
"""A float in a rule seat. The analysis runs the same code on arrays, for many seats at once."""


class Arithmetic(NamedTuple):
    """The operations that floats and arrays do not share."""

    exp: Callable[[Number], Number] = math.exp
    highest: Callable[[list[Number]], Number] = max
    rounded: Callable[[Number, int], Number] = round


class Parameters(NamedTuple):
    """Named as in a rule seat."""

    heuristics: Heuristics
    intensity: Number
    fitness_memory: Number
    inertia: Number


_FLOATS = Arithmetic()
_PRICE, _OWN, _CHANGE, _ANCHOR = range(4)
"""Each heuristic is a weighted sum of two of these."""


class Switching:
    """The state is only a cache: each call first catches up with the prices that it has not seen."""

    def __init__(self, seat: RuleSeat | Parameters, arithmetic: Arithmetic = _FLOATS) -> None:
        heuristics = seat.heuristics
        self._exp, self._highest, rounded = arithmetic
        self._heuristics = [
            *((_PRICE, weight, _OWN, round(1 - weight, 12)) for weight in heuristics.adaptive),
            *((_PRICE, 1.0, _CHANGE, strength) for strength in heuristics.trend),
            *((_ANCHOR, 1.0, _CHANGE, strength) for strength in heuristics.anchor),
        ]
        self._intensity, self._memory, self._inertia = seat.intensity, seat.fitness_memory, seat.inertia
        self._turnover = rounded(1 - seat.inertia, 12)
        count = len(self._heuristics)
        self._each = tuple(range(count))
        self.suggestions: list[list[Number]] = []  # made in periods 2, 3, ...
        self.weights: list[Number] = [1 / count] * count
        self._fitness: list[Number] = [0.0] * count
        self._price_sum = self._last_price = 0.0

    def __call__(self, view: View) -> float:
        known, prices = len(self.suggestions), view.prices
        while known < len(prices):
            price, own = prices[known], view.forecasts[known]
            self.observe(price, price if own is None else own, view.about.horizon)
            known += 1
        return self.forecast()

    def observe(self, price: Number, own: Number, horizon: int) -> None:
        """Takes in the next period's price, and the forecast that the seat made in that period."""
        known = len(self.suggestions)
        if known >= horizon:
            self._learn(price, self.suggestions[known - horizon])
        change = price - (self._last_price if known else price)
        self._price_sum, self._last_price = self._price_sum + price, price
        terms = (price, own, change, 0.5 * (self._price_sum / (known + 1) + price))
        self.suggestions.append([a * terms[x] + b * terms[y] for x, a, y, b in self._heuristics])

    def forecast(self) -> Number:
        forecast, weights, suggested = 0.0, self.weights, self.suggestions[-1]
        for each in self._each:  # sum() rounds differently, so stored runs would not replay
            forecast += weights[each] * suggested[each]
        return forecast

    def _learn(self, price: Number, suggested: list[Number]) -> None:
        fitness, weights, total = self._fitness, self.weights[:], 0.0
        memory, intensity, inertia, exp = self._memory, self._intensity, self._inertia, self._exp
        for each in self._each:
            error = price - suggested[each]
            fitness[each] = memory * fitness[each] - error * error
        best, odds = self._highest(fitness), fitness[:]
        for each in self._each:
            odds[each] = exp(intensity * (fitness[each] - best))
            total += odds[each]
        share = self._turnover / total
        for each in self._each:
            weights[each] = inertia * weights[each] + share * odds[each]
        self.weights = weights


def names_of(heuristics: Heuristics) -> list[str]:
    """In the order of `weights`."""
    return [f"{kind} {number:g}" for kind, numbers in heuristics for number in numbers]
