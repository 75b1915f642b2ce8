"""Tables with a row for each group of forecasters: one kind of forecaster in one treatment."""

import pandas as pd

from ltf_analysis.estimation.market_measures import BUBBLE_RULE, VOLATILITY_RULE
from ltf_analysis.inference.groups import GROUP
from ltf_analysis.results import Results
from ltf_analysis.writing.display.measures import PHRASING, heading, with_interval
from ltf_analysis.writing.display.names import Names, spaced
from ltf_analysis.writing.tables.numbers import (
    ABSENT,
    amount,
    estimate,
    interval,
    number,
    out_of,
    percent,
    whole,
)
from ltf_analysis.writing.tables.table import Column, Table, remarks, scaled, words

_TREND = [
    Column("Seats estimated", ("estimated", "seats"), out_of),
    Column("β full", "beta_full_market_mean"),
    Column("95% interval", ("beta_full_low", "beta_full_high"), interval),
    Column("Median β full", "beta_full_median", minor=True),
    Column("β", "beta"),
]
_NOTE = remarks("Note", ("cannot_tell", "note"), lambda reason, note: reason or note)


def trend_following(results: Results, names: Names) -> Table:
    phase, other = ("kept", "removed") if results.keep_learning else ("removed", "kept")
    keys = names.group_columns()
    columns = [
        *keys,
        Column("Markets", "markets", whole, minor=True),
        *_TREND,
        Column("Median β", "beta_median", minor=True),
        Column("Human β", "human_beta"),
        Column(f"β, learning {other}", f"beta_learning_{other}", minor=True),
        Column("α1", "alpha1", minor=True),
        Column("α2", "alpha2", minor=True),
        Column("Median anchor", "anchor_median", amount, minor=True),
        _NOTE,
    ]
    note = (
        f"The learning phase is {phase}. β full keeps all three terms and allows an anchor other than the "
        "fundamental; each market counts once in its mean and interval. β, α1 and α2 are means over seats by "
        "the published method, which anchors on the fundamental and drops insignificant terms."
    )
    if results.treatments["human_beta"].notna().any():
        note += " Human β is the mean β published for Heemeijer et al. (2009)."
    rows = _hide_unsupported_estimates(results.treatments)
    return Table("treatments", "Trend following", rows, columns, note, len(keys))


def _hide_unsupported_estimates(groups: pd.DataFrame) -> pd.DataFrame:
    """Return `groups` without the coefficients of a group whose finding is "cannot be told"."""
    # The estimate with the other treatment of the learning phase rests on other seats, so it stays.
    columns = groups.filter(regex=r"^(alpha\d|beta|anchor)(_full|_median|$)").select_dtypes(float)
    return groups.assign(**columns.where(groups["cannot_tell"] == "", axis=0))


def by_segment(results: Results, names: Names) -> Table:
    rows = results.segment_treatments
    if rows.empty:
        return Table("segment_treatments", "", rows, [])
    keys = [*names.group_columns(), Column("Periods", ("first_period", "last_period"), span)]
    columns = [*keys, scaled("Fundamental", "fundamental", rows), *_TREND, *_settling(), _NOTE]
    note = "Learning, convergence and estimation start anew with each shift of the fundamental."
    rows = _hide_unsupported_estimates(rows)
    return Table("segment_treatments", "Between shifts of the fundamental", rows, columns, note, len(keys))


def span(first: float, last: float) -> str:
    return whole(first) if first == last else f"{whole(first)}–{whole(last)}"


def _settling() -> list[Column]:
    return [
        Column("Converged", ("converged", "markets"), _count),
        Column("Near from the start", "near_from_start", lambda count: whole(count) if count else ABSENT),
        Column("Median periods to converge", "periods_to_convergence", lambda value: number(value, 1)),
    ]


def _count(part: float, total: float) -> str:
    return ABSENT if pd.isna(part) else out_of(part, total)


