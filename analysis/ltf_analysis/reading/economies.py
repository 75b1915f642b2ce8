"""The parameters of each row's economy: the horizon, the allowed range and the fundamental."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import DataError, refuse
from ltf_analysis.reading.checks import group_numbers, one_row_each
from ltf_analysis.reading.options import ReadOptions
from ltf_market.economy import Economy
from ltf_market.errors import LtflabError
from ltf_market.laws import economy_from_columns
from ltf_market.own_economy import OwnEconomy


class _Facts(NamedTuple):
    horizon: float = np.nan
    low: float = np.nan
    high: float = np.nan
    first_high: float = np.nan


@lru_cache(maxsize=1024)
def economy_of(market_kind: str, law: str) -> Economy | None:
    """From the columns of decisions.csv, if they describe one. It runs no stored code."""
    try:
        return economy_from_columns(market_kind, law)
    except LtflabError:
        return None


def _facts(stored: Economy | None, market_kind: str, law: str, name: str) -> _Facts:
    economy = stored or economy_of(market_kind, law)
    # Of a kind that is not built in, only a manifest or the outline in format 2 says anything.
    if economy is None or (isinstance(economy, OwnEconomy) and not stored and '"outline"' not in law):
        return _Facts()
    variables = economy.outline.variables
    named = [
        each for each in variables if each.name == name.lower() or each.name == name or len(variables) == 1
    ]
    if not named:
        return _Facts(variables[0].horizon) if len({each.horizon for each in variables}) == 1 else _Facts()
    variable = named[0]
    return _Facts(variable.horizon, variable.low, variable.high, variable.highest(1))


def with_rules(table: pd.DataFrame, stored: Mapping[str, Economy], *, is_record: bool) -> pd.DataFrame:
    """Adds `horizon`, and to our own records the allowed range.

    Somebody else's market may have had another range. `stored` has a manifest's economies by treatment.
    """
    names = ["treatment", "market_kind", "law", "variable"]
    groups = group_numbers(table, names)
    distinct = table[names].iloc[one_row_each(groups)].itertuples(index=False)
    facts = pd.DataFrame([_facts(stored.get(label), *others) for label, *others in distinct], dtype=float)

    def by_row(name: str) -> pd.Series:
        return pd.Series(facts[name].to_numpy()[groups], table.index, copy=False)

    horizon = by_row("horizon")
    if is_record:
        highest = by_row("high").mask(table["period"] == 1, by_row("first_high"))
        table = table.assign(min_forecast=by_row("low"), max_forecast=highest)
    elif table["horizon"].notna().any():
        horizon = table["horizon"].fillna(horizon)
    return table.assign(horizon=horizon)


def assign_fundamental(
    source: str, table: pd.DataFrame, options: ReadOptions
) -> tuple[pd.DataFrame, list[str]]:
    """Return the table with its own fundamental or else that of `--fundamental`, and warnings."""
    fundamental = options.fundamental
    stated = table["fundamental"].notna()
    if stated.any():
        if not stated.all():
            refuse(
                source, table.index[~stated], "the fundamental is missing. Fill it in, or drop the column."
            )
        if fundamental is None or (table["fundamental"] == fundamental).all():
            return table, []
        return table, [
            f"The table states its own fundamental price, which was used in place of {fundamental:g}."
        ]
    if fundamental is None:
        if options.requires_fundamental:
            raise DataError(
                f"{source} has no column fundamental, and every estimate depends on it. Give it with "
                "--fundamental: it is the price at which correct forecasts would leave the market."
            )
        return table, []
    if table["variable"].nunique() > 1:
        raise DataError(
            f"{source} has several variables, so it needs a column fundamental in place of one value."
        )
    return table.assign(fundamental=fundamental), []
