"""Playing markets in memory: with forecasters, or from the journal alone."""

import asyncio
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from llm_bots.journal.calls import Call
from llm_bots.journal.recorded import Recorded
from llm_bots.seat.forecasters import Forecaster
from ltf_market.errors import EconomyError
from ltf_market.record.decisions import Occupant
from ltf_market.rules.rule import Rule
from ltf_market.settlement import Answer, Market, stop_reason
from ltf_market.study.model import Plan
from ltf_market.study.seats import RuleSeat, Seat
from ltf_market.view import Views

Recaller = Callable[[Views], Answer | None]
CallsOf = Callable[[str, int], list[Call]]


class Played(Market):
    """A market that a failure of its economy stops, with everything before the failure kept."""

    failure = ""
    handovers: Sequence[Occupant] = ()

    @property
    def stop_reason(self) -> str | None:
        return self.failure or stop_reason(self.settlements)

    @contextmanager
    def until_its_economy_fails(self) -> Iterator[None]:
        try:
            yield
        except EconomyError as error:
            self.failure = str(error)


async def play(market: Played, forecasters: Sequence[Forecaster]) -> None:
    with market.until_its_economy_fails():
        while not market.finished:
            seats = zip(forecasters, market.views(), strict=True)
            market.settle(await asyncio.gather(*(forecaster.answer(views) for forecaster, views in seats)))


def recall(plan: Plan, recallers: Sequence[Recaller]) -> Played:
    """The market up to the first period for which some seat has no answer on record."""
    market = Played(plan)
    with market.until_its_economy_fails():
        while not market.finished:
            answers = list(filter(None, map(operator.call, recallers, market.views(), strict=True)))
            if len(answers) < len(recallers):
                break
            market.settle(answers)
    return market


def recallers(plan: Plan, market: str, calls_of: CallsOf, *, strict: bool = True) -> list[Recaller]:
    seats = enumerate(plan.seats, 1)
    return [recaller(plan, number, seat, calls_of(market, number), strict=strict) for number, seat in seats]


def recaller(plan: Plan, number: int, seat: Seat, calls: list[Call], *, strict: bool = True) -> Recaller:
    """If `strict`, a reply to another history than the one that is played is an error."""
    if isinstance(seat, RuleSeat) and seat.forecaster is None:
        return Rule(plan, number, seat).answer
    recorded = Recorded(seat, calls)
    return recorded.answer_or_refuse if strict else recorded.answer


def needs_journal(plan: Plan) -> bool:
    """Built-in rules need none: their forecasts follow from the study alone."""
    seats = (block.seat for block in plan.treatment.blocks)
    return any(not isinstance(seat, RuleSeat) or seat.forecaster for seat in seats)


def every_market(plans: Iterable[Plan], played: Iterable[Played]) -> Iterator[Played]:
    """In the study's order. Markets of rules alone are played here, one at a time, to keep memory flat."""
    by_key = {market.plan.key: market for market in played}
    for plan in plans:
        yield by_key.get(plan.key) or recall(plan, recallers(plan, "", lambda market, number: []))
