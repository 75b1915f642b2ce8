"""Getting a model's reply in spite of rate limits and outages, within the budget, with every try recorded."""

import asyncio
import random
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from llm_bots.errors import Outage, ProviderError
from llm_bots.journal.calls import KILLED, SENT, Call, Record, why_cost_is_unknown
from llm_bots.provider.budget import Budget, Reservation
from llm_bots.provider.keys import key_of, key_variable
from llm_bots.provider.responses import FAULT, RATE_LIMIT, Response, unless_cut
from llm_bots.provider.throttle import Throttle
from ltf_market.errors import StudyError
from ltf_market.record.manifest import now
from ltf_market.record.served_models import served_model_warnings
from ltf_market.record.tariffs import tariff_of
from ltf_market.study.model import RunSettings, Study
from ltf_market.study.seats import LlmSeat

if TYPE_CHECKING:
    from llm_bots.provider.endpoint import Endpoint, Exchange

FIRST_DELAY, LONGEST_DELAY = 0.5, 15.0
LONGEST_RETRY_AFTER = 300.0
RETRIES_IF_NEVER_REACHED = 3

Judge = Callable[[Response], dict[str, Any]]
"""Gives the fields of a call that follow from a model's reply."""


def check_keys(study: Study) -> None:
    """Refuse, before anything starts, a study whose keys are missing or whose budget cannot be kept."""
    for seat in study.model_seats():
        key_of(seat)
        if study.run.budget_usd is not None and tariff_of(seat) is None:
            raise StudyError(
                f"budget_usd cannot be kept, because the price of {seat.model} is unknown. Give its seats "
                "input_price and output_price in dollars per million tokens (0 for your own server)."
            )


