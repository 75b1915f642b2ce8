"""The long table as arrays: who made each forecast, and what they knew when they made it.

Every variable of a market is analysed as a market with one price would be, so `price` here is the series
that the variable is about. A slot is one period of one variable of one market. A span is a stretch of slots
that is analysed as one: all of them, or a segment between two shifts of the fundamental.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import Array, codes_of


def runs(*keys: Array) -> Array:
    """Numbers the stretches of rows over which none of the keys changes, from 0."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return np.cumsum(starts)


def first_rows(numbers: Array) -> Array:
    """Where each of the stretches that `runs` numbered begins."""
    return np.flatnonzero(np.append(len(numbers) > 0, numbers[1:] != numbers[:-1]))


def _after(periods: int, values: Array, owner: Array, period: Array) -> Array:
    """The same owner's value so many periods later, or earlier if negative. NaN if there is none."""
    found = np.full(len(values), np.nan) if periods else values.copy()
    for places in range(1, abs(periods) + 1):  # nearer where periods are missing
        here, there = slice(-places), slice(places, None)
        if periods < 0:
            here, there = there, here
        if not (same := owner[there] == owner[here]).any():
            break
        np.copyto(found[here], values[there], where=same & (period[there] - period[here] == periods))
    return found


def numbers_in(table: pd.DataFrame, name: str) -> Array:
    """A column that a table need not have; NaN if it does not."""
    return table[name].to_numpy() if name in table else np.broadcast_to(np.nan, len(table))


def _market_and_variable(table: pd.DataFrame) -> Array:
    market = codes_of(table["market"]).astype(np.int64)
    if "variable" not in table:
        return market
    return market * len(table["variable"].cat.categories) + codes_of(table["variable"])


class Calendar:
    """The slots in order. `slot` goes by row of the table, and every other array by slot."""

    def __init__(self, table: pd.DataFrame) -> None:
        # Ranks keep the key small whatever the periods are called.
        rank, periods = pd.factorize(table["period"].to_numpy(), sort=True)
        self.slot, keys = pd.factorize(_market_and_variable(table) * len(periods) + rank, sort=True)
        self.market, self.period = keys // len(periods), periods[keys % len(periods)]
        self.price, self.fundamental = self.common(table["price"]), self.common(table["fundamental"])

    def common(self, column: pd.Series | Array) -> Array:
        """By slot, the value that its rows share. Rows that leave it empty do not count."""
        values, common = np.asarray(column), np.full(len(self.period), np.nan)
        stated = ~np.isnan(values)
        common[self.slot[stated]] = values[stated]
        return common

    def price_after(self, periods: int) -> Array:
        """By slot, the market's price so many periods later. NaN if it has no such period."""
        return self.shift_values(self.price, periods)

    def shift_values(self, values: Array, periods: int) -> Array:
        """Return by slot the market's element of `values` that is `periods` later, or NaN."""
        return _after(periods, values, self.market, self.period)


def target_prices(table: pd.DataFrame, calendar: Calendar) -> Array:
    """By row, the price that the forecast was about."""
    ahead, prices = (table["target_period"] - table["period"]).to_numpy(), np.empty(len(table))
    for periods in pd.unique(ahead):
        np.copyto(prices, calendar.price_after(periods)[calendar.slot], where=ahead == periods)
    return prices


@dataclass(frozen=True)
class Panel:
    """A table sorted by market, variable, seat and period, with what the estimator and the measures need."""

    table: pd.DataFrame
    calendar: Calendar
    seat: Array  # by row, from 0 across all markets and variables
    occupant: Array  # likewise; an occupant who leaves and returns counts anew
    target_price: Array

    @classmethod
    def of(cls, table: pd.DataFrame) -> Panel:
        calendar, seats = Calendar(table), table["seat"]
        names = codes_of(seats) if isinstance(seats.dtype, pd.CategoricalDtype) else seats.to_numpy()
        seat = runs(calendar.market[calendar.slot], names)
        return cls(
            table, calendar, seat, runs(seat, codes_of(table["occupant"])), target_prices(table, calendar)
        )

    @property
    def error(self) -> Array:
        return self.table["forecast"].to_numpy() - self.target_price

    def markets(self) -> Array:
        """By slot, the number of its span when each variable of each market is one."""
        return runs(self.calendar.market)

    def segments(self) -> Array:
        """By slot, the number of its span when each shift of the fundamental starts a new one."""
        return runs(self.calendar.market, np.cumsum(self.shifts))

    def count_elapsed_periods(self, spans: Array) -> Array:
        """Return by slot its period within its span, from 1."""
        return self.calendar.period - self.calendar.period[first_rows(spans)][spans] + 1

    @cached_property
    def shifts(self) -> Array:
        """By slot, whether the fundamental shifts. One that changes in most periods has no shifts."""
        market = self.markets()
        changes = (np.diff(self.calendar.fundamental, prepend=0) != 0) & (np.diff(market, prepend=-1) == 0)
        return changes & (2 * np.bincount(market, changes) < np.bincount(market))[market]

    @cached_property
    def some_row(self) -> Array:
        """By slot, one of its rows."""
        rows = np.empty(len(self.calendar.period), dtype=np.int64)
        rows[self.calendar.slot] = np.arange(len(self.table))
        return rows

    @cached_property
    def signed(self) -> Array:
        """By slot, whether 0 and below are ordinary values of its variable, in markets of its kind."""
        calendar = self.calendar
        lowest = numbers_in(self.table, "min_forecast")[self.some_row]
        seen = pd.Series((lowest < 0) | (calendar.price < 0) | (calendar.fundamental <= 0))
        if not seen.any():
            return seen.to_numpy()
        names = [name for name in ("market_kind", "variable") if name in self.table]
        alike = [codes_of(self.table[name])[self.some_row] for name in names]
        return seen.groupby(alike or np.zeros(len(seen))).transform("any").to_numpy()

    @cached_property
    def shock(self) -> Array:
        """By slot; NaN if the table does not say."""
        return numbers_in(self.table, "shock")[self.some_row]

    def seats_by_slot(self) -> Array:
        """By slot, how many seats its market has."""
        market = self.calendar.market
        return np.bincount(market[self.calendar.slot[first_rows(self.seat)]])[market]

    def earlier(self, values: Array, periods: int = 1) -> Array:
        """By row, the value in the same occupant's row of so many periods before. NaN if there is none."""
        return _after(-periods, values, self.occupant, self.table["period"].to_numpy())
