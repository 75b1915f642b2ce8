"""What each setting that the study varies does."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.inference.factorial import EffectType
from ltf_analysis.inference.measures import BETA, EARNINGS
from ltf_analysis.reading.cells import shortened
from ltf_analysis.results import Results
from ltf_analysis.writing.display.measures import PHRASING, alike, size_of
from ltf_analysis.writing.display.names import Names, Row, listed
from ltf_analysis.writing.findings.sentences import NAMED, after_correction, rows_of, sentence, significant
from ltf_analysis.writing.tables.numbers import number
from ltf_market.study.factors import SEAT_COUNT_PREFIX

_CONTEXT = ["market_kind", "variable", "measure"]


def found(results: Results, names: Names) -> list[str]:
    """Up to three sentences on the settings with an effect. The clearest on trend following leads."""
    tests, sentences, described = _add_moderators(results.effects), [], set[str]()
    for row in rows_of(_list_findings(tests)):
        factors = {row["factor"], row["moderator"]} - {""}
        if not factors <= described:
            sentences.append((_describe_finding(tests, row, names, with_others=True), factors - described))
            described |= factors
    if len(sentences) <= NAMED:
        return [text for text, _ in sentences]
    others = [factor for _, factors in sentences[NAMED - 1 :] for factor in sorted(factors)]
    return [*(text for text, _ in sentences[: NAMED - 1]), sentence(f"{listed(others)} have effects too")]


def not_found(results: Results) -> str:
    """One sentence for the settings with no effect on any measure, and for those that have no test."""
    tests, shown = results.effects, significant(results.effects)
    idle = _select_main_effects(tests[~tests["factor"].isin([*shown["factor"], *shown["moderator"]])])
    claims = [_no_effect(idle, tests)] if len(idle) else []
    # Settings that only vary together are tested as one factor, which bears all their names.
    untested = [
        name for name in results.data.planned_factors if not any(name in each for each in tests["factor"])
    ]
    if untested:
        claims.append(
            f"the effect of {listed(untested)} cannot be told, because there are too few "
            "markets that differ in nothing else"
        )
    return sentence("; ".join(claims), idle.loc[idle["measure"] == BETA, "note"]) if claims else ""


def in_detail(results: Results, names: Names) -> Iterator[str]:
    tests, shown = _add_moderators(results.effects), significant(results.effects)
    findings = _list_findings(tests).drop_duplicates(["factor", "moderator", "measure"])
    for factor, main in _select_main_effects(tests).groupby("factor", sort=False):
        rows = rows_of(findings[findings["factor"] == factor])
        yield from (_describe_finding(tests, row, names, with_others=False) for row in rows)
        measures = _select_involving(shown, str(factor))["measure"]
        if len(measures) and len(rest := main[~main["measure"].isin(measures)]):
            yield sentence(_no_effect(rest, tests), rest["note"])
    if absent := not_found(results):
        yield absent


def _select_main_effects(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["effect_type"] == EffectType.MAIN]


def _select_involving(tests: pd.DataFrame, factor: str) -> pd.DataFrame:
    return tests[(tests["factor"] == factor) | (tests["moderator"] == factor)]


def _list_findings(tests: pd.DataFrame) -> pd.DataFrame:
    """Return the significant rows by measure and p, without main effects that an interaction qualifies."""
    shown = significant(tests)
    return _by_measure(shown[~shown["is_qualified"]].sort_values("p"))


def _add_moderators(tests: pd.DataFrame) -> pd.DataFrame:
    """Add two columns that say how significant interactions bear on each main effect.

    `moderators` names the other factors. `is_qualified` is true unless the effect is similar at all their
    levels, in which case its average describes each of them.
    """
    moderators: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    conditional: defaultdict[tuple[str, ...], list[Row]] = defaultdict(list)
    keys = [*_CONTEXT, "factor", "level"]
    for row in rows_of(tests[tests["effect_type"] == EffectType.CONDITIONAL]):
        key = tuple(row[name] for name in keys)
        moderators[key][row["moderator"]] = None
        conditional[key].append(row)
    is_main = tests["effect_type"] == EffectType.MAIN
    rows = [
        key if main else () for key, main in zip(map(tuple, tests[keys].to_numpy()), is_main, strict=True)
    ]
    return tests.assign(
        moderators=[listed(moderators[key]) if key in moderators else "" for key in rows],
        is_qualified=np.array([not _are_similar(conditional[key]) for key in rows], dtype=bool),
    )


def _are_similar(effects: list[Row]) -> bool:
    """Return whether all `effects` clearly have one sign, and the smallest is half the largest or more."""
    sizes = [abs(row["estimate"]) for row in effects]
    has_one_sign = all(row["low"] > 0 for row in effects) or all(row["high"] < 0 for row in effects)
    return has_one_sign and 2 * min(sizes, default=0) >= max(sizes, default=0)


def _by_measure(tests: pd.DataFrame) -> pd.DataFrame:
    return tests.sort_values("measure", key=lambda names: names.map(list(PHRASING).index), kind="stable")


def _describe_finding(tests: pd.DataFrame, row: Row, names: Names, *, with_others: bool) -> str:
    if row["effect_type"] == EffectType.INTERACTION:
        return _describe_interaction(tests, row, names)
    main = _select_main_effects(tests[tests["factor"] == row["factor"]])
    on_measure = main[main["measure"] == row["measure"]]
    largest = max(
        rows_of(significant(on_measure).query("not is_qualified")), key=lambda test: abs(test["estimate"])
    )
    contrast = main[(main["level"] == largest["level"]) & (main["baseline"] == largest["baseline"])]
    rows = rows_of(contrast[contrast["measure"] == row["measure"]])
    rows = sorted(rows, key=lambda test: test["p_holm"] >= SIGNIFICANCE)[:NAMED]
    objects = [
        PHRASING[row["measure"]].phrase,
        *["them" if row["measure"] == EARNINGS else "it"] * (len(rows) - 1),
    ]
    changes = [_change(test, what, names) for test, what in zip(rows, objects, strict=True)]
    claim, notes = f"{_describe_contrast(largest)} {listed(changes)}", [test["note"] for test in rows]
    if with_others:
        others = contrast[contrast["measure"] != row["measure"]]
        claim += _other_measures(tests, others, names) + _describe_other_levels(main, contrast, names)
        notes += significant(others)["note"].tolist()
    return sentence(claim, notes)


def _describe_contrast(row: Row) -> str:
    levels = f"{_level(row['level'])} rather than {_level(row['baseline'])}"
    is_count = row["factor"].startswith(SEAT_COUNT_PREFIX)
    return f"having {levels} {row['factor']}" if is_count else f"{row['factor']} {levels}"


def _describe_interaction(tests: pd.DataFrame, row: Row, names: Names) -> str:
    """Return a sentence with the effect at both of the moderator's levels, and their difference."""
    keys, measure = [*_CONTEXT, "factor", "level", "moderator"], row["measure"]
    parts = tests[(tests[keys] == [row[key] for key in keys]).all(axis=1)]
    parts = parts[parts["effect_type"] == EffectType.CONDITIONAL]
    parts = parts[parts["moderator_level"].isin([row["moderator_baseline"], row["moderator_level"]])]
    unit = PHRASING[measure].unit
    sizes = [
        f"{size}{unit} (95% interval {low} to {high}) "
        f"with {part['moderator']} {_level(part['moderator_level'])}"
        for part in rows_of(parts)
        for size, low, high in [alike(measure, part["estimate"], part["low"], part["high"])]
    ]
    claim = (
        f"the effect of {_describe_contrast(row)} on {PHRASING[measure].phrase}{names.in_kind(row)} depends "
        f"on {row['moderator']}: {f'it is {listed(sizes)}, ' if sizes else ''}a difference of "
        f"{size_of(measure, row['estimate'], row['low'], row['high'])}"
    )
    return sentence(claim, [row["note"]])


