"""How the groups forecast: trend following, heterogeneity, forecast errors and heuristics."""

from collections.abc import Iterator

import pandas as pd

from ltf_analysis.estimation.first_order import NEVER_SETTLED
from ltf_analysis.inference import rationality
from ltf_analysis.inference.groups import GROUP
from ltf_analysis.reading.cells import counted
from ltf_analysis.results import Results
from ltf_analysis.writing.display.groups import span
from ltf_analysis.writing.display.measures import PHRASING
from ltf_analysis.writing.display.names import Names, Row, listed
from ltf_analysis.writing.findings.sentences import (
    LISTED,
    NAMED,
    after_correction,
    rows_of,
    sentence,
    significant,
)
from ltf_analysis.writing.tables.numbers import amount, number, out_of

_BETA = "beta_full_market_mean"
_TREND = PHRASING["beta_full"].phrase
_KEEP_LEARNING_ADVICE = (
    "; --keep-learning estimates these seats, at the risk that different first guesses pass for an effect"
)


def trend_following(results: Results, names: Names) -> str:
    """One sentence for all groups but stand-ins, whose few periods would set the range."""
    groups = results.treatments
    groups = groups if groups["standin"].all() else groups[~groups["standin"]]
    told, untold = groups[groups["cannot_tell"] == ""], groups[groups["cannot_tell"] != ""]
    if told.empty:
        return sentence(f"{_TREND} cannot be told from these data, because {_reason(untold, names)}")
    if len(told) <= NAMED:
        parts = [_estimate(row, brief=len(told) > 2) + names.of_group(row) for row in rows_of(told)]
    else:
        parts = list(_ranges(told, _BETA, names))
    claim = f"{_TREND} is {listed(parts)}"
    if len(untold):
        who = names.of_group(rows_of(untold)[0]) if len(untold) == 1 else f" for {len(untold):,} other groups"
        claim += f"; it cannot be told{who}, because {_reason(untold, names)}"
    return sentence(claim, _summarize_caveats(told, names))


def _reason(groups: pd.DataFrame, names: Names) -> str:
    reason = groups["cannot_tell"].mode().iloc[0]
    who = names.of_group(rows_of(groups[groups["cannot_tell"] == reason])[0])
    example = f"{who}, for example" * (groups["cannot_tell"].nunique() > 1)
    return reason + example + _KEEP_LEARNING_ADVICE * (NEVER_SETTLED in reason)


def _summarize_caveats(groups: pd.DataFrame, names: Names) -> list[str]:
    """Return one group's caveat, preferring the largest bias from an anchor, and count the others."""
    flagged = rows_of(groups[groups["caveat"] != ""])
    if not flagged:
        return []
    anchor_bias = [row["anchor_mistaken"] * abs(row["beta"] - row["beta_full"]) for row in flagged]
    share_left_out = [1 - row["estimated"] / row["seats"] for row in flagged]
    worst = flagged[max(range(len(flagged)), key=lambda index: (anchor_bias[index], share_left_out[index]))]
    others = f" (see the table for {counted(len(flagged) - 1, 'more group')} with a caveat)"
    return [f"{names.of_group(worst)}, {worst['caveat']}{others * (len(flagged) > 1)}".lstrip(", ")]


def _estimate(group: Row, *, brief: bool) -> str:
    about = [f"median {number(group['beta_full_median'])}"]
    if not brief and pd.notna(group["beta_full_low"]):
        about.insert(0, f"95% interval {number(group['beta_full_low'])} to {number(group['beta_full_high'])}")
    return f"{number(group[_BETA])} ({', '.join(about)})"


def _ranges(groups: pd.DataFrame, column: str, names: Names) -> Iterator[str]:
    """For each market kind and variable; where there is room, with the groups at both ends."""
    places = groups.groupby(["market_kind", "variable"], sort=False)
    has_room = len(places) == 1 or (len(places) == 2 and len(groups) <= LISTED)
    for _, same in list(places)[:LISTED]:
        lowest, *others = rows_of(same.sort_values(column))
        if not others:
            yield number(lowest[column]) + names.of_group(lowest)
            continue
        low, high = (
            number(row[column]) + f" ({names.setting(row)})" * has_room for row in (lowest, others[-1])
        )
        median = f" (median {number(same[column].median())} over {len(same):,} groups)" * (len(same) > 2)
        yield f"between {low} and {high}{names.in_kind(lowest) or ' across groups'}{median}"


