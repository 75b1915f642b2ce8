"""API keys: read from the environment, and sent only where the study says."""

import os
import re
from urllib.parse import urlsplit

from llm_bots.errors import ProviderError
from ltf_market.record.manifest import OPENAI, address
from ltf_market.study.seats import LlmSeat


def is_local(seat: LlmSeat) -> bool:
    host = urlsplit(address(seat)).hostname or ""
    return re.fullmatch(r"(.*\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1", host) is not None


def key_variable(seat: LlmSeat) -> str | None:
    """Another server gets the OpenAI key only if the study asks for that."""
    return seat.api_key_env or ("OPENAI_API_KEY" if seat.base_url in (None, OPENAI) else None)


def key_of(seat: LlmSeat) -> str | None:
    variable = key_variable(seat)
    if variable is None:
        return None
    key = os.environ.get(variable, "").strip()
    if not key:
        raise ProviderError(
            f"The model {seat.model} needs a key, but the environment variable {variable} is not set. "
            "Set it, or name another variable in api_key_env. For a local server, give only base_url."
        )
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(f"{variable} holds characters that no key has. Copy the key into it again.")
    return key
