"""The data behind the report's market browser, packed to keep the file small."""

import base64
import gzip
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ltf_analysis.estimation.panel import first_rows
from ltf_analysis.inference.groups import in_reading_order
from ltf_analysis.reading.cells import Array
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, capitalised
from ltf_analysis.writing.tables.numbers import digits_for

NUMBERS_BYTES = 5_000_000
REASONING_BYTES = 8_000_000
MOST_MARKETS = 2_000
_NAMING = ["number", "market_name", "treatment", "variable"]


def packed_markets(results: Results, names: Names) -> list[dict[str, str]]:
    """Names, numbers and reasoning for each market and variable, for as many as fit.

    Markets with an incident are taken first, and then every treatment's first before any treatment's second.
    """
    markets = in_reading_order(results.markets.assign(number=range(len(results.markets))))
    turn = markets.groupby(["treatment", "variable"]).cumcount()
    order = np.argsort(turn.mask(markets["market"].isin(results.incidents["market"]), -1), kind="stable")
    series, about = _Series(results), {name: capitalised(names.series(name)) for name in results.variables}
    packed: dict[Any, dict[str, str]] = {}
    numbers_left, reasoning_left = NUMBERS_BYTES, REASONING_BYTES
    for place, market in markets.iloc[order[:MOST_MARKETS]][_NAMING].to_dict("index").items():
        number, name = market["number"], market["market_name"]
        numbers = _pack(series.numbers(number) | {"series": about[market["variable"]]})
        if (numbers_left := numbers_left - len(numbers)) < 0 and packed:
            break
        label = names.with_variable(name, market["variable"])
        packed[place] = entry = {
            "name": name,
            "label": label,
            "treatment": names.treatment(market["treatment"]),
            "numbers": numbers,
        }
        if series.has_reasoning(number):
            reasoning = _pack(series.reasoning(number)) if reasoning_left > 0 else ""
            reasoning_left -= len(reasoning)
            entry["reasoning"] = reasoning if reasoning_left >= 0 else ""
    return [packed[place] for place in sorted(packed)]


def _pack(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _listed(values: Array) -> list[Any]:
    return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]


class _Series:
    """Slices of the whole table's arrays: a DataFrame for each market would take ten times as long."""

    def __init__(self, results: Results) -> None:
        panel, table = results.panel, results.decisions
        self._calendar = panel.calendar
        self._slots = np.append(first_rows(panel.markets()), len(panel.calendar.period))
        self._rows = np.append(first_rows(panel.occupant), len(table))
        first_slots = panel.calendar.slot[self._rows[:-1]]
        market_of_occupant = panel.markets()[first_slots]
        self._occupants = np.append(first_rows(market_of_occupant), len(results.seats))
        self._columns = {
            name: table[name].to_numpy() for name in ("period", "target_period", "forecast", "status")
        }
        self._said = table["reasoning"].to_numpy()
        is_rule = results.seats["seat_kind"] == "rule"
        who = results.seats["forecasters"].mask(is_rule, results.seats["model"] + " rule")
        seats = results.seats[["seat", "beta", "strategy", "note"]].assign(
            who=who.replace({"people": "person", "unlabelled seats": ""})
        )
        self._seats = seats.astype(object).where(pd.notna(seats), None).to_dict("records")

    def numbers(self, market: int) -> dict[str, Any]:
        calendar, slots = self._calendar, slice(*self._slots[market : market + 2])
        seats = [
            self._seats[occupant]
            | {name: self._columns[name][rows].tolist() for name in ("period", "target_period", "status")}
            | {"forecast": _listed(self._columns["forecast"][rows])}
            for occupant, rows in self._rows_by_occupant(market)
        ]
        prices = {
            "price": _listed(calendar.price[slots]),
            "fundamental": _listed(calendar.fundamental[slots]),
        }
        digits = max(digits_for(np.fmax.reduce(np.abs(calendar.price[slots]))), 2)
        return {"period": calendar.period[slots].tolist(), "seats": seats, "digits": digits} | prices

    def has_reasoning(self, market: int) -> bool:
        occupants = self._occupants[market : market + 2]
        start, end = self._rows[occupants].tolist()
        return bool(self._said[start:end].any())

    def reasoning(self, market: int) -> list[list[str]]:
        return [self._said[rows].tolist() for _, rows in self._rows_by_occupant(market)]

    def _rows_by_occupant(self, market: int) -> Iterator[tuple[int, slice]]:
        for occupant in range(*self._occupants[market : market + 2]):
            yield occupant, slice(*self._rows[occupant : occupant + 2])
