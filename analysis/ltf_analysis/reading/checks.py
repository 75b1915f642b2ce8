"""What a table must not contradict, and what is worth a warning. Rows are in the order of `KEYS`."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import Array, DataError, codes_of, counted, refuse
from ltf_analysis.reading.options import Dating

KEYS = ("market", "variable", "seat", "period")

_OF_A_MARKET = ("session", "treatment", "market_kind", "treatment_key", "law", "factors")
_OF_AN_OCCUPANT = ("seat_kind", "model")
_OF_A_PERIOD = ("price", "fundamental", "shock")
_SMALL_CODES = (0, -1, -9)
_LARGE_CODES = (-99, -999, -9999, 999, 9999, 99999)
_MIN_PRICE_FOR_SMALL_CODES = 5  # below it, as for inflation, the small codes are ordinary values
_JOIN_HINT = (
    "If these are different markets with one name, join columns, as in --column market=session+group; "
    "otherwise correct the table."
)


def group_numbers(table: pd.DataFrame, by: Sequence[str]) -> Array:
    """Numbers the combinations of these columns, in their order, from 0."""
    numbers = np.zeros(len(table), dtype=np.int64)
    for name in by:
        column = table[name]
        codes = codes_of(column) if column.dtype == "category" else pd.factorize(column, sort=True)[0]
        numbers *= int(codes.max()) + 1
        numbers += codes
    return pd.factorize(numbers, sort=True)[0]


def one_row_each(groups: Array) -> Array:
    """The position of the first row of each numbered group."""
    first = np.zeros(groups.max() + 1, dtype=np.int64)
    first[groups[::-1]] = np.arange(len(groups))[::-1]
    return first


def refuse_contradictions(source: str, table: pd.DataFrame) -> None:
    _refuse_duplicates(source, table)
    markets = codes_of(table["market"])
    rows = table.index.to_numpy()  # one row of a wide table has become several
    if (lone := (np.bincount(markets, rows != rows[one_row_each(markets)][markets]) == 0)[markets]).any():
        problem = f"market {table['market'][lone].iloc[0]} has no other row. If this is a total, delete it."
        refuse(source, table.index[lone].unique(), problem)
    _refuse_two_values(source, table, _OF_A_MARKET, markets, "market {market}", _JOIN_HINT)
    occupants = group_numbers(table, ["market", "seat", "occupant"])
    remedy = "If the seat changed hands, add a column occupant; otherwise correct the table."
    _refuse_two_values(source, table, _OF_AN_OCCUPANT, occupants, "seat {seat} of market {market}", remedy)
    periods = group_numbers(table, ["market", "variable", "period"])
    _refuse_two_values(source, table, _OF_A_PERIOD, periods, "market {market}, period {period}", _JOIN_HINT)
    _refuse_absent_prices(source, table, periods)


def _refuse_duplicates(source: str, table: pd.DataFrame) -> None:
    keys = (*(codes_of(table[name]) for name in KEYS[:-1]), table["period"].to_numpy())
    repeats = np.flatnonzero(np.logical_and.reduce([key[1:] == key[:-1] for key in keys])) + 1
    if len(repeats):
        row, earlier = table.iloc[repeats[0]], table.index[int(repeats[0]) - 1]
        where = f"market {row['market']}, seat {row['seat']}, period {row['period']}"
        refuse(source, table.index[repeats], f"a duplicate of row {earlier} ({where}). {_JOIN_HINT}")


def _refuse_two_values(
    source: str, table: pd.DataFrame, names: Sequence[str], groups: Array, where: str, remedy: str
) -> None:
    """An empty number contradicts nothing."""
    for name in names:
        column = table[name]
        values = codes_of(column) if column.dtype == "category" else column.to_numpy()
        stated = ~np.isnan(values)
        first = np.zeros(groups.max() + 1, dtype=np.int64)
        first[groups[stated][::-1]] = np.flatnonzero(stated)[::-1]
        if len(wrong := np.flatnonzero(stated & (values != values[first][groups]))):
            other = first[groups[wrong[0]]]
            problem = (
                f"{where.format_map(table.iloc[wrong[0]])} has the {name} '{column.iloc[wrong[0]]}' "
                f"here and '{column.iloc[other]}' in row {table.index[other]}. {remedy}"
            )
            refuse(source, table.index[wrong], problem)


def _refuse_absent_prices(source: str, table: pd.DataFrame, periods: Array) -> None:
    """A row that lost a cell can have its price under forecast, so the other rows do not stand in for it."""
    priced = table["price"].notna().to_numpy()
    for name in ("forecast", "price"):
        if table[name].isna().all():
            raise DataError(
                f"{source} has no {name} in any row. Check which column is read as {name}. If it holds "
                "formulas, open the file in Excel and save it again, which stores their values."
            )
    wrong = ~priced & table["forecast"].notna().to_numpy() & (np.bincount(periods, priced) > 0)[periods]
    if wrong.any():
        problem = "the price is missing, though other rows of this market and period have it. Fill it in."
        refuse(source, table.index[wrong], problem)


def generate_warnings(table: pd.DataFrame, dated_by: Dating) -> Iterator[str]:
    """Yield a warning for each property of `table` that is valid but may be unintended."""
    period, forecast = table["period"], table["forecast"]
    markets = table.groupby("market", observed=True)
    spans = markets["period"].max() - markets["period"].min() + 1
    seats = markets["seat"].nunique()
    if (absent := spans * seats * markets["variable"].nunique() - markets.size()).any():
        yield (
            f"{counted(absent.sum(), 'row')} absent, first in market {absent.gt(0).idxmax()}: "
            "not every seat has a row in every period. Lags are not taken across a gap."
        )
    if (has_one_seat := seats == 1).any() and len(seats) > 1:
        yield (
            f"{counted(has_one_seat.sum(), 'market')} with a single seat, such as {has_one_seat.idxmax()}. "
            "If several seats shared a price, check the market column."
        )
    made_period = period + int(dated_by is Dating.OBSERVED)
    suspects = {
        "with a forecast outside the allowed range, which is read as it stands": (
            (forecast < table["min_forecast"]) | (forecast > table["max_forecast"])
        ),
        "with no forecast": table["status"] == "missing",
        "with no price": table["price"].isna(),
        "with a period below 1, which is analysed like any other; delete practice periods": made_period < 1,
    }
    for what, rows in suspects.items():
        if rows.any():
            yield f"{counted(rows.sum(), 'row')} {what} (first: row {table.index[rows].min()})."


def generate_code_warnings(table: pd.DataFrame) -> Iterator[str]:
    """Yield a warning for each customary code for a missing value that is far from all other prices."""
    other_prices = table["price"].mask(table["price"].isin([*_SMALL_CODES, *_LARGE_CODES]))
    min_price, max_price = other_prices.min(), other_prices.max()
    codes = [code for code in _LARGE_CODES if code < min(2 * min_price, 0) or code > max(2 * max_price, 0)]
    if min_price > _MIN_PRICE_FOR_SMALL_CODES:
        codes += _SMALL_CODES
    for name in ("forecast", "price"):
        values = table[name][table[name].isin(codes)]
        for code in values.unique():
            rows = values.index[values == code].unique()
            yield (
                f"The {name} is {code:g} in {counted(len(rows), 'row')} (first: row {rows.min()}), and is "
                f"read as a number. If it is a code for a missing value, add --missing-value {code:g}."
            )
