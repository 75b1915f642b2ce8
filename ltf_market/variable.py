"""A variable: something that seats forecast."""

from typing import Annotated

from pydantic import Field
from pydantic.dataclasses import dataclass

from ltf_market.limits import MAX_HORIZON, MAX_PRICE
from ltf_market.payoff import Payoff
from ltf_market.settings import VALUE

SERIES_NAME = r"^[A-Za-z][A-Za-z0-9_]{0,39}$"
NO_CEILING = 1_000_000.0
Bound = Annotated[float, Field(ge=-MAX_PRICE, le=MAX_PRICE)]


@dataclass(frozen=True, config=VALUE)
class Variable:
    """By default, a positive number with two decimals: this period's value of the series of the same name."""

    name: Annotated[str, Field(pattern=SERIES_NAME)]
    series: str = ""
    horizon: Annotated[int, Field(ge=1, le=MAX_HORIZON)] = 1
    """Periods from the last known value of the series to the value that is forecast."""
    low: Bound = 0.01
    high: Bound = NO_CEILING
    decimals: Annotated[int, Field(ge=0, le=6)] = 2
    payoff: Payoff | None = None
    """Without one, that of [market]."""
    first_high: Bound | None = None
    """A lower ceiling for period 1, where seats have no history to give them a scale."""
    first_guesses: tuple[Bound, Bound] | None = None
    """Where rule seats draw their first forecast from, if not from the range of period 1."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "series", self.series or self.name)
        if not self.low < self.highest(1) <= self.high:
            raise ValueError(f"the range of {self.name} needs low < first_high <= high")
        if self.name == "reasoning":
            raise ValueError("reasoning is a key of a model's reply; give the variable another name")

    def highest(self, period: int) -> float:
        return self.first_high if period == 1 and self.first_high is not None else self.high

    def target_period(self, period: int) -> int:
        """The period that a forecast made in `period` is about."""
        return period + self.horizon - 1

    @property
    def guessing_range(self) -> tuple[float, float]:
        return self.first_guesses or (self.low, self.highest(1))

    @property
    def paid_by(self) -> Payoff:
        """The payoff of a variable of an `Outline`, where it is always set."""
        assert self.payoff
        return self.payoff
