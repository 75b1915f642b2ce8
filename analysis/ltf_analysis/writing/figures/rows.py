"""What the figures with a row for each group of forecasters share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ltf_analysis.reading.cells import Array
from ltf_analysis.writing.figures.style import wrapped

MOST_ROWS = 36
_LETTERS = 46


class RowLabels:
    """The names of the rows, and the room in inches that they need."""

    def __init__(self, names: Sequence[str]) -> None:
        self._labels = [wrapped(name, _LETTERS) for name in names]
        lines = [label.split("\n") for label in self._labels]
        self.width = 0.2 + 0.052 * max(len(line) for each in lines for line in each)
        self.row_height = 0.27 if len(names) <= 10 or max(map(len, lines)) > 1 else 0.17

    def draw(self, axes: Sequence[Axes], rows: slice = slice(None)) -> None:
        """Row 0 is at the top. The labels stand to the left of the first of the axes."""
        labels = self._labels[rows]
        for ax in axes:
            ax.set_ylim(len(labels) - 0.4, -0.6)
            ax.yaxis.set_visible(False)
            ax.spines["left"].set_visible(False)
        for row, label in enumerate(labels):
            beside = axes[0].get_yaxis_transform()
            axes[0].text(-0.04, row, label, transform=beside, ha="right", va="center", size=6.5)


def spans(start: Array, end: Array, row: Array) -> list[Array]:
    """Horizontal lines, for a LineCollection."""
    return list(np.column_stack([start, row, end, row]).astype(float).reshape(-1, 2, 2))


def bars(start: Array, end: Array, row: Array, height: float) -> list[Array]:
    """Horizontal bars, for a PolyCollection."""
    top, bottom = row - height / 2, row + height / 2
    return list(np.column_stack([start, top, end, top, end, bottom, start, bottom]).reshape(-1, 4, 2))
