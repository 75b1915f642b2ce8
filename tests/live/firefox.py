"""Firefox as a distribution ships it, driven over WebDriver BiDi. Playwright needs its own patched build."""

import asyncio
import itertools
import json
import shutil
import time
from contextlib import asynccontextmanager

import aiohttp

from tests.live.harness import PATIENCE, free_port, running, wait_for
from tests.parts import need

KEYS = {"\n": "\ue007", "\t": "\ue004"}
TWO_FRAMES = "new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))"
NO_BACKGROUND_TRAFFIC = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()

    async def send(self, method, **params):
        number = next(self._numbers)
        await self._socket.send_json({"id": number, "method": method, "params": params})
        while (reply := await self._socket.receive_json(timeout=PATIENCE)).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    async def open(self, url):
        await self.send("session.new", capabilities={})
        self.context = (await self.send("browsingContext.create", type="tab"))["context"]
        await self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    async def evaluate(self, script):
        target = {"context": self.context}
        reply = await self.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    async def wait_for(self, selector):
        """Until something that matches is visible."""
        deadline = time.monotonic() + PATIENCE
        while not await self.evaluate(f"document.querySelector({selector!r})?.checkVisibility()"):
            assert time.monotonic() < deadline, f"Gave up waiting for {selector}"
            await asyncio.sleep(0.05)

    async def type(self, text):
        steps = [{"type": step, "value": KEYS.get(key, key)} for key in text for step in ("keyDown", "keyUp")]
        await self._perform({"type": "key", "id": "keyboard", "actions": steps})

    async def click(self, selector):
        await self.wait_for(selector)
        await self.evaluate(TWO_FRAMES)  # Firefox scrolls to typed text a frame late, away from the target
        middle = """node.scrollIntoView(); const box = node.getBoundingClientRect();
            return JSON.stringify({x: box.x + box.width / 2, y: box.y + box.height / 2})"""
        place = json.loads(
            await self.evaluate(f"(node => {{ {middle} }})(document.querySelector({selector!r}))")
        )
        steps = [
            {"type": "pointerMove", **place},
            *({"type": step, "button": 0} for step in ("pointerDown", "pointerUp")),
        ]
        await self._perform({"type": "pointer", "id": "mouse", "actions": steps})

    async def _perform(self, actions):
        await self.send("input.performActions", context=self.context, actions=[actions])


@asynccontextmanager
async def firefox_at(url, folder):
    program = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox is not on PATH")
    profile, port = folder / "firefox", free_port()
    profile.mkdir()
    settings = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});"
        for name, value in NO_BACKGROUND_TRAFFIC.items()
    )
    (profile / "user.js").write_text("\n".join(settings))
    with running(f"{program} --headless --no-remote --profile . --remote-debugging-port {port}", profile):
        wait_for(lambda: "BiDi listening" in (profile / "output.log").read_text(), "Firefox")
        async with (
            aiohttp.ClientSession() as http,
            http.ws_connect(f"ws://127.0.0.1:{port}/session") as socket,
        ):
            tab = Tab(socket)
            await tab.open(url)
            yield tab
