"""Grouping of markets by the path of their fundamental."""

import numpy as np
import pandas as pd

from ltf_analysis.estimation.panel import first_rows
from ltf_analysis.reading.cells import Array
from ltf_analysis.results import Results


class FundamentalPaths:
    """The fundamental path of each market and variable, indexed like `results.markets`."""

    def __init__(self, results: Results) -> None:
        calendar, starts = results.panel.calendar, first_rows(results.panel.markets())
        series = np.split(np.column_stack([calendar.period, calendar.fundamental]), starts[1:])
        self._codes = pd.factorize(np.array([values.tobytes() for values in series], dtype=object))[0]
        self._paths: list[dict[float, float]] = [
            dict(series[index].tolist()) for index in np.unique(self._codes, return_index=True)[1]
        ]

    def group_markets(self, numbers: Array, max_groups: int) -> list[tuple[str, Array]] | None:
        """Partition the markets `numbers` so that each group has one fundamental in every period.

        A market that ended early joins a group whose path it follows. Returns each group's description and
        boolean mask over `numbers`, or None if there are more than `max_groups`.
        """
        codes = self._codes[numbers]
        groups: list[tuple[dict[float, float], list[int]]] = []
        for code in sorted(np.unique(codes).tolist(), key=lambda code: -len(self._paths[code])):
            path = self._paths[code]
            for shared_path, members in groups:
                if all(shared_path.get(period, value) == value for period, value in path.items()):
                    shared_path.update(path)
                    members.append(code)
                    break
            else:
                groups.append((dict(path), [code]))
            if len(groups) > max_groups:
                return None
        groups.sort(key=lambda group: [value for _, value in sorted(group[0].items())])
        return [(_describe_path(path), np.isin(codes, members)) for path, members in groups]


def _describe_path(path: dict[float, float]) -> str:
    """Such as "fundamental 56, 41 from period 21"."""
    (_, first), *later = steps = sorted(path.items())
    shifts = [
        f", {value:.4g} from period {period:.0f}"
        for (period, value), (_, previous) in zip(later, steps, strict=False)
        if value != previous
    ]
    return f"fundamental {first:.4g}" + "".join(shifts[:2]) + ", …" * (len(shifts) > 2)
