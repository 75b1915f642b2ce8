"""Tables for looking things up: each market, each seat, and what happened to them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ltf_analysis.inference.groups import in_reading_order
from ltf_analysis.results import Results
from ltf_analysis.writing.display.groups import span
from ltf_analysis.writing.display.names import Names, spaced
from ltf_analysis.writing.tables.numbers import ABSENT, out_of, p_value, percent, whole
from ltf_analysis.writing.tables.table import Column, Table, remarks, scaled, words

_DYNAMICS_NOTE = (
    "RD and RAD are the mean relative deviation from the fundamental and its absolute value. The common "
    "share is the part of the squared forecast error that is due to the mean forecast."
)


def _market(names: Names) -> list[Column]:
    return [words("Market", "market_name"), names.treatment_column()]


def _dynamics(rows: pd.DataFrame) -> list[Column]:
    return [
        Column("Learning ends", "learning_end", whole),
        Column("Converged after", "periods_to_convergence", whole),
        scaled("Mean", "mean_price", rows),
        scaled("Highest", "highest_price", rows),
        Column("RD", "relative_deviation", lambda value: percent(value, 1)),
        Column("RAD", "relative_absolute_deviation", lambda value: percent(value, 1)),
        Column("Bubble", "bubble", lambda value: ABSENT if pd.isna(value) else "yes" if value else "no"),
        scaled("Volatility", "price_change_sd", rows),
        scaled("Dispersion", "dispersion", rows),
        Column("Common share", "common_share"),
        Column("Seats estimated", ("estimated", "occupants"), out_of),
        Column("β full", "beta_full"),
    ]


def markets(results: Results, names: Names) -> Table:
    rows, keys = in_reading_order(results.markets), [*_market(names), *names.variable_column()]
    columns = [*keys, Column("Periods", "periods", whole), *_dynamics(rows)]
    return Table("markets", "Markets", rows, columns, _DYNAMICS_NOTE, len(keys))


def segments(results: Results, names: Names) -> Table:
    if results.segments.empty:
        return Table("segments", "", results.segments, [])
    rows = in_reading_order(results.segments)
    keys = [
        *_market(names),
        *names.variable_column(),
        Column("Periods", ("first_period", "last_period"), span),
    ]
    columns = [*keys, scaled("Fundamental", "fundamental", rows), *_dynamics(rows)]
    return Table("segments", "Markets between shifts", rows, columns, _DYNAMICS_NOTE, len(keys))


def seats(results: Results, names: Names) -> Table:
    rows = in_reading_order(results.estimates.assign(forecasters=results.seats["forecasters"]))
    keys = [*_market(names), *names.variable_column(), Column("Seat", "seat", str)]
    columns = [
        *keys,
        words("Forecaster", "forecasters"),
        Column("α1", "alpha1"),
        Column("α2", "alpha2"),
        Column("β", "beta"),
        Column("β full", "beta_full"),
        Column("n", "n", whole),
        Column("Serial corr. p", "autocorrelation_p", p_value),
        scaled("Mean absolute error", "mean_absolute_error", rows),
        Column("Points", "points", whole),
        words("Strategy", "strategy"),
        remarks("Note", "note"),
    ]
    note = "A coefficient of 0.00 was dropped as not significant; a dash means that the seat has no estimate."
    return Table("estimates", "Seats", rows, columns, note, len(keys))


def incidents(results: Results, names: Names) -> Table:
    """One row for all of a seat's incidents of one kind, so that a long absence does not fill the table."""
    keys = ["market_name", "treatment", "seat", "event"]
    rows = results.incidents.groupby(keys, sort=False, observed=True)["period"].unique().reset_index()
    columns = [
        *_market(names),
        Column("Seat", "seat", str),
        words("What", "event"),
        words("Periods", "period", _runs),
    ]
    note = (
        "A missing forecast is left out of the market's mean and of the seat's estimates. After a handover, "
        "each occupant is estimated on their own periods."
    )
    return Table("incidents", "Timeouts, skips and handovers", rows, columns, note)


def _runs(periods: Sequence[int]) -> str:
    """Such as "3, 7–9"."""
    ordered = np.sort(periods)
    return ", ".join(
        span(run[0], run[-1]) for run in np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    )


def interventions(results: Results, names: Names) -> Table:
    rows = _with_their_markets(results.data.interventions, results)
    columns = [
        words("Market", "market_name", lambda name: "whole session" if pd.isna(name) else name),
        Column("Period", "period", whole),
        Column("Seat", "seat", whole),
        words("What", "action", spaced),
        words("By", "by"),
    ]
    note = "Period 0 is before the start. The exported file adds the time and the reason."
    return Table("interventions", "What the experimenter and the server did", rows, columns, note)


def _with_their_markets(rows: pd.DataFrame, results: Results) -> pd.DataFrame:
    markets = results.markets.drop_duplicates("market").set_index("market")
    return rows.assign(**{name: rows["market"].map(markets[name]) for name in ("market_name", "treatment")})


def _answer(answer: object, status: str) -> str:
    return str(answer) if status == "ok" else "(no usable answer)"


def answers(results: Results, names: Names) -> Table:
    rows = _with_their_markets(results.data.answers, results)
    columns = [
        *_market(names),
        Column("Seat", "seat", str),
        words("Model", "model"),
        words("Question", "question_text"),
        words("Answer", ("answer", "status"), _answer),
    ]
    note = "Asked after the market. What a model says that it did need not be what it did."
    return Table("model_answers", "What the models answered", rows, columns, note)
