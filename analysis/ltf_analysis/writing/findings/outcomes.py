"""What the markets did: convergence, deviation and bubbles."""

from collections.abc import Iterator

import pandas as pd

from ltf_analysis.estimation.market_measures import BUBBLE_RULE
from ltf_analysis.estimation.nearness import SETTLED_PERIODS
from ltf_analysis.inference.groups import in_reading_order
from ltf_analysis.reading.cells import counted
from ltf_analysis.results import Results
from ltf_analysis.writing.display.groups import span
from ltf_analysis.writing.display.names import Names, listed
from ltf_analysis.writing.findings.sentences import LISTED, NAMED, rows_of, sentence
from ltf_analysis.writing.tables.numbers import amount, percent

_NOT_CONVERGED = "did not converge to"


def convergence(results: Results, names: Names) -> str:
    """One sentence for all markets. With shifts it counts segments, since each has its own fundamental."""
    spans = _spans(results, names)
    most = NAMED if spans["series"].nunique() == 1 else NAMED + 1
    by_treatment = len(spans.drop_duplicates(["treatment", "series"])) <= most
    claims: list[str] = []
    for series, own in list(spans.groupby("series", sort=False))[:NAMED]:
        outcomes: dict[str, list[str]] = {"converged to": [], "stayed near": [], _NOT_CONVERGED: []}
        unjudged = []
        for where, rows in list(_places(own, names, by_treatment=by_treatment))[: NAMED + 1]:
            if _can_judge(rows):
                verb, text = _describe_convergence(rows, where)
                is_far = bool(rows["periods_to_convergence"].isna().all())
                outcomes[verb].append(text + f" ({_distance(rows)} away)" * is_far)
            else:
                unjudged.append(where)
        parts = [
            f"{verb} the fundamental {listed(texts, 'or' if verb == _NOT_CONVERGED else 'and')}"
            for verb, texts in outcomes.items()
            if texts
        ]
        claims += [f"{series} {', and '.join(parts)}"] * bool(parts)
        if unjudged:
            claims.append(
                f"the data do not tell whether {series} converged{' and'.join(unjudged) * bool(parts)}"
            )
    return sentence("; ".join(claims))


def _describe_convergence(spans: pd.DataFrame, where: str) -> tuple[str, str]:
    """Return a verb for what the price did in `spans`, and the counts that follow it."""
    periods, shifts = spans["periods_to_convergence"].dropna(), _has_shifts(spans)
    total = counted(len(spans), "segment" if shifts else "market") + " between shifts" * shifts + where
    taken, near_count = periods[periods > 0], (periods == 0).sum()
    if len(taken):
        median = float(taken.median())
        speed = f"after {'a median of ' * (len(taken) > 1)}{median:g} periods"
        near = f"; {near_count:,} more stayed near it from the start" * bool(near_count)
        return "converged to", f"in {len(taken):,} of {total} ({speed}{near})"
    if near_count:
        others = f" ({len(spans) - near_count:,} did not converge)" * bool(near_count < len(spans))
        return "stayed near", f"from the start in {near_count:,} of {total}{others}"
    return _NOT_CONVERGED, f"in {'any of ' * (len(spans) > 1)}{total}"


def in_detail(results: Results, names: Names) -> Iterator[str]:
    spans = _spans(results, names)
    by_treatment = len(spans.drop_duplicates(["treatment", "series"])) <= LISTED
    for _, own in spans.groupby("series", sort=False):
        for where, rows in _places(own, names, by_treatment=by_treatment):
            for _, same in list(rows.groupby("segment"))[:LISTED]:
                periods = span(same["first_period"].min(), same["last_period"].max())
                yield _one_place(same, where + f" in periods {periods}" * _has_shifts(rows))
    if told := bubbles(results, names):
        yield f"{told} A bubble is {BUBBLE_RULE}."


def _one_place(spans: pd.DataFrame, where: str) -> str:
    claim = f"{spans['series'].iloc[0]}{where} was {_distance(spans)} from the fundamental"
    if _can_judge(spans):
        claim += ", and {} it {}".format(*_describe_convergence(spans.assign(segment=1), ""))
    return sentence(claim)


def bubbles(results: Results, names: Names) -> str:
    """Empty if there was none, unless the markets are of the kind that is known for them."""
    markets = in_reading_order(results.markets.dropna(subset="bubble")).drop_duplicates("market")
    if not markets["bubble"].any():
        is_expected = (markets["market_kind"] == "bubble").any()
        return "No bubble formed in any market." if is_expected else ""
    treatments = markets.groupby("treatment", sort=False)
    counts = treatments.agg(
        bubbles=("bubble", "sum"), markets=("bubble", "size"), peak=("highest_price", "max")
    )
    worst = counts[counts["bubbles"] > 0].sort_values("peak", ascending=False).reset_index()
    parts = [
        f"{row['bubbles']:,.0f} of {counted(row['markets'], 'market')}{names.in_treatment(row['treatment'])} "
        f"(highest price {amount(row['peak'])})"
        for row in rows_of(worst.head(NAMED))
    ]
    if len(rest := counts.drop(worst["treatment"].head(NAMED))):
        found = f"{rest['bubbles'].sum():,.0f}" if rest["bubbles"].any() else "none"
        parts.append(f"{found} of the other {counted(rest['markets'].sum(), 'market')}")
    return sentence(
        f"a bubble formed in {listed(f'in {part}' if n else part for n, part in enumerate(parts))}"
    )


def _spans(results: Results, names: Names) -> pd.DataFrame:
    """The stretches with one fundamental, once for each series: segments, and markets without a shift."""
    spans, segments = results.markets.assign(segment=1), results.segments
    if len(segments):
        keys = ["market", "variable"]
        whole = ~pd.MultiIndex.from_frame(spans[keys]).isin(pd.MultiIndex.from_frame(segments[keys]))
        spans = pd.concat([segments, spans[whole]])
    series = spans["variable"].map(names.series).replace("price", "the price")
    return in_reading_order(spans.assign(series=series).drop_duplicates(["market", "series", "segment"]))


def _places(spans: pd.DataFrame, names: Names, *, by_treatment: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, rows in spans.groupby("treatment" if by_treatment else "market_kind", sort=False):
        yield (names.in_treatment if by_treatment else names.in_market_kind)(str(name)), rows


def _has_shifts(spans: pd.DataFrame) -> bool:
    return bool(spans["segment"].max() > 1)


def _can_judge(spans: pd.DataFrame) -> bool:
    return bool(spans["band"].notna().any() and spans["periods"].max() >= SETTLED_PERIODS)


def _distance(spans: pd.DataFrame) -> str:
    relative = spans["relative_absolute_deviation"]
    if relative.notna().all():
        return f"on average {percent(relative.mean(), 1)}"
    return f"on average {amount(spans['mean_absolute_deviation'].mean())}"
