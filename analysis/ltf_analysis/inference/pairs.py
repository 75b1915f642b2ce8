"""Which groups of forecasters are compared with which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.inference.contrasts import MIN_MARKETS
from ltf_analysis.inference.doubts import Side
from ltf_analysis.inference.factors import factors_of
from ltf_analysis.inference.groups import GROUP, PEOPLE, format_pooled_label, in_reading_order
from ltf_analysis.inference.measures import measures_of

FEEDBACK = "positive against negative"
SETTINGS = "between treatments"
WITHIN = "against people in the same markets"
AMONG = "between bots in the same markets"
BETWEEN = "against people in their own markets"
APART = "between forecasters in different markets"
SAME_MARKETS = (WITHIN, AMONG)

_ALL_PAIRS_UP_TO = 6
_NEIGHBOURS_ABOVE = 12


class Group(NamedTuple):
    treatment: str
    forecasters: str
    variable: str
    market_kind: str
    law: tuple[str, float]  # its settings and fundamental
    alone: bool  # whether these forecasters start in every seat
    data_note: str
    measures: list[str]
    markets: Side


Pair = tuple[str, Group, Group]


def groups_of(seats: pd.DataFrame, values: pd.DataFrame) -> list[Group]:
    """`values` are the `market_values` of `seats` by group."""
    starters = defaultdict(set)
    first_occupants = seats.drop_duplicates(["span", "seat"])[["treatment", "forecasters"]]
    for treatment, forecasters in first_occupants.drop_duplicates().to_numpy():
        starters[treatment].add(forecasters)
    values = in_reading_order(values)
    markets, kinds = Side.of(values), values.groupby(["market_kind", "variable"])
    measures = {where: measures_of(alike) for where, alike in kinds}
    labels = values[[*GROUP, "market_kind", "law", "fundamental", "data_note"]].to_numpy()
    groups = []
    for rows in sorted(map(np.asarray, values.groupby(GROUP).indices.values()), key=lambda rows: rows[0]):
        treatment, forecasters, variable, kind, settings, fundamental, data_note = labels[rows[0]]
        law, alone = (settings, fundamental), starters[treatment] == {forecasters}
        found = data_note, measures[kind, variable], markets.where(rows)
        groups.append(Group(treatment, forecasters, variable, kind, law, alone, *found))
    return groups


def across_feedback(groups: list[Group], designs: pd.Series) -> Iterator[Pair]:
    """`designs` says by treatment what it is apart from its kind of market."""

    def design(group: Group) -> tuple[str, str, str]:
        return designs[group.treatment], group.forecasters, group.variable

    negative = {design(group): group for group in groups if group.market_kind == "negative"}
    for group in groups:
        if group.market_kind == "positive" and design(group) in negative:
            yield FEEDBACK, group, negative[design(group)]


def in_one_treatment(groups: list[Group], finer: list[Group]) -> Iterator[Pair]:
    """Any two groups of a treatment, and any two of the `finer` kinds into which they split."""
    pairs: dict[tuple[str, ...], Pair] = {}
    for kinds in (groups, finer):
        together = defaultdict(list)
        for group in sorted(kinds, key=lambda group: group.forecasters == PEOPLE):
            together[group.treatment, group.variable].append(group)
        for where, present in together.items():
            for a, b in combinations(present, 2):
                pairs.setdefault((*where, a.forecasters, b.forecasters), _together_or_apart(a, b))
    yield from pairs.values()
    yield from _pool_small_treatments(pairs.values())


def _pool_small_treatments(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Yield two kinds of forecaster over all mixes in which they meet, if one is too small for a test."""
    mixes = defaultdict(list)
    for comparison, a, b in pairs:
        if comparison in SAME_MARKETS:
            mixes[comparison, a.market_kind, a.variable, a.forecasters, b.forecasters].append((a, b))
    for (comparison, kind, *_), groups in mixes.items():
        sizes = [len(np.intersect1d(a.markets.columns["span"], b.markets.columns["span"])) for a, b in groups]
        if len(groups) > 1 and min(sizes) < MIN_MARKETS:
            label = format_pooled_label(kind, len(groups))
            a, b = (
                side[0]._replace(treatment=label, markets=Side.concatenate([group.markets for group in side]))
                for side in zip(*groups, strict=True)
            )
            yield comparison, a, b


def _together_or_apart(a: Group, b: Group) -> Pair:
    """In the markets that they share, unless only the others are enough for a test."""
    spans_a, spans_b = a.markets.columns["span"], b.markets.columns["span"]
    only_a, only_b = ~np.isin(spans_a, spans_b), ~np.isin(spans_b, spans_a)
    if only_a.all() or (~only_a).sum() < MIN_MARKETS <= min(only_a.sum(), only_b.sum()):
        a, b = a._replace(markets=a.markets.where(only_a)), b._replace(markets=b.markets.where(only_b))
        return BETWEEN if b.forecasters == PEOPLE else APART, a, b
    return WITHIN if b.forecasters == PEOPLE else AMONG, a, b


def in_other_markets(groups: list[Group], settings: pd.DataFrame) -> Iterator[Pair]:
    kinds = defaultdict(list)
    for group in groups:
        kinds[group.market_kind, group.variable].append(group)
    for alike in kinds.values():
        for people in (group for group in alike if group.forecasters == PEOPLE):
            yield from ((BETWEEN, group, people) for group in alike if _is_rival(group, people))
        for a, b in _related(alike, settings):
            comparable = a.forecasters == b.forecasters or (a.alone and b.alone)
            if comparable and a.treatment != b.treatment and not (_is_rival(a, b) or _is_rival(b, a)):
                yield SETTINGS, a, b


def _is_rival(group: Group, people: Group) -> bool:
    """Whether `people` had, to themselves, the kind of market that this other group played."""
    elsewhere = group.treatment != people.treatment and group.law == people.law
    return people.forecasters == PEOPLE != group.forecasters and people.alone and elsewhere


def _related(groups: list[Group], settings: pd.DataFrame) -> Iterator[tuple[Group, Group]]:
    """All pairs of a few treatments. Of many, those that differ in one factor."""
    treatments = list(dict.fromkeys(group.treatment for group in groups))
    if len(treatments) <= _ALL_PAIRS_UP_TO:
        yield from combinations(groups, 2)
        return
    factors = factors_of(settings, treatments)
    levels = dict(zip(factors.index, factors.to_numpy().tolist(), strict=True))
    pairs: dict[tuple[int, int], None] = {}
    for place in range(len(factors.columns)):
        alike = defaultdict(list)
        for number, group in enumerate(groups):
            own = levels[group.treatment]
            alike[*own[:place], *own[place + 1 :]].append(number)
        for same in alike.values():
            pairs |= dict.fromkeys(pairwise(same) if len(same) > _NEIGHBOURS_ABOVE else combinations(same, 2))
    yield from ((groups[a], groups[b]) for a, b in pairs)
