"""What a provider's response amounts to. `TABLE` decides, and docs/providers.md gives its sources.

A response that no row knows is an outage or the user's to mend, and never the model's behaviour.
"""

import json
import re
from collections.abc import Container
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

from llm_bots.journal.calls import Call
from llm_bots.seat.reply import encodable, text_and_thinking
from ltf_market.record.tariffs import MAY_BE_BILLED, Usage, most_tokens, table, usage_in


class Verdict(Enum):
    REPLY = "the model's reply, which is read for a forecast"
    INADMISSIBLE = "the model's reply, which is no forecast whatever it says; it uses up an attempt"
    OUTAGE = "the provider's passing trouble; the same request is sent again"
    FAULT = "something for the user to mend; asking again cannot help"


REPLY, INADMISSIBLE, OUTAGE, FAULT = Verdict


class Row(NamedTuple):
    """A finish reason (`statuses` is FINISHED) or an error. The first row that matches applies."""

    name: str
    verdict: Verdict
    statuses: Container[int]
    pattern: str  # the start of the finish reason, or any part of the error's body
    problem: str = ""
    remedy: str = ""


FINISHED, CLIENT, ANY = (0,), range(400, 500), range(1, 1000)
RATE_LIMIT = "The provider is limiting the rate of calls"
_BAD_REQUEST = (400, 422, 500)  # llama.cpp reports a chat template's objections as 500
_REJECTED = "The provider rejected the request for {model}"
_TOO_LONG = "The prompt is too long for the model"
_MORE_CONTEXT = "Raise the server's context length, or lower memory in a new run."

# fmt: off
TABLE = (
    Row("finished", REPLY, FINISHED, r"(stop|end_turn|stop_sequence|eos|eos_token)$"),
    Row("cut off", INADMISSIBLE, FINISHED, r"(length|max_tokens|model_length|model_context_window_exceeded)$",
        "cut_off"),
    Row("filtered reply", INADMISSIBLE, FINISHED, r"content_filter|safety|recitation", "filtered"),
    Row("refusal", INADMISSIBLE, FINISHED, r"refusal$", "refused"),
    Row("no message", INADMISSIBLE, FINISHED, r"tool_|(malformed_)?function_call|repetition$", "no_object"),
    Row("broken off", OUTAGE, FINISHED, r"(error|abort|aborted|insufficient_system_resource|load|unload)$",
        "The provider broke off its reply"),
    Row("unknown finish", OUTAGE, FINISHED, "",
        "The provider ended its reply in a way that ltflab does not know"),

    Row("malformed reply", INADMISSIBLE, ANY,
        r'json_validate_failed|"failed_generation"|output that does not match the expected', "no_object"),
    Row("credit held by other calls", OUTAGE, (402,), "in_flight_budget|^retry-after", RATE_LIMIT),
    Row("no credit", FAULT, ANY,
        r"^402|insufficient_quota|credit.balance|(spend|usage).limit|billing_(hard_limit|not_active)",
        "The account's quota is used up", "Add credit or raise its spending limit."),
    Row("daily quota", FAULT, (429,), r"per.?day", "The account's quota for the day is used up",
        "Go on tomorrow, or move the account to a higher tier."),
    Row("above the rate limit", FAULT, (413, 429), r"request too large.*per min",
        "A single call is larger than the account may send in a minute",
        "Move the account to a higher tier, or lower token_limit or memory in a new run."),
    Row("rate limit", OUTAGE, (429, 498), "", RATE_LIMIT),
    Row("filtered prompt", FAULT, (400, 403),
        r"content_(filter|policy)|invalid_prompt|flagged|moderation|guardrail|content exists risk",
        "The provider's content filter kept the prompt from the model",
        "Try again, change the filter's settings, or use another provider's base_url."),
    Row("prompt too long", FAULT, ANY,
        r"context.(length|size|window)|max_model_len|prompt is too long|input token count.*exceeds|^413",
        _TOO_LONG, _MORE_CONTEXT),
    Row("region", FAULT, (400, 403), r"unsupported_country|location is not supported|FAILED_PRECONDITION",
        "The provider does not serve this account from here", "Check its countries and billing settings."),
    Row("proxy", FAULT, (403, 407), r"^407|^403\s*<", "A proxy or firewall refused the call",
        "Check HTTPS_PROXY and NO_PROXY, or ask whoever runs the network."),
    Row("bad key", FAULT, (400, 401), r"^401|API_KEY_INVALID|valid API key|API key (not valid|expired)",
        "The provider refused the key", "{key_remedy}"),
    Row("unknown model", FAULT, range(300, 500),
        r"^(3..|404|405|410)|model_(not_found|decommissioned)|(invalid|not a valid).model|model not exist",
        "The provider does not know the model {model} or the address",
        "Check model, and base_url, which usually ends in /v1."),
    Row("forbidden", FAULT, (403,), "", "The provider does not let this key use {model}",
        "Check the account's permissions. {key_remedy}"),
    Row("out of memory", FAULT, (500,), r"requires more system memory|out of memory",
        "The server has too little memory for {model}", "Free some, or use a smaller model in a new run."),
    Row("message order", FAULT, _BAD_REQUEST, r"roles? must|system message|expected last role", _REJECTED,
        'Set join_system_messages = true and memory_unit = "exchanges".'),
    Row("outage", OUTAGE, (200, 408, 409, 424, 425, 499, *range(500, 1000)), "",
        "The provider failed to answer"),
    Row("temperature", FAULT, CLIENT, "temperature", _REJECTED,
        'Set reasoning_effort = "none", or temperature = "default" to send none.'),
    Row("reasoning effort", FAULT, CLIENT, "reasoning_effort|support thinking", _REJECTED,
        "Change or remove reasoning_effort."),
    Row("seed", FAULT, CLIENT, "seed", _REJECTED, "Set send_seed = false."),
    Row("reply format", FAULT, CLIENT, "response.format|schema", _REJECTED,
        'Set reply_format = "json" or "none".'),
    Row("token limit", FAULT, CLIENT, "max_(completion_)?tokens", _REJECTED,
        "Change token_limit or token_limit_field."),
    Row("unknown error", FAULT, ANY, "", _REJECTED,
        "Check the seat's settings against the provider's documentation."),
)
# fmt: on

