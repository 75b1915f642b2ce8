"""The files that a study can name: personas and a shock series."""

import math
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ltf_market.disk import read_text
from ltf_market.errors import StudyError
from ltf_market.spreadsheets import decimal_mark, header_in, number, numeral, records


def read_personas(path: Path) -> tuple[str, ...]:
    """One persona per line. Blank lines and lines that start with # are passed over."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".json"):
        raise StudyError(f"{path} looks like a table. Give a .txt file with one whole persona on each line.")
    lines = (line.strip() for line in read_text(path).split("\n"))
    personas = tuple(line for line in lines if line and not line.startswith("#"))
    if not personas:
        raise StudyError(f"{path} holds no persona. Write one on each line.")
    return personas


def read_shocks(path: Path) -> tuple[float, ...]:
    """A table with a column `shock` and, if the rows are not in order, a column `period`."""
    text = read_text(path)
    header = header_in(text, lambda row: len({"shock", "period"} & set(_names(row))))
    names = _names(header.names)
    if names.count("shock") != 1:
        raise StudyError(f"{path} needs one column headed shock, with a row for each period.")
    lines = islice(enumerate(records(text, header.separator), 1), header.rows_above + 1, None)
    rows = {line: [numeral(cell) for cell in cells] for line, cells in lines if "".join(cells).strip()}
    # Shocks are small, so that 1.234 is a fraction unless the other rows have decimal commas.
    mark = decimal_mark([cell for cells in rows.values() for cell in cells], ",")
    shocks = []
    for position, (line, cells) in enumerate(rows.items(), 1):
        if any(cells[len(names) :]):
            raise StudyError(f"{path}, line {line}, has more cells than the header. Use decimal points.")
        row = {"period": str(position), "shock": ""} | dict(zip(names, cells, strict=False))
        shocks.append([_number(row[name], mark, f"{path}, line {line}") for name in ("period", "shock")])
    if not shocks or sorted(period for period, _ in shocks) != list(range(1, len(shocks) + 1)):
        raise StudyError(f"{path} must have one row for each period from 1 on, with none left out.")
    return tuple(shock for _, shock in sorted(shocks))


def _names(row: Sequence[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]


def _number(text: str, mark: str | None, place: str) -> float:
    try:
        if not math.isnan(value := number(text, mark)):
            return value
        problem = "is not a number"
    except ValueError as error:
        problem = str(error).partition(". ")[0]
    raise StudyError(f"{place}: {text[:40]!r} {problem}. Write one number, with a decimal point.")
