"""Asking the oTree server, which may be restarting at any moment."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from pydantic_core import to_json

from llm_bots.journal.calls import SENT, Call
from ltf_market.errors import LtflabError

RETRY_SECONDS = 0.2
PATIENCE_SECONDS = 120.0

logger = logging.getLogger(__name__)


class Refused(LtflabError):
    """The server understood the request and will not carry it out."""


class Server:
    """Every request is safe to repeat, and is repeated until the server answers."""

    def __init__(self, url: str, rest_key: Callable[[], str]) -> None:
        """`rest_key` is asked again after each failure: a server that starts later may generate the key."""
        if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
            raise Refused(f"LTFLAB_URL is {url!r}. Give the server's whole address, starting with https://.")
        self._url, self._rest_key, self._key = url.rstrip("/"), rest_key, rest_key()
        self._reachable = True

    async def __aenter__(self) -> Server:
        self._http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=PATIENCE_SECONDS))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    async def ask(self, route: str, **arguments: object) -> Any:
        while True:
            try:
                return await self._post(route, arguments)
            except (aiohttp.ClientError, TimeoutError) as error:
                if self._reachable:
                    cause = getattr(error, "message", None) or str(error) or "no answer"
                    logger.warning("Waiting for the server at %s (%s)", self._url, cause)
                self._reachable = False
                await asyncio.sleep(RETRY_SECONDS)
                self._key = self._rest_key()

    async def _post(self, route: str, arguments: dict[str, object]) -> Any:
        address, body = f"{self._url}/ltflab/{route}", to_json(arguments)
        headers = {"otree-rest-key": self._key, "content-type": "application/json"}
        async with self._http.post(address, data=body, headers=headers, allow_redirects=False) as response:
            if response.status == 403:
                raise Refused(
                    f"The server at {self._url} does not accept the worker's key. Give the server and the "
                    "worker the same OTREE_REST_KEY."
                )
            if 300 <= response.status < 500 and response.status not in (408, 429):
                raise Refused(
                    f"{address} answered {response.status} ({(await response.text())[:200]}). "
                    "Check that LTFLAB_URL is the address of the ltflab server."
                )
            response.raise_for_status()
            self._reachable = True
            return await response.json()


class Outbox:
    """One market's calls and answers on their way to the server, in order and as many at once as are ready.

    The server stores a delivery's calls before its answers, so no answer counts before its reply is stored.
    """

    def __init__(self, server: Server, market: str) -> None:
        self._server, self._market = server, market
        self._calls: list[dict[str, object]] = []
        self._answers: list[dict[str, object]] = []
        self._next: asyncio.Task[list[str | None]] | None = None
        self._one_at_a_time = asyncio.Lock()
        self.deliveries: set[asyncio.Task[list[str | None]]] = set()

    async def store(self, call: Call) -> None:
        """An admissible forecast does not wait here, so that its answer can travel with it."""
        stored = call._replace(status="failed") if call.status == SENT else call  # unless a reply replaces it
        self._calls.append(
            {"seat": call.seat, "call_id": call.id, "period": call.period, "status": call.status}
            | {"record": stored.to_json().decode(), "cost_usd": call.cost_usd, "cost_known": call.cost_known}
            | {"problem": "" if call.status == SENT else call.problem, "warning": call.warning}
            | {"tokens": (call.prompt_tokens or 0) + (call.completion_tokens or 0)}
        )
        delivery = self._next_delivery()
        if not call.forecasts:
            await asyncio.shield(delivery)

    async def answer(self, seat: int, period: int, answer: object, *, questions: bool) -> None:
        place = len(self._answers)
        self._answers.append({"seat": seat, "period": period, "answer": answer, "questions": questions})
        if problem := (await asyncio.shield(self._next_delivery()))[place]:
            raise Refused(f"The server refused the bot's forecast. {problem}")

    def _next_delivery(self) -> asyncio.Task[list[str | None]]:
        if self._next is None:
            self._next = asyncio.create_task(self._deliver())
            self.deliveries.add(self._next)
            self._next.add_done_callback(self.deliveries.discard)
        return self._next

    async def _deliver(self) -> list[str | None]:
        async with self._one_at_a_time:
            calls, answers = self._calls, self._answers
            self._calls, self._answers, self._next = [], [], None
            try:
                return await self._server.ask("deliver", market=self._market, calls=calls, answers=answers)
            except Refused:
                self._calls[:0] = calls  # they must still go ahead of any later answer
                raise
