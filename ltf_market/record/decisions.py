"""decisions.csv: one row per market, period, seat and variable, the same however the market was hosted."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from ltf_market.disk import replacing
from ltf_market.errors import LtflabError
from ltf_market.laws import law_column
from ltf_market.limits import MAX_REPLY_BYTES
from ltf_market.settlement import Answer, Settlement
from ltf_market.study.model import Plan
from ltf_market.study.seats import LlmSeat, Seat
from ltf_market.variable import Variable

DECISIONS = "decisions.csv"
SERIES = "series.csv"

CODEBOOK = {
    "session": "ID of the run or live session",
    "market": "Session ID, treatment key and replication; unique across sessions",
    "treatment": "Market kind, seating and the settings that the study varies",
    "market_kind": "The economy: a built-in kind, or the name of the user's file",
    "period": "Period in which the forecast was made, from 1",
    "seat": "Seat in the market, from 1",
    "occupant": "Who sat in the seat; changes when the seat is handed over",
    "seat_kind": "human, llm or rule",
    "model": "Name of the language model or rule; empty for a person",
    "temperature": "Sampling temperature sent to the model; empty if none was sent",
    "memory": "Earlier exchanges (or messages) replayed to the model",
    "persona": "Persona given to the model",
    "forecast": "The forecast; empty unless status is ok",
    "target_period": "Period whose value the forecast is about",
    "status": "ok, timeout, skipped (by the experimenter) or invalid (no admissible reply in 3 attempts)",
    "price": "The price, or other series that the variable is about, in this row's period",
    "fundamental": "Fundamental value of that series in this row's period",
    "shock": "Random term of that series in this row's period",
    "n_forecasts": "Forecasts in this period's mean",
    "points": "Points for this forecast, unrounded; empty if the market ended before its target period",
    "seconds": "Time that the person or model took; empty for a rule",
    "reasoning": "The model's stated reasoning",
    "replication": "Number of the market within its treatment",
    "treatment_key": "Hash of the settings that shape behaviour",
    "law": "Settings of the economy that differ from its defaults, as JSON",
    "variable": "What is forecast: price, or the name of one of the economy's variables",
    "factors": "This treatment's values of the settings that the study varies, as JSON",
    "served_model": "The name under which the server answered",
    "thinking": "What the model thought before it replied, where the server shows it",
    "reasoning_tokens": "Tokens of that thinking, where the server counts them",
}
COLUMNS = tuple(CODEBOOK)
FORMAT_1_COLUMNS = COLUMNS[: COLUMNS.index("variable")]
SERIES_CODEBOOK = {
    "market": CODEBOOK["market"],
    "period": "Period, from 1",
    "series": "Something that the economy produces, whether it is forecast or only shown",
    "value": "Its value in this period",
}

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
# Where the list separator is a semicolon, a spreadsheet also starts a cell after one, or on a new line.
_FORMULA_WITHIN = re.compile(r'(?<=[;\t\r\n])(?=[ "]*[=+\-@])')
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")

NUMBER = re.compile(r"[+-]?[\d.]+(e[+-]?\d+)?")
"""A cell that is no formula, even with its sign."""
_LINE = csv.writer(SimpleNamespace(write=str))


def neutralise(text: str) -> str:
    """Text that a spreadsheet shows instead of running."""
    text = _FORMULA_WITHIN.sub("'", _CONTROL.sub("\ufffd", text))
    return "'" + text if _FORMULA.match(text) else text


class Occupant(NamedTuple):
    """Who holds a seat, from `first_period` on."""

    number: int
    seat: Seat
    first_period: int = 1

    @property
    def name(self) -> str:
        name = f"{self.seat.kind}-{self.number}"
        return name if self.first_period == 1 else f"{name}-from-{self.first_period}"


def market_id(session: str, plan: Plan) -> str:
    return f"{session}-{plan.key}"


def seat_columns(occupant: Occupant) -> tuple[object, ...]:
    """The columns from `seat` to `persona`."""
    seat = occupant.seat
    who = (occupant.number, occupant.name, seat.kind, "" if seat.kind == "human" else neutralise(seat.name))
    if not isinstance(seat, LlmSeat):
        return (*who, None, None, "")
    return (
        *who,
        None if seat.temperature == "default" else seat.temperature,
        seat.memory,
        neutralise(seat.persona),
    )


def decision_lines(
    session: str,
    plan: Plan,
    settlements: Sequence[Settlement],
    answers: Sequence[Sequence[Answer]],
    handovers: Iterable[Occupant] = (),
) -> Iterator[str]:
    """The rows of a market's settled periods, as CSV. `answers` goes by period, then by seat.

    Most cells are shared by many rows, and are formatted once: that halves the time of a large table.
    """
    treatment, variables, handovers = plan.treatment, plan.outline.variables, list(handovers)
    kind, law = neutralise(plan.economy.kind), neutralise(law_column(plan.economy))
    market = _cells(session, market_id(session, plan), neutralise(treatment.label), kind)
    design = _cells(plan.replication, neutralise(treatment.key), law)
    factors = neutralise(json.dumps(treatment.factors, separators=(",", ":"))) if treatment.factors else ""
    settings = [f"{design},{_cells(variable.name, factors)}" for variable in variables]
    seats = [_cells(*seat_columns(Occupant(number, seat))) for number, seat in enumerate(plan.seats, 1)]
    for period, given in enumerate(answers, 1):
        for new in handovers:
            if new.first_period == period:
                seats[new.number - 1] = _cells(*seat_columns(new))
        when = f"{market},{period}"
        outcomes = [_outcome(plan, settlements, period, variable) for variable in variables]
        for who, answer in zip(seats, given, strict=True):
            forecasts, status, seconds, reasoning, served, thinking, tokens = answer
            said = _cells(seconds, neutralise(reasoning)) if reasoning or seconds is not None else ","
            told = served or thinking or tokens is not None
            model = _cells(neutralise(served), neutralise(thinking), tokens) if told else ",,"
            for place, (points, target, actual, outcome) in enumerate(outcomes):
                forecast = forecasts[place] if forecasts else None
                earned = "" if actual is None else points(forecast, actual)
                yield (
                    f"{when},{who},{forecast if forecasts else ''},{target},{status},{outcome},{earned},"
                    f"{said},{settings[place]},{model}\r\n"
                )


def _outcome(
    plan: Plan, settlements: Sequence[Settlement], period: int, variable: Variable
) -> tuple[Callable[[float | None, float], float], int, float | None, str]:
    """The payoff, the target period, the value then if known, and the cells from `price` to `n_forecasts`."""
    series, target, now = variable.series, variable.target_period(period), settlements[period - 1]
    actual = settlements[target - 1].values[series] if target <= len(settlements) else None
    fundamental, shock = plan.treatment.fundamentals[series][period - 1], plan.shocks[series][period - 1]
    cells = f"{now.values[series]},{fundamental},{shock},{now.n_forecasts}"
    return variable.paid_by.points, target, actual, cells


def series_rows(session: str, plan: Plan, settlements: Sequence[Settlement]) -> Iterator[tuple[object, ...]]:
    """The rows of series.csv. An economy with one series has none, since decisions.csv holds it."""
    for period, settlement in enumerate(settlements if len(plan.outline.series) > 1 else (), 1):
        yield from ((market_id(session, plan), period, *entry) for entry in settlement.values.items())


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table whose text is already neutralised. The old file stays until the new one is whole."""
    with replacing(path) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(rows)


def as_line(cells: Iterable[object]) -> str:
    return _LINE.writerow(cells)


def _cells(*cells: object) -> str:
    """Two or more, as part of a line."""
    return as_line(cells).removesuffix("\r\n")


def cells_in(lines: Iterable[str]) -> Iterator[list[str]]:
    """A model's reasoning can be longer than the csv module allows by default."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_REPLY_BYTES))
    return csv.reader(lines)


def read_decisions(folder: Path) -> Iterator[dict[str, str]]:
    """The rows of a results folder's own decisions.csv, as text. Other people's tables need ltf_analysis."""
    path = folder / DECISIONS
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = cells_in(file)
        header = next(rows, [])
        if not set(FORMAT_1_COLUMNS) <= set(header):
            raise LtflabError(
                f"{path} is not as ltflab wrote it; a spreadsheet may have saved it again. Restore it, or "
                "move it elsewhere and rebuild it with `ltflab replay` (a live session: `ltflab export`)."
            )
        yield from (dict(zip(header, chain(row, repeat("")), strict=False)) for row in rows if row)
