"""A fake OpenAI-compatible server on loopback. It is a test tool: its replies are arithmetic, not a model's.

In a test:   with FakeServer() as fake: ...; fake.url is the base_url.
On its own:  python -m tests.fake_server --delay 0.5   (prints its base_url)
"""

import argparse
import asyncio
import inspect
import json
import random
import re
import threading

from aiohttp import web

LAST_PRICE = re.compile(r"market prices: \[([\d.]+)")
REASONING = (
    "Recent prices have moved only a little from one period to the next, so I start from the latest price, "
    "allow for a small continuation of that movement, and keep close to what has worked so far."
)


def forecast_for(request):
    """Depends only on the request, so that two runs of one study can be compared."""
    draw = random.Random(request.get("seed", 0))
    last = LAST_PRICE.search(request["messages"][-1]["content"])
    return round(0.7 * float(last[1]) + 18 + draw.uniform(-1, 1) if last else draw.uniform(30, 70), 2)


def answer_for(request):
    """To one of the study's questions, as its schema asks; None if the request is for a forecast."""
    schema = request.get("response_format", {}).get("json_schema", {})
    if schema.get("name") != "answer":
        return None
    wanted = schema["schema"]["properties"]["answer"]
    return wanted.get("enum", [REASONING])[0] if wanted["type"] == "string" else 1


def completion(request, content=None, *, finish_reason="stop", **fields):
    """A 200 whose message is `content`; by default an admissible reply."""
    if content is None and (asked := answer_for(request)) is not None:
        content = json.dumps({"answer": asked})
    if content is None:
        content = json.dumps({"reasoning": REASONING, "predictedValue": forecast_for(request)})
    tokens = sum(len(message["content"]) for message in request["messages"]) // 4
    body = {
        "id": "fake",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"] + "-2027-01-01",
        "system_fingerprint": "fp_fake",
        "choices": [
            {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}
        ],
        "usage": {"prompt_tokens": tokens, "completion_tokens": 60, "total_tokens": tokens + 60},
    }
    return web.json_response(body | fields)


def error(status, message="Something went wrong.", code=None, headers=None):
    body = {"error": {"message": message, "type": code, "code": code}}
    return web.json_response(body, status=status, headers=headers)


def html(status=200):
    return web.Response(status=status, text="<html><body>Bad gateway</body></html>", content_type="text/html")


DROP, HANG = object(), object()


class FakeServer:
    """Set `delay` (seconds) and `respond` at any time.

    `respond(request)` may be async. It returns a response made with the functions above, a string (the
    model's message), DROP, HANG, or None for the default reply.
    """

    def __init__(self, delay=0.0, respond=None, keep=True, tls=None):
        self.delay, self.respond, self.keep, self._tls = delay, respond, keep, tls
        self.context_length = None  # if set, it is told as Ollama tells it, for a model called m
        self.requests, self.headers = [], []
        self.in_flight = self.most_in_flight = 0

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.url = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._handle)
        app.router.add_get("/api/ps", self._loaded_models)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096, ssl_context=self._tls).start()
        return f"http{'s' * bool(self._tls)}://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _loaded_models(self, http):
        return web.json_response({"models": [{"name": "m:latest", "context_length": self.context_length}]})

    async def _handle(self, http):
        request = json.loads(await http.read())
        if self.keep:
            self.requests.append(request)
            self.headers.append(dict(http.headers))
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            response = self.respond and self.respond(request)
            if inspect.isawaitable(response):
                response = await response
            if response is DROP:
                http.transport.abort()
                return web.Response()
            if response is None or isinstance(response, str):
                await asyncio.sleep(self.delay)
                return completion(request, response)
            if response is HANG:
                await asyncio.Event().wait()
            return response
        finally:
            self.in_flight -= 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--delay", type=float, default=0.0)
    with FakeServer(parser.parse_args().delay, keep=False) as server:
        print(server.url, flush=True)
        threading.Event().wait()
