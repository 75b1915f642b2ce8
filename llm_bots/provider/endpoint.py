"""One OpenAI-compatible server, reached through the openai SDK."""

import asyncio
import json
import re
import ssl
import time
import zlib
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import quote

import aiohttp
import httpx2
import openai

from llm_bots.provider.keys import is_local, key_of
from llm_bots.provider.responses import FAULT, OUTAGE, Response, interpret
from ltf_market.limits import MAX_REPLY_BYTES
from ltf_market.record.manifest import OPENAI, address, recorded_address
from ltf_market.study.model import RunSettings
from ltf_market.study.seats import LlmSeat

_PLACEHOLDER_LENGTH = 8
_NETWORK_ERRORS = (openai.APIConnectionError, aiohttp.ClientError, httpx2.HTTPError, OSError, zlib.error)
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError, aiohttp.InvalidURL)


class Exchange(NamedTuple):
    response: Response
    http_status: int | None = None
    body: str = ""
    retry_after: float = 0.0
    overran: bool = False  # the reply did not end within the time or the size that is allowed
    context_length: int | None = None  # of a server that cuts longer prompts without a word


class Endpoint:
    def __init__(self, seat: LlmSeat, run: RunSettings) -> None:
        key = key_of(seat)
        self._redact, self._timeout = _Redactor(key), run.call_timeout_seconds
        self._address, self.recorded_address = address(seat).rstrip("/"), recorded_address(seat)
        transport = openai.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=run.concurrency),
            follow_redirects=False,
            event_hooks={"response": [_limit_size]},
            verify=httpx2.create_ssl_context(),
            trust_env=not is_local(seat),  # a proxy cannot reach this computer's servers
        )
        self._client = openai.AsyncOpenAI(
            base_url=self._address,
            api_key=key or "none",
            max_retries=0,  # the SDK's own retries would go unjournaled
            timeout=None,
            http_client=transport,
        )
        # The SDK makes a deep copy of the default of every option that is left out, for each call.
        self._options = openai.RequestOptions(
            headers=_headers(self._client, seat), max_retries=0, timeout=None, security={"bearer_auth": True}
        )

    async def send(self, body: bytes) -> Exchange:
        try:
            async with asyncio.timeout(self._timeout):
                http = await self._post(body)
            text = self._redact(_unpacked(http.content).decode("utf-8", "replace"))
        except TimeoutError:
            problem = f"No reply came within call_timeout_seconds ({self._timeout:g})."
            remedy = "If the model thinks for longer, raise that in [run]."
            return Exchange(Response(OUTAGE, problem, remedy), overran=True)
        except _TooLarge:
            problem = f"The server's response was larger than {MAX_REPLY_BYTES:,} bytes."
            return Exchange(Response(FAULT, problem, "Check base_url, or set token_limit."), overran=True)
        except _NETWORK_ERRORS as error:
            return Exchange(self._not_connected(error))
        response = interpret(http.status_code, text, retry_after="retry-after" in http.headers)
        if not response.is_the_models:
            return Exchange(response, http.status_code, text, _retry_after(http.headers, text))
        context = await self._ollamas_context(response.model) if response.fingerprint == "fp_ollama" else None
        return Exchange(response, http.status_code, text, context_length=context)

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, body: bytes) -> httpx2.Response:
        try:
            # post() with ready bytes skips create()'s type conversions, which cost as much as the rest.
            return await self._client.post(
                f"{self._address}/chat/completions",
                cast_to=httpx2.Response,
                content=body,
                options=self._options,
            )
        except openai.APIStatusError as error:
            return error.response

    async def _ollamas_context(self, model: str) -> int | None:
        """Asked after every reply, because Ollama may be restarted with another length."""
        url = f"{self._address.removesuffix('/v1')}/api/ps"
        with suppress(openai.OpenAIError, *_NETWORK_ERRORS, ValueError, LookupError, TypeError):
            async with asyncio.timeout(self._timeout):
                loaded = await self._client.get(url, cast_to=httpx2.Response, options=self._options)
            lengths = {each["name"].lower(): int(each["context_length"]) for each in loaded.json()["models"]}
            return lengths.get(model.lower()) or lengths[f"{model.lower()}:latest"]
        return None

    def _not_connected(self, error: BaseException) -> Response:
        causes = list(_causes(error))
        said = self._redact(next(filter(None, map(str, reversed(causes))), type(error).__name__))[:200]

        def caused_by(*kinds: type[BaseException]) -> bool:
            return any(isinstance(cause, kinds) for cause in causes)

        if caused_by(ssl.SSLCertVerificationError, aiohttp.ClientConnectorCertificateError):
            problem = f"The provider's certificate is not trusted ({said})."
            remedy = "If your institution has its own certificate authority, name its file in SSL_CERT_FILE."
            return Response(FAULT, problem, remedy, billed=False)
        if caused_by(aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError):
            # The error's own text could hold the proxy's password.
            problem = "The proxy is out of reach or refused the connection."
            return Response(OUTAGE, problem, "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.", billed=False)
        problem = f"The connection to the provider failed ({said})."
        return Response(OUTAGE, problem, billed=not caused_by(*_NEVER_SENT))


class _Redactor:
    """Takes the key out of whatever comes back."""

    def __init__(self, key: str | None) -> None:
        # Local servers take placeholders such as "1" or "none": removing those would alter replies.
        secret = key if key and len(key) >= _PLACEHOLDER_LENGTH else ""
        escaped = json.dumps(secret)[1:-1]
        self._spellings = {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")} - {""}

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, "[key]")
        return text


def _headers(client: openai.AsyncOpenAI, seat: LlmSeat) -> dict[str, Any]:
    """The SDK adds headers about this computer and, from OPENAI_* variables, about the user's account."""
    for_openai = seat.base_url in (None, OPENAI)
    unwanted = (name for name in client.default_headers if not for_openai or "stainless" in name.lower())
    own = {"Content-Type": "application/json", "Accept": "application/json", "Accept-Encoding": "identity"}
    if not for_openai:
        own |= {"Authorization": f"Bearer {client.api_key}", "User-Agent": client.user_agent}
    taken = {name.lower() for name in own}
    return {name: openai.omit for name in unwanted if name.lower() not in taken} | own


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


class _TooLarge(openai.OpenAIError):
    """The SDK passes errors of its own family through unchanged."""


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise _TooLarge
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _limit_size(response: httpx2.Response) -> None:
    response.stream = _Limited(response.stream)
    response.headers.pop("content-encoding", None)  # or httpx2 would unpack it without a limit


def _unpacked(content: bytes) -> bytes:
    """Some servers compress though they were asked not to."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    content = zlib.decompressobj(wbits=31).decompress(content, MAX_REPLY_BYTES + 1)
    if len(content) > MAX_REPLY_BYTES:
        raise _TooLarge
    return content


def _retry_after(headers: Mapping[str, str], body: str) -> float:
    """Seconds to wait. The header holds a number of seconds or a date; Gemini puts its own in the body."""
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', body)
    text = headers.get("retry-after", in_body[1] if in_body else "0")
    try:
        if "retry-after-ms" in headers:
            return max(0.0, float(headers["retry-after-ms"]) / 1000)
        return max(0.0, parsedate_to_datetime(text).timestamp() - time.time() if ":" in text else float(text))
    except ValueError, OverflowError, OSError:
        return 0.0
