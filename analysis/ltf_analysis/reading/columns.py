"""Which column of a table is which: letter case and spacing do not matter, and `--column` renames."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ltf_analysis.reading.cells import Cells, DataError, combined, plain, shortened
from ltf_analysis.reading.options import ReadOptions
from ltf_analysis.reading.otree_exports import PARTICIPANT_COLUMN, explain_other_export, is_otree_export
from ltf_market.record.decisions import COLUMNS as RECORDED

REQUIRED = ("market", "seat", "period", "forecast", "price")
RANGE = ("min_forecast", "max_forecast")
COLUMNS = (*RECORDED, *RANGE)
WHOLE_NUMBERS = (
    "period",
    "target_period",
    "horizon",
    "n_forecasts",
    "replication",
    "memory",
    "reasoning_tokens",
)
NUMBERS = (
    *WHOLE_NUMBERS,
    *RANGE,
    *("forecast", "price", "fundamental", "shock", "points", "seconds", "temperature"),
)
KNOWN = (*COLUMNS, "horizon")

_CONSTANT_KEYS = ("market", "seat")  # the required columns that --set can supply
_ONLY_IN_RECORDS = ("shock", "n_forecasts", "law", "treatment_key", "replication", "seconds", "factors")
_MARKS_OF_A_RECORD = {"session", "market_kind", "status", "fundamental", "shock", "n_forecasts"}


def is_record(header: Iterable[str]) -> bool:
    """Whether ltflab wrote this table."""
    return set(map(plain, header)) >= _MARKS_OF_A_RECORD


@dataclass(frozen=True)
class Layout:
    """The columns that are looked for, and the `--column NAME=SOURCE` options. A source `a+b` joins two."""

    sources: Mapping[str, str]
    known: Sequence[str] = KNOWN
    required: Sequence[str] = REQUIRED

    @classmethod
    def of(cls, options: ReadOptions) -> Layout:
        """That of a long table. It includes any other column that `--where` asks about."""
        for option, names in {"--column": options.columns, "--set": options.constants}.items():
            allowed = [name for name in KNOWN if option == "--column" or name not in _ONLY_IN_RECORDS]
            if unknown := [name for name in names if name not in allowed]:
                raise DataError(f"{option} cannot give {unknown[0]}. Choose from: {', '.join(allowed)}.")
        required = [name for name in REQUIRED if name not in _CONSTANT_KEYS or name not in options.constants]
        return cls(options.columns, tuple(dict.fromkeys((*KNOWN, *options.where))), required)

    def likeness(self, row: Iterable[str]) -> int:
        """How many of a row's cells name a column that is looked for. The header has the most."""
        names = set(map(plain, row))
        return len(names & {*self.known, *self._renamed}) + len(REQUIRED) * (PARTICIPANT_COLUMN in names)

    def check(self, source: str, header: Sequence[str]) -> None:
        if not is_otree_export(header):
            self.places(source, header)

    def places(self, source: str, header: Sequence[str]) -> dict[str, list[int]]:
        """For each column that the table has, the positions it is made from."""
        names, record = [plain(name) for name in header], is_record(header)
        places = {}
        for name in self.known:
            parts = self._parts(name, names)
            if record and not set(parts) <= set(names):
                parts = [name]  # the options are meant for another of the tables
            if absent := [part for part in parts if part not in names]:
                if name in self.required or (name in self.sources and not record):
                    raise DataError(self._no_column(source, name, absent[0], header))
            elif record or self._is_meant(name):
                places[name] = [_only_place(source, part, names) for part in parts]
        return places

    def select(self, cells: Cells) -> pd.DataFrame:
        """The columns that the analysis knows, under its own names, still as text."""
        selected = {}
        for name, places in self.places(cells.source, cells.header).items():
            parts = [cells.rows[place] for place in places]
            selected[name] = parts[0] if len(parts) == 1 else combined(parts, _joined)
        return pd.DataFrame(selected, copy=False)

    @cached_property
    def _renamed(self) -> set[str]:
        return {plain(part) for source in self.sources.values() for part in (source, *source.split("+"))}

    def _is_meant(self, name: str) -> bool:
        """Whether somebody else's column means what ours does. pandas melts seats into `variable`."""
        melted = name == "variable" and name in self._renamed and name not in self.sources
        return not (melted or name in _ONLY_IN_RECORDS)

    def _parts(self, name: str, header: Sequence[str]) -> list[str]:
        source = self.sources.get(name, name)
        parts = [plain(source)] if plain(source) in header else [plain(part) for part in source.split("+")]
        if len(parts) > 1 and name in NUMBERS:
            raise DataError(
                f"--column {name}={source}: + joins labels, and {name} is a number. Give one column."
            )
        return parts

    def _no_column(self, source: str, name: str, absent: str, header: Sequence[str]) -> str:
        if "period" not in self.known:
            return f"{source} has no column {absent}. Give the estimates.csv that `ltflab analyze` writes."
        if explanation := explain_other_export(header, has_column_options=bool(self.sources)):
            return f"{source} {explanation}"
        found = [shortened(text.strip(), 30) for text in header if text.strip()]
        nearest = difflib.get_close_matches(absent, [text for text in found if plain(text) not in KNOWN], 1)
        nearest.append("ITS_NAME")
        lacking = set(self.required) - set(self.sources) - set(map(plain, header))
        remedies = {
            "If each seat has a column of its own, add --wide.": {"seat", "forecast"} <= lacking,
            "If it is all one market, add --set market=1.": "market" in lacking
            and lacking <= {*_CONSTANT_KEYS},
            "If each market has one seat, add --set seat=1.": "seat" in lacking
            and lacking <= {*_CONSTANT_KEYS},
            f"If the column has another name, say so with --column {name}={nearest[0]}.": True,
        }
        return (
            f"{source} has no column {absent}. It has: {shortened(', '.join(found), 400) or 'none'}. "
            f"It needs {', '.join(self.required)}. {' '.join(text for text in remedies if remedies[text])}"
        )


def label(text: str) -> str:
    """A label without the spaces or the .0 that saving it may have added."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(unicodedata.normalize("NFC", text).split()))


def _joined(*parts: str) -> str:
    labels = [label(part) for part in parts]
    return "-".join(labels) if all(labels) else ""


def _only_place(source: str, name: str, names: list[str]) -> int:
    if names.count(name) > 1:
        raise DataError(
            f"{source} has {names.count(name)} columns called {name}. Remove or rename all but one."
        )
    return names.index(name)
