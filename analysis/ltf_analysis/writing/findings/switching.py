"""Whether switching between heuristics explains the forecasts better than fixed rules."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from ltf_analysis.inference.contrasts import MIN_MARKETS
from ltf_analysis.inference.groups import GROUP, in_reading_order
from ltf_analysis.inference.switching import (
    GAIN_CONFIDENCE,
    GROUP_RULE,
    MODEL,
    SEAT_RULES,
    Verdict,
    decide_verdict,
)
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.findings.sentences import LISTED, rows_of, sentence
from ltf_analysis.writing.tables.numbers import amount, percent

_PREDICATES = {
    Verdict.BETTER: "beats",
    Verdict.WORSE: "does worse than",
    Verdict.INCONCLUSIVE: "does not clearly beat",
}


def fit(results: Results, names: Names) -> Iterator[str]:
    table = results.switching
    if table.empty:
        return
    groups = [rows for _, rows in in_reading_order(table).groupby(GROUP, sort=False)]
    if len(groups) <= LISTED:
        yield from (_describe_group(rows, names) for rows in groups)
    else:
        yield _summarize_groups(groups)


def _summarize_groups(groups: list[pd.DataFrame]) -> str:
    counts = Counter(decide_verdict(rows)[0] for rows in groups)
    untested_count = counts[Verdict.TOO_FEW_MARKETS]
    if untested_count == len(groups):
        return (
            "Whether the switching model beats fixed rules cannot be told: each of the "
            f"{len(groups):,} groups has fewer than {MIN_MARKETS} markets."
        )
    summary = (
        f"Out of sample, the switching model beats fixed rules in {counts[Verdict.BETTER]:,} of "
        f"{len(groups):,} groups and does worse in {counts[Verdict.WORSE]:,}, by one-sided tests "
        "at 5%, without a correction for several tests."
    )
    if untested_count:
        summary += f" In {untested_count:,}, with fewer than {MIN_MARKETS} markets, it cannot be told."
    return summary


def _describe_group(rows: pd.DataFrame, names: Names) -> str:
    verdict, rule = decide_verdict(rows)
    rows_by_rule = {row["rule"]: row for row in rows_of(rows)}
    model, rival = rows_by_rule[MODEL], rows_by_rule[rule]
    rival_name = rule if rule in (GROUP_RULE, SEAT_RULES) else f"the single heuristic “{rule}”"
    errors = f"mean error {amount(model['error'])}, against {amount(rival['error'])}"
    if verdict is Verdict.TOO_FEW_MARKETS:
        return sentence(
            f"whether the switching model beats {rival_name}{names.of_group(model)} cannot be told from "
            f"fewer than {MIN_MARKETS} markets (out of sample, {errors})"
        )
    gain, low, high = (percent(rival[name], 1) for name in ("gain", "gain_low", "gain_high"))
    claim = (
        f"out of sample{names.of_group(model)}, the switching model {_PREDICATES[verdict]} {rival_name} "
        f"({errors}; gain {gain}, {percent(GAIN_CONFIDENCE)} interval {low} to {high})"
    )
    if verdict is Verdict.BETTER:
        claim += f", and also {SEAT_RULES}"
    if verdict is not Verdict.WORSE:  # the weights of a rejected model do not describe the seats
        heaviest = rows_of(rows.nlargest(1, "share"))[0]
        claim += f"; the model gives most weight to “{heaviest['rule']}” ({percent(heaviest['share'])})"
    return sentence(claim)
