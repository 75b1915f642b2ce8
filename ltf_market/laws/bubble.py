"""An asset market (Hommes et al. 2005, 2008), in which seats forecast the next period's price.

price = ((1 - n) mean forecast + n fundamental + dividend) / (1 + interest_rate) + shock

The fundamental is dividend / interest_rate. Robots, if there are any, expect the fundamental, and their share
n = 1 - exp(-|last price - fundamental| / 200) grows as the price strays from it.
"""

import math
from collections.abc import Mapping
from typing import ClassVar, Self

from pydantic import Field, model_validator

from ltf_market.economy import Past, Poll
from ltf_market.law import PRICE, Law, Story
from ltf_market.limits import MAX_PRICE
from ltf_market.settings import Price

PENSION_FUNDS = Story("{stories.funds.client}", "{stories.funds.role}", "{stories.funds.market}")


class Bubble(Law):
    horizon: ClassVar[int] = 2

    shock_sd: float = Field(0.0, ge=0, le=MAX_PRICE)
    max_forecast: Price = 1000.0
    dividend: Price = 3.0
    interest_rate: float = Field(0.05, gt=0, lt=1)
    robots: bool = False

    def equation(self, mean: float, fundamental: float) -> float:
        return (mean + self.dividend) / (1 + self.interest_rate)

    def fundamental_in(self, period: int) -> float:
        return round(self.dividend / self.interest_rate, 9)

    def outcome(
        self, forecasts: Mapping[str, Poll], past: Past, shocks: Mapping[str, float]
    ) -> dict[str, float]:
        fundamental, prices = self.fundamental_in(past.period), past[PRICE]
        share = 1 - math.exp(-abs(prices[-1] - fundamental) / 200) if self.robots and prices else 0.0
        expected = (1 - share) * forecasts[PRICE].mean + share * fundamental
        return {PRICE: self.price(expected, fundamental, shocks[PRICE])}

    def story(self) -> Story:
        robots = " {stories.robots}" if self.robots else ""
        return PENSION_FUNDS._replace(market=PENSION_FUNDS.market + robots)

    def placeholders(self) -> dict[str, float]:
        return super().placeholders() | {"interest_percent": round(100 * self.interest_rate, 9)}

    @model_validator(mode="after")
    def _the_fundamental_can_be_forecast(self) -> Self:
        if (fundamental := self.fundamental_in(1)) > self.max_forecast:
            raise ValueError(f"the fundamental, {fundamental:g}, is above max_forecast; raise max_forecast")
        return self
