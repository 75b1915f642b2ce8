"""What a call costs: the tokens that the provider reports, at the study's prices or genai-prices' list."""

import string
from functools import cache
from typing import Any, NamedTuple

from ltf_market.record.manifest import address
from ltf_market.study.seats import LlmSeat

MAY_BE_BILLED = (200, 408, 499, 502, 504, 520, 524)
"""With these HTTP statuses, something between us and the model gave up, and the model may have gone on."""

_CACHE_WRITE_PREMIUM = 1.25
_LETTERS = (string.ascii_letters + " ").encode()


class Usage(NamedTuple):
    prompt: int
    completion: int  # everything that the model wrote, its hidden thinking included
    reasoning: int | None = None
    cache_read: int = 0
    cache_written: int = 0
    usd: float | None = None  # where the provider states its charge


class Tariff(NamedTuple):
    """Dollars per token."""

    prompt: float
    cache_read: float
    cache_written: float
    completion: float

    def cost(self, usage: Usage) -> float:
        fresh = max(usage.prompt - usage.cache_read - usage.cache_written, 0)
        cached = usage.cache_read * self.cache_read + usage.cache_written * self.cache_written
        return round(fresh * self.prompt + cached + usage.completion * self.completion, 10)

    def highest_cost(self, prompt_tokens: float, completion_tokens: float) -> float:
        return prompt_tokens * max(self.prompt, self.cache_written) + completion_tokens * self.completion


def most_tokens(text: bytes) -> float:
    """No tokenizer spends more than one token on a byte, or on two letters of ordinary text."""
    return (len(text) + len(text.translate(None, _LETTERS))) / 2


def usage_in(response: dict[str, Any]) -> Usage | None:
    """None unless the response says how much was read and written. No real call reads 0 tokens."""
    usage = table(response.get("usage"))
    read, wrote = table(usage.get("prompt_tokens_details")), table(usage.get("completion_tokens_details"))
    prompt, total = _count(usage.get("prompt_tokens")), _count(usage.get("total_tokens"))
    if not prompt or not (total or isinstance(usage.get("completion_tokens"), int)):
        return None
    stated, reasoning = _count(usage.get("completion_tokens")), _count(wrote.get("reasoning_tokens"))
    # Gemini and Grok leave thinking out of completion_tokens, and bill it.
    completion = max(stated, total - prompt, stated + reasoning if reasoning > stated else 0)
    usd = _dollars(usage.get("cost"))
    if usd is not None and usage.get("is_byok"):  # then OpenRouter's cost is only its fee
        usd += _dollars(table(usage.get("cost_details")).get("upstream_inference_cost")) or 0
    return Usage(
        prompt,
        completion,
        reasoning or completion - stated or (0 if "reasoning_tokens" in wrote else None),
        _count(read.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")),
        _count(read.get("cache_write_tokens") or usage.get("cache_creation_input_tokens")),
        usd,
    )


def table(value: Any) -> dict[str, Any]:
    """Any part of a response may be missing or of another type."""
    return value if isinstance(value, dict) else {}


def _count(value: Any) -> int:
    return int(value) if value and isinstance(value, int | float) and 0 < value < 1e9 else 0


def _dollars(value: Any) -> float | None:
    return float(value) if value is not None and isinstance(value, int | float) and 0 <= value < 1e6 else None


def tariff_of(seat: LlmSeat) -> Tariff | None:
    """None if the price is unknown."""
    if seat.input_price is not None and seat.output_price is not None:
        prompt = seat.input_price / 1e6
        return Tariff(prompt, prompt, _CACHE_WRITE_PREMIUM * prompt, seat.output_price / 1e6)
    return _listed(seat.model, address(seat)) or _listed(seat.model, None)


@cache
def _listed(model: str, url: str | None) -> Tariff | None:
    import genai_prices

    tokens = 1000  # few enough to lie in every model's first price tier

    def price(**kinds: int) -> genai_prices.types.PriceCalculation:
        return genai_prices.calc_price(
            genai_prices.Usage(input_tokens=tokens, **kinds), model, provider_api_url=url
        )

    try:
        fresh, read = price(output_tokens=tokens), price(cache_read_tokens=tokens)
        written = price(cache_write_tokens=tokens)
    except LookupError:
        return None
    prices = (fresh.input_price, read.input_price, written.input_price, fresh.output_price)
    return Tariff(*(float(dollars) / tokens for dollars in prices))
