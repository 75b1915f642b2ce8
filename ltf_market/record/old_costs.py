"""What a call of format 1 cost. Its `cost_usd` leaves out hidden thinking, cache writes and failed calls."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ltf_market.record.tariffs import MAY_BE_BILLED, Tariff, most_tokens, table, tariff_of, usage_in
from ltf_market.study.seats import LlmSeat

UNMEASURED_REPLY = 4096
"""Tokens that a call without usage and without `token_limit` counts as."""


class OldCosts:
    """Where a study has one model at several prices, the highest applies."""

    def __init__(self, seats: Sequence[LlmSeat]) -> None:
        self._seats, self._terms = seats, cache(self._terms_of)

    def of(self, call: Mapping[str, Any]) -> tuple[float | None, bool]:
        """A line's `cost_usd` and `cost_known`, worked out again from its raw response."""
        request, stated = call["request"] or {}, call["cost_usd"]
        try:
            usage = usage_in(table(json.loads(call["response"])))
        except ValueError, RecursionError:
            usage = None
        if usage and usage.usd is not None:
            return usage.usd, True
        terms = self._terms(request.get("model"))
        timed_out = call["problem"].startswith("No reply came within")
        if not terms or not (usage or timed_out or call["http_status"] in MAY_BE_BILLED):
            return stated, True
        if usage:
            costs = [tariff.cost(usage) for tariff, _ in terms]
        else:
            prompt = most_tokens(json.dumps(request).encode())
            costs = [tariff.highest_cost(prompt, tokens) for tariff, tokens in terms]
        return max(stated or 0.0, *costs), usage is not None

    def _terms_of(self, model: str | None) -> set[tuple[Tariff, int]]:
        seats = (seat for seat in self._seats if seat.model == model)
        return {
            (tariff, seat.token_limit or UNMEASURED_REPLY) for seat in seats if (tariff := tariff_of(seat))
        }
