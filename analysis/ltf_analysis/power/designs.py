"""The curves of power.csv: which effect is planted in a study, and which test must find it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from ltf_analysis.inference import pairs
from ltf_analysis.inference.effects import EffectType
from ltf_analysis.inference.measures import DEVIATION, FROM_SEATS, RELATIVE_DEVIATION
from ltf_analysis.power.family import Family, FamilyTest, SeatMask, copy_treatment, derive_family
from ltf_analysis.power.pool import get_market_key, validate_market_size
from ltf_analysis.reading.cells import DataError
from ltf_market.study.model import Study, Treatment

BETWEEN, WITHIN = "between markets", "people against bots"
MOST_DESIGNS = 12
ASSUMED_FACTOR = "assumed treatment"
"""Distinguishes a treatment from the copy that is added where a market kind has no main effect to test."""


class Design(NamedTuple):
    """One planted effect. `lowered` maps a treatment's index in `family` to the seats that differ."""

    name: str
    test: str
    family: Family
    target: FamilyTest
    lowered: dict[int, SeatMask]


def list_designs(study: Study, measure: str) -> list[Design]:
    """Return a design for each market kind, variable and factor, and for each mix of people and bots."""
    _validate_study_size(study.treatments, measure)
    kinds = list(dict.fromkeys(treatment.economy.kind for treatment in study.treatments))
    has_no_tests = len(study.treatments) == 1 and len(study.treatments[0].blocks) == 1
    family = Family([*study.treatments], []) if has_no_tests else derive_family(study.treatments)
    main_effects = list(_list_main_effects(family, measure))
    if untested_kinds := set(kinds) - set(map(_get_market_kind, main_effects)):
        extended = derive_family(_add_second_treatments(study.treatments, untested_kinds))
        assumed = _list_main_effects(extended, measure)
        main_effects += [design for design in assumed if _get_market_kind(design) in untested_kinds]
    if untested_kinds := set(kinds) - set(map(_get_market_kind, main_effects)):
        raise DataError(f"`analyze` can test no measure in {min(untested_kinds)} markets. Raise periods.")
    designs = [*main_effects, *(_list_mixes(family, measure) if measure in FROM_SEATS else ())]
    return sorted(designs, key=lambda design: kinds.index(_get_market_kind(design)))


def split_curves(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the title and the rows of each curve of power.csv."""
    has_several_variables = table["variable"].nunique() > 1
    for _, rows in table.groupby(["design", "test", "variable", "factor", "level", "treatment"], sort=False):
        row = rows.iloc[0]
        contrast = f"{row['level']} against {row['baseline']}"
        if row["factor"] == ASSUMED_FACTOR:
            contrast = "two assumed treatments"
        elif row["test"] == BETWEEN:
            contrast = f"{row['factor']} {contrast}"
        yield f"{row['design']}: {contrast}" + f", {row['variable']}" * has_several_variables, rows


def _validate_study_size(treatments: Sequence[Treatment], measure: str) -> None:
    pools: set[tuple[object, ...]] = set()
    for treatment in treatments:
        validate_market_size(treatment)
        pools.add(get_market_key(treatment))
        if treatment.has_people and any(bots := _get_bot_mask(treatment)) and measure in FROM_SEATS:
            pools.add((*get_market_key(treatment), sum(bots)))
    if len(pools) > MOST_DESIGNS:
        raise DataError(f"The study has over {MOST_DESIGNS} kinds of market. Plan a few of them at a time.")


def _add_second_treatments(treatments: Sequence[Treatment], kinds: set[str]) -> list[Treatment]:
    """Return `treatments` with a copy of each one of `kinds`, which differs only in `ASSUMED_FACTOR`."""
    extended = []
    for treatment in treatments:
        if treatment.economy.kind not in kinds:
            extended.append(treatment)
            continue
        for level in ("first", "second"):
            factors = treatment.factors | {ASSUMED_FACTOR: level}
            extended.append(copy_treatment(treatment, tag=f"{treatment.tag} {level}", factors=factors))
    return extended


def _list_main_effects(family: Family, measure: str) -> Iterator[Design]:
    """Yield each factor's first tested level against its baseline, with every seat at that level lowered."""
    first_tests: dict[tuple[str, str, str], FamilyTest] = {}
    for test in family.tests:
        if test.type == EffectType.MAIN:
            kind = family.treatments[test.terms[0].treatment_index].economy.kind
            first_tests.setdefault((kind, test.variable, test.factor), test)
    for test in first_tests.values():
        name = _format_name([family.treatments[term.treatment_index] for term in test.terms])
        lowered = {index: (True,) * len(family.treatments[index].seats) for index in test.level_indices}
        target = test._replace(measure=measure)
        yield Design(name, BETWEEN, _substitute_deviation(family, target), target, lowered)


def _substitute_deviation(family: Family, target: FamilyTest) -> Family:
    """Let a `target` on the absolute deviation replace the relative one, which `analyze` tests instead."""
    if target.measure != DEVIATION:
        return family
    replaced = target._replace(measure=RELATIVE_DEVIATION)
    return family._replace(tests=[target if test == replaced else test for test in family.tests])


def _list_mixes(family: Family, measure: str) -> Iterator[Design]:
    """Yield bots against people in the first treatment of each mix, with all bots of that kind lowered."""
    first_tests: dict[tuple[object, ...], FamilyTest] = {}
    for test in family.tests:
        if test.type == pairs.WITHIN:
            market = get_market_key(family.treatments[test.terms[0].treatment_index])
            first_tests.setdefault((*market, test.variable, *(sum(term.seats) for term in test.terms)), test)
    for test in first_tests.values():
        mixed = family.treatments[test.terms[0].treatment_index]
        lowered = {
            index: bots
            for index, treatment in enumerate(family.treatments)
            if treatment.economy.kind == mixed.economy.kind and any(bots := _get_bot_mask(treatment))
        }
        name = f"{_format_name([mixed])}, {sum(test.terms[1].seats)} of them people"
        yield Design(name, WITHIN, family, test._replace(measure=measure), lowered)


def _get_market_kind(design: Design) -> str:
    return design.family.treatments[design.target.terms[0].treatment_index].economy.kind


def _get_bot_mask(treatment: Treatment) -> SeatMask:
    return tuple(seat.kind != "human" for seat in treatment.seats)


def _format_name(treatments: Sequence[Treatment]) -> str:
    """Return the kind, economy settings, length and group size, as far as all `treatments` share them."""

    def list_parts(treatment: Treatment) -> list[str]:
        settings = treatment.economy.settings().items()
        parts = [f"{name}={value}" for name, value in settings if name not in ("shock_series", "code")]
        return [
            treatment.economy.kind,
            *parts,
            f"{treatment.periods} periods",
            f"{len(treatment.seats)} seats",
        ]

    first, *others = map(list_parts, treatments)
    return ", ".join(part for part in first if all(part in parts for parts in others))
