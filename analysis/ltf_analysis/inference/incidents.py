"""incidents.csv: every forecast that is missing, and every seat that changed hands or was vacated."""

import numpy as np
import pandas as pd

from ltf_analysis.estimation.panel import first_rows, runs
from ltf_analysis.reading.cells import Array, codes_of
from ltf_analysis.reading.data import Data
from ltf_analysis.reading.tidy import NO_FORECAST

MISSING = (*NO_FORECAST, "missing")
HANDOVER = "handover"
DEPARTURES = {"dismiss": "dismissal", "drop": "dropout", "hand_over": HANDOVER}
"""The actions of interventions.csv that take a person off a seat, with their names as incidents."""

INCIDENTS = {
    "market": "The market",
    "market_name": "Short name of the market, as in the report",
    "treatment": "Label of the treatment",
    "period": "Period in which the forecast was due; or the first with a new occupant or a vacant seat",
    "seat": "Seat in the market",
    "occupant": "Who sat in the seat; after a handover, the new occupant",
    "event": (
        "timeout, skipped, invalid, missing (empty for no stated reason), handover, or the dismissal or "
        "dropout of a person whose seat then stayed vacant"
    ),
}


def list_departures(data: Data) -> pd.DataFrame:
    """Return the `period` and `event` of each person who left a running market, by market and seat."""
    rows = data.interventions.reindex(columns=["market", "seat", "period", "action"]).dropna()
    rows = rows[rows["action"].isin(list(DEPARTURES)) & (rows["period"] > 0)]
    rows = rows.assign(event=rows["action"].map(DEPARTURES)).drop_duplicates(["market", "seat"])
    return rows.set_index(["market", "seat"])[["period", "event"]]


def find_vacancies(data: Data) -> pd.Series:
    """Return the event that vacated the seat, for each row of `data.decisions` with a vacant seat.

    The record marks these rows as skipped, so only interventions.csv tells them from real skips.
    """
    table = data.decisions
    skipped = table.loc[(table["status"] == "skipped") & (table["seat_kind"] == "human")]
    departures = list_departures(data).reindex(pd.MultiIndex.from_frame(skipped[["market", "seat"]]))
    event, period = (departures[name].set_axis(skipped.index) for name in ("event", "period"))
    return event[(skipped["period"] >= period.astype(float)) & (event != HANDOVER)]


def find_missing_forecasts(data: Data, vacancies: pd.Series) -> Array:
    """Return by row of `data.decisions` whether an occupied seat gave no forecast."""
    return data.decisions["status"].isin(MISSING).to_numpy() & ~data.decisions.index.isin(vacancies.index)


def incident_table(data: Data) -> pd.DataFrame:
    """A seat answers all its variables at once, so each incident has one row however many there are."""
    table, vacancies = data.decisions, find_vacancies(data)
    seat = runs(codes_of(table["market"]), codes_of(table["variable"]), pd.factorize(table["seat"])[0])
    arrivals = np.setdiff1d(first_rows(runs(seat, codes_of(table["occupant"]))), first_rows(seat))
    missed = table[find_missing_forecasts(data, vacancies)]
    events = [
        table.iloc[arrivals].assign(event=HANDOVER),
        missed.assign(event=missed["status"].astype(str)),
        table.loc[vacancies.index].assign(event=vacancies).drop_duplicates(["market", "seat"]),
    ]
    rows = pd.concat([each[list(INCIDENTS)] for each in events]).drop_duplicates()
    rows = rows.sort_values(["market", "period", "seat"], kind="stable", ignore_index=True)
    return rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))
