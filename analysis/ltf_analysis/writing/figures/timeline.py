"""Panels with periods along the bottom, and one market's outcome and forecasts in such a panel."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from ltf_analysis.writing.display.names import capitalised
from ltf_analysis.writing.figures.style import (
    DASHED,
    GREY,
    NAVY,
    ORANGE,
    SKY,
    VERMILION,
    padded,
    round_ticks,
    wrapped,
)

OUTCOME: dict[str, Any] = {"color": NAVY, "linewidth": 1.3}
FUNDAMENTAL: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": DASHED}
_FORECASTS: dict[str, dict[str, Any]] = {
    "Forecasts": {"color": ORANGE},
    "Bots beside people": {"color": SKY, "linestyle": (0, (2.5, 1))},
}
_MARK: dict[str, Any] = {
    "linestyle": "",
    "markersize": 4.5,
    "color": VERMILION,
    "zorder": 4,
    "clip_on": False,
}
_MARKS = {"Missing forecast": _MARK | {"marker": "x"}, "Handover": _MARK | {"marker": "^", "color": "black"}}


class Extent(NamedTuple):
    """What a panel must show. Panels of the same `family` get the same scale."""

    family: Hashable
    series: str
    periods: tuple[float, float]
    values: tuple[float, float]


def set_scales(axes: Sequence[Axes], extents: Sequence[Extent | None], columns: int) -> None:
    """Numbers stand only where the neighbour to the left, or below, does not already show them."""
    shown = [each for each in extents if each]
    periods = min(each.periods[0] for each in shown) - 0.7, max(each.periods[1] for each in shown) + 0.7
    for place, (ax, extent) in enumerate(zip(axes, extents, strict=True)):
        ax.set_xlim(periods)
        ax.xaxis.set_visible(place + columns >= len(axes))
        if ax.xaxis.get_visible():
            ax.set(xticks=round_ticks(periods, 6, integer=True), xlabel="Period")
        left = extents[place - 1] if place % columns else None
        ax.yaxis.set_visible(bool(extent) and not (extent and left and left.family == extent.family))
        if extent is None:
            ax.text(0.5, 0.5, "not run", ha="center", color=GREY, transform=ax.transAxes)
            continue
        family = np.array([each.values for each in shown if each.family == extent.family])
        ax.set_ylim(limits := padded(np.fmin.reduce(family[:, 0]), np.fmax.reduce(family[:, 1])))
        if ax.yaxis.get_visible():
            is_new = not left or left.series != extent.series
            ax.set(yticks=round_ticks(limits), ylabel=wrapped(capitalised(extent.series), 18, 1) * is_new)


def draw_market(ax: Axes, rows: pd.DataFrame, incidents: pd.DataFrame) -> tuple[Extent, set[str]]:
    """Returns what was drawn: its extent, with no family or series yet, and its entries for the legend."""
    by_period = rows.groupby("period")[["price", "fundamental"]].first()
    periods, (outcome, fundamental) = by_period.index.to_numpy(), by_period.to_numpy().T
    kinds = rows["seat_kind"].to_numpy()
    is_bot = ((kinds == "llm") | (kinds == "rule")) & (kinds == "human").any()
    drawn = set()
    points, seat = np.column_stack([rows["target_period"], rows["forecast"]]), rows["seat"].to_numpy()
    for (label, style), chosen in zip(_FORECASTS.items(), (~is_bot, is_bot), strict=True):
        if chosen.any():
            lines = _lines(points[chosen], seat[chosen])
            ax.add_collection(LineCollection(lines, linewidths=0.55, **style), autolim=False)
            drawn.add(label)
    ax.add_line(Line2D(periods, fundamental, drawstyle="steps-mid", **FUNDAMENTAL))
    ax.add_line(Line2D(periods, outcome, marker="." if len(periods) == 1 else "", **OUTCOME))
    is_handover = incidents["event"].to_numpy() == "handover"
    for (label, style), chosen in zip(_MARKS.items(), (~is_handover, is_handover), strict=True):
        if chosen.any():
            marked = by_period["price"].reindex(incidents.loc[chosen, "period"].unique())
            ax.add_line(Line2D(marked.index, marked, **style))
            drawn.add(label)
    informed = rows.loc[rows["period"] > periods[0], "forecast"]  # first guesses can lie anywhere
    return Extent("", "", (periods[0], periods[-1]), _view(by_period.to_numpy(), informed)), drawn


def key(outcome: str, drawn: set[str]) -> list[Line2D]:
    entries = {outcome: OUTCOME, "Fundamental": FUNDAMENTAL}
    entries |= {
        label: style | {"linewidth": 0.9} for label, style in (_FORECASTS | _MARKS).items() if label in drawn
    }
    return [Line2D([], [], label=label, **style) for label, style in entries.items()]


def _lines(points: np.ndarray, seat: np.ndarray) -> list[np.ndarray]:
    """One line per seat, broken wherever a forecast is missing."""
    return np.split(points, np.flatnonzero((seat[1:] != seat[:-1]) | (np.diff(points[:, 0]) != 1)) + 1)


def _view(outcomes: np.ndarray, forecasts: pd.Series) -> tuple[float, float]:
    """All outcomes, and as many forecasts as leave the outcomes readable."""
    low, high = np.nanmin(outcomes), np.nanmax(outcomes)
    reach = max(high - low, 0.05 * abs(high))
    lowest, highest = np.maximum(forecasts.min(), low - reach), np.minimum(forecasts.max(), high + reach)
    return np.fmin(low, lowest), np.fmax(high, highest)