def prices(results: Results, names: Names) -> Table:
    rows = results.treatments.sort_values("markets", ascending=False, kind="stable")
    # A group that played in all of its treatment's markets stands for the others.
    played = rows["treatment"].map(results.markets.groupby("treatment")["market"].nunique())
    apart = rows.groupby("treatment")["markets"].transform("max") < played
    rows = rows.assign(forecasters=rows["forecasters"].where(apart, "all"))
    rows = rows.drop_duplicates(["treatment", "forecasters", "variable"]).sort_index()
    keys = names.group_columns() if apart.any() else [names.treatment_column(), *names.variable_column()]
    columns = [
        *keys,
        *_settling(),
        Column("Relative deviation", "relative_absolute_deviation", lambda value: percent(value, 1)),
        scaled("Absolute deviation", "mean_absolute_deviation", rows),
        scaled("Volatility", "price_change_sd", rows),
        scaled("Highest", "highest_price", rows),
        Column("Bubbles", ("bubbles", "markets"), _count),
    ]
    note = f"Deviations are mean distances from the fundamental, and volatility is {VOLATILITY_RULE}."
    if len(results.segments):
        note += " With shifts, a market counts as converged if it did so in every segment."
    if rows["bubbles"].notna().any():
        note += f" A bubble: {BUBBLE_RULE}."
    return Table("prices", "Market outcomes", rows, columns, note, len(keys), "treatments.csv")


def scorecard(results: Results, names: Names) -> Table:
    keys = [*names.group_columns(), words("Fact", "fact", fact_name)]
    sources = {"Source": "source", "People": "reference", "Observed": "observed", "Verdict": "verdict"}
    columns = [*keys, *(words(*each) for each in sources.items()), remarks("Why", "reason")]
    note = "The published figures come without a standard error, so they are taken as exact."
    return Table("scorecard", "Scorecard against people", results.scorecard, columns, note, len(keys))


def fact_name(fact: str) -> str:
    return spaced(fact).replace("beta", "β")


def ranked(results: Results) -> tuple[pd.DataFrame, list[str]]:
    """The ranking with a row per group and a `MEASURE mean`, `low` and `high` for each of these measures."""
    long, keys = results.ranking, ["market_kind", *GROUP]
    measures = [name for name in PHRASING if long.loc[long["measure"] == name, "mean"].notna().any()]
    wide = long.pivot(index=keys, columns="measure", values=["mean", "low", "high"]).astype(float)
    wide.columns = wide.columns.map("{0[1]} {0[0]}".format)
    rows = results.treatments[keys].join(wide, on=keys, how="inner")
    rows = rows.join(long.groupby(keys)["markets"].max(), on=keys)
    rows["block"] = rows.groupby(["market_kind", "variable"], sort=False).ngroup()
    order = ["block", *(f"{name} mean" for name in measures[:1])]
    return rows.sort_values(order, ascending=[True, False][: len(order)], kind="stable"), measures


def ranking(results: Results, names: Names) -> Table:
    rows, measures = ranked(results)
    keys = names.group_columns()
    columns = [*keys, Column("Markets", "markets", whole), *map(_ranked_column, measures)]
    note = (
        "Means over markets and their common periods, with 95% intervals. Each market kind is in the order "
        "of the first measure. Points are those of one seat, and the spread is the typical distance between "
        "two seats' estimates."
    )
    if "bubble" in measures:
        note += f" A bubble: {BUBBLE_RULE}."
    return Table("ranking", "Ranking", rows, columns, note, len(keys))


def _ranked_column(measure: str) -> Column:
    source = tuple(f"{measure} {value}" for value in ("mean", "low", "high"))
    return Column(heading(measure), source, lambda *values: with_interval(measure, *values))


def switching(results: Results, names: Names) -> Table:
    rows, keys = results.switching, [*names.group_columns(), words("Model", "rule")]
    columns = [
        *keys,
        Column("Error, fitted", "fitted_error", amount),
        Column("Error, unseen", "error", amount),
        Column("Gain [90% interval]", ("gain", "gain_low", "gain_high"), estimate),
        Column("Share", "share", percent),
        Column("Intensity", "intensity", amount),
        Column("Memory", "fitness_memory"),
        Column("Inertia", "inertia"),
    ]
    note = (
        "Errors are mean distances from the seats' forecasts, one step ahead. The model is fitted on the "
        "first two thirds of the periods, and compared on the last third with fitted fixed rules and each "
        "heuristic. Gain is a rival's error less the model's, divided by the larger."
    )
    return Table("switching", "Heuristic switching", rows, columns, note, len(keys))


def quality(results: Results, names: Names) -> Table:
    rows, keys = results.quality, names.group_columns()
    counts = [name for name in rows.select_dtypes("number") if rows[name].any()]
    columns = [*keys, *(Column(spaced(str(name)).capitalize(), str(name), whole) for name in counts)]
    note = "Counts that are 0 throughout are not shown. codebook.csv says what each column counts."
    return Table("quality", "Missing forecasts and seats left out", rows, columns, note, len(keys))
