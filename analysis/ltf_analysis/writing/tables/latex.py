"""A table for LaTeX, to `\\input` with the packages array, booktabs and longtable.

It fits the text width of a portrait A4 page. Text wraps, and columns that do not fit beside the others
continue in a second part, which repeats the columns that identify a row. A single row that does not fit is
transposed instead.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ltf_analysis.writing.tables.latex_text import escape, width_of
from ltf_analysis.writing.tables.table import Column, Table, unbroken, words

# Widths are in em. The standard classes have lines of 38.9 em or more at \footnotesize.
_LINE = 38.5
_GAP = 0.7
_LEAST_FOR_TEXT = 7


class _Set(NamedTuple):
    """A column as it is typeset."""

    column: Column
    cells: list[str]
    least: float
    natural: float  # the width at which no cell wraps


def latex_table(table: Table) -> str:
    filled, footnotes = _with_footnotes(table.filled())
    columns = [_measured(*each) for each in filled]
    parts = list(_parts(columns[: table.keys], columns[table.keys :]))
    if len(table) == 1 and len(parts) > 1:
        parts = [_transpose_row(filled)]
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}",
        rf"\begingroup\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
        r"\renewcommand{\arraystretch}{1.2}",
    ]
    for number, part in enumerate(parts):
        if number:
            lines.append(r"\addtocounter{table}{-1}")
            caption = rf"\caption[]{{{escape(table.title)} (continued)}}"
        else:
            caption = rf"\caption{{{escape(table.title)}}}\label{{tab:{table.name.replace('_', '-')}}}"
        lines += _longtable(part, caption)
    lines += [
        rf"{{\raggedright\noindent {escape(note, _LINE / 2)}\par}}" for note in [table.note, *footnotes]
    ]
    lines.append(r"\endgroup")
    return "\n".join(lines) + "\n"


def _with_footnotes(
    columns: list[tuple[Column, list[str]]],
) -> tuple[list[tuple[Column, list[str]]], list[str]]:
    """Remarks are long and repeat, so a number stands in for each, at the end of the row's first cell."""
    numbers: dict[str, int] = {}
    (first, cells), *others = (each for each in columns if not each[0].is_remark)
    for texts in (texts for column, texts in columns if column.is_remark):
        marks = [f" [{numbers.setdefault(text, len(numbers) + 1)}]" if text else "" for text in texts]
        cells = [cell + mark for cell, mark in zip(cells, marks, strict=True)]
    return [(first, cells), *others], [f"[{number}] {text}." for text, number in numbers.items()]


def _transpose_row(columns: list[tuple[Column, list[str]]]) -> list[_Set]:
    """Return the columns of a one-row table as two columns: their headings and their values."""
    headings = [column.heading for column, _ in columns]
    values = [cell if column.is_text else cell.replace("-", "−") for column, (cell,) in columns]
    transposed = [_measured(words("Item", ""), headings), _measured(words("Value", ""), values)]
    return [column._replace(least=min(column.natural, _LINE / 2 - _GAP)) for column in transposed]


def _measured(column: Column, cells: list[str]) -> _Set:
    distinct, heading = set(cells), max(map(width_of, column.heading.split()))
    natural = max([heading, *map(width_of, distinct)])
    if column.is_text:
        least = min(natural, _LEAST_FOR_TEXT)
    else:
        least = max((width_of(part) for cell in distinct for part in unbroken(cell)), default=0)
    return _Set(column, cells, max(least, heading), natural)


def _parts(keys: list[_Set], others: list[_Set]) -> Iterator[list[_Set]]:
    part = list(keys)
    for column in others:
        if len(part) > len(keys) and sum(each.least + _GAP for each in [*part, column]) > _LINE:
            yield part
            part = list(keys)
        part.append(column)
    yield part


def _longtable(columns: list[_Set], caption: str) -> list[str]:
    headings = " & ".join(escape(each.column.heading) for each in columns) + r" \\"
    rows = zip(*map(_escaped, columns), strict=True)
    return [
        r"\begin{longtable}{@{}" + "".join(_specifications(columns)) + "@{}}",
        caption + r" \\",
        *(r"\toprule", headings, r"\midrule", r"\endfirsthead"),
        *(r"\toprule", headings, r"\midrule", r"\endhead"),
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{longtable}",
    ]


def _specifications(columns: list[_Set]) -> Iterator[str]:
    """Each column has its least width. Those that wrap share the rest of the line, however long it is."""
    taken = sum(each.least + _GAP for each in columns)
    wanted = sum(each.natural - each.least for each in columns)
    for each in columns:
        if taken + wanted <= _LINE or each.natural == each.least:
            width = f"{each.natural:.2f}em"
        else:
            share = int(100 * (each.natural - each.least) / wanted)
            width = rf"\dimexpr {each.least:.2f}em+(\linewidth-{taken:.2f}em)*{share}/100\relax"
        side = "raggedright" if each.column.is_text else "raggedleft"
        yield "\n" + rf"  >{{\{side}\arraybackslash}}p{{{width}}}"


def _escaped(column: _Set) -> list[str]:
    def spelled(cell: str) -> str:
        if column.column.is_text:
            return escape(cell, break_beyond=column.least)
        return " ".join(escape(part.replace("-", "−")).replace(" ", "~") for part in unbroken(cell))

    spellings = {cell: spelled(cell) for cell in set(column.cells)}
    return [spellings[cell] for cell in column.cells]
