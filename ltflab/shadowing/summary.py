"""What `shadow` prints."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ltf_analysis.inference.choice import FEWEST_DRAWS
from ltf_analysis.inference.likeness import RECORDED
from ltf_analysis.reading.cells import counted
from ltf_analysis.writing.tables.numbers import amount, digits_for, interval, number, out_of
from ltf_analysis.writing.tables.table import Column, Table, words
from ltf_analysis.writing.tables.terminal import print_table

_SCORE = "Score: the continuous ranked probability score, in the forecasts' units. Lower is more alike."


def print_summary(likeness: pd.DataFrame, choice: pd.DataFrame | None) -> None:
    several, is_mixed = (likeness[name].nunique() > 1 for name in ("variable", "seat_kind"))

    def recorded(treatment: str, seat_kind: str, variable: str) -> str:
        return treatment + f": {seat_kind}" * is_mixed + f", {variable}" * several

    columns = [
        words("Recorded", tuple(RECORDED), recorded),
        words("Shadow", "shadow"),
        Column("Answered", ("forecasts", "unanswered"), lambda given, left: out_of(given, given + left)),
        Column("Distance", "distance", amount),
        Column("Naive rule", "naive_distance", amount),
        Column("Switching rule", "switching_distance", amount),
    ]
    note = "Distance favours the bot with the least noise, so it is no ranking."
    note += f" For one, give --draws {FEWEST_DRAWS} or more." if choice is None else ""
    print_table(Table("likeness", "Mean distance from the recorded forecast", likeness, columns, note))
    for key, rows in choice.groupby(RECORDED, sort=False) if choice is not None else ():
        print()
        title = f"Most like {recorded(*map(str, key))}"
        print_table(Table("choice", title, rows, _RANKING, " ".join(_describe_ranking(rows))))
    if choice is not None:
        print(f"\n{_SCORE}")


def _beyond(is_chosen: bool, difference: float, low: float, high: float) -> str:
    if is_chosen or pd.isna(difference):
        return "chosen" * is_chosen
    digits = digits_for(np.nanmax(np.abs([difference, low, high])))
    return number(difference, digits) + ("" if pd.isna(low) else f" {interval(low, high, digits)}")


_RANKING = [
    words("Shadow", "shadow"),
    Column("Score, choosing markets", "choosing_score", amount),
    Column("Score, other markets", "held_out_score", amount),
    Column(
        "Less the chosen bot's [95%]",
        ("chosen", *(f"beyond_chosen{end}" for end in ("", "_low", "_high"))),
        _beyond,
    ),
]


def _describe_ranking(rows: pd.DataFrame) -> Iterator[str]:
    """Yield the sentences under one ranking. A claimed difference needs an interval that excludes 0."""
    for row in rows[rows["note"] != ""].itertuples():
        yield f"{row.shadow} is {row.note}."
    if not rows["chosen"].any():
        return
    chosen, rivals = rows.iloc[0], rows.iloc[1:].dropna(subset="held_out_score")
    yield f"The best-scoring bot on {counted(chosen['choosing_markets'], 'market')}: {chosen['shadow']}."
    if not chosen["held_out_markets"]:
        yield "No market is left to check that on."
        return
    if chosen["held_out_markets"] == 1:
        yield "The 1 other market gives no interval, so which is more alike cannot be told."
        return
    is_more_alike, is_less_alike = rivals["beyond_chosen_high"] < 0, rivals["beyond_chosen_low"] > 0
    selections = {
        "More alike than that": is_more_alike,
        "Less alike": is_less_alike,
        "No clear difference": ~(is_more_alike | is_less_alike),
    }
    yield f"Checked on the other {counted(chosen['held_out_markets'], 'market')}."
    for label, is_selected in selections.items():
        if is_selected.any():
            yield f"{label}: {'; '.join(rivals.loc[is_selected, 'shadow'])}."
