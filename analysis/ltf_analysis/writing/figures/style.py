"""What all figures share: type, colours and layout."""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

WIDTH = 7.2

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7"
NAVY, GREY = "#0b2f55", "#6b7280"

_SETTINGS: dict[Any, Any] = {
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-7, 8),
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "text.parse_math": False,  # labels come from users and models, and may hold dollar signs
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "ltflab",
    "svg.fonttype": "none",  # text stays text, which is smaller and shows any script
    "font.sans-serif": ["DejaVu Sans", "Arial"],
}
DASHED = (0, (4, 2))


class Plate(NamedTuple):
    """A figure with the name of its files and the words that go with it."""

    name: str
    title: str
    caption: str
    figure: Figure
    also_as: str = ""  # a second name for its files


class Margins(NamedTuple):
    """In inches. Fixed margins draw several times faster than matplotlib's layout engines."""

    left: float = 0.55
    right: float = 0.12
    top: float = 0.7
    bottom: float = 0.42
    across: float = 0.42
    down: float = 0.62


@contextmanager
def house_style() -> Iterator[None]:
    """Draw and save within this, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def columns_for(count: int) -> int:
    return {1: 1, 2: 2, 4: 2}.get(count, 3)


def panels(
    count: int, columns: int, height: float, margins: Margins, page: float = WIDTH
) -> tuple[Figure, list[Axes]]:
    """`count` axes of this height in inches, row by row."""
    rows = -(-count // columns)
    total = margins.top + rows * height + (rows - 1) * margins.down + margins.bottom
    width = (page - margins.left - margins.right - (columns - 1) * margins.across) / columns
    figure, axes = Figure(figsize=(page, total)), []
    for row, column in (divmod(place, columns) for place in range(count)):
        left = margins.left + column * (width + margins.across)
        bottom = total - margins.top - height - row * (height + margins.down)
        axes.append(figure.add_axes((left / page, bottom / total, width / page, height / total)))
    return figure, axes


def legend(figure: Figure, handles: Sequence[Any], columns: int = 7) -> None:
    figure.legend(
        handles=handles,
        loc="upper center",
        ncols=min(len(handles), columns),
        columnspacing=1.2,
        handletextpad=0.6,
    )


def round_ticks(limits: tuple[float, float], most: int = 4, *, integer: bool = False) -> list[float]:
    """Ticks fixed in advance: left to itself, matplotlib works them out anew each time it needs them."""
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=1 if integer else 2)
    return [tick for tick in locator.tick_values(*limits) if limits[0] <= tick <= limits[1]]


def padded(low: float, high: float) -> tuple[float, float]:
    """Limits of an axis for values from `low` to `high`, on any scale."""
    if math.isnan(low):
        return 0, 1
    margin = 0.06 * (high - low) if high - low > 1e-6 * abs(high) else 0.05 * abs(high) or 1
    return low - margin, high + margin


def wrapped(text: str, width: int, lines: int = 2) -> str:
    printable = "".join(each if each.isprintable() else " " for each in text[: 2 * width * lines])
    return textwrap.fill(printable, width, max_lines=lines, placeholder=" …")
