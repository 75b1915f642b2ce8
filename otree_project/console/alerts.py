"""What needs the experimenter now, each in a sentence that stays the same while the trouble does."""

from collections import defaultdict
from typing import Any

from otree_project.bot_api.turns import lease
from otree_project.market import faults

WORKER_LATE_SECONDS = 5
FAULT_SHOWN_SECONDS = 600

Market = dict[str, Any]


def alerts(markets: list[Market], unasked: int) -> list[str]:
    """From the markets of `state`."""
    fault = faults.latest()
    own = [f"{fault.text} Nobody times out meanwhile."] if fault and fault.ongoing else []
    return [*own, *_worker(markets, unasked), *_providers(markets), *filter(None, map(_market, markets))]


def past_faults() -> list[str]:
    fault = faults.latest()
    if fault is None or fault.ongoing or fault.seconds_ago > FAULT_SHOWN_SECONDS:
        return []
    return [f"A few minutes ago at most: {fault.text} People were given their full time again."]


def _worker(markets: list[Market], unasked: int) -> list[str]:
    needed = any(seat["awaited"] and seat["kind"] != "human" for each in markets for seat in each["seats"])
    silence = lease.silent_seconds
    waited = max((each["seconds"] or 0 for each in markets), default=0) if silence is None else silence
    if (needed or unasked) and waited >= WORKER_LATE_SECONDS:
        return ["The worker that plays the bots is not running, so their markets wait. Nothing is lost."]
    return []


def _providers(markets: list[Market]) -> list[str]:
    troubled = defaultdict(set)
    for market in markets:
        for seat in market["seats"]:
            if seat["problem"]:
                troubled[seat["problem"]].add(market["number"])
    return [
        f"Market{'s' * (len(numbers) > 1)} {', '.join(map(str, sorted(numbers)))}: {problem}"
        for problem, numbers in troubled.items()
    ]


def _market(market: Market) -> str | None:
    name = f"Market {market['number']}"
    if market["pause"] not in (None, "experimenter") and not market["ended"]:
        return f"{name}: {market['waits_for']}"
    if market["invalid"] and (market["stop_reason"] or not market["ended"]):
        models = sorted({market["seats"][number - 1]["model"] for number in market["invalid"]})
        return f"{name}: {' and '.join(models)} answered, but with no admissible forecast."
    return None
