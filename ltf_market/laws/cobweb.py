"""A cobweb market (Hommes et al. 2007). Each producer's supply is an S-shaped curve in their forecast.

price = (13.8 - 6 mean(tanh(steepness (forecast - 6)) + 1)) / 1.5 + shock
"""

import math
from collections.abc import Mapping
from functools import cached_property
from statistics import fmean

from pydantic import Field

from ltf_market.economy import Economy, Past, Poll, Story
from ltf_market.law import LOWEST_PRICE, PRICE
from ltf_market.limits import MAX_PRICE
from ltf_market.settings import Price
from ltf_market.variable import Variable

PRODUCERS = Story("{stories.producers.client}", "{stories.producers.role}", "{stories.producers.market}")


class Cobweb(Economy):
    steepness: float = Field(2.0, gt=0, le=100)
    shock_sd: float = Field(math.sqrt(0.5), ge=0, le=MAX_PRICE)
    zero_at: Price = math.sqrt(5)
    max_forecast: Price = Field(10.0, ge=6)

    def variables(self) -> list[Variable]:
        return [Variable(PRICE, high=self.max_forecast)]

    def outcome(
        self, forecasts: Mapping[str, Poll], past: Past, shocks: Mapping[str, float]
    ) -> dict[str, float]:
        return {PRICE: max(self._clearing_price(forecasts[PRICE]) + shocks[PRICE], LOWEST_PRICE)}

    def story(self) -> Story:
        return PRODUCERS

    def fundamentals(self, period: int) -> dict[str, float]:
        return {PRICE: self._steady_price}

    def _clearing_price(self, forecasts: list[float]) -> float:
        supply = 6 * fmean([math.tanh(self.steepness * (forecast - 6)) + 1 for forecast in forecasts])
        return (13.8 - supply) / 1.5

    @cached_property
    def _steady_price(self) -> float:
        """By bisection, since the price falls as the forecast rises."""
        low, high = 0.0, 10.0
        while high - low > 1e-12:
            middle = (low + high) / 2
            low, high = (middle, high) if self._clearing_price([middle]) > middle else (low, middle)
        return round(low, 6)
