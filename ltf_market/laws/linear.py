"""Any linear market: price = fundamental + slope (mean forecast - fundamental) + shock."""

from typing import Annotated

from pydantic import Field, Strict, field_validator

from ltf_market.law import Law, Story
from ltf_market.laws.negative import IMPORTERS
from ltf_market.laws.positive import TRADERS
from ltf_market.settings import Price


class Linear(Law):
    slope: float = Field(ge=-10, le=10)
    fundamental: Price = 60.0
    shifts: dict[Annotated[int, Strict(False), Field(ge=2)], Price] = {}
    """The period in which the fundamental changes, and its value from then on."""

    def equation(self, mean: float, fundamental: float) -> float:
        return fundamental + self.slope * (mean - fundamental)

    def fundamental_in(self, period: int) -> float:
        begun = [start for start in self.shifts if start <= period]
        return self.shifts[max(begun)] if begun else self.fundamental

    def story(self) -> Story:
        story = TRADERS if self.slope > 0 else IMPORTERS
        return story._replace(market=story.market + " {stories.shifts}") if self.shifts else story

    @field_validator("slope")
    @classmethod
    def _forecasts_move_the_price(cls, slope: float) -> float:
        if slope == 0:
            raise ValueError("the instructions say that forecasts move the price, so the slope cannot be 0")
        return slope
