"""The first stop of every request: it adds our routes to oTree's and keeps slow work out of oTree's lock."""

import asyncio
import re
import traceback
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import RedirectResponse
from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from otree_project import screens
from otree_project.bot_api import turns as bot_api
from otree_project.console import login, offered
from otree_project.console import routes as console
from otree_project.internals import middleware
from otree_project.market import clock, faults, presence, signals
from otree_project.own_apps import running
from otree_project.seating import joining
from otree_project.web import handouts

ROUTES: list[Any] = [
    *bot_api.ROUTES,
    presence.ROUTE,
    *console.ROUTES,
    *login.ROUTES,
    *joining.ROUTES,
    *handouts.ROUTES,
]
MAX_FORM_BYTES = 1_000_000

_OWN_PATH = re.compile("|".join(re.escape(route.path.partition("{")[0]) for route in ROUTES))
# A tab that is left open while a session of format 1 is upgraded may be on a page that has moved.
_MOVED_PAGE = re.compile(r"/p/(\w+)/(intro/Instructions|intro/Quiz|payment/Result)/")
_MARKET_PAGE = re.compile(r"/p/\w+/market/")


def install() -> None:
    middleware.replace_outermost(Gateway)


class Gateway:
    def __init__(self, app: ASGIApp) -> None:
        running.prepare()
        offered.close_other_pages()
        self._otree, self._own_routes = app, login.LoginCookie(Router(ROUTES))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(scope, receive, send)
        elif _OWN_PATH.match(scope["path"]):
            await self._own_routes(scope, receive, _with_headers(scope, send, "no-store"))
        elif scope["type"] == "websocket":
            await self._otree(scope, receive, send)
        elif scope["path"].startswith("/static/"):
            await self._otree(scope, receive, _with_headers(scope, send, "max-age=300"))
        elif moved := _MOVED_PAGE.match(scope["path"]):
            await RedirectResponse(f"/InitializeParticipant/{moved[1]}", 303)(scope, receive, send)
        elif _has_a_bad_label(scope):
            await screens.notice(None, "bad_label").response(status=400)(scope, receive, send)
        else:
            await self._page(scope, receive, _with_headers(scope, send, "no-store"))

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with signals.transaction():
                login.recall_logouts()
                running.describe_fields()
            await clock.rearm()
        except Exception:  # uvicorn would hide it, and serve pages without a clock
            await send({"type": "lifespan.startup.failed", "message": traceback.format_exc()})
            return
        self._clock = asyncio.create_task(clock.keep_time())
        await self._otree(scope, receive, send)

    async def _page(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The form is read before the lock is taken, so that a stalled upload cannot stop the room."""
        body = b""
        try:
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > MAX_FORM_BYTES:
                    await screens.notice(None, "too_long").response(status=413)(scope, receive, send)
                    return
        except ClientDisconnect:
            return
        for message in await self._answer(scope, body):
            await send(message)

    async def _answer(self, scope: Scope, body: bytes) -> list[Message]:
        """The response leaves only after its transaction is committed. A page that fails changes nothing."""
        response: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def keep(message: Message) -> None:
            response.append(message)

        try:
            async with signals.transaction():
                await self._otree(scope, receive, keep)
        except Exception as error:
            if _MARKET_PAGE.match(scope["path"]):
                faults.note(f"A page of the market failed: {type(error).__name__}. See the server's log.")
            if not response or response[0]["status"] < 500:
                raise  # uvicorn answers 500
            traceback.print_exc()
        return response


def _has_a_bad_label(scope: Scope) -> bool:
    labels = HTTPConnection(scope).query_params.getlist("participant_label")
    return not all(map(joining.LABEL.fullmatch, labels))


def _with_headers(scope: Scope, send: Send, cache_control: str) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["Cache-Control"] = cache_control
            # oTree redirects to a full address, which behind an HTTPS proxy is the wrong one.
            to = urlsplit(headers.get("location", ""))
            if to.netloc and to.netloc == HTTPConnection(scope).url.netloc:
                headers["location"] = urlunsplit(("", "", *to[2:]))
        await send(message)

    return sending