# English runs at 4 to 5 characters a token, and numbers at fewer.
_MOST_CHARACTERS_PER_TOKEN = 6.5
_SLACK_TOKENS = 10


class Response(NamedTuple):
    verdict: Verdict
    problem: str = ""  # for the user; of an inadmissible reply, its entry in the catalogue's prompt.toml
    remedy: str = ""
    billed: bool = True  # False where the provider surely charges nothing
    usage: Usage | None = None
    text: str = ""
    thinking: str = ""
    model: str = ""
    fingerprint: str = ""
    row: str = ""

    @property
    def is_the_models(self) -> bool:
        return self.verdict in (REPLY, INADMISSIBLE)


def interpret(status: int, body: str, retry_after: bool = False) -> Response:
    """`{model}` and `{key_remedy}` in the problem and remedy are left for the caller to fill in."""
    try:
        parsed = json.loads(body)
    except ValueError, RecursionError:
        parsed = None
    # Gemini wraps its errors in a list.
    document = table(parsed[0] if isinstance(parsed, list) and parsed else parsed)
    choices = document.get("choices")
    choice = table(choices[0]) if status == 200 and isinstance(choices, list) and choices else {}
    error = document.get("error") or choice.get("error")
    # OpenRouter names the host that it chose, which says more than that host's own fingerprint.
    fingerprint = _text(document.get("provider") or document.get("system_fingerprint"))
    served: dict[str, Any] = {
        "usage": usage_in(document),
        "model": _text(document.get("model")),
        "fingerprint": fingerprint,
    }
    if choice and not error:
        return _finished(choice, **served)
    return _error(status, body, error or document, retry_after)._replace(**served)


