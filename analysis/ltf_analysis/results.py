"""Every table of an analysis. Each is computed when it is first asked for."""

import gc
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ltf_analysis.estimation.market_measures import market_table
from ltf_analysis.estimation.occupants import UNPUBLISHED, identified_only, seat_table
from ltf_analysis.estimation.outliers import find_outlying_prices
from ltf_analysis.estimation.panel import Panel
from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.inference import compare, pairs, quality
from ltf_analysis.inference.common_periods import find_common_periods
from ltf_analysis.inference.doubts import OUTLYING_PRICE, describe_outliers, join_notes, unstated_edges
from ltf_analysis.inference.effects import EffectTests
from ltf_analysis.inference.groups import GROUP, finer_kinds, pooled_seats, with_forecasters
from ltf_analysis.inference.headlines import treatment_table
from ltf_analysis.inference.incidents import find_vacancies, incident_table, list_departures
from ltf_analysis.inference.linear_model import encode_sessions
from ltf_analysis.inference.measures import market_values
from ltf_analysis.inference.ranking import ranking_table
from ltf_analysis.inference.rationality import rationality_table
from ltf_analysis.inference.scorecard import scorecard_table
from ltf_analysis.inference.switching import switching_tables
from ltf_analysis.reading.cells import codes_of
from ltf_analysis.reading.data import Data
from ltf_analysis.reading.load import Source, read
from ltf_analysis.reading.options import ReadOptions


