"""Any mix of results folders, files and DataFrames as one checked long table."""

import os
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ltf_analysis.reading import notices, selection
from ltf_analysis.reading.cells import DataError, codes_of, constant, labelled, relabelled, stacked
from ltf_analysis.reading.checks import group_numbers, one_row_each
from ltf_analysis.reading.columns import COLUMNS
from ltf_analysis.reading.data import Data
from ltf_analysis.reading.duplicates import find_duplicates, format_duplicate_notice
from ltf_analysis.reading.factors import (
    TREATMENT,
    drop_redundant_seating,
    select_factors,
    settings_by_market,
    varied_settings,
)
from ltf_analysis.reading.options import ReadOptions
from ltf_analysis.reading.sources import SIDE_TABLES, Part, Source, parts_of
from ltf_analysis.reading.tidy import in_order, sorted_labels
from ltf_analysis.reading.treatments import (
    UNLABELLED,
    build_market_names,
    build_treatment_titles,
    designs,
    get_given_names,
    is_in_planned_order,
    number_markets,
    treatment_labels,
)

__all__ = ["Data", "Source", "read"]

_OF_A_MARKET = [
    "market",
    "session",
    "treatment",
    "market_kind",
    "treatment_key",
    "replication",
    "law",
    "factors",
]
_LABELS = ("market", "variable", "seat", "treatment", "market_kind", "seat_kind", "model", "occupant")


def read(paths: Source | Iterable[Source], options: ReadOptions | None = None) -> Data:
    options = options or ReadOptions()
    sources = [paths] if isinstance(paths, str | os.PathLike | pd.DataFrame) else list(paths)
    if not sources:
        raise DataError("There is nothing to analyse. Give a results folder, or a CSV, xlsx or Stata file.")
    parts = list(parts_of(sources, options))
    table, markets = _together(parts)
    manifests = [part.manifest for part in parts if part.manifest]
    values = settings_by_market(table, markets, manifests)
    markets["treatment"], clashes = treatment_labels(markets, values)
    markets["given_name"] = get_given_names(markets, manifests)
    duplicates = find_duplicates(table, markets)
    markets["market_name"] = build_market_names(markets, number_markets(markets, manifests), duplicates)
    for name in ("treatment", "market_name"):
        table[name] = labelled(codes_of(table["market"]), markets[name].tolist(), table.index)

    chosen, said = markets, []
    if options.where:
        selectable = [
            settings | ({TREATMENT: name} if name else {})
            for settings, name in zip(values, markets["given_name"], strict=True)
        ]
        table = table[selection.chosen_rows(table, selectable, options.where)].reset_index(drop=True)
        chosen = markets.iloc[np.unique(codes_of(table["market"]))]
        said.append(selection.notice(options.where, len(chosen), len(markets)))
        duplicates = find_duplicates(table, chosen) if duplicates else {}
    if duplicates:
        table = table[~np.isin(codes_of(table["market"]), list(duplicates))].reset_index(drop=True)
        chosen = chosen.drop(list(duplicates))
        said.append(format_duplicate_notice(duplicates, markets))
    chosen, ids = chosen.sort_values(["source", "position"]), set(chosen["market"])
    manifests = [each for each in manifests if each.session in set(chosen["session"])]
    said += [text for manifest in manifests for text in notices.unfinished(manifest, markets, ids)]
    said += [text for manifest in manifests for text in notices.changed_wording(manifest)]
    said += [*notices.different_rules(manifests), *notices.served_models(table)]
    all_settings = varied_settings(chosen["treatment"].tolist(), [values[index] for index in chosen.index])
    treatments = chosen.drop_duplicates("treatment").set_index("treatment").reindex(all_settings.index)
    settings = drop_redundant_seating(all_settings)
    return Data(
        decisions=_finished(table),
        source_rows=table["source_row"].to_numpy(),
        warnings=[*(_with_names(text, markets) for text in _warnings(parts)), *clashes],
        notices=said,
        settings=select_factors(settings, treatments["given_name"]),
        all_settings=all_settings,
        designs=designs(treatments, settings),
        titles=build_treatment_titles(treatments, settings),
        **{name: _side_table(parts, name, ids) for name in SIDE_TABLES},
    )