def _finished(choice: dict[str, Any], usage: Usage | None, model: str, fingerprint: str) -> Response:
    message, finish = table(choice.get("message")), _text(choice.get("finish_reason")).lower()
    text, thinking = text_and_thinking(message)
    if not finish and text and text.rstrip().endswith(("}", "```")):
        finish = "stop"  # some gateways give no reason; Ollama gives none for a reply that it abandoned
    row = _row_of(finish)
    verdict, problem = row.verdict, row.problem
    if verdict is OUTAGE:
        problem += f" (finish_reason {finish[:60]!r})."
    elif verdict is REPLY and text is None:
        verdict, problem = OUTAGE, "The provider sent a message of a shape that ltflab does not know."
    elif verdict is REPLY and thinking and message.get("content") and not (text or message.get("refusal")):
        verdict, problem = INADMISSIBLE, "no_object"  # it sent text, and all of that was thinking
    elif verdict is REPLY and (message.get("refusal") or not text):
        wrote = message.get("refusal") or thinking or (usage and usage.completion)
        verdict, problem = (INADMISSIBLE, "refused") if wrote else (OUTAGE, "The provider sent no message.")
    return Response(verdict, problem, "", True, usage, text or "", thinking, model, fingerprint, row.name)


@lru_cache
def _row_of(finish: str) -> Row:
    return next(row for row in TABLE if row.statuses is FINISHED and re.match(row.pattern, finish))


def _error(status: int, body: str, error: Any, retry_after: bool) -> Response:
    details = table(error)
    # OpenRouter and llama.cpp can report an error's own status inside a 200.
    own = details.get("code")
    code = own if status == 200 and isinstance(own, int) and 400 <= own < 600 else status
    subject = f"{code} {body[:20_000]}" + "\nretry-after" * retry_after
    row = next(
        row
        for row in TABLE
        if code in row.statuses and re.search(row.pattern, subject, re.IGNORECASE | re.MULTILINE)
    )
    if row.verdict is INADMISSIBLE:
        return Response(INADMISSIBLE, row.problem, text=_text(details.get("failed_generation")), row=row.name)
    said = details.get("message") or details.get("detail") or error or body
    if raw := table(details.get("metadata")).get("raw"):  # what the host behind OpenRouter said
        said = f"{said}: {raw}"
    said = "a web page" if body.lstrip().startswith("<") else " ".join(encodable(str(said)).split())[:300]
    problem = f"{row.problem} (HTTP {code}: {said})."
    return Response(row.verdict, problem, row.remedy, billed=status in MAY_BE_BILLED, row=row.name)


def unless_cut(response: Response, call: Call, context_length: int | None, earlier: list[Call]) -> Response:
    """The response, or a fault if the model may not have read all. `earlier` are the seat's other calls."""
    if not (response.is_the_models and response.usage):
        return response
    if context_length and _may_not_fit(response, call, context_length):
        problem = f"The prompt for {{model}} has outgrown the server's context of {context_length:,} tokens."
    elif not context_length and _is_too_few(response.usage.prompt + _SLACK_TOKENS, response, call, earlier):
        problem = (
            "The server of {model} reports fewer prompt tokens than were sent, so it has cut the prompt."
        )
    else:
        return response
    remedy = "The reply is not used. Raise the server's context length (Ollama: OLLAMA_CONTEXT_LENGTH)."
    return response._replace(verdict=FAULT, problem=problem, remedy=remedy)


def _may_not_fit(response: Response, call: Call, context_length: int) -> bool:
    """Ollama drops whole messages until the rest fits, and more of the prompt if the reply needs the room."""
    assert response.usage and call.request
    droppable = [each["content"] for each in call.request["messages"][:-1] if each["role"] != "system"]
    longest = max((most_tokens(text.encode()) + _SLACK_TOKENS for text in droppable), default=0)
    written = response.usage.completion if response.verdict is REPLY else 0
    return response.usage.prompt + max(longest, written) >= context_length


def _is_too_few(tokens: int, response: Response, call: Call, earlier: list[Call]) -> bool:
    """For a prompt of this length, or beside the seat's first or latest prompt to the same server."""
    if tokens < call.prompt_characters / _MOST_CHARACTERS_PER_TOKEN:
        return True
    for other in [] if call.question else earlier[:1] + earlier[-1:]:
        alike = (other.model, other.fingerprint) == (response.model, response.fingerprint)
        if alike and other.prompt_tokens and other.prompt_characters:
            added = call.prompt_characters - other.prompt_characters
            missing = other.prompt_tokens + min(added, added / _MOST_CHARACTERS_PER_TOKEN) - tokens
            # A reply that has left the seat's memory may have been gibberish, at a token for each byte.
            if missing > 0 and (other is earlier[0] or all(missing > len(c.reply.encode()) for c in earlier)):
                return True
    return False


def _text(value: Any) -> str:
    return encodable(value) if isinstance(value, str) else ""
