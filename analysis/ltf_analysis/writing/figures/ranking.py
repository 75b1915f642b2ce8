"""Treatments and models by each main measure, with intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ltf_analysis.reading.cells import Array
from ltf_analysis.results import Results
from ltf_analysis.writing.display.groups import ranked
from ltf_analysis.writing.display.measures import PHRASING
from ltf_analysis.writing.display.names import Names, capitalised, kind_name
from ltf_analysis.writing.figures.rows import MOST_ROWS, RowLabels, spans
from ltf_analysis.writing.figures.style import BLUE, NAVY, WIDTH, Plate, padded, round_ticks, wrapped

_BLOCKS = 6
_HEADINGS, _ABOVE, _BELOW, _ACROSS = 0.3, 0.18, 0.28, 0.22  # inches at the top, and around each panel


def ranking(results: Results, names: Names) -> Iterator[Plate]:
    table, measures = ranked(results)
    if len(table) < 2 or not measures:
        return
    if "bubble" in measures and not table["bubble mean"].any():
        measures.remove("bubble")
    blocks = [rows for _, rows in table.groupby("block")][:_BLOCKS]
    blocks = [_spread_over(rows, MOST_ROWS // len(blocks)) for rows in blocks]
    labels = RowLabels([names.setting(row) for rows in blocks for row in rows.to_dict("records")])
    caption = "Means over markets, in the order of the first measure, with 95% intervals where they exist."
    if (shown := sum(map(len, blocks))) < len(table):
        caption += f" Shown are {shown} of {len(table):,} groups, from the first to the last."
    yield Plate("ranking", "Ranking", caption, _figure(blocks, measures, labels, names))


def _spread_over(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.iloc[np.unique(np.linspace(0, len(rows) - 1, most).round().astype(int))]


def _figure(blocks: list[pd.DataFrame], measures: list[str], labels: RowLabels, names: Names) -> Figure:
    """A block of rows for each market kind and variable. The blocks of one variable share their scales."""
    heights = [labels.row_height * len(rows) for rows in blocks]
    total = top = sum(heights) + len(blocks) * (_ABOVE + _BELOW) + _HEADINGS
    figure, step, first = Figure(figsize=(WIDTH, total)), (WIDTH - labels.width) / len(measures), 0
    lefts, every = labels.width + step * np.arange(len(measures)), pd.concat(blocks)
    for left, measure in zip(lefts, measures, strict=True):
        heading = wrapped(PHRASING[measure].heading, 12)
        figure.text((left + (step - _ACROSS) / 2) / WIDTH, 1 - _HEADINGS / total, heading, ha="center")
    top -= _HEADINGS
    for rows, height in zip(blocks, heights, strict=True):
        top -= _ABOVE + height
        kind, variable = rows[["market_kind", "variable"]].iloc[0]
        boxes = [(left / WIDTH, top / total, (step - _ACROSS) / WIDTH, height / total) for left in lefts]
        axes = [figure.add_axes(box) for box in boxes]
        for ax, measure in zip(axes, measures, strict=True):
            _draw(ax, _values(rows, measure), _values(every[every["variable"] == variable], measure))
        labels.draw(axes, slice(first, first + len(rows)))
        title = capitalised(names.with_variable(kind_name(kind), variable))
        figure.text(0.01, (top + height + 0.05) / total, wrapped(title, 80, 1), size=8)
        top, first = top - _BELOW, first + len(rows)
    return figure


def _values(rows: pd.DataFrame, measure: str) -> Array:
    """Means, lower ends and upper ends."""
    values = np.array([rows[f"{measure} {name}"] for name in ("mean", "low", "high")])
    return values * (100 if PHRASING[measure].in_percent else 1)


def _draw(ax: Axes, values: Array, on_same_scale: Array) -> None:
    (mean, low, high), place = values, np.arange(values.shape[1])
    limits = padded(np.fmin.reduce(on_same_scale.ravel()), np.fmax.reduce(on_same_scale.ravel()))
    guides = spans(np.full(len(place), limits[0]), np.full(len(place), limits[1]), place)
    ax.add_collection(LineCollection(guides, colors="#e8edf3", linewidths=0.6), autolim=False)
    ax.add_collection(LineCollection(spans(low, high, place), colors=BLUE, linewidths=1.2), autolim=False)
    ax.add_line(Line2D(mean, place, linestyle="", marker="o", markersize=3.2, color=NAVY))
    ticks = [] if np.isnan(mean).all() else round_ticks(limits, 3)
    ax.set(xticks=ticks[:: max(len(ticks) - 1, 1)], xlim=limits)
    ax.tick_params(labelsize=6)
