"""Parsing of treatment labels, which record the names that the study file gave.

A label is ``KIND, NAME, KEY=VALUE, ...``. NAME is the seating unless the study has named treatments. A live
market that started with fewer people has its attendance appended in parentheses.
"""

import re
from collections.abc import Sequence

_ATTENDANCE_SUFFIX = re.compile(r" \([a-z ]+: \d+ of \d+ people\)$")
_LEVEL_SUFFIXES = re.compile(r"(?:, [\w.]+=(?:(?!, ).)*)+$", re.DOTALL)
_SEATING_PART = re.compile(r"([1-9]\d{0,2}) .+")


def parse_level(label: str, key: str) -> str | None:
    """Return the value of the crossed setting `key` in `label`, or None if the label has none."""
    match = re.search(rf", {re.escape(key)}=((?:(?!, ).)*)", _ATTENDANCE_SUFFIX.sub("", label))
    return match[1] if match else None


def parse_treatment_names(treatments: Sequence[tuple[str, str, int | None]]) -> list[str]:
    """Return the `name` of each treatment of one study, or empty strings if the study names none.

    `treatments` holds (label, market kind, seat count). The seat count is None where it is unknown.
    """
    names, is_named = [], False
    for label, kind, seat_count in treatments:
        if not label.startswith(f"{kind}, "):
            return [""] * len(treatments)
        planned_label = _ATTENDANCE_SUFFIX.sub("", label)
        names.append(_LEVEL_SUFFIXES.sub("", planned_label.removeprefix(f"{kind}, ")))
        is_named |= not _is_seating(names[-1], seat_count if planned_label == label else None)
    return names if is_named else [""] * len(treatments)


def _is_seating(text: str, seat_count: int | None) -> bool:
    matches = [_SEATING_PART.fullmatch(part) for part in text.split(" + ")]
    return all(matches) and seat_count in (None, sum(int(match[1]) for match in matches if match))