class Results:
    """The attributes are DataFrames, named after the files and described in `ltf_analysis.tables`.

    `seats` is `estimates` as means and figures need it: it says who the `forecasters` are, and holds no
    coefficients of a seat that is not identified.
    """

    def __init__(self, data: Data, *, keep_learning: bool = False) -> None:
        self.data, self.decisions, self.keep_learning = data, data.decisions, keep_learning
        self.panel = Panel.of(self.decisions)
        self._departures, self._outlying_prices = list_departures(data), find_outlying_prices(self.panel)
        spans = self.panel.markets()
        estimates = seat_table(
            self.panel, spans, self._departures, self._outlying_prices, keep_learning=keep_learning
        )
        self.estimates = estimates.drop(columns=UNPUBLISHED)
        self.seats = with_forecasters(identified_only(estimates))
        self.markets = market_table(self.panel, spans, self.seats)
        self.variables: list[str] = self.markets["variable"].unique().tolist()
        self.warnings = [
            *data.warnings,
            *quality.warnings(self.panel, self.markets),
            *unstated_edges(self.decisions),
            *describe_outliers(data, self.panel, self.seats, self._outlying_prices),
        ]

    def rows_of(self, market: str, variable: str | None = None) -> pd.DataFrame:
        """One market's part of `decisions`: for one variable, or for all."""
        markets = self.decisions["market"]
        code, codes = markets.cat.categories.get_loc(market), codes_of(markets)
        start, end = (np.searchsorted(codes, codes.dtype.type(code), side) for side in ("left", "right"))
        rows = self.decisions.iloc[start:end]
        return rows if variable is None else rows[rows["variable"] == variable]

    @cached_property
    def values(self) -> pd.DataFrame:
        """Each measure by group and market: what the intervals of `treatments` are made from."""
        return market_values(self.seats, self.markets, GROUP)

    @cached_property
    def treatments(self) -> pd.DataFrame:
        return treatment_table(self.seats, self.values)

    @cached_property
    def pooled(self) -> pd.DataFrame:
        """As `treatments`, for those with too few markets taken together. The scorecard judges these too."""
        seats, values = self._pooled
        return treatment_table(seats, values) if len(seats) else self.treatments.head(0)

    @cached_property
    def _pooled(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        seats = pooled_seats(self.seats)
        return seats, market_values(seats, self.markets, GROUP) if len(seats) else self.values.head(0)

    @cached_property
    def _comparable(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`seats` and `markets` as tests need them: over common periods, and without stand-ins."""
        common, source = find_common_periods(self.markets), self
        if common.note.any():
            last_period = common.last_period.to_numpy()[self.panel.markets()][self.panel.calendar.slot]
            rows = self.decisions["period"].to_numpy() <= last_period
            decisions, source_rows = self.decisions[rows].reset_index(drop=True), self.data.source_rows[rows]
            data = replace(self.data, decisions=decisions, source_rows=source_rows)
            source = Results(data, keep_learning=self.keep_learning)
        outlier_note = OUTLYING_PRICE * bool(source._outlying_prices.any())
        markets = source.markets.assign(
            data_note=[join_notes([note, outlier_note]) for note in common.note[common.last_period.notna()]],
            session_code=encode_sessions(source.seats),
        )
        return source.seats[~source.seats["standin"]], markets

    @cached_property
    def _comparable_values(self) -> pd.DataFrame:
        return market_values(*self._comparable, GROUP)

    @cached_property
    def _tests(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The effects and every attempted comparison, which share a correction."""
        seats, markets = self._comparable
        groups, finer = pairs.groups_of(seats, self._comparable_values), []
        finer_seats = seats.assign(forecasters=finer_kinds(seats))
        if not finer_seats["forecasters"].equals(seats["forecasters"]):
            finer = pairs.groups_of(finer_seats, market_values(finer_seats, markets, GROUP))
        attempts = compare.attempts(
            [
                *pairs.across_feedback(groups, self.data.designs),
                *pairs.in_one_treatment(groups, finer),
                *pairs.in_other_markets(groups, self.data.settings),
            ]
        )
        effects = EffectTests(market_values(seats, markets), self.data.settings)
        p_holm, attempts = compare.correct_p_values(effects.p_values, attempts)
        return effects.build_table(p_holm, SIGNIFICANCE), attempts

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self._tests[0]

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return compare.comparison_table(self._tests[1])

    @cached_property
    def untested(self) -> pd.DataFrame:
        return compare.untested(self._tests[1])

    @cached_property
    def pooled_kinds(self) -> dict[str, str]:
        """The market kind of each label, in any table, that stands for several small treatments."""
        attempts = self._tests[1]
        kinds = dict(zip(attempts["treatment_a"], attempts["market_kind"], strict=True))
        kinds |= zip(self.pooled["treatment"], self.pooled["market_kind"], strict=True)
        return {label: kinds[label] for label in kinds.keys() - set(self.treatments["treatment"])}

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return ranking_table(self._comparable_values)

    @cached_property
    def rationality(self) -> pd.DataFrame:
        return rationality_table(self.panel, self.seats, keep_learning=self.keep_learning)

    @cached_property
    def scorecard(self) -> pd.DataFrame:
        groups, values = pd.concat([self.pooled, self.treatments]), pd.concat([self._pooled[1], self.values])
        return scorecard_table(groups, values, self._tests[1])

    @cached_property
    def quality(self) -> pd.DataFrame:
        return quality.quality_table(self.panel, self.seats, self.treatments, find_vacancies(self.data))

    @property
    def switching(self) -> pd.DataFrame:
        return self._switching[0]

    @property
    def switching_shares(self) -> pd.DataFrame:
        return self._switching[1]

    @cached_property
    def _switching(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return switching_tables(self.panel, self.seats)

    @cached_property
    def incidents(self) -> pd.DataFrame:
        return incident_table(self.data)

    @property
    def segments(self) -> pd.DataFrame:
        """Empty unless the fundamental shifts in some market, as are the next two."""
        return self._by_segment[0]

    @property
    def segment_estimates(self) -> pd.DataFrame:
        return self._by_segment[1]

    @property
    def segment_treatments(self) -> pd.DataFrame:
        return self._by_segment[2]

    @cached_property
    def _by_segment(self) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        if not self.panel.shifts.any():
            return pd.DataFrame(), pd.DataFrame(), pd.DataFrame()
        spans = self.panel.segments()
        estimates = seat_table(
            self.panel, spans, self._departures, self._outlying_prices, keep_learning=self.keep_learning
        )
        segments = market_table(self.panel, spans, identified_only(estimates))
        by_market = segments.groupby(["market", "variable"])
        segments.insert(1, "segment", by_market.cumcount() + 1)
        estimates.insert(1, "segment", segments["segment"].to_numpy()[estimates["span"]])
        segments = segments[by_market["segment"].transform("max") > 1]
        estimates = estimates[estimates["span"].isin(segments.index)]

        seats, keys = with_forecasters(identified_only(estimates)), [*GROUP, "segment"]
        values = market_values(seats, segments, keys)
        when = values.groupby(keys).agg({"first_period": "min", "last_period": "max", "fundamental": "mean"})
        treatments = treatment_table(seats, values, keys).join(when, on=keys)
        return (
            segments.reset_index(drop=True),
            estimates.drop(columns=UNPUBLISHED).reset_index(drop=True),
            treatments,
        )


def analyse(
    paths: Source | Iterable[Source],
    *,
    keep_learning: bool = False,
    options: ReadOptions | None = None,
    **keywords: Any,
) -> Results:
    """Read, check and estimate. Nothing is written. The `keywords` are those of `ltflab.analyze`."""
    data = read(paths, options or ReadOptions.of(**keywords))
    gc.collect(1)  # reading leaves large columns in reference cycles, and the command seldom collects them
    return Results(data, keep_learning=keep_learning)
