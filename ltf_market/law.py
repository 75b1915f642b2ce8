"""A law: the economy with one positive price that depends on the mean forecast."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Self

from pydantic import Field, model_validator

from ltf_market.economy import Economy, Past, Poll, Story
from ltf_market.settings import Price
from ltf_market.variable import Variable

__all__ = ["LOWEST_PRICE", "PRICE", "Law", "Story"]

PRICE = "price"
LOWEST_PRICE = 0.01


class Law(Economy):
    """A subclass gives the `equation` and the `story`. This adds the shock, the floor and the rounding."""

    horizon: ClassVar[int] = 1
    """Periods from the last known price to the price that is forecast."""

    max_first_forecast: Price = Field(100.0, ge=2)
    max_forecast: Price = 1_000_000.0

    @abstractmethod
    def equation(self, mean: float, fundamental: float) -> float:
        """The price before the shock, given the mean forecast."""

    def fundamental_in(self, period: int) -> float:
        return 60.0

    def price(self, mean: float, fundamental: float, shock: float) -> float:
        return round(max(self.equation(mean, fundamental) + shock, LOWEST_PRICE), 2)

    def variables(self) -> list[Variable]:
        first, later = self.max_first_forecast, self.max_forecast
        return [Variable(PRICE, horizon=self.horizon, high=later, first_high=first, first_guesses=(1, first))]

    def outcome(
        self, forecasts: Mapping[str, Poll], past: Past, shocks: Mapping[str, float]
    ) -> dict[str, float]:
        return {PRICE: self.price(forecasts[PRICE].mean, self.fundamental_in(past.period), shocks[PRICE])}

    def fundamentals(self, period: int) -> dict[str, float]:
        return {PRICE: self.fundamental_in(period)}

    def first_means(self) -> dict[str, float]:
        return {PRICE: self.max_first_forecast / 2}

    @model_validator(mode="after")
    def _first_range_lies_within_the_later_one(self) -> Self:
        if self.max_first_forecast > self.max_forecast:
            raise ValueError("max_forecast is below max_first_forecast; raise the one or lower the other")
        return self
