"""Keeping the provider's bill within `budget_usd`.

Before a call is sent, what it could cost is set aside: a reply of `token_limit` or, without one, a long
reply, since a model can start to think at any time. Afterwards it counts at its real cost. If that is
unknown, it counts by the lengths seen so far, which are learned for every combination of request settings.
"""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic_core import to_json

from llm_bots.errors import BudgetReached
from llm_bots.journal.calls import NO_USAGE
from ltf_market.record.tariffs import Tariff, Usage, most_tokens, tariff_of
from ltf_market.study.seats import LlmSeat

LONG_REPLY = 32_768
"""Tokens allowed for a reply about whose length nothing is known."""
LAST_CHANCE = 4096
"""A call that goes out alone needs room for only this many tokens, so that a small budget can start."""
SPENDABLE = 0.9
"""Up to this share of the budget, a call may go out alone although a long reply would not fit."""
FEW = 4
"""Calls in flight before the first reply to their settings."""


@dataclass(eq=False)
class Lengths:
    """What is known about the replies to one combination of request settings."""

    token_limit: int | None
    tariff: Tariff
    longest: int = 0
    measured: int = 0
    overran: int = 0  # replies that did not end in time
    markup: float = 1.0  # the highest ratio so far of a call's cost to what `tariff` allows for
    answered: bool = False
    in_flight: dict[Reservation, int] = field(default_factory=dict)  # `measured` when each was sent

    @property
    def bound(self) -> int | None:
        """Some providers do not count thinking towards the limit."""
        return self.token_limit if self.token_limit and self.longest <= self.token_limit else None

    def long_reply(self) -> int:
        return self.bound or 2 * self.longest + LONG_REPLY

    def likely_reply(self) -> int:
        return self.bound or max(2 * self.longest, LAST_CHANCE if self.measured < FEW else 0)

    def unmeasured_reply(self) -> float:
        """Twice the longest reply so far, plus a long reply times the chance of a surprise.

        After n replies, the next is longer than all of them with a chance of 1 in n + 1. Short replies come
        back first, so n counts only those that had arrived when the oldest call in flight was sent.
        """
        settled = next(iter(self.in_flight.values()), self.measured)
        surprise = (1 + self.overran) / (1 + self.overran + settled)
        return self.bound or 2 * self.longest + surprise * LONG_REPLY

    def price(self, prompt_tokens: float, completion_tokens: float) -> float:
        return round(self.markup * self.tariff.highest_cost(prompt_tokens, completion_tokens), 10)


@dataclass(eq=False)
class Reservation:
    lengths: Lengths
    prompt_tokens: float
    usd: float = 0.0  # what the call counts as if its cost stays unknown
    set_aside: float = 0.0


