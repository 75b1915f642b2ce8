"""A provider that keeps its own bill, for the fake server. What it charges for is drawn from a seed."""

import asyncio
import random
import string
from dataclasses import dataclass, field

from tests.fake_server import DROP, HANG, completion, error

PRICES = {"input_price": 2.0, "output_price": 10.0}
TOKENS = {None: 60, "none": 60, "low": 500, "high": 4000}


def tokens_in(text):
    """As the dearest real tokenizers count: a token for each digit and sign, and for five letters."""
    others = len(text.encode().translate(None, (string.ascii_letters + " ").encode()))
    return others + (len(text.encode()) - others) // 5


@dataclass
class Biller:
    """Use it as a fake server's `respond`. Each share is the chance of that habit in a call."""

    seed: int = 1
    hidden_thinking: bool = False  # reported only in total_tokens
    more_thinking: int = 0  # tokens
    no_usage: float = 0.0
    timeouts: float = 0.0
    broken_off: float = 0.0
    cache_writes: float = 0.0
    bill: float = 0.0
    calls: int = 0
    _luck: random.Random = field(init=False)

    def __post_init__(self):
        self._luck = random.Random(self.seed)

    async def __call__(self, request):
        luck, prompt = self._luck, sum(tokens_in(message["content"]) for message in request["messages"])
        written = round(TOKENS[request.get("reasoning_effort")] * luck.uniform(0.5, 1.5)) + self.more_thinking
        finish = "length" if written > request.get("max_tokens", written) else "stop"
        written = min(written, request.get("max_tokens", written))
        cached = prompt if luck.random() < self.cache_writes else 0
        self.calls += 1
        self.bill += ((prompt + cached / 4) * PRICES["input_price"] + written * PRICES["output_price"]) / 1e6
        usage = {
            "prompt_tokens": prompt,
            "completion_tokens": min(written, 30) if self.hidden_thinking else written,
            "total_tokens": prompt + written,
            "prompt_tokens_details": {"cache_write_tokens": cached},
        }
        usage = None if luck.random() < self.no_usage else usage
        hangs, breaks, how = luck.random() < self.timeouts, luck.random() < self.broken_off, luck.randrange(3)
        await asyncio.sleep(written / 100_000)  # long replies come back last
        if hangs:
            return HANG
        if breaks:
            return (DROP, error(504), completion(request, "{", finish_reason="error", usage=usage))[how]
        return completion(request, finish_reason=finish, usage=usage)
