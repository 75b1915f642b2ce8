"""manifest.json: what a results folder holds and how it came about."""

import json
import os
import platform
import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ltf_market.disk import replacing
from ltf_market.errors import LtflabError
from ltf_market.study.factors import ATTENDANCE
from ltf_market.study.model import Plan, Study
from ltf_market.study.seats import LlmSeat
from ltf_market.study.session import SessionSettings
from ltf_market.wording.instructions import wording_hash

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
OPENAI = "https://api.openai.com/v1"

_PACKAGES = ("ltflab", "otree", "openai", "genai-prices", "numpy", "pandas", "scipy", "statsmodels")


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Facts(_Stored):
    """The conditions under which data were collected, from one moment on. Empty means unknown."""

    since: str
    format_version: int = FORMAT_VERSION  # format 1 hashed the instructions alone
    versions: dict[str, str] = {}
    wording_hash: str = ""
    addresses: dict[str, list[str]] = {}  # by model


class Periods(_Stored):
    planned: int
    played: int


class Manifest(_Stored):
    format_version: int
    session: str
    mode: str  # headless, live or shadow
    created: str
    updated: str
    versions: dict[str, str]  # these two as at the start of the collection
    wording_hash: str
    collection: list[Facts] = Field(min_length=1)
    periods: dict[str, Periods] | None = None  # by market key; unknown in format 1 and for a shadow run
    stopped: dict[str, str]  # the keys of markets that ended early, with the reason
    study: Study

    def plans(self) -> list[Plan]:
        """The study's markets, except those that a live session never formed."""
        return [plan for plan in self.study.plans() if self.periods is None or plan.key in self.periods]


def get_market_numbers(study: Study) -> dict[str, int]:
    """Return each market's number in the console, by key: its position among the planned markets, from 1."""
    numbers: dict[str, int] = {}
    for number, plan in enumerate(study.plans(), 1):
        planned_key = plan.key
        if ATTENDANCE in plan.treatment.factors:  # its tag starts with the key of the planned treatment
            treatment_key = plan.treatment.tag.removesuffix(f" {plan.treatment.factors[ATTENDANCE]}")
            planned_key = treatment_key + plan.key.removeprefix(plan.treatment.key)
        numbers[plan.key] = numbers.get(planned_key, number)
    return numbers


def format_market_name(number: int) -> str:
    return f"Market {number}"


def new_session_id() -> str:
    # The letter keeps spreadsheets from reading an ID such as 12e456 as a number.
    return "s" + secrets.token_hex(4)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def address(seat: LlmSeat) -> str:
    """Where this process sends the seat's calls."""
    return seat.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI


def recorded_address(seat: LlmSeat) -> str:
    """Without the password or query that OPENAI_BASE_URL may hold."""
    parts = urlsplit(address(seat))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")


def facts_after(earlier: Sequence[Facts], study: Study) -> list[Facts]:
    """For when a run or session is created or resumed: `earlier`, and today's facts if they differ."""
    addresses: dict[str, set[str]] = {}
    for seat in study.model_seats():
        addresses.setdefault(seat.model, set()).add(recorded_address(seat))
    today = Facts(
        since=now(),
        versions={"python": platform.python_version()} | {name: metadata.version(name) for name in _PACKAGES},
        wording_hash=wording_hash(study.plans()),
        addresses={model: sorted(urls) for model, urls in addresses.items()},
    )
    unchanged = earlier and earlier[-1] == today.model_copy(update={"since": earlier[-1].since})
    return [*earlier] if unchanged else [*earlier, today]


def facts_to_json(facts: Sequence[Facts]) -> str:
    return json.dumps([each.model_dump() for each in facts])


def facts_from_json(text: str | None, created: str) -> list[Facts]:
    """A live session of format 1 stored none."""
    return TypeAdapter(list[Facts]).validate_json(text) if text else [Facts(since=created, format_version=1)]


def write_manifest(
    folder: Path,
    study: Study,
    *,
    session: str,
    mode: str,
    created: str,
    collection: Sequence[Facts],
    played: Mapping[str, int] | None,
    stopped: Mapping[str, str],
) -> Manifest:
    """`played` gives the periods of every market that exists, by its key."""
    periods = None
    if played is not None:
        plans = (plan for plan in study.plans() if plan.key in played)
        periods = {plan.key: Periods(planned=plan.periods, played=played[plan.key]) for plan in plans}
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        session=session,
        mode=mode,
        created=created,
        updated=now(),
        versions=collection[0].versions,
        wording_hash=collection[0].wording_hash,
        collection=collection,
        periods=periods,
        stopped=stopped,
        study=study,
    )
    with replacing(folder / MANIFEST) as file:
        file.write(
            manifest.model_dump_json(indent=1, exclude={"study": {"session": SessionSettings.private}})
        )
        file.write("\n")
    return manifest


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise LtflabError(
                f"{folder} has format version {stored['format_version']}, and this ltflab reads up to "
                f"{FORMAT_VERSION}. Upgrade ltflab to open it."
            )
        if stored["format_version"] == 1:
            facts = {name: stored[name] for name in ("format_version", "versions", "wording_hash")}
            stored["collection"] = [facts | {"since": stored["created"]}]
        return Manifest.model_validate(stored)
    except FileNotFoundError, NotADirectoryError:
        raise LtflabError(
            f"{folder} has no {MANIFEST}. Give a folder that `ltflab simulate` or `ltflab export` wrote."
        ) from None
    except ValueError, KeyError, TypeError:
        raise LtflabError(f"{path} is damaged or was edited. Restore it from a backup.") from None
