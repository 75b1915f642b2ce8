"""calls.jsonl: one line for every attempt of every call, written before its answer is used."""

import hashlib
from collections.abc import Awaitable, Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from llm_bots.errors import JournalError
from ltf_market.record.manifest import FORMAT_VERSION
from ltf_market.record.old_costs import OldCosts
from ltf_market.settlement import Forecasts
from ltf_market.view import Views

JOURNAL = "calls.jsonl"
SENT = "sent"
"""The status of a call that is noted before it goes out. Its reply takes its place, or else it has failed."""
NO_USAGE = "The provider's replies report no usage, so each counts as a long one."
KILLED = "The call was sent, and ltflab stopped before its reply was stored."


class Call(NamedTuple):
    id: str
    market: str  # as in decisions.csv
    seat: int
    period: int
    attempt: int  # 1 to 3; a failed call leaves it as it was
    history: str  # a hash of the values and own forecasts that the seat was shown, and of any question
    time: str
    seconds: float = 0.0
    status: str = "failed"  # ok, invalid (the model's reply is no forecast) or failed (there was no reply)
    problem: str = ""  # in plain words, unless the status is ok
    warning: str = ""
    forecasts: Forecasts | None = None  # stored as `forecast`: a number, or a list for several variables
    reasoning: str = ""
    question: str = ""  # the name of the question that was put instead of a forecast
    answer: str = ""
    reply: str = ""  # the text of the model's message, without its thinking
    thinking: str = ""
    model: str = ""  # as served
    fingerprint: str = ""
    address: str = ""
    prompt_characters: int = 0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = None
    cost_known: bool = True  # if not, cost_usd is what was set aside, or None for a model without a price
    http_status: int | None = None
    format_version: int = FORMAT_VERSION
    request: dict[str, Any] | None = None
    response: str = ""  # the raw body, with the key taken out

    def to_json(self) -> bytes:
        fields, given = dict(zip(STORED_FIELDS, self, strict=True)), self.forecasts
        if given and len(given) == 1:
            fields["forecast"] = given[0]
        return to_json(fields)

    @classmethod
    def from_json(cls, line: str | bytes) -> Call:
        """Raises ValueError unless the line is a call whose fields have their types."""
        fields = from_json(line, cache_strings="keys", allow_inf_nan=False)
        if not isinstance(fields, dict):
            raise ValueError("the line is no JSON object")
        if (given := fields.get("forecast")) is not None:
            fields["forecast"] = tuple(given) if isinstance(given, list) else (given,)
        call = cls._make(map(fields.get, STORED_FIELDS, _IF_MISSING, strict=True))
        _types().validator.validate_python(call, strict=True)
        if call.status == "ok" and not (call.forecasts or call.question):
            raise ValueError("the forecast is missing")
        return call

    def recounted(self, old_costs: OldCosts) -> Call:
        """With its true cost, if it was stored in format 1."""
        if self.format_version > 1:
            return self
        usd, is_known = old_costs.of(self._asdict())
        return self._replace(cost_usd=usd, cost_known=is_known)

    def slim(self) -> Call:
        """All that resuming needs, at a tenth of the size."""
        return Call(*self[:-2])


STORED_FIELDS = tuple("forecast" if name == "forecasts" else name for name in Call._fields)
_IF_MISSING = [(Call._field_defaults | {"format_version": 1}).get(name) for name in Call._fields]

Record = Callable[[Call], Awaitable[None]]


@cache
def _types() -> TypeAdapter[Call]:
    return TypeAdapter(Call)


def why_cost_is_unknown(status: str, problem: str) -> str:
    return NO_USAGE if status in ("ok", "invalid") else problem or KILLED


def history_hash(views: Views, *also: object) -> str:
    shown = [*views[0].series.values(), *(view.forecasts for view in views), *also]
    return hashlib.sha256(to_json(shown)).hexdigest()[:16]


def read_calls(path: Path) -> Iterator[Call]:
    """A last line that a crash cut short is passed over. Damage anywhere else is an error."""
    for number, line, call in lines_of(path):
        if call:
            yield call
        elif line.endswith(b"\n"):
            raise JournalError(
                f"Line {number} of {path} is damaged. Restore the file from a backup, or run the study again "
                "into this folder, which sets the line aside."
            )


def lines_of(path: Path) -> Iterator[tuple[int, bytes, Call | None]]:
    """Each line with its number, and its call unless it is damaged."""
    if not path.exists():
        return
    with path.open("rb", buffering=1 << 20) as file:
        for number, line in enumerate(file, 1):
            if call := _call_in(line):
                yield number, line, call
            elif (start := line.rfind(b'{"id":"')) > 0 and (call := _call_in(line[start:])):
                yield number, line[:start], None  # format 1 could write a whole record after a torn one
                yield number, line[start:], call
            elif line.strip():
                yield number, line, None


def _call_in(line: bytes) -> Call | None:
    try:
        return Call.from_json(line)
    except ValueError:
        return None
