"""estimates.csv: each occupant's estimates, strategy, accuracy and earnings."""

import numpy as np
import pandas as pd

from ltf_analysis.estimation.first_order import TERMS, Sample, estimate
from ltf_analysis.estimation.history import History
from ltf_analysis.estimation.nearness import fundamental_band
from ltf_analysis.estimation.outliers import find_wild_forecasts
from ltf_analysis.estimation.panel import Panel, first_rows, numbers_in, runs
from ltf_analysis.estimation.specification import T_COLUMNS
from ltf_analysis.estimation.strategies import nearest_strategy
from ltf_analysis.reading.cells import Array, counted
from ltf_analysis.tables import ESTIMATES

COEFFICIENTS = [*TERMS, *(f"{term}_full" for term in TERMS), "beta_no_intercept", "intercept", "anchor"]
UNPUBLISHED = ["span", "has_own_anchor", "residual_df", "wild_rows", "beta_full_without_outliers", *T_COLUMNS]


def seat_measures(panel: Panel, spans: Array, *, keep_learning: bool) -> pd.DataFrame:
    """One row per occupant and span, with the numbers that `market_values` needs and no labels."""
    past, sample = _sample(panel, spans)
    estimates = estimate(past, sample, keep_learning=keep_learning, diagnose=False)
    return identified_only(estimates.join(_accuracy(panel, spans, sample.occupant)))


def seat_table(
    panel: Panel, spans: Array, departures: pd.DataFrame, outlying_prices: Array, *, keep_learning: bool
) -> pd.DataFrame:
    """The columns of estimates.csv, then those of `UNPUBLISHED`.

    `departures` is from `list_departures`, and `outlying_prices` from `find_outlying_prices`.
    """
    past, sample = _sample(panel, spans)
    removed, kept = (
        estimate(past, sample, keep_learning=keep, diagnose=keep == keep_learning) for keep in (False, True)
    )
    estimates, occupant = kept if keep_learning else removed, sample.occupant
    rows = first_rows(occupant)
    table = pd.concat([described(panel, rows), estimates, _accuracy(panel, spans, occupant)], axis=1).assign(
        strategy=nearest_strategy(
            estimates, past.fundamental[rows], fundamental_band(panel)[past.slot[rows]]
        ),
        beta_learning_removed=removed["beta"].where(removed["identified"]),
        beta_learning_kept=kept["beta"].where(kept["identified"]),
        at_edge=np.bincount(occupant[past.at_edge], minlength=len(rows)),
        at_shift=np.bincount(occupant[past.at_shift], minlength=len(rows)),
    )
    table["standin"] = _find_standins(table, departures)
    table = _add_outlier_columns(table, panel, past, sample, outlying_prices, keep_learning)
    return table[[*ESTIMATES, *UNPUBLISHED]]


def _find_standins(seats: pd.DataFrame, departures: pd.DataFrame) -> pd.Series:
    """Return by row of `seats` whether it is a bot that took over a person's seat."""
    keys = [seats["market"], seats["variable"], seats["seat"]]
    follows_person = (seats["seat_kind"] == "human").groupby(keys).cummax()
    # After a handover in period 1 the person has no row, so only `departures` shows it.
    was_vacated = pd.MultiIndex.from_frame(seats[["market", "seat"]]).isin(departures.index)
    return seats["seat_kind"].isin(["llm", "rule"]) & (follows_person | was_vacated)


def _add_outlier_columns(
    seats: pd.DataFrame,
    panel: Panel,
    past: History,
    sample: Sample,
    outlying_prices: Array,
    keep_learning: bool,
) -> pd.DataFrame:
    """Add the rows of each occupant's wild forecasts, and its beta_full with all outliers missing."""
    wild = find_wild_forecasts(panel, past, keep_learning=keep_learning)
    rows: list[tuple[int, ...]] = [()] * len(seats)
    for row in np.flatnonzero(wild).tolist():
        rows[sample.occupant[row]] += (row,)
    beta, notes = seats["beta_full"].where(seats["identified"]), seats["note"].tolist()
    affected = wild | (panel.earlier(wild) == 1) if wild.any() else wild
    if outlying_prices.any():
        is_lag = [panel.calendar.shift_values(outlying_prices, -lag) == 1 for lag in (1, 2)]
        affected = affected | np.any(is_lag, axis=0)[past.slot]
    if affected.any():
        in_affected_span = np.isin(past.spans, past.spans[past.slot[affected]])[past.slot]
        rest = sample._replace(level=np.where(in_affected_span & ~affected, sample.level, np.nan))
        again = estimate(past, rest, keep_learning=keep_learning, diagnose=False)
        beta = beta.mask(
            in_affected_span[first_rows(sample.occupant)], again["beta_full"].where(again["identified"])
        )
    for seat in np.unique(sample.occupant[wild]):
        periods = ", ".join(str(past.period[row]) for row in rows[seat])
        remark = f"{counted(len(rows[seat]), 'wild forecast')} (period {periods})"
        notes[seat] = "; ".join(filter(None, [notes[seat], remark]))
    return seats.assign(note=notes, wild_rows=pd.Series(rows), beta_full_without_outliers=beta)


def identified_only(seats: pd.DataFrame) -> pd.DataFrame:
    """Every seat, but without the coefficients that have to stay out of means."""
    return seats.assign(**{name: seats[name].where(seats["identified"]) for name in COEFFICIENTS})


def described(panel: Panel, rows: Array) -> pd.DataFrame:
    """Who and where these rows of the table are, as plain columns."""
    where = ["market", "market_name", "variable", "session", "treatment", "market_kind", "law"]
    who = ["seat", "occupant", "seat_kind", "model", "temperature", "memory", "persona"]
    chosen = panel.table[[*where, *who]].iloc[rows].reset_index(drop=True)
    texts = dict.fromkeys(chosen.select_dtypes("category"), str)
    return chosen.astype(texts | {"memory": "Int64"})


def _sample(panel: Panel, spans: Array) -> tuple[History, Sample]:
    past = History(panel, spans)
    return past, Sample.of(past, runs(panel.occupant, spans[panel.calendar.slot]))


def _accuracy(panel: Panel, spans: Array, occupant: Array) -> pd.DataFrame:
    error, table = panel.error, panel.table
    rows = {
        "absolute": np.abs(error),
        "squared": error**2,
        "forecast": table["forecast"].to_numpy(),
        "points": numbers_in(table, "points"),
    }
    # The experimenter causes a skip, and so the zero points of a vacant seat; a timeout is the occupant's.
    is_skipped = (table["status"] == "skipped").to_numpy() if "status" in table else False
    rows["earnings"] = np.where(is_skipped, np.nan, rows["points"])
    by_occupant = pd.DataFrame(rows, copy=False).groupby(occupant)
    given, points = by_occupant["forecast"].count(), by_occupant["points"].sum(min_count=1)
    return pd.DataFrame(
        {
            "forecasts": given,
            "missing": by_occupant.size() - given,
            "mean_absolute_error": by_occupant["absolute"].mean(),
            "root_mean_squared_error": by_occupant["squared"].mean() ** 0.5,
            "points": points,
            "earnings": by_occupant["earnings"].mean(),
            "span": spans[panel.calendar.slot[first_rows(occupant)]],
        }
    )