def _other_measures(tests: pd.DataFrame, others: pd.DataFrame, names: Names) -> str:
    """Such as "; it also raises volatility; no effect is shown on earnings", for one contrast's `others`."""
    if others.empty:
        return ""
    context_count = len(tests.drop_duplicates(["market_kind", "variable"]))
    shown = _select_involving(significant(tests), others["factor"].iloc[0])
    by_verb, idle = defaultdict(list), []
    for measure, rows in _by_measure(others).groupby("measure", sort=False):
        name, effects = PHRASING[str(measure)].name, significant(rows)
        signs = set(effects["estimate"] > 0)
        if rows["is_qualified"].any() or len(signs) > 1 or 1 < len(effects) < context_count:
            by_verb["changes"].append(name)
        elif signs:
            where = names.in_kind(rows_of(effects)[0]) if len(effects) < context_count else ""
            by_verb["raises" if True in signs else "lowers"].append(name + where)
        elif measure not in shown["measure"].tolist():
            idle.append(name)
    changes = ", and ".join(f"{verb} {listed(measures)}" for verb, measures in by_verb.items())
    clauses = [f"it also {changes}"] if changes else []
    clauses += [f"no effect is shown on {listed(idle, 'or')}"] if idle else []
    return "".join(f"; {clause}" for clause in clauses)


def _describe_other_levels(main: pd.DataFrame, contrast: pd.DataFrame, names: Names) -> str:
    """Return a clause on a factor's significant `main` effects that `contrast` does not show."""
    described = set(map(tuple, significant(contrast)[_CONTEXT].to_numpy()))
    rows = rows_of(_by_measure(significant(main)))
    others = [row for row in rows if tuple(row[key] for key in _CONTEXT) not in described]
    measures = list(dict.fromkeys(PHRASING[row["measure"]].name + names.in_kind(row) for row in others))
    if len(measures) > NAMED:
        return "; other levels have further effects"
    return f"; another level changes {listed(measures)}" if measures else ""


def _level(text: str) -> str:
    return text if text.lstrip("-").replace(".", "", 1).isdigit() else f"“{shortened(text)}”"


def _change(row: Row, what: str, names: Names) -> str:
    if row["is_qualified"]:
        return f"has an effect on {what} that depends on {row['moderators']}{names.in_kind(row)}"
    if row["p_holm"] >= SIGNIFICANCE:
        return f"has no clear effect on {what}{names.in_kind(row)}{after_correction(row)}"
    size = size_of(row["measure"], row["estimate"], row["low"], row["high"])
    average = f", averaged over {row['moderators']}" * bool(row["moderators"])
    return f"{'raises' if row['estimate'] > 0 else 'lowers'} {what} by {size}{names.in_kind(row)}{average}"


def _no_effect(idle: pd.DataFrame, tests: pd.DataFrame) -> str:
    """No effect shown is not no effect, so it says how large one could still be."""
    measures = list(dict.fromkeys(PHRASING[measure].name for measure in _by_measure(idle)["measure"]))
    if len(on_beta := idle[idle["measure"] == BETA]):
        low, high = number(on_beta["low"].min()), number(on_beta["high"].max())
        measures[0] += f" (95% intervals within {low} to {high})"
    # The intervals bound only the mean over the other factors' levels, at which the effect may differ.
    average = "average " * (tests["factor"].nunique() > 1)
    factors = listed(idle["factor"].unique(), "or")
    return f"no {average}effect of {factors} is shown on {listed(measures, 'or')}{after_correction(idle)}"
