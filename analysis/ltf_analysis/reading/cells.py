"""A table as it was saved, before any cell is given a meaning."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ltf_market.errors import LtflabError

Array = NDArray[Any]


class DataError(LtflabError):
    """The data cannot be analysed as they stand."""


@dataclass(frozen=True)
class Cells:
    """Every column is categorical text, so that each distinct value is looked at once.

    The index holds the row numbers that a spreadsheet shows. Columns are numbered as in `header`.
    """

    source: str
    header: Sequence[str]
    rows: pd.DataFrame
    separator: str = ","
    ignored_sheets: Sequence[str] = ()
    """The other sheets of its workbook that have cells but lack the required columns."""


def refuse(source: str, rows: Sequence[int] | pd.Index, problem: str) -> NoReturn:
    """Stop at the first of `rows`, which `problem` describes."""
    raise DataError(format_row_error(source, rows, problem))


def format_row_error(source: str, rows: Sequence[int] | pd.Index, message: str) -> str:
    """Return `message`, which describes the first of `rows`, with its location and the number of others."""
    suffix = f" {counted(len(rows) - 1, 'more row')} like it." if len(rows) > 1 else ""
    return f"{source}, row {rows[0]}: {message}{suffix}"


def plain(name: str) -> str:
    """A column's name, whatever its letter case and spacing."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(places: Sequence[str], most: int = 6) -> str:
    return "; ".join(places[:most]) + f"; and {len(places) - most:,} more" * (len(places) > most)


def shortened(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def labelled(codes: Array, labels: Sequence[str], index: pd.Index) -> pd.Series:
    """The text column `labels[codes]`. Labels may repeat."""
    merged, distinct = pd.factorize(np.array(labels, dtype=object))
    categories = pd.Index(distinct, dtype=object)
    return pd.Series(pd.Categorical.from_codes(merged[codes], categories, validate=False), index=index)


def constant(text: str, index: pd.Index) -> pd.Series:
    return labelled(np.zeros(len(index), dtype=np.int8), [text], index)


def codes_of(column: pd.Series) -> Array:
    return column.cat.codes.to_numpy()


def relabelled(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    return labelled(codes_of(column), [change(text) for text in column.cat.categories], column.index)


def combined(columns: Sequence[pd.Series], join: Callable[..., str]) -> pd.Series:
    """`join` of each row's texts, called once per distinct combination."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        codes, _ = pd.factorize(codes * len(column.cat.categories) + codes_of(column))
    first = np.unique(codes, return_index=True)[1]
    parts = zip(*(column.iloc[first] for column in columns), strict=True)
    return labelled(codes, [join(*texts) for texts in parts], columns[0].index)


def stacked(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table below the other. Text columns stay categorical, which `pd.concat` would undo."""
    texts = tables[0].select_dtypes("category").columns
    whole = pd.concat([table.drop(columns=texts) for table in tables])
    for name in texts:
        labels: list[str] = []
        codes = []
        for table in tables:
            codes.append(codes_of(table[name]).astype(np.int32) + len(labels))
            labels += table[name].cat.categories.tolist()
        whole[name] = labelled(np.concatenate(codes), labels, whole.index)
    return whole[tables[0].columns]


def as_text(column: pd.Series) -> pd.Series:
    """Any column as text. A float is written with the fewest digits that give it back."""
    if column.dtype == object:
        column = column.map(str, na_action="ignore")  # or True would be taken for 1
    codes, values = pd.factorize(column)
    return labelled(codes, [*map(str, np.asarray(values)), ""], column.index)


def cells_of(source: str, table: pd.DataFrame) -> Cells:
    """Rows are numbered from 1, as Stata's data editor shows them."""
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    table = table.set_axis(pd.RangeIndex(1, len(table) + 1))
    rows = pd.DataFrame({place: as_text(table.iloc[:, place]) for place in range(table.shape[1])})
    return Cells(source, [str(name) for name in table.columns], rows)


def is_blank(column: pd.Series) -> Array:
    return np.array([not text.strip() for text in column.cat.categories], dtype=bool)[codes_of(column)]


def without_blank_rows(rows: pd.DataFrame) -> pd.DataFrame:
    blank = np.ones(len(rows), dtype=bool)
    for name in rows:
        blank &= is_blank(rows[name])
        if not blank.any():
            return rows
    return rows[~blank]


def natural_order(text: str) -> tuple[str | Decimal, ...]:
    """A sort key under which market 2 comes before market 10, and 0.25 before 0.5."""
    parts = re.split(r"(\d+(?:\.\d+)?)", text.casefold(), flags=re.ASCII)
    return tuple(Decimal(part) if place % 2 else part for place, part in enumerate(parts))


def in_use(column: pd.Series) -> list[str]:
    """The texts that some row holds."""
    categories = column.cat.categories
    return list(categories[np.bincount(codes_of(column), minlength=len(categories)) > 0])
