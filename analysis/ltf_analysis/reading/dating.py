"""When each forecast was made, and which period it is about."""

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import DataError, constant, counted, refuse, stacked
from ltf_analysis.reading.checks import KEYS
from ltf_analysis.reading.options import DATING_CHOICES, Dating
from ltf_analysis.reading.tidy import NOT_IN_TABLE, in_order

_PERIOD_KEYS = ["market", "variable", "period"]
_RESPONSE_NUMBERS = ("forecast", "points", "seconds", "reasoning_tokens")
_RESPONSE_TEXTS = ("reasoning", "thinking")


def without_unplayed_periods(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Leaves out the empty rows that many programs keep for the rounds after a market's end."""
    played = table["forecast"].notna() | table["price"].notna()
    if played.all():
        return table, []
    last = table["period"].where(played).groupby(table["market"], observed=True).transform("max")
    unplayed = ~(table["period"] <= last)
    if not unplayed.any():
        return table, []
    return table[~unplayed], [
        f"{counted(unplayed.sum(), 'row')} left out, which stand after the last period of their market and "
        f"hold no forecast and no price (first: row {table.index[unplayed].min()})."
    ]


def require_dating(source: str, dated_by: Dating | None) -> Dating:
    """Return `dated_by`. It has no default: a table does not reveal it, and every estimate depends on it."""
    if dated_by is None:
        raise DataError(
            f"{source} was not written by ltflab, so it needs --dated-by (in Python, dated_by). "
            f"{DATING_CHOICES}"
        )
    return dated_by


def apply_dating(source: str, table: pd.DataFrame, dated_by: Dating) -> tuple[pd.DataFrame, list[str]]:
    """Return the table with `period` as the period in which each forecast was made, and warnings.

    `target_period` is filled in. A `horizon` of NaN means 1, except for `Dating.TARGET`, which needs it.
    """
    if (is_invalid := table["horizon"] < 1).any():
        refuse(source, table.index[is_invalid], "the horizon is below 1. A forecast of the next price has 1.")
    lead = table["horizon"].fillna(1).astype(np.int64) - 1
    if dated_by is Dating.TARGET:
        _validate_target_dating(source, table)
        made_period = table["period"] - lead
    else:
        made_period = table["period"] + int(dated_by is Dating.OBSERVED)
        _validate_target_periods(source, table, made_period, dated_by)
    table = table.assign(target_period=table["target_period"].fillna(made_period + lead).astype(np.int64))
    if (made_period == table["period"]).all():
        return table, []
    return _move_forecasts(source, table, made_period)


def _validate_target_dating(source: str, table: pd.DataFrame) -> None:
    if table["horizon"].isna().any():
        raise DataError(
            f"{source}: --dated-by target needs the horizon. Add --set horizon=1 if a forecast of price t "
            "was made knowing price t - 1, or --set horizon=2 if it was made knowing only price t - 2."
        )
    if (is_invalid := (table["target_period"] - table["period"]).abs() > 0).any():
        message = (
            "target_period differs from period, so the table is not dated by target. "
            "Use --dated-by made or --dated-by observed."
        )
        refuse(source, table.index[is_invalid], message)


def _validate_target_periods(
    source: str, table: pd.DataFrame, made_period: pd.Series, dated_by: Dating
) -> None:
    """Refuse a column `target_period` that contradicts `dated_by` or the horizon."""
    if (is_invalid := table["target_period"] < made_period).any():
        message = (
            f"with --dated-by {dated_by}, target_period is a period whose price the seat already knew. "
            "Check --dated-by, or correct or drop the column."
        )
        refuse(source, table.index[is_invalid], message)
    if (is_invalid := (table["target_period"] == made_period) & (table["horizon"] > 1)).any():
        message = (
            f"with --dated-by {dated_by}, target_period implies horizon 1, but the market has horizon "
            f"{table['horizon'][is_invalid].iloc[0]:g}. If each row holds the forecast of its own price, "
            "use --dated-by target. If seats forecast the very next price, add --set horizon=1."
        )
        refuse(source, table.index[is_invalid], message)


def _move_forecasts(
    source: str, table: pd.DataFrame, made_period: pd.Series
) -> tuple[pd.DataFrame, list[str]]:
    """Move each forecast to `made_period`, adding rows as needed. Prices keep their periods.

    A forecast that was made outside its market's periods is dropped with a warning, since a row for it would
    lengthen the market by a period without a price.
    """
    moved = table.assign(period=made_period)
    moved_keys = pd.MultiIndex.from_frame(moved[list(KEYS)])
    if (is_duplicate := moved_keys.duplicated()).any():
        message = "by its horizon, this forecast was made in the same period as the seat's previous one."
        refuse(source, table.index[is_duplicate], f"{message} Give each seat one horizon.")
    periods = table.groupby("market", observed=True)["period"]
    is_in_range = made_period.between(periods.transform("min"), periods.transform("max")).to_numpy()
    is_vacated = ~pd.MultiIndex.from_frame(table[list(KEYS)]).isin(moved_keys)
    lead = table["target_period"] - made_period
    price_rows = _clear_responses(table.assign(target_period=table["period"] + lead)[is_vacated])
    result = in_order(stacked([_assign_period_values(moved[is_in_range], table), price_rows]))
    result = result[result["price"].notna() | result["forecast"].notna()]
    if (dropped_rows := table.index[~is_in_range & table["forecast"].notna()]).empty:
        return result, []
    timing = "after the last" if (made_period > table["period"]).any() else "before the first"
    return result, [
        f"{counted(len(dropped_rows), 'forecast')} left out, made {timing} period of the market "
        f"(first: row {dropped_rows.min()})."
    ]


def _assign_period_values(moved: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Give the `moved` rows the price and fundamental that `table` has for their new period.

    In a period that `table` lacks there is no price, and a row keeps the fundamental it was listed with.
    """
    by_period = table.groupby(_PERIOD_KEYS, observed=True)[["price", "fundamental"]].first()
    values = by_period.reindex(pd.MultiIndex.from_frame(moved[_PERIOD_KEYS]))
    fundamental = np.where(values["fundamental"].isna(), moved["fundamental"], values["fundamental"])
    return moved.assign(price=values["price"].to_numpy(), fundamental=fundamental)


def _clear_responses(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` as rows that hold only a price."""
    texts = dict.fromkeys(_RESPONSE_TEXTS, "") | {"status": NOT_IN_TABLE}
    return rows.assign(
        **dict.fromkeys(_RESPONSE_NUMBERS, np.nan),
        **{name: constant(text, rows.index) for name, text in texts.items()},
    )
