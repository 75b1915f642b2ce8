"""Recorded seats, and what they knew."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from ltf_analysis.reading.cells import counted
from ltf_market.errors import LtflabError, StudyError
from ltf_market.settlement import Settlement, seat_views
from ltf_market.study.model import Plan
from ltf_market.view import Views


class History(NamedTuple):
    """One recorded seat. The lists run from period 1 to the one before its market's last forecast."""

    market: str
    number: int  # its place among the market's seats, from 1
    outcomes: dict[str, list[float]]  # by variable, the values of its series
    others: dict[str, list[float]]  # by series, from series.csv
    forecasts: dict[str, list[float | None]]  # by variable
    rows: pd.DataFrame  # the forecasts to shadow


def unbroken(decisions: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows whose history is whole, with periods counted from their market's first price; and warnings."""
    known = decisions.groupby(["market", "period", "variable"], observed=True)["price"].count().gt(0)
    priced = known.groupby(["market", "period"], observed=True).all().loc[lambda each: each].reset_index()
    priced = priced[priced["period"] > 0]
    by_market = priced.groupby("market", observed=True)["period"]
    first = by_market.min()
    in_a_row = priced[priced["period"] == by_market.transform("min") + by_market.cumcount()]
    gap = in_a_row.groupby("market", observed=True)["period"].max() + 1
    start, end = (decisions["market"].map(each).astype(float) for each in (first, gap))
    warnings = []
    if len(late := first[first > 1]):
        warnings.append(
            f"The prices start late in {counted(len(late), 'market')} ({late.index[0]}: period "
            f"{late.iloc[0]}). Bots are told that this is period 1, so they may know less than the seats did."
        )
    if len(cut := decisions[~(decisions["period"] <= end) & decisions["forecast"].notna()]):
        warnings.append(
            f"Left out: {counted(len(cut), 'forecast')} made after a period without a price, as in market "
            f"{cut['market'].iloc[0]}. Their history is not whole."
        )
    rows = decisions[decisions["period"].between(start, end)]
    shift = start[rows.index].astype(int) - 1
    return rows.assign(period=rows["period"] - shift, target_period=rows["target_period"] - shift), warnings


def histories(decisions: pd.DataFrame, all_series: pd.DataFrame, *, all_seats: bool) -> Iterator[History]:
    """`decisions` are `unbroken`. Period 1 is left out: it has no history to respond to."""
    people = decisions["seat_kind"] == "human"
    wanted = (
        (people | all_seats | (not people.any())) & decisions["forecast"].notna() & (decisions["period"] > 1)
    )
    series = dict(iter(all_series.groupby("market"))) if len(all_series) else {}
    for market, rows in decisions.assign(wanted=wanted).groupby("market", observed=True):
        if not rows["wanted"].any():
            continue
        periods = range(1, int(rows.loc[rows["wanted"], "period"].max()))
        outcomes = _whole(str(market), rows, "variable", "price", periods)
        others = _whole(str(market), series[market], "series", "value", periods) if market in series else {}
        for number, (_, seat) in enumerate(rows.groupby("seat", observed=True), 1):
            if seat["wanted"].any():
                forecasts = _own_forecasts(seat, list(outcomes), periods)
                yield History(str(market), number, outcomes, others, forecasts, seat[seat["wanted"]])


def _whole(market: str, rows: pd.DataFrame, name: str, value: str, periods: range) -> dict[str, list[float]]:
    known = rows.groupby(["period", name], observed=True)[value].first().unstack().reindex(periods)
    if (gaps := known.isna().any(axis=1)).any():
        raise LtflabError(
            f"Market {market} lacks a {name} in period {gaps.idxmax()}, so its seats' histories are not "
            "whole. Add it, or leave the market out."
        )
    return {str(column): known[column].tolist() for column in known}


def _own_forecasts(seat: pd.DataFrame, variables: list[str], periods: range) -> dict[str, list[float | None]]:
    rows = zip(*(seat[name].tolist() for name in ("variable", "period", "forecast")), strict=True)
    given = {(variable, period): forecast for variable, period, forecast in rows if not math.isnan(forecast)}
    return {variable: [given.get((variable, period)) for period in periods] for variable in variables}


def recorded_variables(history: History, plan: Plan) -> list[str]:
    """The data's name for each variable of the plan's economy. A single variable needs no matching name."""
    recorded, wanted = list(history.outcomes), [each.name for each in plan.outline.variables]
    if len(recorded) == len(wanted) == 1:
        return recorded
    if set(recorded) != set(wanted):
        raise StudyError(
            f"Market {history.market} has forecasts of {', '.join(recorded)}, but a {plan.economy.kind} "
            f"market asks for {', '.join(wanted)}. Change the study's kind, or the data's column variable."
        )
    return wanted


def last_views(history: History, plan: Plan) -> Views:
    """What the seat knew at the end. `as_of` turns it back to any period."""
    names = recorded_variables(history, plan)
    pairs = zip(plan.outline.variables, names, strict=True)
    series = history.others | {variable.series: history.outcomes[name] for variable, name in pairs}
    if absent := [name for name in plan.outline.series if name not in series]:
        raise LtflabError(
            f"Seats in a {plan.economy.kind} market also see {absent[0]}, which the data for market "
            f"{history.market} lack. Give the results folder, with its series.csv."
        )
    by_period = zip(*series.values(), strict=True)
    settlements = [Settlement(dict(zip(series, values, strict=True)), 0, {}) for values in by_period]
    seat = history.rows["seat"].tolist()[0]  # news can differ between seats
    forecasts = list(zip(*(history.forecasts[name] for name in names), strict=True))
    return seat_views(plan, seat if isinstance(seat, int) else history.number, settlements, forecasts)
