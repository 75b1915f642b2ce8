"""Tests between groups of forecasters. Seats in a market are not independent, so each market counts once."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ltf_analysis.inference import permutation
from ltf_analysis.inference.contrasts import MIN_MARKETS, against_zero, holm
from ltf_analysis.inference.doubts import MOSTLY_MISSING, Side, describe_left_out, get_bias, join_notes
from ltf_analysis.inference.linear_model import Evidence, Hypothesis, MarketDesign, Unit
from ltf_analysis.inference.measures import BETA, EARNINGS, FROM_ESTIMATES, FROM_SEATS, SPREAD
from ltf_analysis.inference.pairs import AMONG, APART, BETWEEN, FEEDBACK, SAME_MARKETS, WITHIN, Group, Pair
from ltf_analysis.reading.cells import Array
from ltf_analysis.tables import COMPARISONS

TOO_FEW_MARKETS = f"too few markets for a test (it takes {MIN_MARKETS} in each group)"
NO_VARIATION = "the markets do not vary"

HEADLINE_MEASURES = {
    FEEDBACK: (BETA,),
    BETWEEN: (BETA, SPREAD),
    **dict.fromkeys((WITHIN, AMONG, APART), (BETA, EARNINGS, SPREAD)),
}
"""By comparison, the measures that can reach the first screen. They share one correction with the effects."""


def attempts(pairs: Iterable[Pair]) -> pd.DataFrame:
    """A row for each pair and measure, without p_holm. Where there is no test, `note` says why."""
    rows = [
        _test(comparison, measure, a, b)
        for comparison, a, b in pairs
        for measure in (FROM_SEATS if comparison in SAME_MARKETS else a.measures)
    ]
    return pd.DataFrame(rows, columns=[*COMPARISONS, "market_kind"]).astype({"p": float})


def correct_p_values(effect_p: Array, tried: pd.DataFrame) -> tuple[Array, pd.DataFrame]:
    """Return Holm's p for `effect_p`, and `tried` with its column p_holm.

    The effects and the `HEADLINE_MEASURES` are one family. Every other comparison and measure is its own.
    """
    families = [
        "" if measure in HEADLINE_MEASURES.get(comparison, ()) else f"{comparison} {measure}"
        for comparison, measure in zip(tried["comparison"], tried["measure"], strict=True)
    ]
    tests = pd.DataFrame({"p": np.append(effect_p, tried["p"]), "family": [""] * len(effect_p) + families})
    effect_holm, tried_holm = np.split(holm(tests, ["family"]).to_numpy(), [len(effect_p)])
    return effect_holm, tried.assign(p_holm=tried_holm)


def comparison_table(tried: pd.DataFrame) -> pd.DataFrame:
    return tried.dropna(subset="p")[list(COMPARISONS)].reset_index(drop=True)


def untested(tried: pd.DataFrame) -> pd.DataFrame:
    """How many pairs have no test of beta_full, by comparison and reason."""
    failed = tried[tried["p"].isna() & (tried["measure"] == BETA)].rename(columns={"note": "reason"})
    return failed.groupby(["comparison", "reason"], sort=False).size().reset_index(name="pairs")


def _test(comparison: str, measure: str, a: Group, b: Group) -> dict[str, object]:
    paired = comparison in SAME_MARKETS
    sides = _shared(a.markets, b.markets) if paired else (a.markets, b.markets)
    known = [~np.isnan(side.columns[measure]) for side in sides]
    known = [known[0] & known[1]] * 2 if paired else known
    x, y = (side.columns[measure][markets] for side, markets in zip(sides, known, strict=True))
    means = [values.mean() if len(values) else np.nan for values in (x, y)]
    row: dict[str, object] = {"comparison": comparison, "measure": measure, "variable": a.variable}
    for name, group, values, mean in zip("ab", (a, b), (x, y), means, strict=True):
        row |= {f"treatment_{name}": group.treatment, f"forecasters_{name}": group.forecasters}
        row |= {f"markets_{name}": len(values), f"mean_{name}": mean}
    row |= {"difference": means[0] - means[1], "market_kind": a.market_kind}
    if measure in FROM_ESTIMATES and not all(side.mostly_estimated for side in sides):
        return row | {"note": MOSTLY_MISSING}
    if min(len(x), len(y)) < MIN_MARKETS:
        return row | {"note": TOO_FEW_MARKETS}
    test = (_test_paired if paired else _test_unpaired)(measure, *map(Side.where, sides, known, strict=True))
    if test is None:
        return row | {"note": NO_VARIATION}
    left_out = describe_left_out(test.contrast.low, test.contrast.high, measure, *sides)
    note = join_notes([left_out, test.note, a.data_note])
    return row | test.to_columns() | {"difference": test.contrast.estimate, "note": note}


def _test_paired(measure: str, a: Side, b: Side) -> Evidence | None:
    differences = a.columns[measure] - b.columns[measure]
    test = against_zero(differences, (get_bias(measure, a) - get_bias(measure, b)).mean())
    if np.isnan(test.p):
        return None
    exact = permutation.flipped(differences), permutation.run_wilcoxon_test(differences)
    return Evidence(test, Unit.MARKET, *exact, note="")


def _test_unpaired(measure: str, a: Side, b: Side) -> Evidence | None:
    markets = Side.concatenate([a, b])
    in_a = np.repeat([1, 0], [len(side.columns[measure]) for side in (a, b)])
    design = MarketDesign(np.column_stack([np.ones(len(in_a)), in_a]), in_a, markets.columns["session_code"])
    hypothesis = Hypothesis(np.array([0.0, 1.0]), [2], 2 * in_a - 1, np.zeros_like(in_a))
    return design.test_hypothesis(hypothesis, markets.columns[measure], get_bias(measure, markets))


def _shared(a: Side, b: Side) -> tuple[Side, Side]:
    _, in_a, in_b = np.intersect1d(a.columns["span"], b.columns["span"], return_indices=True)
    return a.where(in_a), b.where(in_b)
