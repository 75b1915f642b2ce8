"""One source's text as a long table with every known column."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import (
    DataError,
    codes_of,
    constant,
    in_use,
    natural_order,
    refuse,
    relabelled,
    shortened,
)
from ltf_analysis.reading.checks import KEYS
from ltf_analysis.reading.columns import KNOWN, NUMBERS, label
from ltf_analysis.reading.numerals import read_numbers
from ltf_market.laws import kinds
from ltf_market.spreadsheets import MISSING
from ltf_market.study.seats import SEAT_KINDS

UNKNOWN = "unknown"
NO_FORECAST = ("timeout", "skipped", "invalid")
NOT_IN_TABLE = "unlisted"
"""The status of a row that is there for its price alone; see `dating`."""

_FREE_TEXT = ("reasoning", "thinking", "persona", "law", "factors")
_KEYWORDS = ("seat_kind", "status")
_STATUSES = ("ok", *NO_FORECAST, "missing", NOT_IN_TABLE)


def tidy(
    source: str, text: pd.DataFrame, separator: str, missing_values: Sequence[str], *, is_record: bool
) -> pd.DataFrame:
    """Text columns are categorical, and "" where the table does not say. The index is the row number."""
    if text.empty:
        raise DataError(f"{source} has a header but no rows. Export it again once a period has been played.")
    text = text.assign(**{name: _labels(name, text[name]) for name in text.columns if name not in NUMBERS})
    text = text.assign(**{name: constant("", text.index) for name in KNOWN if name not in (*text, *NUMBERS)})
    period = read_numbers(source, text, separator, ["period"])["period"]
    _refuse_unplaced_rows(source, text, period)
    for name in ("market", "seat") if is_record else ("market", "seat", "treatment", "variable", "model"):
        _refuse_two_spellings(source, name, text[name])
    variable = relabelled(text["variable"], lambda name: name or "price")
    # Sorting the codes of the text takes a fraction of the memory that sorting the numbers would.
    table = in_order(text.assign(period=period.astype(np.int64), variable=variable))
    numbers = {name: pd.Series(np.nan, table.index) for name in NUMBERS if name not in table}
    codes = {} if is_record else dict.fromkeys(("forecast", "price"), missing_values)
    numbers |= read_numbers(source, table, separator, [name for name in NUMBERS if name != "period"], codes)
    table = pd.DataFrame(dict(table.items()) | numbers, copy=False)
    kind = table["market_kind"] if is_record else relabelled(table["market_kind"], str.lower)
    return table.assign(
        market_kind=relabelled(kind, lambda text: kind_named(text) or text or UNKNOWN),
        seat_kind=_seat_kinds(source, table["seat_kind"]),
        status=_statuses(source, table),
    )


def sorted_labels(column: pd.Series) -> pd.Series:
    return column.cat.set_categories(sorted(in_use(column), key=lambda text: (natural_order(text), text)))


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(**{name: sorted_labels(table[name]) for name in KEYS[:-1]})
    keys = [*(codes_of(table[name]) for name in KEYS[:-1]), table["period"].to_numpy()]
    return table.iloc[np.lexsort(keys[::-1])]


def kind_named(text: str) -> str | None:
    """The built-in kind that a cell such as "Positive feedback" names."""
    kind = text.lower().removesuffix(" feedback")
    return kind if kind in kinds() else None


def _labels(name: str, column: pd.Series) -> pd.Series:
    if name in _FREE_TEXT:
        return column
    return relabelled(column, (lambda text: label(text).lower()) if name in _KEYWORDS else label)


def _refuse_unplaced_rows(source: str, text: pd.DataFrame, period: pd.Series) -> None:
    for name in ("market", "seat", "period"):
        empty = (
            period.isna() if name == "period" else text[name].isin([*MISSING - {"na", "nan"}, "NA", "NaN"])
        )
        if empty.any():
            remedy = (
                "Fill it in on every row (merged cells hold it only once), delete the row, "
                "or select the rows to read with --where COLUMN=VALUE."
            )
            refuse(source, text.index[empty], f"the {name} is missing. {remedy}")


def _refuse_two_spellings(source: str, name: str, column: pd.Series) -> None:
    """Markets "A1" and "a1", or seats 1 and 01, would otherwise be split in two."""
    seen: dict[object, str] = {}
    for text in column.unique():
        # Zeros can matter after a mark: markets 1.1 and 1.10 are two.
        has_decimals = "." in text or "," in text
        other = seen.setdefault(text.casefold() if has_decimals else natural_order(text), text)
        if other != text:
            problem = f"{name} {text!r} is spelled {other!r} elsewhere. Use one spelling, or distinct names."
            refuse(source, column.index[column == text], problem)


def _seat_kinds(source: str, column: pd.Series) -> pd.Series:
    column = relabelled(column, lambda text: text or UNKNOWN)
    if (wrong := ~column.isin([*SEAT_KINDS, UNKNOWN])).any():
        found = shortened(column[wrong].iloc[0])
        refuse(source, column.index[wrong], f"seat_kind is {found!r}. Write one of: {', '.join(SEAT_KINDS)}.")
    return column


def _statuses(source: str, table: pd.DataFrame) -> pd.Series:
    status, given = table["status"], table["forecast"].notna()
    if (wrong := (given & status.isin(NO_FORECAST)) | (~given & (status == "ok"))).any():
        row = table[wrong].iloc[0]
        has = "no forecast" if row["status"] == "ok" else f"the forecast {row['forecast']:g}"
        refuse(
            source,
            table.index[wrong],
            f"the status is {row['status']}, yet there is {has}. Correct one of them.",
        )
    stated = relabelled(status, lambda text: text if text in (*NO_FORECAST, NOT_IN_TABLE) else "missing")
    return stated.cat.set_categories(_STATUSES).mask(given, "ok")
