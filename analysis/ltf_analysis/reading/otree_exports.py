"""oTree's own exports of ltflab's app, per app or "all apps" wide, as the cells of decisions.csv."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from ltf_analysis.reading.cells import Cells, relabelled, stacked
from ltf_market.record.decisions import COLUMNS

PARTICIPANT_COLUMN = "participant.code"

_ROUND_FIELD = re.compile(r"\w+\.\d+\.player\.\w+")
_FIELD = re.compile(r"(?:market\.(\d+)\.)?(?:player|group|subsession)\.(\w+)")
_MARKS = {"market", "market_kind", "occupant", "shock", "n_forecasts"}
_FROM_THE_MARKETS_NAME = {
    "session": r"(.*?)-.*",
    "treatment_key": r".*?-(.*)-r\d+",
    "replication": r".*-r(\d+)",
}


def is_otree_export(header: Sequence[str]) -> bool:
    return bool(_rounds(header))


def explain_other_export(header: Sequence[str], *, has_column_options: bool) -> str | None:
    """Return the cause and remedy if `header`, which lacks a column, is that of another oTree app's export.

    A per-app export with `--column` options gets None, since it is then an ordinary long table.
    """
    names = [name.strip().lower() for name in header]
    if PARTICIPANT_COLUMN not in names:
        return None
    remedy = (
        "--column market=session.code+group.id_in_subsession --column seat=participant.code "
        "--column period=subsession.round_number --column forecast=player.FIELD --column price=group.FIELD, "
        "with the app's own field names. For a session of ltflab, take the export of the app market."
    )
    if any(map(_ROUND_FIELD.fullmatch, names)):
        return (
            "is oTree's export of all apps, with one row per participant and columns for each round, and "
            "holds no ltflab market. On oTree's Data page, download the per-app export of the forecasting "
            f"app, which has one row per participant and round. Read that with {remedy}"
        )
    if has_column_options:
        return None
    return (
        "is oTree's export of an app other than ltflab's market. If it has one row per participant, with "
        "a field for each period, reshape it to one row per participant and period. If each round is a "
        f"period, read it with {remedy}"
    )


def as_decisions(cells: Cells) -> Cells:
    """Rows of unplayed rounds and unused places have no price, and are dropped. Rows keep their numbers."""
    rounds = [
        pd.DataFrame({name: cells.rows[place] for name, place in places.items()})
        for places in _rounds(cells.header)
    ]
    table = stacked([each[each["price"] != ""] for each in rounds])
    for name, pattern in _FROM_THE_MARKETS_NAME.items():
        table[name] = relabelled(table["market"], partial(re.sub, pattern, r"\1"))
    return replace(cells, header=list(table.columns), rows=table.set_axis(range(table.shape[1]), axis=1))


def _rounds(header: Sequence[str]) -> list[dict[str, int]]:
    """The places of our columns: once in a per-app export, and for each round in a wide one."""
    rounds: defaultdict[str | None, dict[str, int]] = defaultdict(dict)
    for place, name in enumerate(header):
        if field := _FIELD.fullmatch(name.strip().lower()):
            column = "period" if field[2] == "round_number" else field[2]
            if column in COLUMNS:
                rounds[field[1]][column] = place
    return [places for places in rounds.values() if places.keys() >= {*_MARKS, "price"}]