def trend_following_in_detail(results: Results, names: Names) -> Iterator[str]:
    groups, segments = results.treatments, results.segment_treatments
    if len(groups) > LISTED:
        yield trend_following(results, names)
        return
    for group in rows_of(groups):
        yield _one_group(group, names.of_group(group))
        own = (
            segments[(segments[GROUP] == [group[key] for key in GROUP]).all(axis=1)]
            if len(segments)
            else segments
        )
        if len(own):
            parts = [_one_segment(row) for row in rows_of(own.head(LISTED))]
            yield sentence(f"between shifts it is {listed(parts)}", own["caveat"])


def _one_group(group: Row, who: str) -> str:
    if group["cannot_tell"]:
        return sentence(f"{_TREND} cannot be told{who}, because {group['cannot_tell']}")
    seats = out_of(group["estimated"], group["seats"])
    has_anchor = group["anchor_mistaken"] and pd.notna(group["anchor_median"])
    anchor = f", with a median anchor of {amount(group['anchor_median'])}" if has_anchor else ""
    claim = (
        f"{_TREND}{who} is {_estimate(group, brief=False)}, from {seats} seats in "
        f"{counted(group['markets'], 'market')}{anchor}; by the published method, β is "
        f"{number(group['beta'])} (median {number(group['beta_median'])})"
    )
    if pd.notna(group["human_beta"]):
        claim += f", against the published {number(group['human_beta'])} for people"
    return sentence(claim, [group["caveat"]])


def _one_segment(row: Row) -> str:
    periods = f"in periods {span(row['first_period'], row['last_period'])}"
    if row["cannot_tell"]:
        return f"unknown {periods}, where {row['cannot_tell']}"
    return f"{_estimate(row, brief=True)} {periods}"


def heterogeneity(results: Results, names: Names) -> Iterator[str]:
    ranking = results.ranking
    spreads = ranking[ranking["measure"] == "strategy_spread"].dropna(subset="mean")
    if spreads.empty:
        return
    subject = "the spread of strategies within a market"
    if len(spreads) <= NAMED:
        claim = (
            f"{subject} is {listed(number(row['mean']) + names.of_group(row) for row in rows_of(spreads))}"
        )
    else:
        claim = f"{subject} is {listed(_ranges(spreads, 'mean', names))}"
    yield sentence(claim) + " Noise alone gives some spread, so compare groups rather than judge one by it."


def forecast_errors(results: Results, names: Names) -> Iterator[str]:
    tests = results.rationality
    groups = list(tests.groupby(GROUP, sort=False))
    if not groups:
        yield "There are too few markets to test whether errors are biased or predictable."
    elif len(groups) <= LISTED:
        yield from (_errors_of(own, names) for _, own in groups)
    else:
        failed = significant(tests)
        is_bias = failed["test"] == rationality.BIAS
        biased, predictable = (len(failed[rows].drop_duplicates(GROUP)) for rows in (is_bias, ~is_bias))
        yield f"Of {len(groups):,} groups, errors are biased in {biased} and predictable in {predictable}."


def _errors_of(tests: pd.DataFrame, names: Names) -> str:
    who, failed = names.of_group(rows_of(tests)[0]), significant(tests).set_index("test")["estimate"]
    faults = []
    if rationality.BIAS in failed:
        bias = failed.pop(rationality.BIAS)
        faults.append(f"are on average {amount(abs(bias))} too {'high' if bias > 0 else 'low'}")
    if len(failed):
        sources = (f"the {test} (correlation {number(value)})" for test, value in failed.items())
        faults.append(f"have errors that can be predicted from {listed(sources)}")
    if not faults:
        claim = f"the tests show no bias and no predictable errors in forecasts{who}{after_correction(tests)}"
        return sentence(claim, tests["note"])
    return sentence(f"forecasts{who} {listed(faults)}", significant(tests)["note"])
