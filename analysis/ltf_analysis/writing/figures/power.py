"""Power against the number of markets."""

from itertools import cycle
from pathlib import Path

import pandas as pd
from matplotlib.ticker import PercentFormatter

from ltf_analysis.inference.measures import BETA, MEASURES
from ltf_analysis.power.designs import split_curves
from ltf_analysis.writing.figures import style
from ltf_analysis.writing.figures.saving import save_all

_COLOURS = (style.BLUE, style.VERMILION, style.GREEN, style.ORANGE, style.PURPLE, style.SKY)


def save_power_curves(table: pd.DataFrame, target: float, folder: Path) -> None:
    curves, differs = list(split_curves(table)), table["difference"].nunique() > 1
    with style.house_style():
        figure, (ax,) = style.panels(
            1, 1, 2.8, style.Margins(left=0.6, top=0.3, bottom=0.6 + 0.16 * len(curves))
        )
        for (title, rows), colour, marker in zip(curves, cycle(_COLOURS), cycle("os^DvpP")):
            parts = [title, *[f"difference {rows['difference'].iloc[0]:.3g}"] * differs]
            label = style.wrapped(", ".join(parts), 120, 1)
            ax.plot(rows["markets"], rows["power"], marker=marker, color=colour, markersize=4, label=label)
        ax.axhline(target, color=style.GREY, linewidth=0.7, linestyle=style.DASHED, zorder=1)
        measure = table["measure"].iloc[0]
        size = "" if differs else f" of {table['difference'].iloc[0]:.3g}"
        title = f"Chance of detecting a difference{size} in {'β' if measure == BETA else MEASURES[measure]}"
        ax.set_title(f"{title} (dashed: {target:.0%})", loc="left")
        ax.set(
            xlabel="Markets per treatment",
            ylabel="Power after Holm's correction",
            ylim=(0, 1.03),
            xticks=table["markets"].unique(),
        )
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        figure.legend(loc="lower left")
        save_all([(figure, [folder / "power"])])
