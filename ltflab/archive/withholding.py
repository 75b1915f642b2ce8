"""What a manifest and a journal say about the authors' servers and accounts, and how to leave it out.

Whatever shaped a reply stays, so every row can still be replayed. A value that is left out reads "withheld".
"""

import json
import re
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from llm_bots.journal.calls import Call
from ltf_market.errors import LtflabError
from ltf_market.study.model import Study

WITHHELD = "withheld"
NO_ADDRESS = "https://withheld.invalid/v1"
"""In place of an address. Without one, running the study again would call OpenAI."""

_PUBLIC_HOSTS = {
    "api.anthropic.com",
    "api.deepseek.com",
    "api.groq.com",
    "api.mistral.ai",
    "api.openai.com",
    "api.x.ai",
    "generativelanguage.googleapis.com",
    "openrouter.ai",
}
_ADDRESS = re.compile(r"https?://[^\s\"')]+")
_IDENTIFIES = re.compile(
    r"user|account|organi[sz]ation|project|metadata|(^|_)(id|identifier|key|salt)$", re.I
)
# Under any other name, text in `extra` could be anything.
_SHAPES_REPLIES = {
    *("chat_template_kwargs", "grammar", "models", "options", "provider", "samplers", "service_tier", "stop"),
    *("effort", "reasoning", "think", "thinking", "thinking_config", "transforms", "verbosity"),
}


@cache
def public_address(address: str) -> str:
    """A provider's one address for all customers is a fact of collection. Any other is somebody's server."""
    parts = urlsplit(address)
    is_public = parts.hostname in _PUBLIC_HOSTS and re.fullmatch(
        r"(/(api|openai|beta|v\d\w*))*/?", parts.path
    )
    return address if is_public or not address else NO_ADDRESS


def public_extra(value: Any, name: str = "", *, known: bool = False) -> Any:
    """A seat's `extra`, with its numbers, its switches and the text of settings that shape a reply."""
    if _IDENTIFIES.search(name):
        return WITHHELD
    known = known or name in _SHAPES_REPLIES
    if isinstance(value, dict):
        return {key: public_extra(item, key, known=known) for key, item in value.items()}
    if isinstance(value, list):
        return [public_extra(item, known=known) for item in value]
    return WITHHELD if isinstance(value, str) and not known else value


def public_manifest(stored: dict[str, Any], study: Study) -> dict[str, Any]:
    """`stored` is the manifest's JSON, and `study` the study in it."""
    treatments = [
        _public_treatment(each, treatment.key)
        for each, treatment in zip(stored["study"]["treatments"], study.treatments, strict=True)
    ]
    facts = {name: _without_addresses(value) for name, value in stored.items() if name != "study"}
    return facts | {"study": stored["study"] | {"treatments": treatments}}


def _public_treatment(stored: dict[str, Any], key: str) -> dict[str, Any]:
    treatment = json.loads(json.dumps(stored))
    for seat in (*(block["seat"] for block in treatment["blocks"]), treatment.get("standin")):
        if not seat or seat["kind"] != "llm":
            continue
        address, extra = seat["base_url"] and public_address(seat["base_url"]), public_extra(seat["extra"])
        if extra != seat["extra"]:
            treatment["recorded_key"] = key  # `extra` is part of the key, from which the shocks follow
        for name, public in (("base_url", address), ("extra", extra)):
            if public != seat[name] and f"{name}=" in treatment["label"]:
                raise LtflabError(
                    f'The study varies {name}, so the treatment "{treatment["label"]}" shows it in every '
                    "table. Check that it holds nothing private, and give --provider-details."
                )
        seat.update(base_url=address, extra=extra, api_key_env=seat["api_key_env"] and "API_KEY")
    return treatment


def _without_addresses(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_addresses(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_addresses, value))
    return _ADDRESS.sub(lambda found: public_address(found[0]), value) if isinstance(value, str) else value


def extra_fields(study: Study) -> set[str]:
    """The fields of a request that `public_call` has to look at."""
    return {
        name
        for seat in study.model_seats()
        for name, value in seat.extra.items()
        if public_extra(value, name) != value
    }


def public_call(call: Call, fields: set[str]) -> Call:
    """The same object if nothing in it is private. Providers name accounts and servers in their errors."""
    if call.address != (address := public_address(call.address)):
        call = call._replace(address=address)
    if call.status not in ("ok", "invalid"):
        call = call._replace(problem=WITHHELD, response="")
    elif call.http_status not in (None, 200) or (call.status == "invalid" and '"error"' in call.response):
        call = call._replace(response="")
    if not (call.request and (sent := fields & call.request.keys())):
        return call
    response = call.response
    for name in sent:  # some servers repeat the request's fields
        field = re.escape(json.dumps(name)) + r":\s*" + re.escape(json.dumps(call.request[name]))
        response = re.sub(field, f'"{WITHHELD}": null', response)
    request = call.request | {name: public_extra(call.request[name], name) for name in sent}
    return call._replace(request=request, response=response)
