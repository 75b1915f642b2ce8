"""What one seat knows now. The screen, the prompt and the rules see this and nothing else."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ltf_market.economy import Outline
from ltf_market.variable import Variable


class View(NamedTuple):
    """A seat's knowledge, turned to one variable. Histories run oldest first: index 0 is period 1."""

    about: Variable
    prices: Sequence[float]  # the values of this variable's series
    forecasts: Sequence[float | None]  # the seat's own, by the period in which they were made
    series: Mapping[str, Sequence[float]]  # every series, this one included
    all_news: Sequence[str | None] = ()  # by period, this one included; empty in an economy without news

    @property
    def variable(self) -> str:
        return self.about.name

    @property
    def period(self) -> int:
        return len(self.prices) + 1

    @property
    def horizon(self) -> int:
        return self.about.horizon

    @property
    def target_period(self) -> int:
        """The period whose value is to be forecast now."""
        return self.about.target_period(self.period)

    @property
    def min_forecast(self) -> float:
        return self.about.low

    @property
    def max_forecast(self) -> float:
        return self.about.highest(len(self.prices) + 1)

    @property
    def news(self) -> str | None:
        return self.all_news[-1] if self.all_news else None

    @property
    def points(self) -> list[float]:
        """Points by the period in which the forecast was made, for those whose outcome is known."""
        outcomes = self.prices[self.horizon - 1 :]
        return list(map(self.about.paid_by.points, self.forecasts, outcomes, strict=False))

    @property
    def total_points(self) -> float:
        """For this variable alone; see `total_points` for all of them."""
        return math.fsum(self.points)


Views = tuple[View, ...]
"""All that a seat knows: a view on each variable, in the economy's order."""


def total_points(views: Views) -> float:
    return math.fsum([view.total_points for view in views])


def views_of(
    outline: Outline,
    series: Mapping[str, Sequence[float]],
    forecasts: Sequence[Sequence[float | None]],
    period: int,
    news: Sequence[str | None] = (),
) -> Views:
    """For a seat that is about to forecast in `period`; anything later in the histories is cut.

    `forecasts` has the seat's own history for each variable.
    """
    known = {name: tuple(series[name]) for name in outline.series}
    pairs = zip(outline.variables, forecasts, strict=True)
    return as_of(tuple(View(about, (), tuple(own), known, tuple(news)) for about, own in pairs), period)


def as_of(views: Views, period: int) -> Views:
    """What the seat knew in an earlier period."""
    first = views[0]
    known = {name: values[: period - 1] for name, values in first.series.items()}
    news = first.all_news[:period]
    return tuple(View(v.about, known[v.about.series], v.forecasts[: period - 1], known, news) for v in views)


def histories(views: Views) -> dict[str, Any]:
    """As plain data: `views_of(outline, **histories(views))` gives the same views, also after JSON."""
    first, forecasts = views[0], [view.forecasts for view in views]
    return {"series": first.series, "forecasts": forecasts, "period": first.period, "news": first.all_news}
