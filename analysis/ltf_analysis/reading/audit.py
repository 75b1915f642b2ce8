"""Recomputing ltflab's own record: each price from its forecasts and shock, and the points from those.

A user's economy is stored code, which an analysis never runs. Only its points and counts are checked here;
`ltflab replay --trust-code` recomputes its prices.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.estimation.panel import Calendar, target_prices
from ltf_analysis.reading.cells import Array, codes_of, counted
from ltf_analysis.reading.checks import group_numbers, one_row_each
from ltf_analysis.reading.economies import economy_of
from ltf_market.economy import Economy, Past, Poll
from ltf_market.law import PRICE, Law
from ltf_market.own_economy import OwnEconomy

_REPLAYED = ("period", "variable", "forecast", "price", "shock")


class _Mismatch(NamedTuple):
    row: int  # its position in the table
    computed: float


def mismatches(table: pd.DataFrame) -> Iterator[str]:
    """Warnings for a table that is sorted by market, variable, seat and period."""
    calendar = Calendar(table)
    forecasts = table["forecast"].groupby(calendar.slot)
    names = ["market", "market_kind", "law", "variable", "price", "fundamental", "shock", "n_forecasts"]
    rows = one_row_each(calendar.slot)
    periods = (
        table[names].iloc[rows].assign(row=rows, given=forecasts.count().array, mean=forecasts.mean().array)
    )
    yield from _wrong_prices(table, periods)
    if len(wrong := periods[periods["n_forecasts"].notna() & (periods["given"] != periods["n_forecasts"])]):
        first = wrong.iloc[0]
        yield (
            f"Forecast count mismatch in {counted(len(wrong), 'period')}: {_place(table, first['row'])} has "
            f"{first['given']} forecasts, but its price came from {first['n_forecasts']:g}. "
            "Rows were lost or edited."
        )
    yield from _wrong_points(table, target_prices(table, calendar))


def _wrong_prices(table: pd.DataFrame, periods: pd.DataFrame) -> Iterator[str]:
    wrong: list[_Mismatch] = []
    starts = np.searchsorted(codes_of(table["market"]), np.arange(len(table["market"].cat.categories) + 1))
    for (kind, law), rows in periods.groupby(["market_kind", "law"], observed=True):
        economy = economy_of(str(kind), str(law))
        if economy is None:
            yield f"The prices of the {kind} markets were not recomputed: their column law was changed."
        elif absent := [
            each.name for each in economy.outline.variables if each.name not in set(rows["variable"].unique())
        ]:
            yield (
                f"The table holds no rows of {' or '.join(absent)}, which seats in the {kind} markets also "
                "forecast. oTree's own exports hold only the first variable, and `ltflab export` gives all."
            )
        elif not isinstance(economy, OwnEconomy):
            for market in np.unique(codes_of(_in_doubt(economy, rows)["market"])):
                wrong += _settled_again(economy, table, range(starts[market], starts[market + 1]))
    if wrong:
        row, computed = min(wrong)
        yield (
            f"Price mismatch in {counted(len(wrong), 'period')}: {_place(table, row)} records "
            f"{table['price'].iloc[row]}, but its forecasts and shock give {computed}. "
            "The recorded prices were used. Export the data again if they were edited."
        )


def _in_doubt(economy: Economy, periods: pd.DataFrame) -> pd.DataFrame:
    """Where the price depends on the mean alone, most periods are cleared without their single forecasts."""
    if not isinstance(economy, Law) or type(economy).outcome is not Law.outcome:
        return periods
    inputs = (periods[name].tolist() for name in ("mean", "fundamental", "shock"))
    computed = np.fromiter(map(economy.price, *inputs, strict=True), dtype=float)
    return periods[(computed != periods["price"]) | periods["mean"].isna()]


def _settled_again(economy: Economy, table: pd.DataFrame, rows: range) -> Iterator[_Mismatch]:
    """One market, period by period. Each starts from the recorded past, so that an edit counts once."""
    series = {each.name: each.series for each in economy.outline.variables}
    forecasts: defaultdict[tuple[int, str], list[float | None]] = defaultdict(list)
    recorded: defaultdict[int, dict[str, tuple[int, float, float]]] = defaultdict(dict)
    columns = (table[name].array[rows.start : rows.stop].tolist() for name in _REPLAYED)
    for row, period, variable, forecast, price, shock in zip(rows, *columns, strict=True):
        recorded[period].setdefault(series.get(variable, PRICE), (row, price, shock))
        forecasts[period, variable].append(None if math.isnan(forecast) else forecast)
    past: dict[str, tuple[float, ...]] = dict.fromkeys(series.values(), ())
    means = economy.first_means()
    for period, known in sorted(recorded.items()):
        if known.keys() != past.keys():
            return  # some variables were left out of the table
        polls = {name: _poll(forecasts[period, name], means[name]) for name in series}
        values = economy.outcome(polls, Past(period, past), {name: known[name][2] for name in known})
        for name, (row, price, _) in known.items():
            if (computed := round(values[name], economy.outline.decimals[name])) != price:
                yield _Mismatch(row, computed)
        past = {name: (*past[name], known[name][1]) for name in past}
        means = {name: poll.mean for name, poll in polls.items()}


def _poll(forecasts: list[float | None], last_mean: float) -> Poll:
    is_empty = forecasts.count(None) == len(forecasts)
    return Poll.unanimous(last_mean, len(forecasts) or 1) if is_empty else Poll(forecasts)


def _wrong_points(table: pd.DataFrame, target_price: Array) -> Iterator[str]:
    forecast, names = table["forecast"].to_numpy(), ["market_kind", "law", "variable"]
    groups = group_numbers(table, names)
    # The price of a last period that is not in the table cannot be checked against.
    computed = np.where(np.isnan(forecast), 0.0, np.nan)
    for group, (kind, law, name) in enumerate(
        table[names].iloc[one_row_each(groups)].itertuples(index=False)
    ):
        economy = economy_of(kind, law)
        for variable in economy.outline.variables if economy else ():
            if variable.name == name:
                rows = (groups == group) & ~np.isnan(forecast + target_price)
                codes, errors = pd.factorize(np.abs(forecast[rows] - target_price[rows]))
                points = [variable.paid_by.points(0.0, each) for each in errors.tolist()]
                computed[rows] = np.array(points)[codes]
    if (wrong := np.abs(table["points"].to_numpy() - computed) > 1e-3).any():
        yield (
            f"Points mismatch in {counted(wrong.sum(), 'row')}: row {table.index[wrong].min()} does not hold "
            "the points that its forecast and price give. The recorded points were used."
        )


def _place(table: pd.DataFrame, row: int) -> str:
    return f"market {table['market'].iloc[row]}, period {table['period'].iloc[row]} (row {table.index[row]})"
