"""The loop that keeps the time.

oTree's timeouts start when a browser loads the page, and run on while the server is down. Here the deadline
belongs to the market, so it holds for those who are absent, and the server's own faults cost nobody any time.
"""

import asyncio
import logging
import os
import time

from sqlalchemy.exc import DBAPIError

from otree_project.database import log
from otree_project.database.tables import LiveMarket, Run
from otree_project.market import deadlines, faults, periods, signals
from otree_project.market.timing import now
from otree_project.seating import forming
from otree_project.serving import DATABASE_DOWN

TICK_SECONDS = 0.25
ROUND_SECONDS = 1.0
"""Between two looks at who is connected and who has waited too long."""
STALL_SECONDS = 3.0
"""A tick that comes this late shows that the server was not answering."""
_SAME_FAULT_SECONDS = 60.0

logger = logging.getLogger(__name__)


async def rearm() -> None:
    """At the server's start."""
    async with signals.transaction():
        db = signals.database()
        faults.watch(db.bind)
        for market in _running():
            log.record(market, "restart", "people were given their full time again")
        _give_time_again()
        for run in db.query(Run):
            for person in run.people:
                person.waiting_since = person.waiting_since and min(person.waiting_since, now())
            forming.advance(run)


async def keep_time() -> None:
    clock = _Clock()
    while True:
        await asyncio.sleep(TICK_SECONDS)
        try:
            async with signals.transaction():
                clock.tick()
        except Exception as error:
            clock.failed(error)
            if isinstance(error, DBAPIError) and _is_disconnection(error):
                # oTree never reopens its one connection. Whatever started the server starts it again.
                os._exit(DATABASE_DOWN)


class _Clock:
    def __init__(self) -> None:
        self._ticked = self._looked = time.monotonic()
        self._recorded = self._logged = -_SAME_FAULT_SECONDS + self._ticked

    def tick(self) -> None:
        moment = time.monotonic()
        gap, self._ticked = moment - self._ticked, moment
        if gap > STALL_SECONDS:
            self._give_back(gap)
        if is_round := moment - self._looked >= ROUND_SECONDS:
            self._looked = moment
        if (fault := faults.latest()) and fault.ongoing:
            if is_round:
                self._make_good(fault)
        else:
            for market in _running(LiveMarket.due_at <= now()):
                deadlines.time_up(market)
            if is_round:
                _look_round()

    def failed(self, error: Exception) -> None:
        if not isinstance(error, DBAPIError):
            faults.note(f"The market clock failed: {error!r:.200}. The server's log has the details.")
        if self._ticked - self._logged >= _SAME_FAULT_SECONDS:
            self._logged = self._ticked
            logger.error("The market clock could not reach the database or close a period", exc_info=error)

    def _give_back(self, seconds: float) -> None:
        """Browsers are not told each time, since their visits could hold up a busy server again."""
        text = f"The server did not answer for {seconds:.0f} seconds: it was overloaded or held up."
        faults.note(text, is_over=True)
        deadlines.start_afresh()
        timed = _running(LiveMarket.due_at.isnot(None))
        for market in timed:
            market.due_at += seconds
        if self._record(text, timed):
            signals.changed(person for market in timed for person in market.people)

    def _make_good(self, fault: faults.Fault) -> None:
        """The fault is over once this is stored."""
        _give_time_again()
        self._record(fault.text, _running())
        faults.made_good()

    def _record(self, text: str, markets: list[LiveMarket]) -> bool:
        """Commits. Returns whether this was a new fault, and not the last one going on."""
        is_new = bool(markets) and time.monotonic() - self._recorded >= _SAME_FAULT_SECONDS
        for market in markets if is_new else ():
            log.record(market, "fault", text)
        signals.database().commit()
        if is_new:
            self._recorded = time.monotonic()
        return is_new


def _is_disconnection(error: DBAPIError) -> bool:
    """An error that PostgreSQL itself reports has a code."""
    return error.connection_invalidated or getattr(error.orig, "pgcode", "") is None


def _running(*conditions: object) -> list[LiveMarket]:
    query = signals.database().query(LiveMarket).filter(LiveMarket.period > 0, ~LiveMarket.ended)
    return query.filter(*conditions).all()


def _give_time_again() -> None:
    deadlines.start_afresh()
    for market in _running():
        periods.rearm(market)


def _look_round() -> None:
    db = signals.database()
    for market in deadlines.unsure_of_connection(db):
        deadlines.mind_connections(market)
    deadlines.mind_bots(db)
    deadlines.mind_tasks(db)
    for run in db.query(Run).filter(Run.markets.any((LiveMarket.period == 0) & ~LiveMarket.ended)):
        if run.study.session.max_wait_seconds or run.study.session.max_idle_seconds:
            deadlines.mind_lobby(run)