def _together(parts: Sequence[Part]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One table, and a row for each of its markets. Only ltflab's market IDs are unique beyond a file."""
    _refuse_repeats(parts)
    for part in parts if len(parts) > 1 else []:
        if not (part.is_record or part.is_one_market):
            part.table["market"] = relabelled(part.table["market"], f"{part.name}: ".__add__)
    table = in_order(stacked(_alike(parts))) if len(parts) > 1 else parts[0].table
    table = table.assign(market=sorted_labels(table["market"])).reset_index(drop=True)
    markets = pd.concat(
        [_markets(part, alone=len(parts) == 1).assign(source=n) for n, part in enumerate(parts)]
    )
    return table, markets.set_index("market").loc[table["market"].cat.categories].reset_index(names="market")


def _markets(part: Part, *, alone: bool) -> pd.DataFrame:
    table, number = part.table, group_numbers(part.table, ["market"])
    markets = table[_OF_A_MARKET].iloc[one_row_each(number)].astype(str)
    # A file is a treatment unless it names its own, or is just one market.
    label = markets["treatment"].replace("", UNLABELLED if alone or part.is_one_market else part.name)
    # A live session's markets stand in the order in which they were formed, and not in the study's.
    order = {each.key: n for n, each in enumerate(part.manifest.study.treatments)} if part.manifest else {}
    # The first treatment is the baseline of effects, which must not depend on an external table's row order.
    position = markets.index if part.is_record else codes_of(sorted_labels(label.astype("category")))
    return markets.assign(
        is_record=part.is_record,
        is_unlabelled=markets["treatment"] == "",
        treatment=label,
        given_label=label,
        position=markets["treatment_key"].map(order) if order else position,
        first_row=markets.index,
        is_in_planned_order=part.is_record and not part.manifest and is_in_planned_order(table),
        last_period=table["period"].groupby(number).max().to_numpy(),
    )


def _alike(parts: Sequence[Part]) -> list[pd.DataFrame]:
    """The tables with the same columns: only some may have one that `--where` asks about."""
    names = dict.fromkeys(name for part in parts for name in part.table.columns)
    tables = [part.table for part in parts]
    return [
        each.assign(**{name: constant("", each.index) for name in names if name not in each})
        for each in tables
    ]


def _refuse_repeats(parts: Sequence[Part]) -> None:
    """A market that is counted twice would narrow every interval."""
    seen: dict[object, Part] = {}
    for part in parts if len(parts) > 1 else []:
        names = ["seat", "period", "forecast", "price", *["market"] * (not part.is_one_market)]
        contents = (
            part.table["market"].unique()
            if part.is_record
            else [pd.util.hash_pandas_object(part.table[names], index=False).sum()]
        )
        for content in contents:
            if (other := seen.setdefault(content, part)) is not part:
                what = f"market {content}" if part.is_record else "the same table"
                raise DataError(f"{other.place} and {part.place} both hold {what}. Give only one of them.")


def _warnings(parts: Sequence[Part]) -> list[str]:
    """Each once, with the tables that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for part in parts:
        for text in part.warnings:
            about.setdefault(text, []).append(part.name)
    return [
        text if len(names) == len(parts) else f"{', '.join(names)}: {text}" for text, names in about.items()
    ]


def _with_names(text: str, markets: pd.DataFrame) -> str:
    """A table's warnings call its markets by their IDs, since names depend on all the tables."""
    named = markets[markets["market_name"] != markets["market"]]
    for market, name in zip(named["market"].tolist(), named["market_name"].tolist(), strict=True):
        if market in text:
            text = name.join(re.split(rf"(?:market |(?<=such as )){re.escape(market)}(?=[,:.] )", text))
    return text


def _side_table(parts: Sequence[Part], name: str, markets: set[str]) -> pd.DataFrame:
    """The rows about the chosen markets, and those about a whole session."""
    tables = [part.side_tables[name] for part in parts if name in part.side_tables]
    table = pd.concat(tables) if tables else pd.DataFrame(columns=SIDE_TABLES[name][1])
    return table[table["market"].isin([*markets, ""])].reset_index(drop=True)


def _finished(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(**{name: sorted_labels(table[name]) for name in _LABELS})
    seats = table["seat"].cat.categories
    if all(seat.isdecimal() and len(seat) < 16 and str(int(seat)) == seat for seat in seats):
        table["seat"] = np.array(list(map(int, seats)))[codes_of(table["seat"])]
    return table[[*COLUMNS, "market_name"]]
