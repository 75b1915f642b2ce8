"""The seats' strategies by treatment: box plots of beta, and the shares of the named strategies."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ltf_analysis.estimation.strategies import STRATEGIES
from ltf_analysis.inference.groups import GROUP, HUMAN_BETA
from ltf_analysis.reading.cells import Array, counted
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, capitalised, kind_name
from ltf_analysis.writing.figures import style
from ltf_analysis.writing.figures.rows import MOST_ROWS, RowLabels, bars, spans
from ltf_analysis.writing.figures.style import Margins, Plate, legend, panels, round_ticks, wrapped

_KINDS = 4
_DOTS_UP_TO = 60
_WIDEST = 3.0
_COUNTS = "Where seats are left out, the right margin gives those estimated, out of all."
_BOX: dict[str, Any] = {"facecolor": "#dcebf7", "edgecolor": style.NAVY, "linewidth": 0.6}
_MEAN: dict[str, Any] = {
    "marker": "D",
    "markersize": 3.2,
    "color": style.NAVY,
    "mfc": "white",
    "mew": 0.7,
    "ls": "",
}
_FULL_MEAN: dict[str, Any] = _MEAN | {
    "marker": "X",
    "markersize": 5.5,
    "color": style.GREEN,
    "mfc": style.GREEN,
    "mew": 0,
}
_HUMAN: dict[str, Any] = {"color": style.VERMILION, "linewidth": 1, "linestyle": style.DASHED}
_FILLS = (style.GREEN, "#f0e442", style.PURPLE, style.SKY, style.NAVY, style.VERMILION, "#d9dde3")


def with_settings(results: Results, names: Names) -> pd.DataFrame:
    """The treatment table with `setting`, the row that a group shares with its like in other market kinds."""
    groups = results.treatments
    rows = groups.to_dict("records")
    groups = groups.assign(setting=[names.with_variable(names.setting(row), row["variable"]) for row in rows])
    in_full = [
        names.with_variable(f"{row['treatment']}: {row['forecasters']}", row["variable"]) for row in rows
    ]
    return groups.assign(
        setting=np.where(groups.duplicated(["setting", "market_kind"]), in_full, groups["setting"])
    )


def _by_kind(groups: pd.DataFrame, top: float) -> tuple[Figure, list[tuple[Axes, str, pd.DataFrame]], str]:
    """A panel per market kind with its groups, each given the `row` of its setting; and what was cut."""
    settings, kinds = list(groups["setting"].unique()[:MOST_ROWS]), groups["market_kind"].unique()[:_KINDS]
    shown = groups[groups["setting"].isin(settings) & groups["market_kind"].isin(kinds)]
    shown, labels = shown.assign(row=shown["setting"].map(settings.index)), RowLabels(settings)
    margins = Margins(left=labels.width + 0.15, right=0.62, top=top, across=0.66)
    figure, axes = panels(len(kinds), len(kinds), labels.row_height * max(len(settings), 2.5), margins)
    labels.draw(axes)
    for ax, kind in zip(axes, kinds, strict=True):
        ax.set_title(wrapped(capitalised(kind_name(kind)), 24, 1))
    cut = f" Shown are {len(shown)} of {len(groups):,} groups." if len(shown) < len(groups) else ""
    return (
        figure,
        [(ax, kind, shown[shown["market_kind"] == kind]) for ax, kind in zip(axes, kinds, strict=True)],
        cut,
    )


def _count_left_out(ax: Axes, groups: pd.DataFrame, estimated: list[int]) -> None:
    for row, count, seats in zip(groups["row"], estimated, groups["seats"], strict=True):
        if count < seats:
            beside = ax.get_yaxis_transform()
            ax.text(1.02, row, f"{count}/{seats}", transform=beside, va="center", size=6, color=style.GREY)


def describe_anchor_bias(results: Results) -> str:
    """Return a sentence for the caption of a figure of the published estimates, or "" if none is biased."""
    biased_count = int(results.treatments["anchor_mistaken"].sum())
    return (
        f" In {counted(biased_count, 'group')}, an anchor other than the fundamental biases these estimates: "
        "read β full instead."
    ) * bool(biased_count)


def boxes(results: Results, names: Names) -> Iterator[Plate]:
    groups = with_settings(results, names)
    for name, phase in (("beta", "removed"), ("beta-learning-kept", "kept")):
        yield _boxes(results, groups, name, phase)


def _boxes(results: Results, groups: pd.DataFrame, name: str, phase: str) -> Plate:
    betas, seats_of = results.seats[f"beta_learning_{phase}"].to_numpy(), results.seats.groupby(GROUP).indices
    figure, kinds, cut = _by_kind(groups, top=0.55)
    # The exported figure has no caption, so it must itself show where the published equation is biased.
    is_biased = groups["anchor_mistaken"] & (results.keep_learning == (phase == "kept"))
    full_means = groups["beta_full"].where(is_biased)
    every = np.append(betas[~np.isnan(betas)], full_means.dropna())
    limits = max(every.min(initial=-0.25), -_WIDEST) - 0.1, min(every.max(initial=1), _WIDEST) + 0.1
    for ax, kind, own in kinds:
        ax.add_line(Line2D(full_means[own.index], own["row"], zorder=7, **_FULL_MEAN))
        samples = [betas[seats_of[tuple(key)]] for key in own[GROUP].to_numpy()]
        samples = [sample[~np.isnan(sample)] for sample in samples]
        _count_left_out(ax, own, list(map(len, samples)))
        _draw_boxes(ax, {row: sample for row, sample in zip(own["row"], samples, strict=True) if len(sample)})
        if kind in HUMAN_BETA:
            ax.axvline(HUMAN_BETA[kind], zorder=1, **_HUMAN)
        ax.set(xticks=round_ticks(limits, 5), xlim=limits, xlabel="β")
    key = [Patch(label="Quartiles and median", **_BOX), Line2D([], [], label="Mean", **_MEAN)]
    if any(kind in HUMAN_BETA for _, kind, _ in kinds):
        key.append(Line2D([], [], label="Published human mean", **_HUMAN))
    if is_biased.any():
        key.append(Line2D([], [], label="Mean with own anchor", **_FULL_MEAN))
    legend(figure, key)
    caption = "Each seat's β after dropping insignificant terms. Whiskers reach 1.5 interquartile ranges."
    caption += f"{describe_anchor_bias(results)} {_COUNTS}{cut}"
    if beyond := int(((every < limits[0]) | (every > limits[1])).sum()):
        caption += f" Beyond the axis: {counted(beyond, 'estimate')}."
    return Plate(name, f"Trend following, learning phase {phase}", caption, figure)


def _draw_boxes(ax: Axes, samples: dict[int, Array]) -> None:
    if not samples:
        ax.text(0.5, 0.5, "no estimates", transform=ax.transAxes, ha="center", color=style.GREY)
        return
    box, row = pd.DataFrame(boxplot_stats(list(samples.values()))), np.array(list(samples))
    whiskers = spans(box["whislo"].to_numpy(), box["whishi"].to_numpy(), row)
    ax.add_collection(LineCollection(whiskers, colors=style.NAVY, linewidths=0.6, zorder=2), autolim=False)
    quartiles = bars(box["q1"].to_numpy(), box["q3"].to_numpy(), row, 0.6)
    ax.add_collection(PolyCollection(quartiles, zorder=3, **_BOX), autolim=False)
    medians = bars(box["med"].to_numpy(), box["med"].to_numpy(), row, 0.6)
    ax.add_collection(PolyCollection(medians, zorder=5, color=style.NAVY, linewidth=1.4), autolim=False)
    dots = [
        sample if len(sample) <= _DOTS_UP_TO else np.unique(outliers.round(2))
        for sample, outliers in zip(samples.values(), box["fliers"], strict=True)
    ]
    heights = np.repeat(row, list(map(len, dots)))
    offsets = (np.arange(len(heights)) * 0.618 % 1 - 0.5) * 0.4  # spread evenly, the same on every run
    ax.add_line(
        Line2D(
            np.concatenate(dots),
            heights + offsets,
            marker=".",
            ls="",
            color=style.BLUE,
            ms=3,
            mew=0,
            zorder=4,
        )
    )
    ax.add_line(Line2D(box["mean"], row, zorder=6, **_MEAN))


def strategies(results: Results, names: Names) -> Iterator[Plate]:
    if not results.treatments["estimated"].any():
        return
    figure, kinds, cut = _by_kind(with_settings(results, names), top=0.68)
    columns = [f"share_{name.replace(' ', '_')}" for name in STRATEGIES]
    for ax, _, groups in kinds:
        shares, row = groups[columns].fillna(0).to_numpy(), groups["row"].to_numpy()
        for share, end, colour in zip(shares.T, shares.cumsum(axis=1).T, _FILLS, strict=True):
            pieces = bars((end - share)[share > 0], end[share > 0], row[share > 0], 0.7)
            ax.add_collection(
                PolyCollection(pieces, facecolor=colour, edgecolor="white", linewidth=0.5), autolim=False
            )
        _count_left_out(ax, groups, groups["estimated"].tolist())
        ax.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
        ax.set(xlim=(0, 1), xlabel="Share of estimated seats")
    used = zip(STRATEGIES, _FILLS, results.treatments[columns].any(), strict=True)
    legend(
        figure, [Patch(label=name.capitalize(), color=colour) for name, colour, is_used in used if is_used], 4
    )
    yield Plate(
        "strategies",
        "Strategies",
        f"The named strategy nearest to each seat's estimates. {_COUNTS}{cut}",
        figure,
    )
