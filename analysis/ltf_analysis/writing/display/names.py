"""What markets, treatments and groups of forecasters are called."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import pandas as pd

from ltf_analysis.inference.groups import HUMAN_BETA
from ltf_analysis.reading.cells import counted, shortened
from ltf_analysis.reading.economies import economy_of
from ltf_analysis.reading.factors import TREATMENT, format_setting
from ltf_analysis.reading.tidy import UNKNOWN
from ltf_analysis.results import Results
from ltf_analysis.writing.tables.table import Column, words
from ltf_market.study.factors import SEAT_COUNT_PREFIX

Row = Mapping[Any, Any]


def listed(parts: Iterable[str], conjunction: str = "and") -> str:
    *others, last = parts
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def capitalised(text: str) -> str:
    """Unless it begins with a key of the study file, such as shock_sd."""
    return text if "_" in text.partition(" ")[0] else text[:1].upper() + text[1:]


def spaced(name: str) -> str:
    return name.replace("_", " ")


def kind_name(kind: str) -> str:
    if kind in HUMAN_BETA:
        return f"{kind} feedback"
    return "all markets" if kind == UNKNOWN else f"{_format_economy(kind)} markets"


def _format_economy(kind: str) -> str:
    """A user's economy keeps the name of its file or class."""
    return "New Keynesian" if kind == "new_keynesian" else kind


def setting_name(factor: str, level: Any) -> str:
    """Such as "memory 3"."""
    if pd.isna(level):
        return f"no {factor}"
    if factor == TREATMENT:
        return str(level)
    if factor.startswith(SEAT_COUNT_PREFIX):
        return f"{counted(int(level), 'seat')} of {factor.removeprefix(SEAT_COUNT_PREFIX)}"
    return f"{factor} {format_setting(level)}"


def _select_shorter(by_settings: str, by_label: str, label: str) -> str:
    """Never select a label that has a value's position (#2) or Python syntax in place of the value."""
    is_abbreviated = "=#" in label or "={" in label
    return by_settings if is_abbreviated else min(by_label, by_settings, key=len)


class Names:
    """Each name says just enough to tell its subject from the others in these results."""

    def __init__(self, results: Results) -> None:
        groups = results.treatments
        self._results = results
        self._titles: dict[Any, str] = results.data.titles.to_dict()
        self._kinds = groups.groupby("treatment")["market_kind"].first().to_dict()
        self._treatments_of_kind = groups.groupby("market_kind")["treatment"].nunique().to_dict()
        self._groups_in = groups.groupby("treatment")["forecasters"].nunique().to_dict()
        laws = results.markets[["market_kind", "law"]].drop_duplicates().to_numpy()
        economies = filter(None, (economy_of(*each) for each in laws))
        self._series = {each.name: each.series for economy in economies for each in economy.outline.variables}
        self.several_kinds = len(self._treatments_of_kind) > 1
        self.several_variables = len(results.variables) > 1
        self._several_forecasters = groups["forecasters"].nunique() > 1

    def series(self, variable: str) -> str:
        """What a variable's forecasts are about: the price, inflation."""
        return spaced(self._series.get(variable, variable))

    @property
    def outcome(self) -> str:
        """For a legend: what all variables are about, if that is one thing."""
        series = set(map(self.series, self._results.variables))
        return capitalised(series.pop()) if len(series) == 1 else "Outcome"

    def design(self, label: str) -> str:
        """What tells a treatment from the others of its market kind; empty if there are none."""
        if self._treatments_of_kind[self._kinds[label]] == 1:
            return ""
        if title := self._titles[label]:
            return title
        design = self._results.data.designs[label] or label
        return design if self.several_kinds else _select_shorter(design, label, label)

    def treatment(self, label: str) -> str:
        """As a title: the market kind and the given name or design, or the label if that is shorter."""
        if label not in self._kinds:
            return label
        if title := self._titles[label]:
            return f"{self._kinds[label]}, " * self.several_kinds + title
        design = self.design(label)
        kind = kind_name(self._kinds[label]) * (self.several_kinds or not design)
        title = ", ".join(filter(None, [kind, design]))
        return _select_shorter(title, label, label) if design else title

    def group(self, row: Row) -> str:
        """As a title."""
        named = self._groups_in.get(row["treatment"], 2) > 1
        return f"{row['forecasters']}, " * named + self.treatment(row["treatment"])

    def setting(self, row: Row) -> str:
        """A group's name without its market kind, so that the kinds can stand side by side."""
        design = self.design(row["treatment"])
        if not design:
            return row["forecasters"]
        return f"{design}: {row['forecasters']}" if self._groups_in[row["treatment"]] > 1 else design

    def with_variable(self, title: str, variable: str) -> str:
        return f"{title}: {spaced(variable)}" if self.several_variables else title

    def in_kind(self, row: Row) -> str:
        """Such as " under positive feedback" or " for inflation"; empty if there is nothing else."""
        return self.in_market_kind(row["market_kind"]) + self.for_variable(row)

    def in_market_kind(self, kind: str) -> str:
        return self._under(kind) * self.several_kinds

    def in_treatment(self, label: str) -> str:
        """Such as " with memory=3 under positive feedback", or the label if that is shorter."""
        if label not in self._kinds:
            return f" in the pooled treatments{self._under(self._results.pooled_kinds[label])}"
        design, under = self.design(label), self.in_market_kind(self._kinds[label])
        if not design:
            return under
        if self._titles[label]:
            return f" in “{shortened(design, 90)}”{under}"
        by_label = f" in “{shortened(label, 90)}”"
        is_settings = design != label and self._results.data.factors
        return _select_shorter(f" with {design}{under}", by_label, label) if is_settings else by_label

    def of_group(self, row: Row) -> str:
        """Such as " for people under positive feedback"."""
        who = self.of_forecasters(row["treatment"], row["forecasters"])
        return who + self.in_treatment(row["treatment"]) + self.for_variable(row)

    def of_forecasters(self, treatment: str, forecasters: str) -> str:
        named = self._groups_in.get(treatment, 1 + self._several_forecasters) > 1
        return f" for {shortened(forecasters)}" * named

    def for_variable(self, row: Row) -> str:
        return f" for {spaced(row['variable'])}" * self.several_variables

    def variable_column(self) -> list[Column]:
        return [words("Variable", "variable", spaced)] * self.several_variables

    def treatment_column(self, source: str = "treatment") -> Column:
        return words("Treatment", source, cache(self.treatment))

    def group_columns(self) -> list[Column]:
        who = [words("Forecasters", "forecasters")] * self._several_forecasters
        return [self.treatment_column(), *who, *self.variable_column()]

    @staticmethod
    def _under(kind: str) -> str:
        if kind == UNKNOWN:
            return " in markets of no stated kind"
        return (
            f" under {kind_name(kind)}" if kind in HUMAN_BETA else f" in the {_format_economy(kind)} economy"
        )
