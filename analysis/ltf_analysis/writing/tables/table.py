"""What a table shows: its rows, and for each column a heading and how its values read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from ltf_analysis.reading.cells import shortened
from ltf_analysis.writing.tables.numbers import ABSENT, digits_for, number

_LONGEST_CELL = 400


class Column(NamedTuple):
    """`show` is called with the row's value of each column named in `source`."""

    heading: str
    source: str | tuple[str, ...]
    show: Callable[..., str] = number
    is_text: bool = False  # set flush left and wrapped
    minor: bool = False  # left out where a terminal is too narrow for it
    is_remark: bool = False  # LaTeX makes footnotes of its texts


def words(heading: str, source: str | tuple[str, ...], show: Callable[..., str] | None = None) -> Column:
    return Column(heading, source, show or _text, is_text=True)


def remarks(heading: str, source: str | tuple[str, ...], show: Callable[..., str] | None = None) -> Column:
    return words(heading, source, show)._replace(minor=True, is_remark=True)


def scaled(heading: str, source: str, rows: pd.DataFrame) -> Column:
    """A column on the data's own scale, with the decimals that its typical value needs."""
    digits = digits_for(rows[source].abs().median())
    return Column(heading, source, lambda value: number(value, digits))


def unbroken(cell: str) -> list[str]:
    """The parts of a number's cell that must each stay on one line: an estimate, and its interval."""
    return cell.replace(" [", "\n[").split("\n")


def _text(value: Any) -> str:
    return "" if pd.isna(value) else str(value)


@dataclass(frozen=True)
class Table:
    """The first `keys` columns identify a row. Every row and column is in `name`.csv, or else in `csv`."""

    name: str
    title: str
    rows: pd.DataFrame
    columns: Sequence[Column]
    note: str = ""
    keys: int = 1
    csv: str = ""

    @property
    def file(self) -> str:
        return self.csv or f"{self.name}.csv"

    def __len__(self) -> int:
        return len(self.rows)

    def head(self, count: int) -> Table:
        return replace(self, rows=self.rows.head(count))

    def filled(self) -> list[tuple[Column, list[str]]]:
        """Each column that holds anything, with its cells."""
        columns = [(column, self._cells(column)) for column in self.columns]
        return [(column, cells) for column, cells in columns if not cells or set(cells) - {"", ABSENT}]

    def _cells(self, column: Column) -> list[str]:
        names = [column.source] if isinstance(column.source, str) else column.source
        values = zip(*(self.rows[name].tolist() for name in names), strict=True)
        return [shortened(column.show(*each), _LONGEST_CELL) for each in values]
