"""What the models said around a turning point of a market."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, Row, capitalised
from ltf_analysis.writing.figures.style import (
    BLUE,
    GREEN,
    NAVY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    WIDTH,
    Margins,
    Plate,
    legend,
    panels,
    round_ticks,
    wrapped,
)

_SEATS = list(zip((BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY), "os^DvP", strict=True))
_REACH = 3
_QUOTED = 3
_LINES = 6
_ROW_HEIGHT = 0.85


def turning_point(results: Results) -> tuple[Row, int] | None:
    """Of the periods with reasoning, the one with the largest swing into and out of a peak or trough."""
    calendar = results.panel.calendar
    spoken = np.bincount(calendar.slot, results.decisions["reasoning"] != "") > 0
    if not spoken.any():
        return None
    around = np.array([calendar.price_after(step) for step in range(-_REACH, _REACH + 1)]) - calendar.price
    turns = (around <= 0).all(axis=0) | (around >= 0).all(axis=0)
    before, after = np.abs(around[0]), np.abs(around[-1])
    smaller = np.minimum(before, after)
    swing = np.where(turns, smaller, 0.0)
    slot = np.where(spoken, swing, -1.0).argmax()
    return results.markets.iloc[results.panel.markets()[slot]].to_dict(), int(calendar.period[slot])


def narratives(results: Results, names: Names) -> Iterator[Plate]:
    chosen = turning_point(results)
    if chosen is None:
        return
    market, period = chosen
    rows = results.rows_of(market["market"], market["variable"])
    rows = rows[rows["period"].between(period - 2 * _REACH, period + 2 * _REACH)]
    all_speakers = rows.loc[rows["reasoning"] != "", "seat"].unique()
    speakers = all_speakers[: len(_SEATS)]
    quoted = [each for each in range(period, period + _QUOTED) if (rows["period"] == each).any()]
    figure, (ax,) = panels(1, 1, 2.0, Margins(top=0.5, bottom=0.8 + _ROW_HEIGHT * len(speakers)))
    _draw_window(ax, rows, speakers, quoted, capitalised(names.series(market["variable"])))
    legend(figure, ax.get_legend_handles_labels()[0])
    title = names.with_variable(
        f"{market['market_name']}, {names.treatment(market['treatment'])}", market["variable"]
    )
    ax.set_title(wrapped(title, 120, 1), loc="left")
    for row, (seat, style) in enumerate(zip(speakers, _SEATS, strict=False)):
        said = rows[(rows["seat"] == seat) & rows["period"].isin(quoted)]
        _quote(ax, said, style, top=_ROW_HEIGHT * (len(speakers) - row) + 0.22)
    caption = (
        f"Forecasts around period {period}, drawn at the period in which they were made, and the reasoning "
        "given in the shaded periods. The figure picks the largest turning point, if there is one. Long "
        "reasoning is cut here, and whole in Market by market."
    )
    if len(speakers) < len(all_speakers):
        caption += (
            f" Shown are the first {len(speakers)} of the {len(all_speakers)} seats that gave reasoning."
        )
    yield Plate("narratives", "Narratives around a turning point", caption, figure)


def _quote(ax: Axes, rows: pd.DataFrame, style: tuple[str, str], top: float) -> None:
    """One seat's words, side by side, `top` inches above the figure's lower edge."""
    (colour, marker), figure = style, ax.figure
    inches: dict[str, Any] = {"transform": figure.dpi_scale_trans, "clip_on": False}
    ax.plot(0.14, top - 0.05, marker, color=colour, markersize=5, scalex=False, scaley=False, **inches)
    for column, said in enumerate(rows.itertuples()):
        left = 0.3 + column * (WIDTH - 0.3) / _QUOTED
        forecast = "no forecast" if pd.isna(said.forecast) else f"{said.forecast:g}"
        heading = f"Seat {wrapped(str(said.seat), 10, 1)}, period {said.period}: {forecast}"
        figure.text(left, top, heading, va="top", size=7, color=NAVY, **inches)
        figure.text(left, top - 0.13, wrapped(str(said.reasoning), 50, _LINES), va="top", size=5.8, **inches)


def _draw_window(ax: Axes, rows: pd.DataFrame, speakers: np.ndarray, quoted: list[int], series: str) -> None:
    prices = rows.groupby("period")["price"].first()
    ax.axvspan(quoted[0] - 0.4, quoted[-1] + 0.4, color="#eef1f5", linewidth=0)
    ax.plot(prices.index, prices, color="black", linewidth=1.6, label=series, zorder=3)
    for seat, (colour, marker) in zip(speakers, _SEATS, strict=False):
        own, label = rows[rows["seat"] == seat], f"Seat {wrapped(str(seat), 10, 1)}"
        ax.plot(
            own["period"],
            own["forecast"],
            marker=marker,
            color=colour,
            markersize=3,
            linewidth=0.6,
            label=label,
        )
    ax.set(xlabel="Period", ylabel=series, xticks=round_ticks(ax.get_xlim(), 7, integer=True))
    ax.set_yticks(round_ticks(ax.get_ylim()))
