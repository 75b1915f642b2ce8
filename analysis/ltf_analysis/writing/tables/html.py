"""A table in the report. On a phone, the style sheet shows each row as a card, with `data-heading`."""

from html import escape

from ltf_analysis.reading.cells import counted
from ltf_analysis.writing.tables.table import Column, Table, unbroken

_ROWS = 300
_OPEN_UP_TO = 12
# Upper bounds in em, for the print style in report.css.
_CHARACTER_WIDTH, _CELL_PADDING = 0.68, 0.7
_MAX_WORD_LENGTH = 13  # a longer word in a text cell, such as a model's name, may be broken


def html_table(table: Table) -> str:
    if not len(table):
        return ""
    columns = table.head(_ROWS).filled()
    widths = [_compute_min_width(column, cells) for column, cells in columns]
    head = "".join(
        f'<th scope="col"{_class(column)} style="--min-width: {width:.1f}">{escape(column.heading)}</th>'
        for (column, _), width in zip(columns, widths, strict=True)
    )
    min_width = sum(widths)
    rows = zip(*([_cell(column, text) for text in cells] for column, cells in columns), strict=True)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    cut = f" The first {_ROWS} rows are shown." if len(table) > _ROWS else ""
    return (
        f'<details id="table-{table.name}"{" open" * (len(table) <= _OPEN_UP_TO)}>'
        f"<summary>{escape(table.title)} <span>{counted(len(table), 'row')}</span></summary>"
        f'<div class="scroll" tabindex="0"><table style="--min-width: {min_width:.0f}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        f'</div><p class="note">{escape(table.note)}{cut} <code>{table.file}</code></p></details>'
    )


def _compute_min_width(column: Column, cells: list[str]) -> float:
    """Return the width in em at which the column breaks no number and no word of its heading."""
    if column.is_text:
        lengths = [min(len(word), _MAX_WORD_LENGTH) for cell in cells for word in cell.split()]
    else:
        lengths = [len(part) for cell in cells for part in unbroken(cell)]
    return _CELL_PADDING + _CHARACTER_WIDTH * max([*lengths, *map(len, column.heading.split())], default=0)


def _cell(column: Column, text: str) -> str:
    if not column.is_text:
        text = " ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in unbroken(text))
    verdict = f' data-verdict="{escape(text)}"' if column.source == "verdict" else ""
    return f'<td data-heading="{escape(column.heading)}"{_class(column)}{verdict}>{escape(text)}</td>'


def _class(column: Column) -> str:
    return "" if column.is_text else ' class="number"'
