"""Settlement: the one place where forecasts become an outcome, live and headless."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

from ltf_market.economy import Past, Poll
from ltf_market.study.model import Plan
from ltf_market.view import View, Views, views_of

EMPTY_PERIODS_TO_STOP = 3

Forecasts = tuple[float, ...]
"""One seat's forecasts in one period: a number for each variable, in the economy's order."""


class Answer(NamedTuple):
    """One seat's part in one period. Of ok, timeout, skipped and invalid, only ok has forecasts."""

    forecasts: Forecasts | None
    status: str = "ok"
    seconds: float | None = None
    reasoning: str = ""
    served_model: str = ""
    thinking: str = ""
    reasoning_tokens: int | None = None


class Settlement(NamedTuple):
    values: dict[str, float]  # by series
    n_forecasts: int
    means: dict[str, float]  # by variable: the mean forecasts that the values came from


def settle(plan: Plan, earlier: Sequence[Settlement], forecasts: Sequence[Forecasts | None]) -> Settlement:
    """The period after `earlier`, from the forecasts by seat. A user's economy may raise `EconomyError`."""
    return _settle(plan, past_of(plan, earlier), earlier, _by_variable(plan, forecasts))


def _by_variable(plan: Plan, forecasts: Sequence[Forecasts | None]) -> list[tuple[float | None, ...]]:
    missing = (None,) * len(plan.outline.variables)
    return list(zip(*[each or missing for each in forecasts], strict=True)) or [() for _ in missing]


def _settle(
    plan: Plan, past: Past, earlier: Sequence[Settlement], forecasts: list[tuple[float | None, ...]]
) -> Settlement:
    """`forecasts` goes by variable, then by seat."""
    economy, outline, seats = plan.economy, plan.outline, len(forecasts[0])
    given, polls, means, shocks = seats - forecasts[0].count(None), {}, {}, {}
    for variable, own in zip(outline.variables, forecasts, strict=True):
        if given:
            poll = Poll(own)
        else:
            poll = Poll.unanimous(
                (earlier[-1].means if earlier else economy.first_means())[variable.name], seats
            )
        polls[variable.name], means[variable.name] = poll, poll.mean
        shocks[variable.series] = plan.shocks[variable.series][past.period - 1]
    outcome = economy.outcome(polls, past, shocks)
    # Adding 0.0 turns -0.0 into 0.0.
    values = {name: round(outcome[name], decimals) + 0.0 for name, decimals in outline.decimals.items()}
    return Settlement(values, given, means)


def past_of(plan: Plan, settlements: Sequence[Settlement]) -> Past:
    series = {name: tuple([each.values[name] for each in settlements]) for name in plan.outline.series}
    return Past(len(settlements) + 1, series)


def seat_views(
    plan: Plan, seat: int, settlements: Sequence[Settlement], forecasts: Sequence[Forecasts | None]
) -> Views:
    """What a seat knows after these settlements, given its own `forecasts` in those periods."""
    outline, past = plan.outline, past_of(plan, settlements)
    own = _by_variable(plan, forecasts)
    periods = range(past.period if outline.has_news else 0)
    news = [_news(plan, seat, past_of(plan, settlements[:known])) for known in periods]
    return views_of(outline, past, own, past.period, news)


def _news(plan: Plan, seat: int, past: Past) -> str | None:
    return plan.economy.news(seat, past) if past.period <= plan.periods else None


def stop_reason(settlements: Sequence[Settlement]) -> str | None:
    """Why the market cannot go on after these periods, if it cannot."""
    latest = settlements[-EMPTY_PERIODS_TO_STOP:]
    if len(latest) < EMPTY_PERIODS_TO_STOP or latest[-1].n_forecasts or any(s.n_forecasts for s in latest):
        return None
    return f"no seat gave a forecast in {EMPTY_PERIODS_TO_STOP} periods in a row"


class Market:
    """The history of one market, in memory."""

    def __init__(self, plan: Plan, answers: Iterable[Sequence[Answer]] = ()) -> None:
        self.plan = plan
        self.settlements: list[Settlement] = []
        self.answers: list[Sequence[Answer]] = []
        self._past = past_of(plan, ())
        # By variable, then by seat.
        self._forecasts: list[list[tuple[float | None, ...]]] = [
            [()] * len(plan.seats) for _ in plan.outline.variables
        ]
        self._news: list[tuple[str | None, ...]] = [()] * len(plan.seats)
        for period in answers:
            self.settle(period)

    @property
    def finished(self) -> bool:
        return len(self.settlements) == self.plan.periods or stop_reason(self.settlements) is not None

    def views(self) -> list[Views]:
        """What each seat knows now, in seat order."""
        past, news = self._past, self._told()
        by_variable = [
            map(View, repeat(variable), repeat(past[variable.series]), own, repeat(past), news)
            for variable, own in zip(self.plan.outline.variables, self._forecasts, strict=True)
        ]
        return list(zip(*by_variable, strict=True))

    def settle(self, answers: Sequence[Answer]) -> Settlement:
        """If the economy fails, the market stays as it was."""
        self._told()
        past, forecasts = self._past, _by_variable(self.plan, [answer.forecasts for answer in answers])
        settlement = _settle(self.plan, past, self.settlements, forecasts)
        for histories, latest in zip(self._forecasts, forecasts, strict=True):
            histories[:] = [own + (new,) for own, new in zip(histories, latest, strict=True)]
        self._past = Past(
            past.period + 1, {name: past[name] + (new,) for name, new in settlement.values.items()}
        )
        self.settlements.append(settlement)
        self.answers.append(answers)
        return settlement

    def _told(self) -> list[tuple[str | None, ...]]:
        """Each seat's news up to this period."""
        plan, past = self.plan, self._past
        if plan.outline.has_news and len(self._news[0]) < past.period:
            self._news = [(*told, _news(plan, seat, past)) for seat, told in enumerate(self._news, 1)]
        return self._news
