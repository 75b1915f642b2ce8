"""A table in the terminal."""

import sys

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from ltf_analysis.reading.cells import counted
from ltf_analysis.writing.tables.table import Column, Table

_ROWS = 40
_LEAST_FOR_TEXT = 18
_SPELLINGS = str.maketrans({"α": "alpha", "β": "beta", "–": "-", "−": "-", "²": "2", "…": "..."})


def print_table(table: Table, console: Console | None = None) -> None:
    """The title, the first rows and the note."""
    console, shown = console or Console(), table.head(_ROWS)
    columns = [(column, list(map(printable, cells))) for column, cells in shown.filled()]
    if sum(_width(*each) + 1 for each in columns) > console.width:
        columns = [(column, cells) for column, cells in columns if not column.minor]
    grid = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for column, cells in columns:
        grid.add_column(
            Text(printable(column.heading)),
            justify="left" if column.is_text else "right",
            overflow="fold",
            width=None if column.is_text else _width(column, cells),
            min_width=max(map(len, printable(column.heading).split()), default=None),
        )
    for row in zip(*(cells for _, cells in columns), strict=True):
        grid.add_row(*map(Text, row))
    if table.title:
        console.print(Text(printable(table.title), style="bold"), soft_wrap=True)
    console.print(grid)
    if len(table) > _ROWS:
        console.print(Text(f"... and {counted(len(table) - _ROWS, 'more row')} in {table.file}"))
    if table.note:
        console.print(Text(printable(table.note)), soft_wrap=True)


def printable(text: str) -> str:
    """A label from a file must neither steer the terminal nor fail in its encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    plain = "".join(each if each.isprintable() else " " for each in text.translate(_SPELLINGS))
    return plain.encode(encoding, "replace").decode(encoding)


def _width(column: Column, cells: list[str]) -> int:
    """The least that a column needs: numbers and the words of a heading are never broken."""
    widest = max(map(len, [*printable(column.heading).split(), *cells]), default=0)
    return min(widest, _LEAST_FOR_TEXT) if column.is_text else widest
