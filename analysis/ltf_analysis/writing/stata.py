"""decisions.dta: the analysed forecasts for Stata."""

import re
from datetime import datetime
from pathlib import Path

import pandas as pd

from ltf_analysis.reading.cells import as_text, shortened
from ltf_analysis.reading.data import Data
from ltf_analysis.writing.codebook import DECISIONS, described

_LONG_TEXTS = ("reasoning", "thinking", "persona", "law")
_RESERVED = {"byte", "double", "float", "int", "long", "numeric", "real"} | {
    "default",
    "global",
    "local",
    "using",
}
_MOST_VALUE_LABELS = 65_536
_MOST_PADDED_BYTES = 20_000_000
_LABEL_WIDTH = 80
_NO_DATE = datetime(1960, 1, 1)  # Stata's day zero; with today's date, equal data would give unequal files


def write_decisions(data: Data, path: Path) -> dict[str, str]:
    """Returns the description of each variable.

    Short texts become labelled integers, which `xtset` and factor variables need.
    """
    table = data.with_settings(data.decisions)
    book = described(list(data.decisions.columns), DECISIONS, data)
    names = _variable_names(list(book))
    stored = pd.DataFrame({names[name]: _stored(name, table[name]) for name in book}, copy=False)
    stored.to_stata(
        path,
        write_index=False,
        version=118,
        time_stamp=_NO_DATE,
        data_label="Learning-to-forecast experiment: one row per market, variable, seat and period",
        variable_labels={names[name]: shortened(text, _LABEL_WIDTH) for name, text in book.items()},
        convert_strl=[
            name for name in _LONG_TEXTS if stored[name].dtype == object and _is_bulky(table[name])
        ],
    )
    return {names[name]: text for name, text in book.items()}


def _variable_names(columns: list[str]) -> dict[str, str]:
    """Stata allows 32 letters, digits and underscores, and a setting can be called seats2.memory."""
    names: dict[str, str] = {}
    for place, column in enumerate(columns):
        name = re.sub(r"\W", "_", column, flags=re.ASCII)[:32]
        names[column] = f"{name[:27]}_{place}" if name in (*names.values(), *_RESERVED) else name
    return names


def _stored(name: str, column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iufb":
        return column
    column = (column if column.dtype == "category" else as_text(column)).cat.remove_unused_categories()
    labels = column.cat.categories
    if len(labels) > _MOST_VALUE_LABELS or (name in _LONG_TEXTS and any(labels)):
        return column.astype(object)
    return column.cat.remove_categories([""]) if "" in labels else column


def _is_bulky(column: pd.Series) -> bool:
    """Text of fixed width is written many times faster than strL, but pads every row to the longest."""
    return len(column) * max(map(len, column.cat.categories)) > _MOST_PADDED_BYTES
