"""The server's time, and how much of it people have."""

import time

from otree_project.database.tables import LiveMarket

GRACE_SECONDS = 1.0
"""A forecast sent as the countdown ends still has to cross the network."""

_START = time.time() - time.monotonic()


def now() -> float:
    """Seconds since 1970, counted on from the server's start, so that setting the clock changes nothing."""
    return _START + time.monotonic()


def full_time(market: LiveMarket) -> float | None:
    """The deadline for people who have all their time from now."""
    timeout = market.run.study.session.timeout_seconds
    return None if timeout is None or market.pause else now() + timeout + GRACE_SECONDS


def seconds_left(market: LiveMarket) -> float | None:
    return None if market.due_at is None else max(market.due_at - GRACE_SECONDS - now(), 0.0)
