"""Faults of oTree 6.0.15 that lose or stall decisions, or raise a false alarm."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from otree import database, middleware, tasks
from otree.api import BasePlayer
from otree.channels import consumers
from websockets.legacy.protocol import WebSocketCommonProtocol


def lock_admin_actions() -> None:
    """All requests share one connection, so a rollback outside the lock can undo a submitted forecast.

    The gateway locks every page; this locks the socket that creates sessions.
    """
    consumers.BaseCreateSession.lock = middleware.lock2


def keep_vanished_browsers_out_of_the_log() -> None:
    """A browser that has just gone cannot be told goodbye, which is no fault of the server's."""
    logging.getLogger("websockets.server").addFilter(lambda record: record.msg != "closing handshake failed")
    close = WebSocketCommonProtocol.close_connection

    async def close_quietly(socket: WebSocketCommonProtocol) -> None:
        with suppress(OSError):  # which would reach whoever reads or writes the socket; it closes regardless
            await close(socket)

    WebSocketCommonProtocol.close_connection = close_quietly  # type: ignore[method-assign,assignment]


def store_payoffs_with_their_page() -> None:
    """Setting a payoff commits. After a crash just then, the page would run again and could pay twice."""

    def set_payoff(player: Any, value: Any) -> None:
        change = (value or 0) - player._payoff
        player._payoff += change
        player.participant.payoff += change

    BasePlayer.payoff = property(BasePlayer.payoff.fget, set_payoff)


def unlock_before_timeout_requests() -> None:
    """The timeout process calls the server while it holds SQLite's write lock, which the server needs."""

    def after_commit(request: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(request)
        def committed(*args: Any, **kwargs: Any) -> Any:
            database.db.commit()
            return request(*args, **kwargs)

        return committed

    tasks.get, tasks.post = after_commit(tasks.get), after_commit(tasks.post)
    if database.engine.name == "sqlite" and not database.IN_MEMORY:
        # With a write-ahead log no reader, `ltflab export` included, holds up the server.
        database.sqlite_disk_conn.execute("PRAGMA journal_mode=WAL")
        database.sqlite_disk_conn.execute("PRAGMA synchronous=FULL")
