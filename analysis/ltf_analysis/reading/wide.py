"""`--wide`: a table with one row per period, a price, and a column of forecasts for each seat."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import (
    Cells,
    DataError,
    constant,
    counted,
    is_blank,
    plain,
    shortened,
    stacked,
)
from ltf_analysis.reading.columns import Layout, label
from ltf_analysis.reading.numerals import NumberError, read_numbers

_MAX_SCALE_RATIO = 3
_MIN_ROWS_FOR_AGGREGATE = 5
_ROUNDING_TOLERANCE = 0.01

Columns = dict[int, str]
"""Column names by their index in the header."""


def wide_layout(long: Layout) -> Layout:
    """`--column forecast=PATTERN` picks the seats' columns, and so renames nothing."""
    sources = {name: source for name, source in long.sources.items() if name != "forecast"}
    if "seat" in sources:
        raise DataError("With --wide, seats are named after their columns. Leave out --column seat.")
    return Layout(
        sources, [name for name in long.known if name not in ("seat", "forecast")], ["period", "price"]
    )


def convert_to_long(
    cells: Cells, long: Layout, missing_values: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the text of the equivalent long table, and a warning that lists the seat columns."""
    layout = wide_layout(long)
    shared = layout.select(cells)
    used_indices = {
        index for indices in layout.places(cells.source, cells.header).values() for index in indices
    }
    if cells.rows.empty:
        raise DataError(f"{cells.source} has a header but no rows. Export it again with its data.")
    filled_indices = {index for index in cells.rows if not is_blank(cells.rows[index]).all()}
    unused = {
        index: label(name)
        for index, name in enumerate(cells.header)
        if index not in used_indices and (name.strip() or index in filled_indices)
    }
    candidates = {index: name for index, name in unused.items() if name and index in filled_indices}
    patterns = _split_patterns(long.sources.get("forecast", ""), candidates)
    seats = _select_seat_columns(cells.source, candidates, patterns)
    price, forecasts = _parse_prices_and_forecasts(cells, shared["price"], seats, missing_values)
    _validate_seat_columns(cells.source, seats, patterns, price, forecasts)

    market = shared.get("market", constant("", shared.index))
    is_blank_row = is_blank(shared["period"]) & is_blank(shared["price"])
    blocks = []
    for index, name in seats.items():
        has_forecast = forecasts[index].notna()
        # In one table of markets of different sizes, the smaller ones leave a column empty.
        is_seated = market.isin(market[has_forecast].unique())
        block = shared.assign(seat=constant(name, shared.index), forecast=cells.rows[index])
        blocks.append(block[is_seated & (has_forecast | ~is_blank_row)])
    ignored = [name or f"unnamed column {index + 1}" for index, name in unused.items() if index not in seats]
    warning = f"--wide read {counted(len(seats), 'column')} as seats: {_format_names([*seats.values()])}."
    return stacked(blocks), [warning + f" Ignored: {_format_names(ignored)}." * bool(ignored)]


def _split_patterns(option_value: str, candidates: Columns) -> list[str]:
    """Return the lower-case names and glob patterns in the value of `--column forecast`."""
    is_one_name = option_value.lower() in map(str.lower, candidates.values())
    parts = [option_value] if is_one_name else option_value.split(",")
    return [label(part).lower() for part in parts if part.strip()]


def _select_seat_columns(source: str, candidates: Columns, patterns: Sequence[str]) -> Columns:
    """Return the `candidates` that match `patterns`, or all of them if there is no pattern."""
    names = list(candidates.values())
    if not candidates or "seat" in map(plain, names):
        raise DataError(
            f"{source} has no column for each seat. Beside period and price it has: "
            f"{_format_names(names) or 'none'}. Leave out --wide if it has a row for each seat."
        )
    if not patterns:
        _require_uniform_names(source, names)
        return candidates
    seats: Columns = {}
    for pattern in patterns:
        matches = {
            index: name
            for index, name in candidates.items()
            if name.lower() == pattern or fnmatchcase(name.lower(), pattern)
        }
        if not matches:
            raise DataError(
                f"{source}: {pattern!r} in --column forecast matches no column with values. "
                f"Choose from: {_format_names(names)}."
            )
        seats |= matches
    return dict(sorted(seats.items()))


def _require_uniform_names(source: str, names: Sequence[str]) -> None:
    """Refuse a numbered series such as s1, s2 beside other columns, which may or may not be seats."""
    names_by_stem: defaultdict[str, list[str]] = defaultdict(list)
    for name in names:
        names_by_stem[re.sub(r"\d+", "#", plain(name))].append(name)
    series = max(names_by_stem.values(), key=len)
    if 1 < len(series) < len(names):
        prefix = re.split(r"\d", series[0])[0]
        raise DataError(
            f"{source} has the numbered columns {_format_names(series)}, and also "
            f"{_format_names([name for name in names if name not in series])}. Specify which are seats, "
            f"as in --column 'forecast={prefix}[0-9]*', or --column 'forecast=*' for all."
        )


def _parse_prices_and_forecasts(
    cells: Cells, price_text: pd.Series, seats: Columns, missing_values: Sequence[str]
) -> tuple[pd.Series, pd.DataFrame]:
    """Return the prices, and the forecasts in columns that are keyed like `seats`."""
    names = list(seats.values())
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise DataError(f"{cells.source} has several columns called {duplicates[0]}. Rename all but one.")
    keys = {index: f"column {name}" for index, name in seats.items()}
    text = pd.DataFrame({"price": price_text} | {key: cells.rows[index] for index, key in keys.items()})
    codes = dict.fromkeys(text.columns, missing_values)
    try:
        numbers = read_numbers(cells.source, text, cells.separator, list(text.columns), codes)
    except NumberError as error:
        if not (rejected_indices := [index for index, key in keys.items() if key == error.column]):
            raise
        raise DataError(f"{error} {_format_remedy(seats, rejected_indices)}") from None
    return numbers["price"], pd.DataFrame({index: numbers[key] for index, key in keys.items()})


def _validate_seat_columns(
    source: str, seats: Columns, patterns: Sequence[str], price: pd.Series, forecasts: pd.DataFrame
) -> None:
    """Refuse a column that does not look like a seat's forecasts, unless `patterns` has its exact name."""
    unconfirmed = [index for index, name in seats.items() if name.lower() not in patterns]
    if off_scale := [index for index in _find_off_scale_columns(price, forecasts) if index in unconfirmed]:
        first = off_scale[0]
        raise DataError(
            f"{source}: column {seats[first]} (median {forecasts[first].median():g}) is not on the scale of "
            f"the price (median {price.median():g}). {_format_remedy(seats, off_scale)} If it is a seat, "
            "list its name too, and declare any code for a missing forecast with --missing-value."
        )
    for statistic in ("mean", "median"):
        if (index := _find_aggregate_column(forecasts, statistic)) in unconfirmed:
            raise DataError(
                f"{source}: column {seats[index]} is the {statistic} of the others. "
                f"{_format_remedy(seats, [index])} If it is a seat, list its name too."
            )


def _find_off_scale_columns(price: pd.Series, forecasts: pd.DataFrame) -> list[int]:
    """Return the columns in which most values are far larger, or far smaller, than nearly all prices."""
    low, high = price.quantile([0.05, 0.95])
    max_magnitude = max(abs(low), abs(high)) * _MAX_SCALE_RATIO
    min_magnitude = min(abs(low), abs(high)) / _MAX_SCALE_RATIO if low * high > 0 else 0
    magnitudes = forecasts.abs()
    off_scale_counts = ((magnitudes > max_magnitude) | (magnitudes < min_magnitude)).sum()
    return list(off_scale_counts.index[2 * off_scale_counts > forecasts.count()])


def _find_aggregate_column(forecasts: pd.DataFrame, statistic: str) -> int | None:
    """Return the only column that equals the row-wise `statistic` of the others, up to rounding."""
    # Adding a row's mean or median to the row leaves that statistic unchanged.
    rows = forecasts[forecasts.count(axis=1) > 2]
    errors = rows.sub(rows.agg(statistic, axis=1), axis=0).abs()
    max_errors = errors.max().where(errors.count() >= _MIN_ROWS_FOR_AGGREGATE)
    matches = max_errors.index[max_errors < np.minimum(_ROUNDING_TOLERANCE, max_errors.max() / 50)]
    return int(matches[0]) if len(matches) == 1 else None


def _format_remedy(seats: Columns, rejected_indices: Sequence[int]) -> str:
    names = ",".join(name for index, name in seats.items() if index not in rejected_indices) or "A,B,C"
    return f"If it is not a seat, list the seats' columns: --column 'forecast={shortened(names, 200)}'."


def _format_names(names: Sequence[str]) -> str:
    return shortened(", ".join(names), 400)
