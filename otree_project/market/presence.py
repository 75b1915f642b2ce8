"""Who is connected. An open socket proves nothing when Wi-Fi stalls, so browsers echo a steady beat.

The server sends {} as its beat, {"url": ...} when a person is moved and {"refresh": true} when their page has
changed. The beat comes from here because browsers slow the timers of a tab in the background.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket

from otree_project.database.stored import person_with_code
from otree_project.internals import places, sockets
from otree_project.internals.orm import locked_session
from otree_project.market.timing import now

BEAT_SECONDS = 1.5
SILENT_SECONDS = 6.0
"""After this long without an echo, a browser counts as not connected."""

_Outbox = asyncio.Queue[dict[str, object]]

_outboxes: dict[str, set[_Outbox]] = defaultdict(set)  # by participant code, one for each open tab
_heard: dict[str, float] = {}
_listening_since = now()


def heard(code: str) -> None:
    _heard[code] = now()


def heard_within(code: str, seconds: float) -> bool:
    """A page of a lab's own app has only oTree's socket."""
    return now() - _heard.get(code, -float("inf")) <= seconds or sockets.has_browser(code)


def is_connected(code: str) -> bool:
    return heard_within(code, SILENT_SECONDS)


def has_open_page(code: str) -> bool:
    """Unlike a program that previews a link, which asks for the page and is gone."""
    return bool(_outboxes.get(code)) and is_connected(code)


def is_gone(code: str, seconds: float = SILENT_SECONDS) -> bool:
    """Whether the browser has been silent for this long while the server was there to hear it."""
    return now() - _listening_since > seconds and not heard_within(code, seconds)


def listen_afresh() -> None:
    """The server itself was away, which is nobody's absence."""
    global _listening_since
    _listening_since = now()


def tell(code: str, news: dict[str, object]) -> None:
    for outbox in _outboxes.get(code, ()):
        outbox.put_nowait(news)


async def _connect(socket: WebSocket) -> None:
    code, outbox = socket.path_params["code"], _Outbox()
    async with locked_session():
        person = person_with_code(places.database(), code)
        if person is not None:
            outbox.put_nowait({"url": places.page_url(person.place)})  # they may have missed a move
            _outboxes[code].add(outbox)
    if person is None:
        await socket.close()
        return
    beating = None
    try:
        await socket.accept()
        beating = asyncio.create_task(_beat(socket, outbox))
        while (await socket.receive())["type"] != "websocket.disconnect":
            heard(code)
    finally:
        if beating:
            beating.cancel()
        _outboxes[code].discard(outbox)


async def _beat(socket: WebSocket, outbox: _Outbox) -> None:
    with suppress(Exception):  # each server library has its own error for a socket that has just closed
        while True:
            news: dict[str, object] = {}
            with suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS):
                    news = await outbox.get()
            await socket.send_json(news)


ROUTE = WebSocketRoute("/ltflab/socket/{code}", _connect)
