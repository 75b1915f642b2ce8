"""effects.csv: what each setting that a study varies does to each measure."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ltf_analysis.inference.doubts import Side, describe_left_out, get_bias, join_notes
from ltf_analysis.inference.factorial import Effect, EffectType, FactorialDesign
from ltf_analysis.inference.factors import factors_of
from ltf_analysis.inference.groups import in_reading_order
from ltf_analysis.inference.measures import FROM_ESTIMATES, measures_of
from ltf_analysis.reading.cells import Array
from ltf_analysis.tables import EFFECTS


class _Regression:
    """One measure of the `markets` of one kind and variable. `known` selects those in `design`."""

    def __init__(
        self,
        markets: pd.DataFrame,
        factors: pd.DataFrame,
        measure: str,
        design: FactorialDesign,
        known: Array,
    ) -> None:
        self.design, self._measure, self._markets = design, measure, Side.of(markets)
        self._levels = {name: column.to_numpy() for name, column in factors.items()}
        self._values, self._bias = (
            self._markets.columns[measure][known],
            get_bias(measure, self._markets)[known],
        )
        self._data_note = markets["data_note"].iloc[0]
        self._labels = {name: markets[name].iloc[0] for name in ("market_kind", "variable")}
        self._labels |= {"measure": measure, "markets": len(self._values)}

    def test_effect(self, effect: Effect) -> dict[str, Any] | None:
        """Return a row of effects.csv without p_holm, or None if there is no test."""
        names = self.design.describe_effect(effect)
        # The sides include markets without a value, whose seats were all left out.
        a, b = (self._select_side(names, names[key]) for key in ("level", "baseline"))
        if self._measure in FROM_ESTIMATES and not (a.mostly_estimated and b.mostly_estimated):
            return None
        if (test := self.design.test_effect(effect, self._values, self._bias)) is None:
            return None
        scale = 2 if effect.type is EffectType.INTERACTION else 1
        left_out = describe_left_out(test.contrast.low, test.contrast.high, self._measure, a, b, scale)
        note = join_notes([left_out, test.note, self._data_note])
        return self._labels | names | test.to_columns() | {"note": note}

    def _select_side(self, names: Mapping[str, str], level: str) -> Side:
        selected = self._levels[names["factor"]] == level
        if names["moderator"]:
            moderator = self._levels[names["moderator"]]
            selected &= (moderator == names["moderator_level"]) | (moderator == names["moderator_baseline"])
        return self._markets.where(selected)


def _build_regressions(values: pd.DataFrame, settings: pd.DataFrame) -> Iterator[_Regression]:
    for _, markets in in_reading_order(values).groupby(["market_kind", "variable"], sort=False):
        factors = factors_of(settings, markets["treatment"].unique().tolist()).loc[markets["treatment"]]
        designs: dict[bytes, FactorialDesign] = {}  # measures with the same markets share one
        for measure in measures_of(markets) if len(factors.columns) else []:
            if (known := markets[measure].notna().to_numpy()).any():
                if (key := known.tobytes()) not in designs:
                    designs[key] = FactorialDesign(factors[known], markets["session_code"].to_numpy()[known])
                yield _Regression(markets, factors, measure, designs[key], known)


class EffectTests:
    """The tests of effects.csv. `values` goes by market and variable, and `settings` by treatment."""

    def __init__(self, values: pd.DataFrame, settings: pd.DataFrame) -> None:
        self._tests = [
            (regression, effect, row)
            for regression in _build_regressions(values, settings)
            for effect in regression.design.list_effects()
            if (row := regression.test_effect(effect))
        ]

    @property
    def p_values(self) -> Array:
        """Of the main effects and interactions, uncorrected."""
        return np.array([row["p"] for *_, row in self._tests], dtype=float)

    def build_table(self, p_holm: Array, significance: float) -> pd.DataFrame:
        """Return effects.csv, adding conditional effects for each interaction with p_holm < significance."""
        tests = list(zip(self._tests, p_holm, strict=True))
        conditional = dict.fromkeys(
            (regression, part)
            for (regression, effect, _), p in tests
            if effect.type is EffectType.INTERACTION and p < significance
            for part in regression.design.list_conditional_effects(effect)
        )
        rows = [row | {"p_holm": p} for (*_, row), p in tests]
        rows += filter(None, (regression.test_effect(effect) for regression, effect in conditional))
        return pd.DataFrame(rows, columns=list(EFFECTS)).astype({"p": float, "p_holm": float})
