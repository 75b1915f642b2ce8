"""The prism of first-order heuristics: each seat as the point (alpha1, alpha2, beta)."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from ltf_analysis.estimation.first_order import TERMS
from ltf_analysis.inference.groups import GROUP
from ltf_analysis.reading.cells import counted
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, kind_name
from ltf_analysis.writing.figures.betas import describe_anchor_bias, with_settings
from ltf_analysis.writing.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Margins,
    Plate,
    columns_for,
    legend,
    panels,
    wrapped,
)

_PANELS = 9
_STEMS_UP_TO = 80
_PROJECTION = np.array([[1.0, -0.2], [-0.75, -0.36], [0.0, 0.8]])  # where each term's unit lands on the page
_LOW, _HIGH = np.array([-1.45, -1.4]), np.array([1.55, 1.3])
_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
_LABELS = [  # the point, its name, and where the name stands on the page
    ((1, 0, 0), "naive\nα1 = 1", (1.3, -1.0)),
    ((0, 1, 0), "obstinate\nα2 = 1", (-1.12, 0.05)),
    ((0, 0, 1), "trend following, β = 1", (0.0, 1.2)),
    ((0.5, 0.5, -1), "trend reversing, β = −1", (0.12, -1.32)),
]
_MARKERS: dict[str, dict[str, Any]] = {
    "positive": {"marker": "o", "color": "black"},
    "negative": {"marker": "^", "color": ORANGE},
}
_OTHER_MARKERS = (
    {"marker": "s", "color": BLUE},
    {"marker": "D", "color": GREEN},
    {"marker": "v", "color": GREY},
)


def prism(results: Results, names: Names) -> Iterator[Plate]:
    settings = with_settings(results, names).set_index(GROUP)["setting"]
    seats = results.seats.join(settings, on=GROUP).dropna(subset="beta")
    if seats.empty:
        return
    pooled = seats["setting"].nunique() > _PANELS
    if pooled:
        seats["setting"] = list(
            map(names.with_variable, seats["forecasters"], seats["variable"], strict=True)
        )
    groups = list(seats.groupby("setting"))
    shown, others = groups[:_PANELS], cycle(_OTHER_MARKERS)
    markers = {
        kind: _MARKERS.get(kind) or next(others)
        for kind in sorted(seats["market_kind"].unique(), reverse=True)
    }
    columns = columns_for(len(shown))
    margins = Margins(left=0.05, right=0.05, top=0.6, bottom=0.05, across=0.05, down=0.4)
    figure, axes = panels(len(shown), columns, {1: 3.6, 2: 3.0, 3: 2.05}[columns], margins)
    beyond = 0
    for ax, (name, group) in zip(axes, shown, strict=True):
        _frame(ax)
        ax.set_title(wrapped(f"{name} ({counted(len(group), 'seat')})", 114 // columns))
        for kind, marker in markers.items():
            beyond += _points(ax, group[group["market_kind"] == kind], marker, len(group))
    key = [
        Line2D([], [], linestyle="", markersize=4, label=wrapped(kind_name(kind), 24, 1), **markers[kind])
        for kind in markers
    ]
    if names.several_kinds:
        legend(figure, key[:6])
    caption = (
        "The shaded triangle is β = 0: fundamentalists lie at its far corner, and adaptive forecasters "
        "along its near edge. Height above it is trend following."
    )
    caption += describe_anchor_bias(results)
    caption += " Treatments are pooled by forecaster." * pooled
    caption += f" Shown are {_PANELS} of {len(groups)} forecasters." * (len(groups) > _PANELS)
    caption += f" Hollow marks at the edge: {counted(beyond, 'seat')} beyond it." * bool(beyond)
    yield Plate("prism", "The prism of first-order heuristics", caption, figure)


def _frame(ax: Axes) -> None:
    bottom, middle, top = (np.column_stack([_CORNERS, [beta] * 3]) @ _PROJECTION for beta in (-1, 0, 1))
    edges = [*(level[[0, 1, 2, 0]] for level in (bottom, middle, top)), *np.stack([bottom, top], axis=1)]
    ax.fill(*middle.T, color="#e8edf3", linewidth=0)
    ax.add_collection(LineCollection(edges, colors="#9aa3ad", linewidths=0.6, zorder=1))
    leaders = [np.array([np.array(point) @ _PROJECTION, place]) for point, _, place in _LABELS]
    ax.add_collection(LineCollection(leaders, colors="#9aa3ad", linewidths=0.4, linestyles=":", zorder=1))
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.8, "alpha": 0.85}
    for _, name, place in _LABELS:
        ax.text(*place, name, ha="center", va="center", size=6.5, color="#374151", zorder=5, bbox=backing)
    ax.set(xlim=(_LOW[0], _HIGH[0]), ylim=(_LOW[1], _HIGH[1]), aspect="equal")
    ax.set_axis_off()


def _points(ax: Axes, seats: pd.DataFrame, marker: dict[str, Any], crowd: int) -> int:
    """Returns how many of the seats fall outside the panel."""
    estimates = seats[list(TERMS)].to_numpy()
    points = estimates @ _PROJECTION
    inside = ((points >= _LOW) & (points <= _HIGH)).all(axis=1)
    if crowd <= _STEMS_UP_TO:
        stems = np.stack([points, estimates * [1, 1, 0] @ _PROJECTION], axis=1)[inside]
        ax.add_collection(LineCollection(list(stems), colors=marker["color"], linewidths=0.3, alpha=0.4))
    size, alpha = (4, 0.8) if crowd <= 300 else (2, 0.3)
    style: dict[str, Any] = marker | {"markersize": size, "alpha": alpha, "markeredgewidth": 0}
    ax.plot(*points[inside].T, linestyle="", rasterized=crowd > 1000, **style)
    pinned = points[~inside].clip(_LOW + 0.05, _HIGH - 0.05)
    style.update(fillstyle="none", markeredgewidth=0.6)
    ax.plot(*pinned.T, linestyle="", **style)
    return int((~inside).sum())
