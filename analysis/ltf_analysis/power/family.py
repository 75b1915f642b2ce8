"""The tests that share Holm's correction in a study, as contrasts between its treatments.

`analyze` decides which tests these are. They are read from its tables for a placeholder run of the study.
"""

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ltf_analysis.inference.common_periods import find_common_periods
from ltf_analysis.inference.compare import HEADLINE_MEASURES
from ltf_analysis.inference.contrasts import MIN_MARKETS
from ltf_analysis.inference.effects import EffectType
from ltf_analysis.inference.factors import factors_of
from ltf_analysis.inference.groups import finer_kinds
from ltf_analysis.inference.pairs import SAME_MARKETS
from ltf_analysis.power.population import choose_noise_sd
from ltf_analysis.results import Results, analyse
from ltf_market.record.decisions import COLUMNS, decision_lines, market_id
from ltf_market.rules.rule import play_rules
from ltf_market.study.model import Plan, Treatment
from ltf_market.study.seats import RuleSeat

SeatMask = tuple[bool, ...]

_SESSION = "placeholder"


class Term(NamedTuple):
    """The mean over one treatment's markets of a measure of the selected `seats`, times `weight`."""

    treatment_index: int
    seats: SeatMask
    weight: float


class FamilyTest(NamedTuple):
    """A row of effects.csv or comparisons.csv, which tests that the sum of `terms` is 0."""

    type: str  # the row's effect_type or comparison
    measure: str
    variable: str
    terms: tuple[Term, ...]
    factor: str
    level: str
    baseline: str
    level_indices: tuple[int, ...]  # every treatment at `level`, whether or not it is in `terms`

    @property
    def is_paired(self) -> bool:
        return self.type in SAME_MARKETS


class Family(NamedTuple):
    treatments: list[Treatment]  # shortened to the periods that the tests use
    tests: list[FamilyTest]


def derive_family(treatments: Sequence[Treatment]) -> Family:
    """Run the inference of `analyze` on placeholder markets of `treatments`, and list the corrected tests."""
    # The learning phase is kept so that no test is missing only because a placeholder seat has no estimate.
    results = analyse(_play_placeholder_markets(treatments), keep_learning=True)
    markets = results.markets.assign(tested_periods=find_common_periods(results.markets).last_period)
    first_ids = [market_id(_SESSION, Plan(treatment, 1, 0)) for treatment in treatments]
    first_markets = markets.drop_duplicates("market").set_index("market").loc[first_ids]
    indices = {label: index for index, label in enumerate(first_markets["treatment"])}
    shortened = [
        copy_treatment(treatment, periods=int(periods)) if periods < treatment.periods else treatment
        for treatment, periods in zip(treatments, first_markets["tested_periods"], strict=True)
    ]
    tests = [*_list_effects(results, treatments, indices), *_list_comparisons(results, treatments, indices)]
    return Family(shortened, tests)


def copy_treatment(treatment: Treatment, **changes: Any) -> Treatment:
    """Return `treatment` with `changes`. Unlike `model_copy`, this drops cached properties such as `key`."""
    fields = {name: getattr(treatment, name) for name in Treatment.model_fields}
    fields.update(changes, recorded_key=None)
    return Treatment.model_construct(**fields)


def _play_placeholder_markets(treatments: Sequence[Treatment]) -> pd.DataFrame:
    """Return decisions.csv with the study's own seat labels, and the forecasts of one stable rule."""
    lines: list[str] = []
    for treatment in treatments:
        noise_sd = choose_noise_sd(treatment)
        rule = RuleSeat(kind="rule", rule="first_order", alpha1=0.4, alpha2=0.4, beta=0.0, noise_sd=noise_sd)
        for replication in range(1, MIN_MARKETS + 1):
            plan = Plan(treatment, replication, 0)
            market = play_rules(plan, [rule] * len(treatment.seats))
            lines += decision_lines(_SESSION, plan, market.settlements, market.answers)
    return pd.read_csv(io.StringIO("".join(lines)), names=COLUMNS, dtype=str, na_filter=False)


def _list_effects(
    results: Results, treatments: Sequence[Treatment], indices: dict[str, int]
) -> Iterator[FamilyTest]:
    for kind, effects in results.effects.dropna(subset="p_holm").groupby("market_kind", sort=False):
        labels = results.markets.loc[results.markets["market_kind"] == kind, "treatment"].unique().tolist()
        factors = factors_of(results.data.settings, labels).rename(index=indices)
        weights: dict[tuple[tuple[str, str, str], ...], dict[int, float]] = {}
        for row in effects.to_dict("records"):
            change = row["factor"], row["level"], row["baseline"]
            moderator = row["moderator"], row["moderator_level"], row["moderator_baseline"]
            changes = (change,) if row["effect_type"] == EffectType.MAIN else (change, moderator)
            if changes not in weights:
                weights[changes] = _compute_cell_weights(factors, changes)
            terms = tuple(
                Term(index, (True,) * len(treatments[index].seats), weight)
                for index, weight in weights[changes].items()
            )
            at_level = tuple(factors.index[factors[row["factor"]] == row["level"]])
            if terms:
                yield FamilyTest(
                    row["effect_type"], row["measure"], row["variable"], terms, *change, at_level
                )


def _compute_cell_weights(factors: pd.DataFrame, changes: Sequence[tuple[str, str, str]]) -> dict[int, float]:
    """Return by treatment index its weight in a main effect (one change) or an interaction (two).

    A change is (factor, level, baseline). The weights are equal over the combinations of the other factors
    that have both signs. That is the regression's estimate in a full factorial or one-at-a-time design, and
    approximates it in any other.
    """
    signs = pd.Series(1, index=factors.index)
    for factor, level, baseline in changes:
        signs *= (factors[factor] == level).astype(int) - (factors[factor] == baseline).astype(int)
    other_factors = factors.drop(columns=[factor for factor, _, _ in changes])
    strata = [other_factors[name] for name in other_factors] or [0 * signs]
    is_matched = signs.groupby(strata).transform("min") * signs.groupby(strata).transform("max") < 0
    signs = signs.loc[(signs != 0) & (is_matched | (not is_matched.any()))]
    if signs.nunique() < 2:
        return {}
    weights = signs * len(changes) / signs.groupby(signs).transform("size")
    return dict(zip(weights.index.tolist(), weights.tolist(), strict=True))


def _list_comparisons(
    results: Results, treatments: Sequence[Treatment], indices: dict[str, int]
) -> Iterator[FamilyTest]:
    seats = results.seats
    seat_numbers: dict[Any, set[int]] = {}
    for forecasters in (finer_kinds(seats), seats["forecasters"]):
        seat_numbers |= {
            key: set(group) for key, group in seats["seat"].groupby([seats["treatment"], forecasters])
        }

    def build_term(label: str, forecasters: str, weight: float) -> Term:
        numbers = range(1, len(treatments[indices[label]].seats) + 1)
        return Term(indices[label], tuple(n in seat_numbers[label, forecasters] for n in numbers), weight)

    for row in results.comparisons.to_dict("records"):
        is_in_family = row["measure"] in HEADLINE_MEASURES.get(row["comparison"], ())
        if is_in_family and row["treatment_a"] in indices:
            a = build_term(row["treatment_a"], row["forecasters_a"], 1.0)
            b = build_term(row["treatment_b"], row["forecasters_b"], -1.0)
            names = "forecasters", row["forecasters_a"], row["forecasters_b"]
            yield FamilyTest(
                row["comparison"], row["measure"], row["variable"], (a, b), *names, (a.treatment_index,)
            )
