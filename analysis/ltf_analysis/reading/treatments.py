"""Which markets form a treatment, which treatments differ only in kind, and what markets are called."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import codes_of
from ltf_analysis.reading.factors import Values, spelled, varied_settings
from ltf_analysis.reading.tidy import kind_named
from ltf_market.record.manifest import Manifest, format_market_name, get_market_numbers
from ltf_market.study.factors import AS_PLANNED, ATTENDANCE, SEATING
from ltf_market.study.labels import parse_treatment_names

UNLABELLED = "all markets"


def treatment_labels(markets: pd.DataFrame, values: Sequence[Values]) -> tuple[pd.Series, list[str]]:
    """Markets with one label but another kind or other settings get labels of their own. With warnings."""
    label, key = markets["treatment"], markets["treatment_key"]
    # Where somebody else's table names no treatments, its models are told apart as forecasters.
    shown: list[Values] = [
        {name: each[name] for name in ("temperature", "memory") if name in each} for each in values
    ]
    suffix = _differences(label, markets["market"].where(markets["is_unlabelled"]), shown)
    label = label.mask(suffix != "", (label + ", " + suffix).str.removeprefix(f"{UNLABELLED}, "))
    several_kinds = markets["market_kind"].groupby(label).transform("nunique") > 1
    label = label.mask(several_kinds, markets["market_kind"] + ", " + label)

    def clashing() -> pd.Series:
        return key.groupby(label).transform("nunique") > 1

    shared = sorted(label[clashing()].unique())
    if shared:
        first_session = markets["session"].groupby([label, key]).transform("min")
        runs = ("run " + first_session).replace("run ", "other data")
        for suffix in (_differences(label, key, values), runs, "key " + key):
            label = label.mask(clashing() & (suffix != ""), label + ", " + suffix)
    return label, [
        f'The label "{text}" stands for treatments with different settings. They were not pooled.'
        for text in shared
    ]


def _differences(label: pd.Series, unit: pd.Series, values: Sequence[Values]) -> pd.Series:
    """By market, the settings of its unit that set it apart from the other units with its label."""
    texts = pd.Series("", index=label.index)
    for _, units in unit.dropna().groupby(label):
        if units.nunique() > 1:
            varied = varied_settings(units.tolist(), [values[place] for place in units.index])
            texts[units.index] = units.map({name: spelled(row) for name, row in varied.iterrows()})
    return texts


def designs(treatments: pd.DataFrame, settings: pd.DataFrame) -> pd.Series:
    """A treatment that its settings do not tell from another of its kind is like no other."""
    kind, given = treatments["market_kind"], treatments["given_label"]
    # Somebody else's label is all that is known of their treatment, unless it only names the kind.
    is_plain = (treatments["treatment_key"] != "") | given.map(kind_named).notna() | (given == UNLABELLED)
    is_plain |= not kind.duplicated().any()
    values = pd.Series({label: spelled(row) for label, row in settings.iterrows()}, index=settings.index)
    design = values.where(is_plain, (given + ", " + values).str.removesuffix(", "))
    return design.mask(design.groupby([kind, design]).transform("size") > 1, design.index.to_series())


def get_given_names(markets: pd.DataFrame, manifests: Sequence[Manifest]) -> pd.Series:
    """Return, by market, the `name` of its treatment in the study file, or "" if it has none."""
    seat_counts = {
        treatment.key: len(treatment.seats)
        for manifest in manifests
        for treatment in manifest.study.treatments
    }
    names = pd.Series("", index=markets.index)
    for _, session in markets[markets["is_record"]].groupby("session"):
        rows = session[["given_label", "market_kind", "treatment_key"]].itertuples(index=False, name=None)
        by_market = [(label, kind, seat_counts.get(key)) for label, kind, key in rows]
        treatments = list(dict.fromkeys(by_market))
        by_treatment = dict(zip(treatments, parse_treatment_names(treatments), strict=True))
        names.loc[session.index] = pd.Series(
            [by_treatment[treatment] for treatment in by_market], session.index
        )
    return names


def build_treatment_titles(treatments: pd.DataFrame, settings: pd.DataFrame) -> pd.Series:
    """Return each treatment's given name with the settings that vary under that name; "" if it is unnamed.

    `treatments` has `given_name` and `market_kind`, and the index of `settings`.
    """
    if ATTENDANCE in settings:  # it already describes a changed seating
        attendance = settings[ATTENDANCE].where(settings[ATTENDANCE] != AS_PLANNED, "")
        settings = settings.drop(columns=[ATTENDANCE, SEATING], errors="ignore")
    else:
        attendance = pd.Series("", index=settings.index)
    titles = treatments["given_name"].copy()
    for name, same_name in settings[titles != ""].groupby(titles):
        rows = same_name.loc[:, same_name.nunique() > 1].iterrows()
        titles.loc[same_name.index] = [
            ", ".join(filter(None, [str(name), spelled(row), shortfall]))
            for (_, row), shortfall in zip(rows, attendance.loc[same_name.index], strict=True)
        ]
    is_ambiguous = titles.groupby([treatments["market_kind"], titles]).transform("size") > 1
    return titles.mask(is_ambiguous, "")


def number_markets(markets: pd.DataFrame, manifests: Sequence[Manifest]) -> pd.Series:
    """Return the number that the console shows, for each of ltflab's own markets for which it is known.

    A session without a manifest is numbered in the order of its table, if that `is_in_planned_order`.
    """
    listed = {
        f"{manifest.session}-{key}": number
        for manifest in manifests
        for key, number in get_market_numbers(manifest.study).items()
    }
    own = markets[markets["is_record"]].sort_values(["source", "first_row"])
    by_session = own.groupby("session")
    is_countable = by_session["is_in_planned_order"].transform("all") & (
        by_session["source"].transform("nunique") == 1
    )
    counted = (by_session.cumcount() + 1).astype(float).where(is_countable)
    return own["market"].map(listed).astype(float).combine_first(counted).dropna().astype(int)


def is_in_planned_order(table: pd.DataFrame) -> bool:
    """Whether the n-th market of an ltflab table without a manifest is the n-th market of its study.

    That requires the row order of decisions.csv (market, then period), which oTree's exports and
    decisions.dta do not have, and no people, since their markets may never have formed.
    """
    if (table["seat_kind"] == "human").any():
        return False
    order = np.argsort(table["source_row"].to_numpy(), kind="stable")
    is_same_market = np.diff(codes_of(table["market"])[order]) == 0
    is_contiguous = (~is_same_market).sum() + 1 == table["market"].nunique()
    return bool(is_contiguous and (np.diff(table["period"].to_numpy()[order])[is_same_market] >= 0).all())


def build_market_names(markets: pd.DataFrame, numbers: pd.Series, duplicates: Collection[int]) -> pd.Series:
    """Return "Market 3", with the session if there are several. A market without a number keeps its ID."""
    own = markets.loc[markets["is_record"], "session"]
    has_several_sessions = own.drop(list(duplicates)).nunique() > 1
    names = markets["market"].astype(object)
    names[numbers.index] = [
        format_market_name(number) + f" ({session})" * (has_several_sessions or index in duplicates)
        for index, number, session in zip(numbers.index, numbers, own[numbers.index], strict=True)
    ]
    return names
