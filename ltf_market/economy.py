"""An economy turns forecasts into outcomes. Its fields are the [market] table of a study."""

import dataclasses
import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from ltf_market.limits import MAX_PRICE, MAX_SERIES, MAX_VARIABLES, MIN_SEATS
from ltf_market.payoff import Form, MaxPoints, Payoff
from ltf_market.settings import Price, Settings
from ltf_market.variable import SERIES_NAME, Bound, Variable


class Story(NamedTuple):
    """The parts of the instructions that differ between economies. No equation, fundamental or strategy.

    A text may name a setting, as in {dividend}, or an entry of the catalogue, as in {stories.traders.role}.
    """

    client: str  # whom a seat advises, such as "importer"
    role: str  # why the client needs a forecast
    market: str  # how forecasts move the outcome


class Poll(list[float]):
    """One period's forecasts of one variable. Seats that gave none are left out."""

    __slots__ = ("_of_every_seat", "mean")

    def __init__(self, of_every_seat: Sequence[float | None]) -> None:
        super().__init__([each for each in of_every_seat if each is not None])
        self._of_every_seat, self.mean = of_every_seat, math.fsum(self) / len(self)

    @property
    def by_seat(self) -> dict[int, float]:
        return {seat: each for seat, each in enumerate(self._of_every_seat, 1) if each is not None}

    @classmethod
    def unanimous(cls, forecast: float, seats: int) -> Self:
        poll = cls([forecast] * seats)
        poll.mean = forecast
        return poll


class Past(dict[str, tuple[float, ...]]):
    """The earlier values of each series, oldest first, as they stand in `period`."""

    def __init__(self, period: int, series: Mapping[str, tuple[float, ...]] | None = None) -> None:
        super().__init__(series or {})
        self.period = period

    def __missing__(self, name: str) -> tuple[float, ...]:
        if self.period > 1:
            raise KeyError(name)
        return ()


class Outline(Settings):
    """All that screens, prompts and the analysis need to know of an economy. It is data, and runs no code."""

    model_config = ConfigDict(strict=False)

    variables: tuple[Variable, ...] = Field(min_length=1, max_length=MAX_VARIABLES)
    series: tuple[Annotated[str, Field(pattern=SERIES_NAME)], ...] = Field(max_length=MAX_SERIES)
    story: Story = Story("", "", "")
    placeholders: dict[str, float] = {}
    has_news: bool = False

    @cached_property
    def forecast_series(self) -> list[str]:
        """The others are only shown."""
        return list(dict.fromkeys(each.series for each in self.variables))

    @cached_property
    def decimals(self) -> dict[str, int]:
        """A series is rounded like the finest forecast of it."""
        return {
            name: max((each.decimals for each in self.variables if each.series == name), default=2)
            for name in self.series
        }

    @cached_property
    def is_one_price(self) -> bool:
        """Whether the wording for a single positive price is true of it."""
        (first, *others) = self.variables
        return not others and self.series == ("price",) and (first.low, first.decimals) == (0.01, 2)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if len({each.name.lower() for each in self.variables}) < len(self.variables):
            raise ValueError("two variables have the same name")
        if absent := [each.series for each in self.variables if each.series not in self.series]:
            raise ValueError(f"a variable is about the series {absent[0]}, which outcome() does not return")
        return self


class Economy(Settings):
    """Subclass this, in a file beside the study or in `ltf_market.laws`. An economy keeps no state."""

    shock_sd: float = Field(0.5, ge=0, le=MAX_PRICE)
    shocks: Literal["independent", "shared"] = "independent"
    shock_series: tuple[Bound, ...] = Field((), strict=False)
    payoff: Form = "quadratic"
    max_points: MaxPoints = 1300.0
    zero_at: Price = 7.0

    @abstractmethod
    def variables(self) -> Sequence[Variable]:
        """What seats forecast."""

    @abstractmethod
    def outcome(
        self, forecasts: Mapping[str, Poll], past: Past, shocks: Mapping[str, float]
    ) -> Mapping[str, float]:
        """This period's value of each series. There is one shock for each series that is forecast."""

    @abstractmethod
    def story(self) -> Story: ...

    def news(self, seat: int, past: Past) -> str | None:
        """What this seat alone is told before it forecasts."""
        return None

    def fundamentals(self, period: int) -> Mapping[str, float]:
        """Where each forecast series belongs in this period. If this is empty, the steady state is used."""
        return {}

    def placeholders(self) -> dict[str, float]:
        """The numbers that the story and a user's wording can name."""
        return {name: value for name, value in self if type(value) in (int, float)}

    def first_means(self) -> dict[str, float]:
        """Stand in for the mean forecasts if nobody forecasts in period 1."""
        return {each.name: sum(each.guessing_range) / 2 for each in self.variables()}

    def settings(self, *, defaults: bool = False) -> dict[str, Any]:
        """The keys of [market] but for the kind; unless `defaults`, only those that differ from theirs."""
        return self.model_dump(mode="json", exclude_defaults=not defaults)

    @property
    def kind(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @cached_property
    def outline(self) -> Outline:
        return self.outline_with(MIN_SEATS)

    def outline_with(self, seats: int) -> Outline:
        payoff = Payoff(self.payoff, self.max_points, self.zero_at)
        variables = [dataclasses.replace(each, payoff=each.payoff or payoff) for each in self.variables()]
        # The series are those that a first period returns.
        polls = {name: Poll.unanimous(mean, seats) for name, mean in self.first_means().items()}
        series = self.outcome(polls, Past(1), {each.series: 0.0 for each in variables})
        if not isinstance(series, Mapping):
            raise ValueError("outcome() must return a dict with a number for each series")
        return Outline(
            variables=tuple(variables),
            series=tuple(series),
            story=self.story(),
            placeholders=self.placeholders(),
            has_news=type(self).news is not Economy.news,
        )

    @model_validator(mode="after")
    def _zero_at_has_an_effect(self) -> Self:
        if self.payoff == "hyperbolic" and self.zero_at != type(self).model_fields["zero_at"].default:
            raise ValueError('zero_at applies only with payoff = "quadratic"; remove it')
        return self
