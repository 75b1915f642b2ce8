"""Telling browsers and the worker of a change, once it is committed.

News waits here until the gateway delivers it. Only the holder of oTree's lock adds any. News of a change that
was rolled back does no harm: whoever hears it asks the server.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from otree_project.database.tables import Person
from otree_project.internals import places, sockets
from otree_project.internals.orm import locked_session
from otree_project.internals.places import database
from otree_project.internals.tables import Place
from otree_project.market import presence

__all__ = ["changed", "database", "deliver", "moved", "new_turns", "transaction", "wake_worker"]

new_turns = asyncio.Event()

_for_browsers: dict[str, dict[str, object]] = {}  # by participant code
_for_otree: list[sockets.Message] = []
_worker_is_wanted = False


def moved(place: Place) -> None:
    _for_browsers[place.code] = {"url": places.page_url(place)}
    _for_otree.extend(places.news_of_move(place))


def changed(people: Iterable[Person]) -> None:
    """They are on the same page, but it would now read differently."""
    for person in people:
        _for_browsers.setdefault(person.code, {"refresh": True})


def wake_worker() -> None:
    global _worker_is_wanted
    _worker_is_wanted = True


def deliver() -> None:
    global _worker_is_wanted
    if _worker_is_wanted:
        _worker_is_wanted = False
        new_turns.set()
    for code, news in _for_browsers.items():
        presence.tell(code, news)
    for message in _for_otree:
        sockets.send(message)
    _for_browsers.clear()
    _for_otree.clear()


@asynccontextmanager
async def transaction() -> AsyncIterator[None]:
    """oTree's lock and a database session, for work outside its pages."""
    async with locked_session():
        yield
        database().commit()
        deliver()
