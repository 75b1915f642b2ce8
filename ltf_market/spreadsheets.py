"""Tables as people save them: where the header stands, what separates cells, and how numbers are spelled."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

LARGEST = 1e12
MISSING = frozenset({"", ".", "na", "nan", "<na>", "-", "\u2013", "\u2014"})
"""What people, spreadsheets, Stata, R and pandas write for a missing number."""

_TITLE_ROWS = 50
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,'’ \xa0\u202f])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?", re.ASCII)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234 and 1,234: a fraction, or a thousand

Likeness = Callable[[Sequence[str]], int]
"""How many of a row's cells name a column that is looked for."""


class Header(NamedTuple):
    names: Sequence[str]
    rows_above: int
    likeness: int
    separator: str = ","


def header_among(rows: Iterable[Sequence[str]], likeness: Likeness) -> Header:
    """The first of the rows that name the most columns."""
    found = (Header(row, place, likeness(row)) for place, row in enumerate(islice(rows, _TITLE_ROWS)))
    return max(found, key=lambda row: (row.likeness, sum(map(bool, row.names)) > 1), default=Header([], 0, 0))


def header_in(text: str, likeness: Likeness) -> Header:
    """Tries each separator. A lone column gets the semicolon, which leaves its decimal commas whole."""
    found = (header_among(records(text, mark), likeness)._replace(separator=mark) for mark in ";,\t|")
    return max(found, key=lambda header: (header.likeness, sum(map(bool, header.names))))


def records(text: str, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # under the wrong separator, a quote can run on past the longest field
        yield from csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def numeral(text: str) -> str:
    """A cell without its thousands separators, where it is certain that they are that."""
    text = text.strip().lower().replace("\u2212", "-")
    grouped = _GROUPED.fullmatch(text)
    if grouped and not _EITHER.fullmatch(text):
        return grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    return text


def decimal_mark(numerals: Sequence[str], separator: str) -> str | None:
    """The mark that a table's unambiguous numbers agree on, if there is one."""

    def in_use(mark: str) -> bool:
        marked = (text for text in numerals if mark in text)
        return any(_PLAIN.fullmatch(text) and not _EITHER.fullmatch(text) for text in marked)

    marks = [mark for mark in ".," if in_use(mark)]
    if not marks:
        return None if separator == ";" else "."
    return marks[0] if len(marks) == 1 else None


def number(text: str, mark: str | None) -> float:
    """The value of a `numeral`, or NaN if it is missing. A ValueError's text goes on from "The cell..."."""
    if text in MISSING:
        return math.nan
    if not _PLAIN.fullmatch(text):
        raise ValueError("is not a number. Correct it, or empty the cell if the value is missing.")
    if _EITHER.fullmatch(text) and text[-4] != mark:
        raise ValueError(
            "could be a fraction or over a thousand. "
            "Save the table with one kind of decimal mark and no thousands separators."
        )
    value = float(text.replace(",", "."))
    if abs(value) > LARGEST:
        raise ValueError(f"is beyond {LARGEST:.0e}. Correct it, or empty the cell if the value is missing.")
    return value
