"""Validating one table of a study file, with messages in the file's own terms."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from ltf_market.errors import StudyError
from ltf_market.settings import Settings

_MAY_HOLD_A_KEY = {"api_key_env", "base_url", "extra"}
_TOP_KEYS = {"seed", "periods", "replications", "first_replication", "language", "wording", "disclosure"}
_KEYWORDS = {
    "kind",
    "rule",
    "role",
    "shocks",
    "disclosure",
    "memory_unit",
    "history_order",
    "reply_format",
} | {"payoff", "language", "type", "ask"}


def table(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise StudyError(f"{where} must be one table of settings.")
    return {key: _keyword(item) if key in _KEYWORDS else item for key, item in value.items()}


def _keyword(value: Any) -> Any:
    """Letter case and stray spaces make no difference to a choice from a fixed list, but do to a file."""
    if isinstance(value, list | tuple):
        return list(map(_keyword, value))
    if not isinstance(value, str):
        return value
    return value.strip() if value.strip().endswith(".py") else value.strip().lower()


def tables(value: Any, where: str) -> list[dict[str, Any]]:
    if not isinstance(value, list | tuple) or not value:
        raise StudyError(f"The study needs one or more {where} blocks, written with double brackets.")
    return [table(item, f"Each {where} block") for item in value]


def refuse_unknown(given: Iterable[str], known: Iterable[str], where: str) -> None:
    choices = sorted(known)
    for key in given:
        if key not in choices:
            nearest = difflib.get_close_matches(str(key).lower(), choices, 1)
            listed = ", ".join(choices[:40]) + (", ..." if len(choices) > 40 else "")
            remedy = f"Did you mean {nearest[0]}?" if nearest else f"Its keys are: {listed}."
            if key in _TOP_KEYS and where.startswith("["):
                remedy = "Move it to the top of the file, above the first line in square brackets."
            raise StudyError(f"{where} has no key {key!r}. {remedy}")


def choose(kind: Any, choices: Iterable[str], where: str) -> str:
    if not isinstance(kind, str) or kind not in choices:
        problem = "needs a kind" if kind is None else f"has kind = {kind!r}"
        raise StudyError(f"{where} {problem}. Choose from: {', '.join(choices)}.")
    return kind


def validated[S: Settings](settings: type[S], values: Mapping[str, Any], where: str) -> S:
    refuse_unknown(values, settings.model_fields, where)
    try:
        return settings.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if not error["loc"]:
            raise StudyError(f"{where}: {problem}.") from None
        key = error["loc"][0]
        if error["type"] == "missing" and len(error["loc"]) == 1:
            raise StudyError(f"{where} needs a value for {key}.") from None
        if error["type"] == "extra_forbidden":
            problem = f"it has no key {error['loc'][-1]}"
        shown = "" if key in _MAY_HOLD_A_KEY else f" = {values[str(key)]!r:.60}"
        raise StudyError(f"{where}, {key}{shown}: {problem}.") from None
