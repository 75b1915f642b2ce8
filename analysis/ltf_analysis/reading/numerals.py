"""From the text of number columns to numbers. A value that could be two numbers is refused."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import DataError, codes_of, format_row_error, shortened
from ltf_analysis.reading.columns import NUMBERS, WHOLE_NUMBERS
from ltf_market.spreadsheets import decimal_mark, number, numeral


class NumberError(DataError):
    """A cell of `column` cannot be parsed as a number."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


def read_numbers(
    source: str,
    table: pd.DataFrame,
    separator: str,
    names: Sequence[str] = NUMBERS,
    missing_values: Mapping[str, Sequence[str]] = {},
) -> dict[str, pd.Series]:
    """Parse the columns `names` of a table of text. Errors name the row.

    `missing_values` has the codes of `--missing-value` for each column that the option applies to.
    """
    texts = {
        name: _normalize_texts(table[name].cat.categories.tolist(), missing_values.get(name, ()))
        for name in names
        if name in table
    }
    mark = decimal_mark([text for column in texts.values() for text in column], separator)
    return {
        name: _parse_column(source, name, table[name], texts[name], mark, missing_values.get(name))
        for name in texts
    }


def _normalize_texts(texts: Sequence[str], missing_values: Sequence[str]) -> list[str]:
    """Return each text as a numeral, or as "" if it is spelled like one of `missing_values`."""
    codes = set(map(numeral, missing_values))
    return ["" if text in codes else text for text in map(numeral, texts)]


def _parse_column(
    source: str,
    name: str,
    column: pd.Series,
    texts: list[str],
    mark: str | None,
    missing_values: Sequence[str] | None,
) -> pd.Series:
    values, errors = np.full(len(texts), np.nan), {}
    for code, text in enumerate(texts):
        try:
            values[code] = value = number(text, mark)
            if name in WHOLE_NUMBERS and not (math.isnan(value) or value.is_integer()):
                raise ValueError("is not a whole number. Correct it.")
        except ValueError as error:
            errors[code] = error
    codes = codes_of(column)
    if errors and (is_invalid := np.isin(codes, list(errors))).any():
        first = is_invalid.argmax()
        cell = shortened(column.iloc[first])
        message = f"{name} is {cell!r}, which {errors[codes[first]]}"
        if missing_values is not None:
            message += " --missing-value declares a code for a missing value."
        raise NumberError(format_row_error(source, column.index[is_invalid], message), name)
    for missing_value in missing_values or ():
        with suppress(ValueError):  # a numeric code also matches its other spellings, such as -99.00
            values[values == number(numeral(missing_value), ".")] = np.nan
    return pd.Series(values[codes], index=column.index, copy=False)
