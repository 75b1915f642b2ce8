"""Progress on standard error: a bar in a terminal or notebook, a line now and then in a log."""

import time

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bar

SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self, total: int, unit: str = "forecasts") -> None:
        self.done, self._total, self._unit = 0, total, unit
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._drawn = self._console.is_terminal or self._console.is_jupyter
        columns = (BarColumn(), MofNCompleteColumn(), unit, TimeRemainingColumn())
        self._bar = Bar(
            *columns,
            TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("", total=total)
        self._last_line = time.monotonic()
        self._said: set[str] = set()

    def __enter__(self) -> Progress:
        if self._drawn:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._bar.stop()

    def advance(self, count: int) -> None:
        self.done += count
        self.show()

    def show(self, status: str = "") -> None:
        self._bar.update(self._task, completed=self.done, description=status)
        if not self._drawn and time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._console.print(f"{self.done:,} of {self._total:,} {self._unit}. {status}")

    def say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._console.print(text)