class Providers:
    """All the servers of one run. Use it as an async context manager."""

    def __init__(
        self,
        run: RunSettings,
        spent: float = 0.0,
        unknown: Mapping[str, float] | None = None,
        longest_delay: float = LONGEST_DELAY,
    ) -> None:
        self._run, self._longest_delay = run, longest_delay
        self._budget = Budget(run.budget_usd, spent, unknown or {})
        self._places = asyncio.Semaphore(run.concurrency)
        self._endpoints: dict[tuple[str | None, str | None], Endpoint] = {}
        self._throttles: dict[tuple[str | None, str], Throttle] = {}
        self._served_as: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._warnings: dict[str, str] = {}
        self._open = asyncio.Event()
        self._open.set()
        self.in_flight: dict[str, tuple[Call, float]] = {}  # by ID, with the monotonic time of sending

    async def __aenter__(self) -> Providers:
        return self

    async def __aexit__(self, *_: object) -> None:
        for endpoint in self._endpoints.values():
            await endpoint.close()

    def connect(self, seat: LlmSeat) -> Endpoint:
        """Happens on first use. Call it earlier to keep the SDK's slow import out of the first period."""
        server = (seat.base_url, seat.api_key_env)
        if server not in self._endpoints:
            from llm_bots.provider.endpoint import Endpoint

            self._endpoints[server] = Endpoint(seat, self._run)
        return self._endpoints[server]

    def halt(self) -> None:
        """Send no further call. Those in flight are paid for, and still get recorded."""
        self._open.clear()

    def served_as(self, seat: LlmSeat, name: str) -> str:
        """Takes note of a name under which the seat's model answered, and gives the warning that is due."""
        names = self._served_as[seat.model]
        if name not in names:
            names[name] = None
            self._warnings[seat.model] = "".join(served_model_warnings((seat.model, each) for each in names))
        return self._warnings[seat.model]

    async def ask(self, seat: LlmSeat, call: Call, judge: Judge, record: Record, earlier: list[Call]) -> Call:
        """Send `call.request` until the model replies, and have `judge` say what the reply is worth.

        `earlier` are the seat's answered calls, against which a cut prompt shows.
        """
        throttle = self._throttles.get((seat.base_url, seat.model))
        if throttle is None:
            throttle = self._throttles[seat.base_url, seat.model] = Throttle(self._run.concurrency)
        retries = 0
        while True:
            async with throttle:
                made, exchange = await self._try(seat, call, judge, record, earlier)
                _adjust(throttle, exchange)
            if exchange.response.is_the_models:
                return made
            self._give_up_if_hopeless(seat, made, exchange, retries, throttle)
            await asyncio.sleep(
                min(FIRST_DELAY * 2**retries, self._longest_delay) * random.uniform(0.75, 1.25)
            )
            retries += 1

    async def _try(
        self, seat: LlmSeat, call: Call, judge: Judge, record: Record, earlier: list[Call]
    ) -> tuple[Call, Exchange]:
        endpoint, body = self.connect(seat), to_json(call.request)
        reservation = await self._budget.reserve(seat, call.request or {}, body)
        name = uuid.uuid4().hex
        try:
            async with self._places:
                await self._open.wait()
                call = call._replace(id=name, time=now(), address=endpoint.recorded_address)
                self.in_flight[name] = (call, time.monotonic())
                if reservation and reservation.usd and self._budget.limit is not None:
                    await record(_as_sent(call, reservation))
                start = time.perf_counter()
                exchange = await endpoint.send(body)
            seconds = round(time.perf_counter() - start, 3)
            response = unless_cut(exchange.response, call, exchange.context_length, earlier)
            exchange = exchange._replace(response=response)
            fields: dict[str, Any]
            if response.is_the_models:
                fields = judge(response) | {"warning": self.served_as(seat, response.model)}
            else:
                fields = {"status": "failed", "problem": _in_words(response, seat)}
            fields |= self._facts(exchange, reservation, fields)
            made = call._replace(seconds=seconds, **fields)
            await record(made)
            return made, exchange
        finally:
            self.in_flight.pop(name, None)
            if reservation:
                self._budget.release(reservation)

    def _facts(
        self, exchange: Exchange, reservation: Reservation | None, judged: dict[str, Any]
    ) -> dict[str, Any]:
        """The fields of a call that its response gives, whatever the verdict. This charges the budget."""
        response, usage, warning = exchange.response, exchange.response.usage, judged.get("warning", "")
        billed, cost = response.billed or usage is not None, usage and usage.usd
        if reservation and billed:
            reservation.lengths.answered |= response.is_the_models
            cause = why_cost_is_unknown(judged["status"], judged.get("problem", ""))
            cost = self._budget.charge(reservation, usage, cause, overran=exchange.overran)
            if usage and (overspent := self._budget.warning_after(cost)):
                warning = f"{warning} {overspent}".strip()
        return {
            "warning": warning,
            "http_status": exchange.http_status,
            "response": exchange.body,
            "model": response.model,
            "fingerprint": response.fingerprint,
            "prompt_tokens": usage and usage.prompt,
            "completion_tokens": usage and usage.completion,
            "reasoning_tokens": usage and usage.reasoning,
            "cost_usd": cost,
            "cost_known": not billed or (usage is not None and cost is not None),
        }

    def _give_up_if_hopeless(
        self, seat: LlmSeat, call: Call, exchange: Exchange, retries: int, throttle: Throttle
    ) -> None:
        if exchange.response.verdict is FAULT:
            raise ProviderError(call.problem)
        if exchange.retry_after > LONGEST_RETRY_AFTER:
            raise Outage(f"{call.problem} It asks for a pause of {exchange.retry_after / 60:,.0f} minutes.")
        most = (
            self._run.retries if throttle.has_answered else min(self._run.retries, RETRIES_IF_NEVER_REACHED)
        )
        if retries >= most:
            check = f" Check that the server at {call.address} is up and within reach."
            remedy = "" if exchange.response.remedy else check
            raise Outage(f"{seat.model} gave no answer in {retries + 1} tries. {call.problem}{remedy}")


def _as_sent(call: Call, reservation: Reservation) -> Call:
    """Stored before the call goes out, so that a kill cannot hide its cost from the budget."""
    return call._replace(
        status=SENT, problem=KILLED, request=None, cost_usd=reservation.usd, cost_known=False
    )


def _adjust(throttle: Throttle, exchange: Exchange) -> None:
    throttle.has_answered |= exchange.http_status is not None
    if exchange.response.is_the_models:
        throttle.answered()
    elif exchange.response.problem.startswith(RATE_LIMIT):
        throttle.rate_limited()
    throttle.pause(min(exchange.retry_after, LONGEST_RETRY_AFTER))


def _in_words(response: Response, seat: LlmSeat) -> str:
    variable = key_variable(seat)
    key_remedy = f"Check the key in {variable}." if variable else "Name the key's variable in api_key_env."
    text = f"{response.problem} {response.remedy}".strip()
    return text.replace("{model}", seat.model).replace("{key_remedy}", key_remedy)
