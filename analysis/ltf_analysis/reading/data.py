"""What an analysis starts from."""

from dataclasses import dataclass, field

import pandas as pd

from ltf_analysis.reading.cells import Array
from ltf_market.study.factors import AS_PLANNED, ATTENDANCE

_OF_A_SEAT = ("model", "temperature", "memory", "persona")


@dataclass(frozen=True)
class Data:
    decisions: pd.DataFrame
    """The columns of decisions.csv, then min_forecast, max_forecast and market_name.

    Rows are sorted by market, variable, seat and period, which is always when the forecast was made. Text
    columns are categorical and hold "" where a source does not say. `seat` is an integer if every seat is
    one. `status` is "missing" where somebody else's table has an empty forecast.
    """
    source_rows: Array
    """By row of `decisions`, the row of its own table in which the forecast stands."""
    warnings: list[str]
    notices: list[str]
    """What a reader must know before any finding, such as that a run is unfinished."""
    settings: pd.DataFrame
    """By treatment, in the study's order: its level of each factor. NaN where it does not apply.

    The column `treatment` holds the names of named treatments, in place of the settings that they bundle.
    """
    all_settings: pd.DataFrame
    """As `settings`, with every setting that varies. These are the setting columns of the result tables."""
    designs: pd.Series
    """By treatment, a text that is equal for treatments which differ only in their market kind."""
    titles: pd.Series
    """By treatment, its name in the study file with the settings crossed under it; "" if it is unnamed."""
    series: pd.DataFrame = field(default_factory=pd.DataFrame)
    """series.csv. Like the next two, it is empty unless a results folder has the file."""
    answers: pd.DataFrame = field(default_factory=pd.DataFrame)
    """model_answers.csv"""
    interventions: pd.DataFrame = field(default_factory=pd.DataFrame)
    """interventions.csv"""

    @property
    def factors(self) -> list[str]:
        return list(self.settings.columns)

    @property
    def planned_factors(self) -> list[str]:
        """Without those that vary only because some market began with fewer people."""
        planned = self.settings
        if ATTENDANCE in planned:
            planned = planned[planned[ATTENDANCE] == AS_PLANNED]
        return [name for name in self.factors if planned[name].nunique() > 1]

    def setting_columns(self, columns: list[str]) -> dict[str, str]:
        """The settings to add to a table with these columns, by their name in it."""
        if "treatment" not in columns:
            return {}
        is_by_seat = "seat" in columns
        return {
            f"setting_{name}" if name in columns else name: name
            for name in self.all_settings.columns
            if not (is_by_seat and name in _OF_A_SEAT and name in columns)
        }

    def with_settings(self, table: pd.DataFrame) -> pd.DataFrame:
        """Adds the settings of each row's treatment. One named like a measure becomes setting_NAME."""
        if not (names := self.setting_columns(list(table.columns))):
            return table
        codes, labels = pd.factorize(table["treatment"])
        rows = self.all_settings.reindex(labels.astype(str)).iloc[codes].set_axis(table.index)
        return table.assign(**{column: rows[name] for column, name in names.items()})
