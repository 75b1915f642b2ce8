"""What a study with language models must report, counted from its journals."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from llm_bots.journal.calls import Call
from ltf_market.record.manifest import Manifest
from ltf_market.record.old_costs import OldCosts
from ltf_market.record.served_models import served_model_warnings
from ltf_market.study.seats import LlmSeat
from ltflab.archive.withholding import NO_ADDRESS

_EACH_CALL_ITS_OWN = ("model", "messages", "seed")


@dataclass
class _Tally:
    """One model's."""

    seats: list[LlmSeat] = field(default_factory=list)
    servers: set[str] = field(default_factory=set)
    served: set[tuple[str, str]] = field(default_factory=set)  # name and fingerprint
    days: set[str] = field(default_factory=set)
    warnings: set[str] = field(default_factory=set)
    settings: list[dict[str, Any]] = field(default_factory=list)  # the distinct ones
    statuses: Counter[str] = field(default_factory=Counter)
    problems: Counter[str] = field(default_factory=Counter)
    seeded: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    reasoning_tokens: int = 0
    unpriced: int = 0
    cost: float = 0.0

    def add(self, call: Call, request: dict[str, Any]) -> None:
        self.served.add((call.model, call.fingerprint))
        self.days.add(call.time[:10])
        self.warnings.add(call.warning)
        settings = {name: value for name, value in request.items() if name not in _EACH_CALL_ITS_OWN}
        if settings not in self.settings:
            self.settings.append(settings)
        self.statuses[call.status] += 1
        self.seeded += "seed" in request
        self.prompt_tokens += call.prompt_tokens or 0
        self.completion_tokens += call.completion_tokens or 0
        self.reasoning_tokens += call.reasoning_tokens or 0
        self.unpriced += not call.cost_known or (call.status != "failed" and call.cost_usd is None)
        self.cost += (call.cost_usd or 0.0) * call.cost_known
        if call.status == "invalid":
            self.problems[call.problem] += 1


class Tallies:
    """By the model that was asked for."""

    def __init__(self) -> None:
        self._models: defaultdict[str, _Tally] = defaultdict(_Tally)

    def counting(self, calls: Iterable[Call], manifest: Manifest) -> Iterator[Call]:
        """The same calls. They are counted as they pass."""
        for seat in manifest.study.model_seats():
            tally = self._models[seat.model]
            tally.seats.append(seat)
            for facts in manifest.collection:
                tally.servers.update(
                    facts.addresses.get(seat.model) or [_in_format_1(seat, facts.format_version)]
                )
        old_costs = OldCosts(manifest.study.model_seats())
        for call in calls:
            if call.request:
                self._models[call.request["model"]].add(call.recounted(old_costs), call.request)
            yield call

    def served_otherwise(self) -> list[str]:
        pairs = {(model, name) for model, tally in self._models.items() for name, _ in tally.served if name}
        return served_model_warnings(sorted(pairs))

    def facts(self) -> dict[str, dict[str, str]]:
        """For each model that was called, the facts by name."""
        return {model: _facts(tally) for model, tally in self._models.items() if tally.days}


def _in_format_1(seat: LlmSeat, format_version: int) -> str:
    """Its manifests hold the study's base_url, but not an address from the environment."""
    return (seat.base_url or "OpenAI, unless OPENAI_BASE_URL named another server") * (format_version == 1)


def _facts(tally: _Tally) -> dict[str, str]:
    seats, statuses, calls = tally.seats, tally.statuses, tally.statuses.total()
    problems = " ".join(f"{count:,}: {problem}" for problem, count in tally.problems.most_common())
    thinking = f", of which {tally.reasoning_tokens:,} thinking" * bool(tally.reasoning_tokens)
    unpriced = f", plus {tally.unpriced:,} calls of unknown cost" * bool(tally.unpriced)
    return {
        "Server": _listed(
            each.replace(NO_ADDRESS, "another server (address withheld)") for each in tally.servers
        ),
        "Model as served": _listed(name for name, _ in tally.served),
        "System fingerprints": _listed(fingerprint for _, fingerprint in tally.served),
        "Dates (UTC)": f"{min(tally.days)} to {max(tally.days)}",
        "Sampling settings sent": f"{_sent(tally.settings)}. Any other setting was the server's default.",
        "Seed": f"sent with {tally.seeded:,} of {calls:,} calls; new for each seat, period and attempt",
        "Memory": _listed(f"{seat.memory} {seat.memory_unit}" for seat in seats),
        "History order": _listed(seat.history_order for seat in seats),
        "Personas": "yes, see decisions.csv" if any(s.persona or s.persona_pool for s in seats) else "none",
        "Admissible replies": f"{statuses['ok']:,}",
        "Inadmissible replies": f"{statuses['invalid']:,}. {problems}",
        "Calls that failed in transport": f"{calls - statuses['ok'] - statuses['invalid']:,}; "
        "they never count as a model's answer",
        "Tokens reported": f"{tally.prompt_tokens:,} prompt, "
        f"{tally.completion_tokens:,} completion{thinking}",
        "Cost": "unknown" if tally.unpriced and not tally.cost else f"${tally.cost:.4f}{unpriced}",
        "Warnings": _listed(tally.warnings),
    }


def _sent(settings: list[dict[str, Any]]) -> str:
    values = defaultdict(set)
    for name, value in (item for each in settings for item in each.items()):
        values[name].add(json.dumps(value.get("type") if name == "response_format" else value))
    return "; ".join(f"{name} {_listed(sent)}" for name, sent in values.items())


def _listed(values: Iterable[str]) -> str:
    return ", ".join(sorted(set(values) - {""})) or "none"