class Budget:
    def __init__(self, limit: float | None, spent: float, unknown: Mapping[str, float]) -> None:
        """`unknown` is the part of `spent` that stands for calls of unknown cost, by cause."""
        self.limit, self.spent = limit, spent
        self._unknown = defaultdict(float, unknown)
        self._set_aside, self._in_flight = 0.0, 0
        self._queue, self._released = asyncio.Lock(), asyncio.Event()
        self._lengths: dict[bytes, Lengths] = {}

    async def reserve(self, seat: LlmSeat, request: Mapping[str, Any], body: bytes) -> Reservation | None:
        """None if the price is unknown. Waits while calls in flight hold the rest of the budget."""
        lengths = self._lengths_of(seat, request)
        if lengths is None:
            return None
        reservation = Reservation(lengths, most_tokens(body))
        if self.limit is None:
            return self._hold(reservation)
        while True:
            while self._is_wary(lengths):
                await self._released.wait()
            async with self._queue:
                while not self._fits(reservation, self.limit):
                    await self._released.wait()
                if not self._is_wary(lengths):
                    return self._hold(reservation)

    def charge(self, reservation: Reservation, usage: Usage | None, cause: str, *, overran: bool) -> float:
        """What a call that may have been billed counts as.

        `cause` says why it has no usage, and `overran` that its reply did not end.
        """
        lengths = reservation.lengths
        if usage is not None:
            cost = lengths.tariff.cost(usage) if usage.usd is None else usage.usd
            self._learn(reservation, usage, cost)
        else:
            lengths.overran += overran
            cost = reservation.set_aside if overran else reservation.usd
            self._unknown[cause] += cost
        self.spent += cost
        return cost

    def warning_after(self, cost: float) -> str:
        """For the call whose reported cost has just taken the spend past the budget."""
        if self.limit is None or not self.spent - cost <= self.limit < self.spent:
            return ""
        return (
            f"One call cost ${cost:.4f}, which took the spend past the budget of ${self.limit:g}. To rule "
            "that out, give the seats a token_limit that the provider also applies to thinking."
        )

    def release(self, reservation: Reservation) -> None:
        del reservation.lengths.in_flight[reservation]
        self._set_aside -= reservation.set_aside
        self._in_flight -= 1
        self._released.set()
        self._released.clear()

    def _lengths_of(self, seat: LlmSeat, request: Mapping[str, Any]) -> Lengths | None:
        settings = {name: value for name, value in request.items() if name not in ("messages", "seed")}
        key = to_json((seat.base_url, seat.input_price, seat.output_price, settings))
        if key not in self._lengths and (tariff := tariff_of(seat)):
            self._lengths[key] = Lengths(seat.token_limit, tariff)
        return self._lengths.get(key)

    def _is_wary(self, lengths: Lengths) -> bool:
        return len(lengths.in_flight) >= FEW and not lengths.answered and any(lengths.tariff)

    def _fits(self, reservation: Reservation, limit: float) -> bool:
        lengths = reservation.lengths
        most = lengths.price(reservation.prompt_tokens, lengths.long_reply())
        if self._in_flight:
            return self.spent + self._set_aside + most <= limit
        if self.spent < SPENDABLE * limit:
            tokens = lengths.unmeasured_reply() if self._is_mostly_unknown() else lengths.likely_reply()
            most = lengths.price(reservation.prompt_tokens, tokens)
        if self.spent + most > limit:
            raise BudgetReached(self._why_it_is_reached(most, lengths))
        return True

    def _is_mostly_unknown(self) -> bool:
        return sum(self._unknown.values()) > self.spent / 2

    def _why_it_is_reached(self, most: float, lengths: Lengths) -> str:
        unknown = sum(self._unknown.values())
        text = f"The budget of ${self.limit:g} is reached: ${max(self.spent - unknown, 0):.4f} is spent, "
        text += f"${unknown:.4f} more is counted for calls of unknown cost, " * bool(unknown)
        text += f"and one more call could cost ${most:.4f}."
        if not unknown:
            return f"{text} Raise budget_usd in [run] to go on."
        cause = max(self._unknown, key=self._unknown.__getitem__)
        remedy = "Raise budget_usd in [run] to go on; your provider's bill shows what those calls did cost."
        if cause != NO_USAGE:
            return f"{text} They failed, but may be billed. {cause} {remedy}"
        if not lengths.token_limit:
            remedy += " With a token_limit, in a new run, each counts as no more than that many tokens."
        return f"{text} {cause} {remedy}"

    def _hold(self, reservation: Reservation) -> Reservation:
        self._raise_hold(reservation)
        reservation.lengths.in_flight[reservation] = reservation.lengths.measured
        self._in_flight += 1
        return reservation

    def _raise_hold(self, reservation: Reservation) -> None:
        lengths = reservation.lengths
        price = partial(lengths.price, reservation.prompt_tokens)
        more = max(price(lengths.long_reply()) - reservation.set_aside, 0.0)
        reservation.usd = max(reservation.usd, price(lengths.unmeasured_reply()))
        reservation.set_aside += more
        self._set_aside += more

    def _learn(self, reservation: Reservation, usage: Usage, cost: float) -> None:
        lengths = reservation.lengths
        allowed = lengths.tariff.highest_cost(min(usage.prompt, reservation.prompt_tokens), usage.completion)
        markup = cost / allowed if allowed else 1.0
        lengths.measured += 1
        if usage.completion > lengths.longest or markup > lengths.markup:
            lengths.longest = max(lengths.longest, usage.completion)
            lengths.markup = max(lengths.markup, markup)
            for other in lengths.in_flight:
                self._raise_hold(other)
