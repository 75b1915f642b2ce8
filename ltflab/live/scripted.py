"""A scripted person, for rehearsals: reads the real pages and sends what a browser would."""

import asyncio
import html
import json
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

import aiohttp
from yarl import URL

from ltf_market.errors import LtflabError

RETRY_SECONDS = 0.25
WAIT_PAGES = ("Lobby", "Ready", "Wait")


class Page(NamedTuple):
    url: URL
    text: str

    @property
    def name(self) -> str:
        """As in oTree's address, or Join, Notice or End for a page that belongs to nobody."""
        shown = self.attribute("data-page")
        return self.url.parts[-2] if self.code and shown != "notice" else shown.capitalize()

    @property
    def code(self) -> str:
        return self.url.parts[2] if self.url.path.startswith("/p/") else ""

    @property
    def is_last(self) -> bool:
        return self.name in ("Payment", "End", "Notice")

    def attribute(self, name: str) -> str:
        return _attribute(self.text, name)

    @property
    def prices(self) -> list[float]:
        return json.loads(self.attribute("data-chart"))["prices"]

    @property
    def period(self) -> int:
        return int(self.attribute("data-period") or 0)

    @property
    def fields(self) -> dict[str, str]:
        """The tag of each field for a forecast, by its name."""
        tags = re.findall(r"<input [^>]*data-low[^>]*>", self.text)
        return {_attribute(tag, "name"): tag for tag in tags}


Typed = str | dict[str, str]
"""One text for every field, or a text for each by its name."""
Decide = Callable[[Page], Awaitable[Typed]]


def _attribute(text: str, name: str) -> str:
    found = re.search(rf' {name}="([^"]*)"', text)
    return html.unescape(found[1]) if found else ""


async def last_price(page: Page) -> Typed:
    typed = {name: _last_value(tag) for name, tag in page.fields.items()}
    return typed.get("forecast", typed)


def _last_value(tag: str) -> str:
    """Within the range, and in a form that any number of decimals admits."""
    low, high, last = (_attribute(tag, f"data-{name}") for name in ("low", "high", "last"))
    middle = str(round((float(low) + min(float(high), float(low) + 100)) / 2))
    typed = sorted((low, last or middle, high), key=float)[1]
    return f"{float(typed):f}".rstrip("0").rstrip(".")


class ScriptedPerson:
    """Use it as an async context manager. Like the browser, it waits out a server that is down."""

    page: Page

    def __init__(self, link: str, decide: Decide = last_price) -> None:
        self._link, self._decide = link, decide
        self._listening: asyncio.Task[None] | None = None
        self._announced: list[str] = []
        self._news = asyncio.Event()
        self._tries: Counter[str] = Counter()
        self.accepted: dict[int, Typed] = {}  # what was typed, by period, if the server then moved on
        self.server_errors = 0

    async def __aenter__(self) -> ScriptedPerson:
        self._http = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))
        try:
            await self.load(self._link)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.disconnect()
        await self._http.close()

    async def disconnect(self) -> None:
        """As if the tab were closed. Loading a page connects again."""
        if listening := self._listening:
            self._listening = None
            listening.cancel()
            await asyncio.gather(listening, return_exceptions=True)

    async def load(self, url: URL | str, form: dict[str, Any] | None = None) -> Page:
        while True:
            with suppress(aiohttp.ClientError):
                async with self._http.request("GET" if form is None else "POST", url, data=form) as response:
                    text = await response.text()
                if response.status == 200:
                    return self._arrive(Page(response.url, text))
                if response.status < 500:
                    raise LtflabError(f"{url} answered {response.status}: {text[-600:]}")
                self.server_errors += 1
            await asyncio.sleep(RETRY_SECONDS)

    async def submit(self, **form: Any) -> Page:
        return await self.load(self.page.url, form)

    async def forecast(self, typed: Typed) -> Page:
        fields = dict.fromkeys(self.page.fields, typed) if isinstance(typed, str) else typed
        return await self.submit(period=self.page.period, **fields)

    async def play(self, until: str = "Payment", period: int = 0) -> Page:
        """Go on to the page of that name, in that period or a later one."""
        while not (self.page.name == until and (not period or self.page.period >= period)):
            if self.page.is_last:
                if until == "Payment":
                    break
                raise LtflabError(f"The session ended before the page {until}.")
            await self.step()
        return self.page

    async def step(self) -> None:
        page = self.page
        if page.name in WAIT_PAGES:
            await self._wait()
        elif page.name == "Forecast":
            typed = await self._decide(page)
            if (await self.forecast(typed)).url == page.url:
                raise LtflabError(f"The forecast {typed!r} was refused in period {page.period}.")
            self.accepted[page.period] = typed
        elif page.name == "Quiz":
            self._tries.update(re.findall(r'data-question="(\w+)"', page.text))
            questions = set(re.findall(r'type="radio" name="(\w+)"', page.text))
            await self.submit(**{name: self._tries[name] for name in questions})
        elif (
            await self.submit(**{"consent": "yes"} if page.name == "Consent" else _filled_in(page))
        ).url == page.url:
            raise LtflabError(f"A scripted person cannot fill in the page {page.name}.")

    def _arrive(self, page: Page) -> Page:
        self.page = page
        if self._listening is None and page.attribute("data-listen"):
            self._listening = asyncio.create_task(self._listen())
        return page

    async def _listen(self) -> None:
        """Echo the server's beat, and note where it sends this person."""
        while True:
            with suppress(aiohttp.ClientError, ConnectionError):
                address = self.page.url.with_path(f"/ltflab/socket/{self.page.code}")
                async with self._http.ws_connect(address) as socket:
                    async for message in socket:
                        if message.type == aiohttp.WSMsgType.TEXT and "url" in message.json():
                            self._announced.append(message.json()["url"])
                            self._news.set()
                        await socket.send_str(".")
            await asyncio.sleep(RETRY_SECONDS)

    async def _wait(self) -> None:
        """Until the server announces another page."""
        while not self._announced or self._announced[-1] == self.page.url.path:
            self._announced.clear()
            self._news.clear()
            await self._news.wait()
        target = self._announced[-1]
        self._announced.clear()
        await self.load(self.page.url.with_path(target))


def _filled_in(page: Page) -> dict[str, str]:
    """Something for each field that must not stay empty."""
    tags = re.findall(r"<(?:input|textarea) [^>]*\brequired\b[^>]*>", page.text)
    fill = ("value", "min", "data-low", "max", "data-high")
    return {
        _attribute(tag, "name"): next(filter(None, (_attribute(tag, key) for key in fill)), "1")
        for tag in tags
    }
