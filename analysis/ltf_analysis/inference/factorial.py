"""The regression behind effects.csv, and the contrast of each main effect and interaction.

Within one kind of market and variable, a measure's market values are regressed on an indicator for every
level of every factor but its baseline. Markets that differ in other settings thus serve as replications, and
a grid with one market per cell has an answer. Where cells are replicated, the products of every two factors'
indicators join the regression. An effect is always averaged, with equal weights, over the levels of the
other factors.
"""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.inference.factors import NOT_SET
from ltf_analysis.inference.linear_model import Evidence, Hypothesis, MarketDesign
from ltf_analysis.reading.cells import Array

MAX_INTERACTION_TERMS = 200


class EffectType(StrEnum):
    MAIN = "main"
    INTERACTION = "interaction"
    CONDITIONAL = "conditional"


class Change(NamedTuple):
    """A factor's change from its baseline to another level, as indices."""

    factor: int
    level: int


class Effect(NamedTuple):
    """For an interaction, `moderator` is a second change. For a conditional effect, it is a fixed level."""

    type: EffectType
    change: Change
    moderator: Change | None = None


class FactorialDesign:
    """The regression on `factors`, which has a row for each market and a categorical column for each factor.

    `session` has the markets' session codes. A level that no market has is dropped, so that a baseline
    without a market gives way to the next level. A market to which a factor does not apply, as memory to
    people, has an equal share of each level: people are then compared with the models' mean over memories.
    """

    def __init__(self, factors: pd.DataFrame, session: Array) -> None:
        factors = factors.loc[:, (factors != NOT_SET).any()]
        columns = [column.cat.remove_unused_categories() for _, column in factors.items()]
        self._names = factors.columns.tolist()
        self._levels = [[name for name in column.cat.categories if name != NOT_SET] for column in columns]
        # NOT_SET is the last category, so its code is the number of levels.
        self._codes = np.array([column.cat.codes for column in columns]).reshape(-1, len(factors)).T
        sizes, cell = [len(levels) for levels in self._levels], _encode_cells(self._codes)
        is_replicated = np.median(np.bincount(cell)) >= 2
        is_small = sum((a - 1) * (b - 1) for a, b in combinations(sizes, 2)) <= MAX_INTERACTION_TERMS
        self._pairs = list(combinations(range(len(sizes)), 2)) if is_replicated and is_small else []
        # By factor, the indicators of each level and, in the last row, their mean.
        self._indicators = [np.vstack([np.eye(size), np.full(size, 1 / size)]) for size in sizes]
        terms, additive_count = self._build_terms(self._codes), 1 + sum(sizes) - len(sizes)
        controls = _select_independent_columns(self._codes == sizes, terms[:, :additive_count])
        self._control_count = controls.shape[1]
        counts = sorted({terms.shape[1], additive_count}, reverse=True)
        self._term_counts = [self._control_count + count for count in counts]
        self._markets = MarketDesign(np.column_stack([controls, terms]), cell, session)
        self._get_hypothesis = cache(self._build_hypothesis)

    def list_effects(self) -> list[Effect]:
        """Return every main effect, and every two-way interaction if the cells are replicated."""
        changes = [
            [Change(factor, level) for level in range(1, len(names))]
            for factor, names in enumerate(self._levels)
        ]
        effects = [Effect(EffectType.MAIN, change) for factor in changes for change in factor]
        pairs = [pair for first, second in self._pairs for pair in product(changes[second], changes[first])]
        return effects + [Effect(EffectType.INTERACTION, *pair) for pair in pairs]

    def list_conditional_effects(self, interaction: Effect) -> Iterator[Effect]:
        """Yield each of the two changes of `interaction` at every level of the other one's factor."""
        assert interaction.moderator is not None
        pair = interaction.change, interaction.moderator
        for change, (other, _) in (pair, pair[::-1]):
            levels = range(len(self._levels[other]))
            yield from (Effect(EffectType.CONDITIONAL, change, Change(other, level)) for level in levels)

    def test_effect(self, effect: Effect, y: Array, bias: Array) -> Evidence | None:
        """Test `effect` on `y`, with the allowance `bias`; both have shape (markets,)."""
        return self._markets.test_hypothesis(self._get_hypothesis(effect), y, bias)

    def describe_effect(self, effect: Effect) -> dict[str, str]:
        """Return the columns of effects.csv that name `effect`."""
        factor, level = effect.change
        names = {"factor": self._names[factor], "level": self._levels[factor][level]}
        names |= {"baseline": self._levels[factor][0], "effect_type": effect.type.value}
        names |= dict.fromkeys(("moderator", "moderator_level", "moderator_baseline"), "")
        if effect.moderator:
            factor, level = effect.moderator
            names |= {"moderator": self._names[factor], "moderator_level": self._levels[factor][level]}
            if effect.type is EffectType.INTERACTION:
                names["moderator_baseline"] = self._levels[factor][0]
        return names

    def _build_terms(self, codes: Array) -> Array:
        """Return the regressors (rows, terms) for the level codes (rows, factors)."""
        mains = [table[column, 1:] for table, column in zip(self._indicators, codes.T, strict=True)]
        products = [
            (mains[a][:, :, None] * mains[b][:, None]).reshape(len(codes), -1) for a, b in self._pairs
        ]
        return np.column_stack([np.ones(len(codes)), *mains, *products])

    def _build_hypothesis(self, effect: Effect) -> Hypothesis:
        factor, level = effect.change
        cells = [(1, {factor: level}), (-1, {factor: 0})]
        if effect.moderator:
            other, other_level = effect.moderator
            levels = {1: other_level} | ({-1: 0} if effect.type is EffectType.INTERACTION else {})
            cells = [(sign * k, cell | {other: levels[k]}) for sign, cell in cells for k in levels]
        contrast = np.sum([sign * self._average_terms(cell) for sign, cell in cells], axis=0)
        side = np.sum([sign * self._select_markets(cell) for sign, cell in cells], axis=0)
        is_interaction = effect.type is EffectType.INTERACTION
        strata = None if is_interaction else _encode_cells(np.delete(self._codes, factor, axis=1))
        # An incomplete design does not identify a main effect beside the interactions, so they are dropped.
        term_counts = self._term_counts if effect.type is EffectType.MAIN else self._term_counts[:1]
        return Hypothesis(contrast, term_counts, side, strata)

    def _average_terms(self, cell: Mapping[int, int]) -> Array:
        """Return the regressors at the factor levels in `cell`, averaged over all levels of the others."""
        codes = [cell.get(factor, len(levels)) for factor, levels in enumerate(self._levels)]
        return np.append(np.zeros(self._control_count), self._build_terms(np.array([codes])))

    def _select_markets(self, cell: Mapping[int, int]) -> Array:
        return np.all(self._codes[:, list(cell)] == list(cell.values()), axis=1)


def _select_independent_columns(candidates: Array, terms: Array) -> Array:
    """Return the columns of `candidates` that add to the rank of `terms` and of those selected before."""
    selected: list[int] = []
    for index in np.flatnonzero(candidates.any(axis=0)).tolist():
        present = np.column_stack([terms, candidates[:, selected]])
        extended = np.column_stack([present, candidates[:, index]])
        if np.linalg.matrix_rank(extended) > np.linalg.matrix_rank(present):
            selected.append(index)
    return candidates[:, selected]


def _encode_cells(codes: Array) -> Array:
    """Return by row of `codes` (markets, factors) a number that rows with the same levels share."""
    cells = np.zeros(len(codes), dtype=np.int64)
    for column in codes.T:
        cells = pd.factorize(cells * (int(column.max()) + 1) + column)[0]
    return cells
