"""What a finding has to own up to: seats that were left out of it, and noise that could pass for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.estimation.panel import Panel
from ltf_analysis.inference.groups import GROUP, mostly_estimated
from ltf_analysis.inference.measures import BETA, FROM_ESTIMATES, MEASURES, SPREAD
from ltf_analysis.reading.cells import Array, counted, some_of
from ltf_analysis.reading.data import Data

MOSTLY_MISSING = "most seats could not be estimated"
LEFT_OUT = "the seats left out could change this"
OUTLYING_PRICE = "an outlying price, which the warnings name, could change this"

_BIASES = {BETA: "beta_full_bias", SPREAD: "imprecision"}
_PILE = 0.02


class Side(NamedTuple):
    """The markets on one side of a test, as columns of `market_values`."""

    columns: dict[str, Array]

    @classmethod
    def of(cls, values: pd.DataFrame) -> Side:
        names = [*MEASURES, *_BIASES.values(), "span", "seats", "estimated", "session_code"]
        return cls({name: values[name].to_numpy() for name in names if name in values})

    @classmethod
    def concatenate(cls, sides: Sequence[Side]) -> Side:
        return cls(
            {name: np.concatenate([side.columns[name] for side in sides]) for name in sides[0].columns}
        )

    def where(self, markets: Array) -> Side:
        return Side({name: column[markets] for name, column in self.columns.items()})

    def mean(self, name: str) -> float:
        return float(np.nanmean(self.columns[name]))

    @property
    def left_out(self) -> int:
        return int((self.columns["seats"] - self.columns["estimated"]).sum())

    @property
    def share_left_out(self) -> float:
        return self.left_out / max(int(self.columns["seats"].sum()), 1)

    @property
    def mostly_estimated(self) -> bool:
        return mostly_estimated({name: self.columns[name].sum() for name in ("estimated", "seats")})


def reach(mean: Any, share_left_out: Any) -> tuple[Any, Any]:
    """How far down and up the seats left out could move a mean beta, if theirs lay anywhere from -1 to 1."""
    return share_left_out * np.maximum(mean + 1, 0), share_left_out * np.maximum(1 - mean, 0)


def join_notes(notes: Iterable[str]) -> str:
    return "; ".join(filter(None, notes))


def get_bias(measure: str, markets: Side) -> Array:
    """Return by market the allowance for bias in `measure`.

    Imprecise estimates have a biased beta_full and scatter more. Neither must pass for an effect.
    """
    return markets.columns[_BIASES[measure]] if measure in _BIASES else np.zeros(len(markets.columns["span"]))


def describe_left_out(low: Any, high: Any, measure: str, a: Side, b: Side, scale: float = 1) -> str:
    """Return `LEFT_OUT` if the seats without an estimate could move the interval across 0, else "".

    The interval from `low` to `high` is that of `scale` times the mean of `a` less the mean of `b`.
    """
    if measure not in FROM_ESTIMATES or not a.left_out + b.left_out:
        return ""
    (a_down, a_up), (b_down, b_up) = (_reach(side, measure) for side in (a, b))
    moves = (0, -scale * (a_down + b_up), scale * (a_up + b_down))
    conclusions = {(bool(low + move > 0), bool(high + move < 0)) for move in moves}
    return LEFT_OUT if len(conclusions) > 1 else ""


def _reach(side: Side, measure: str) -> tuple[float, float]:
    if measure == BETA:
        return reach(side.mean(BETA), side.share_left_out)
    # A pair with a seat that was left out could be as close as 0, or as far apart as opposite betas.
    pairs, spread = 1 - (1 - side.share_left_out) ** 2, side.mean(SPREAD)
    return pairs * spread, pairs * max(np.sqrt(2) - spread, 0)


def unstated_edges(decisions: pd.DataFrame) -> Iterator[str]:
    """Warnings, where a table states no range and its forecasts pile up at their highest or lowest value."""
    for column, word, extreme in (("max_forecast", "highest", "max"), ("min_forecast", "lowest", "min")):
        rows = decisions.loc[decisions[column].isna(), ["forecast", "fundamental", "seat"]]
        edge = rows["forecast"].agg(extreme)
        pile = rows[rows["forecast"] == edge]
        if len(pile) < max(_PILE * len(rows), 10) or pile["seat"].nunique() < 2:
            continue
        if (pile["fundamental"] != edge).all():
            yield (
                f"{len(pile):,} forecasts equal {edge:g}, the {word} of all, which can bias the estimates. "
                f"If that stands for no forecast, add --missing-value {edge:g}. If it was the edge of the "
                f"allowed range, leave them out of the fit with --set {column}={edge:g}."
            )


def describe_outliers(data: Data, panel: Panel, seats: pd.DataFrame, outlying_prices: Array) -> Iterator[str]:
    """Yield a warning for wild forecasts and one for outlying prices, with their effect on mean beta_full."""
    columns = ["market", "market_name", "seat", "period", "forecast", "price"]

    def list_rows(indices: Any, template: str) -> list[str]:
        rows = data.decisions.iloc[indices][columns].assign(row=data.source_rows[indices])
        # An external table's market has only its ID, such as 3, for a name.
        is_named = rows["market"].astype(str) != rows["market_name"].astype(str)
        rows["where"] = (
            rows["market_name"].astype(str).where(is_named, "market " + rows["market"].astype(str))
        )
        return [template.format_map(row) for row in rows.to_dict("records")]

    wild_rows = [row for rows in seats["wild_rows"] for row in rows]
    template = "{forecast:g} in {where}, seat {seat}, period {period} (row {row:.0f})"
    if forecasts := list_rows(wild_rows, template):
        yield (
            f"{counted(len(forecasts), 'wild forecast')}, far from the last price and from the other seats: "
            f"{some_of(forecasts)}. Such forecasts stay in the fit, and the notes in estimates.csv list them "
            f"all. {_describe_sensitivity(seats)}"
        )
    rows = np.flatnonzero(outlying_prices[panel.calendar.slot])
    rows = rows[np.unique(panel.calendar.slot[rows], return_index=True)[1]]
    if prices := list_rows(rows, "{price:g} in {where}, period {period} (row {row:.0f})"):
        yield (
            f"{counted(len(prices), 'outlying price')}, far from the forecasts, which did not react: "
            f"{some_of(prices)}. Such prices stay in the fit. {_describe_sensitivity(seats)} Correct a "
            "typing error in the table, or name a code for no value with --missing-value."
        )


def _describe_sensitivity(seats: pd.DataFrame) -> str:
    """Return a sentence on the group whose mean beta_full changes most when all outliers are removed."""
    means = seats.groupby([*GROUP, "span"])[["beta_full_without_outliers", BETA]].mean().groupby(GROUP).mean()
    change = (means["beta_full_without_outliers"] - means[BETA]).abs()
    if not change.max() >= 0.005:
        return "Without all outliers, no group's mean beta_full changes by 0.01."
    without, current = means.iloc[int(np.nanargmax(change))]
    largest = ", in the group where it changes most" * (len(means) > 1)
    return f"Without all outliers, mean beta_full is {without:z.2f} rather than {current:z.2f}{largest}."
