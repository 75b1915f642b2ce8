"""Whatever plays a seat that is not a person's: a language model, a rule, or a user's function."""

import inspect
import numbers
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Protocol

from llm_bots.journal.calls import Call, Record, history_hash
from llm_bots.journal.recorded import Recorded
from llm_bots.provider.client import Providers
from llm_bots.seat.agent import Agent
from ltf_market.errors import InadmissibleForecast, StudyError
from ltf_market.forecast import admit
from ltf_market.record.manifest import now
from ltf_market.rules.rule import Rule
from ltf_market.settlement import Answer
from ltf_market.study.model import Plan
from ltf_market.study.seats import Bot, LlmSeat
from ltf_market.view import View, Views
from ltf_market.wording.catalogue import Catalogue

Function = Callable[[View], float | None | Awaitable[float | None]]


class Forecaster(Protocol):
    async def answer(self, views: Views) -> Answer: ...


def forecaster_for(
    plan: Plan,
    number: int,
    seat: Bot,
    providers: Providers,
    earlier_calls: Iterable[Call],
    record: Record,
    *,
    market: str,
    functions: Mapping[str, Function] | None = None,
) -> Forecaster:
    """`market` is the market's name in decisions.csv. `record` must store a call before it returns."""
    if isinstance(seat, LlmSeat):
        return Agent(plan, number, seat, providers, Recorded(seat, earlier_calls), record, market)
    if seat.forecaster is None:
        return RuleForecaster(Rule(plan, number, seat))
    function = function_named(seat.forecaster, functions)
    return FunctionForecaster(function, market, number, Recorded(seat, earlier_calls), record)


def function_named(name: str, functions: Mapping[str, Function] | None) -> Function:
    if not functions or name not in functions:
        raise StudyError(
            f"The custom forecaster {name!r} is a Python function, so this study runs only through "
            f"ltflab.simulate(study, forecasters={{{name!r}: function}})."
        )
    return functions[name]


class RuleForecaster:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule

    async def answer(self, views: Views) -> Answer:
        return self._rule.answer(views)


class FunctionForecaster:
    """Its answers are journaled like a model's, since the function may be costly, random or later changed."""

    def __init__(
        self, function: Function, market: str, number: int, recorded: Recorded, record: Record
    ) -> None:
        self._function, self._market, self._number = function, market, number
        self._recorded, self._record = recorded, record

    async def answer(self, views: Views) -> Answer:
        while (answer := self._recorded.answer(views)) is None:
            self._recorded.add(await self._ask(views))
        return answer

    async def _ask(self, views: Views) -> Call:
        """The function is asked once for each variable."""
        period, start = views[0].period, time.perf_counter()
        call = Call(uuid.uuid4().hex, self._market, self._number, period, 1, history_hash(views), now())
        values = [
            await value if inspect.isawaitable(value) else value for value in map(self._function, views)
        ]
        reply = ", ".join(repr(value)[:200] for value in values)
        call = call._replace(seconds=round(time.perf_counter() - start, 3), reply=reply)
        try:
            call = call._replace(status="ok", forecasts=tuple(map(_admitted, values, views, strict=True)))
        except InadmissibleForecast as error:
            call = call._replace(status="invalid", problem=str(error))
        await self._record(call)
        return call


def _admitted(value: object, view: View) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise InadmissibleForecast("The function returned no number.")
    return admit(float(value), view.about, view.period, Catalogue().for_models())
