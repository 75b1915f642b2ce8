"""Which settings vary between treatments, their values, and which of them are factors."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ltf_analysis.reading.cells import DataError, codes_of
from ltf_analysis.reading.checks import group_numbers, one_row_each
from ltf_analysis.reading.economies import economy_of
from ltf_market.record.manifest import Manifest
from ltf_market.study.factors import AS_PLANNED, ATTENDANCE, SEAT_COUNT_PREFIX, SEATING, format_level, varied

Values = dict[str, Any]

TREATMENT = "treatment"
"""The factor whose levels are the names of named treatments."""

_OF_A_BOT = ("model", "temperature", "memory", "persona")


def settings_by_market(
    table: pd.DataFrame, markets: pd.DataFrame, manifests: Sequence[Manifest]
) -> list[Values]:
    """For each of `markets`, which holds the first row of each market of `table`."""
    keys = markets["treatment_key"].tolist()
    treatments = {each.key: each for manifest in manifests for each in manifest.study.treatments}
    known = dict(zip(treatments, varied(list(treatments.values())), strict=True))
    if known.keys() >= set(keys):
        return [known[key] for key in keys]
    told = {text: _parsed(text) if text else {} for text in markets["factors"].unique()}
    stated = [told[text] | known.get(key, {}) for key, text in zip(keys, markets["factors"], strict=True)]
    if all(stated) and markets["session"].nunique() == 1:
        return stated
    return [seen | each for seen, each in zip(_observed(table, markets), stated, strict=True)]


def _parsed(text: str) -> Values:
    try:
        return dict(json.loads(text))
    except ValueError, TypeError:
        raise DataError(
            f"The column factors holds {text[:80]!r}, which is not as ltflab wrote it. Export the data again."
        ) from None


def _observed(table: pd.DataFrame, markets: pd.DataFrame) -> list[Values]:
    """What the columns show, named as in a manifest: the seating, and the settings of the law and bots."""
    seats = table[["market", "seat_kind", *_OF_A_BOT]].iloc[
        one_row_each(group_numbers(table, ["market", "seat"]))
    ]
    is_rule = seats["seat_kind"] == "rule"
    seats = seats.assign(model=seats["model"].mask(is_rule), rule=seats["model"].where(is_rule))
    shared: Values = {}
    for name in (*_OF_A_BOT, "rule"):
        by_market = seats[name].mask(seats[name] == "").astype(object).groupby(codes_of(seats["market"]))
        shared[name] = by_market.first().where(by_market.nunique() == 1)
    counts = seats.groupby(["market", "seat_kind"], observed=True).size().unstack(fill_value=0)
    shared["seating"] = [
        " + ".join(f"{count} {kind}" for kind, count in sorted(each.items()) if count) if key else None
        for each, key in zip(counts.to_dict("records"), markets["treatment_key"], strict=True)
    ]
    laws = _law_settings(markets)
    return [
        {str(name): _whole(value) for name, value in values.items() if pd.notna(value)} | laws[kind, law]
        for values, kind, law in zip(
            pd.DataFrame(shared).to_dict("records"), markets["market_kind"], markets["law"], strict=True
        )
    ]


def _law_settings(markets: pd.DataFrame) -> dict[tuple[str, str], Values]:
    """By kind and law, the settings that vary within some kind."""
    settings: dict[tuple[str, str], Values] = {}
    levels = defaultdict(set)
    for kind, law in dict.fromkeys(zip(markets["market_kind"], markets["law"], strict=True)):
        economy = economy_of(kind, law)
        settings[kind, law] = (economy.settings(defaults=True) | economy.settings()) if economy else {}
        for name, value in settings[kind, law].items():
            levels[name, kind].add(_cell(value))
    names = {name for (name, _), values in levels.items() if len(values) > 1}
    return {
        pair: {name: _cell(each[name]) for name in each if name in names} for pair, each in settings.items()
    }


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def varied_settings(labels: Sequence[str], values: Sequence[Values]) -> pd.DataFrame:
    """By treatment, the settings that its markets share and that have another value in another treatment."""
    cells = [{name: _cell(value) for name, value in each.items()} for each in values]
    by_treatment = pd.DataFrame(cells, index=pd.Index(labels, name="treatment"), dtype=object).groupby(
        level=0, sort=False
    )
    table = by_treatment.first().where(by_treatment.nunique(dropna=False) == 1)
    return table[
        [name for name in table if table[name].nunique() > 1 and name != "market_kind"]
    ].infer_objects()


def _cell(value: Any) -> Any:
    return format_level(value) if isinstance(value, dict | list | tuple) else value


def drop_redundant_seating(settings: pd.DataFrame) -> pd.DataFrame:
    """Drop `seating` if a forecaster's seat count is a setting, since the count determines it."""
    has_seat_count = any(str(name).startswith(SEAT_COUNT_PREFIX) for name in settings)
    return settings.drop(columns=SEATING, errors="ignore") if has_seat_count else settings


def select_factors(settings: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    """Replace the settings that follow from a treatment's name by the factor TREATMENT.

    They remain if they form a full factorial design, as a single setting does, unless that is `seating`.
    `names` holds each treatment's name in the study file, and "" for an unnamed one.
    """
    if (names == "").any() or names.nunique() < 2:
        return settings
    planned = settings[settings[ATTENDANCE] == AS_PLANNED] if ATTENDANCE in settings else settings
    is_constant = planned.groupby(names).nunique(dropna=False).le(1).all()
    by_name = planned.loc[:, is_constant & (planned.nunique() > 1)]
    is_factorial = by_name.notna().all(axis=None) and len(by_name.drop_duplicates()) == math.prod(
        by_name.nunique()
    )
    if by_name.empty or (is_factorial and SEATING not in by_name):
        return settings
    return pd.concat([names.rename(TREATMENT), settings.drop(columns=by_name.columns)], axis=1)


def spelled(values: pd.Series) -> str:
    levels = {name: format_setting(value) for name, value in values.items() if pd.notna(value)}
    return ", ".join(f"{name}={level}" for name, level in levels.items())


def format_setting(value: Any) -> str:
    """Return a setting's value as a study file spells it."""
    if pd.api.types.is_bool(value):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)
