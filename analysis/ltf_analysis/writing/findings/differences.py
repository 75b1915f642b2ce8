"""Tests between groups, and the verdicts on whether they behave like people."""

from collections.abc import Iterator

import pandas as pd

from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.inference import pairs, scorecard
from ltf_analysis.inference.pairs import SAME_MARKETS
from ltf_analysis.reading.cells import counted
from ltf_analysis.results import Results
from ltf_analysis.writing.display.groups import fact_name
from ltf_analysis.writing.display.measures import PHRASING, alike, size_of
from ltf_analysis.writing.display.names import Names, Row, listed
from ltf_analysis.writing.findings.sentences import NAMED, after_correction, rows_of, sentence, significant

WITH_PEOPLE = (pairs.WITHIN, pairs.BETWEEN)


def tests_of(results: Results, comparisons: tuple[str, ...], measure: str) -> pd.DataFrame:
    tests = results.comparisons
    return tests[tests["comparison"].isin(comparisons) & (tests["measure"] == measure)]


def summed_up(tests: pd.DataFrame, names: Names) -> str:
    """One sentence for tests of one measure: the largest clear difference, and how many there are."""
    if len(tests) <= 1:
        return "".join(sentence(_claim(test, names), [test["note"]]) for test in rows_of(tests))
    shown = significant(tests)
    if shown.empty:
        measure = tests["measure"].iloc[0]
        bounds = alike(measure, tests["low"].min(), tests["high"].max())
        claim = f"no difference in {PHRASING[measure].phrase} is shown in {len(tests):,} {_pairs(tests)}"
        claim += after_correction(tests)
        return sentence(f"{claim} (95% intervals within {bounds[0]} to {bounds[1]})", tests["note"])
    largest = max(rows_of(shown), key=lambda test: abs(test["difference"]))
    tally = f"{len(shown):,} of {len(tests):,} {_pairs(tests)} {'differs' if len(shown) == 1 else 'differ'}"
    return sentence(f"{_claim(largest, names)}; {tally}", [largest["note"]])


def _pairs(tests: pd.DataFrame) -> str:
    kinds = set(tests["comparison"])
    if kinds <= set(WITH_PEOPLE):
        return "comparisons with people"
    if kinds <= {*SAME_MARKETS, pairs.APART}:
        return "pairs of forecasters"
    return "pairs of positive and negative feedback" if kinds == {pairs.FEEDBACK} else "pairs of treatments"


def in_detail(results: Results, comparisons: tuple[str, ...], names: Names) -> Iterator[str]:
    for measure in PHRASING:
        tests = tests_of(results, comparisons, measure)
        if len(tests) > NAMED + 1:
            yield summed_up(tests, names)
        else:
            yield from (sentence(_claim(test, names), [test["note"]]) for test in rows_of(tests))
    yield from untested(results, comparisons)


def untested(results: Results, comparisons: tuple[str, ...]) -> Iterator[str]:
    for row in rows_of(results.untested[results.untested["comparison"].isin(comparisons)]):
        which = f"{counted(row['pairs'], 'pair')} of groups ({row['comparison']})"
        yield f"Trend following is not compared in {which}: {row['reason']}."


def _claim(test: Row, names: Names) -> str:
    measure, where = test["measure"], names.for_variable(test)
    if test["comparison"] in SAME_MARKETS:
        a, b = (f" for {test[f'forecasters_{side}']}" for side in "ab")
        where = f" in the same markets{names.in_treatment(test['treatment_a'])}{where}"
    else:
        named = test["forecasters_a"] != test["forecasters_b"]
        a, b = (
            f" for {test[f'forecasters_{side}']}" * named + names.in_treatment(test[f"treatment_{side}"])
            for side in "ab"
        )
        where = "" if named else names.of_forecasters(test["treatment_a"], test["forecasters_a"])
        where += names.for_variable(test)
    subject = f"{PHRASING[measure].phrase} {'are' if measure == 'earnings' else 'is'}"
    if test["p_holm"] >= SIGNIFICANCE:
        gap = "difference {}, 95% interval {} to {}".format(
            *alike(measure, test["difference"], test["low"], test["high"])
        )
        where += after_correction(test)
        return f"{subject} not clearly higher or lower{a} than{b}{where} ({gap})"
    higher, lower = (a, b) if test["difference"] > 0 else (b, a)
    size = size_of(measure, test["difference"], test["low"], test["high"])
    return f"{subject} higher{higher} than{lower}{where}, by {size}"


def verdicts(results: Results, names: Names) -> str:
    """One sentence for the scorecard, which names what failed."""
    card = results.scorecard
    judged, failed = card[card["verdict"] != scorecard.NO_VERDICT], card[card["verdict"] == scorecard.DIFFERS]
    if judged.empty:
        return f"Likeness to people cannot be judged: {card['reason'].mode().iloc[0]}." if len(card) else ""
    counts = judged["verdict"].value_counts()
    tally = [
        f"{counts[verdict]:,} {one if counts[verdict] == 1 else several}"
        for verdict, one, several in (
            (scorecard.MATCHES, "passes", "pass"),
            (scorecard.INCONCLUSIVE, "is inconclusive", "are inconclusive"),
            (scorecard.DIFFERS, "fails", "fail"),
        )
        if verdict in counts
    ]
    claim = f"of {counted(len(judged), 'check')} against people's results, {listed(tally)}"
    if len(failed):
        failures = [_failure(row, names) for row in rows_of(failed.head(2))]
        lead = {1: "the failure is", 2: "the failures are"}.get(len(failed), "one failure is")
        claim += f"; {lead} {listed(failures) if len(failed) <= 2 else failures[0]}"
    return sentence(claim)


def _failure(row: Row, names: Names) -> str:
    source = "people" if row["source"] == scorecard.PUBLISHED else row["source"]
    contrast = f"{row['observed']}; {source}: {row['reference']}"
    return f"{fact_name(row['fact'])}{names.of_group(row)} ({contrast})"
