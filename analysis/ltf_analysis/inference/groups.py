"""Who is a group: one kind of forecaster in one treatment, forecasting one variable."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ltf_analysis.inference.contrasts import MIN_MARKETS, compute_bias_slack
from ltf_analysis.reading.cells import natural_order

HUMAN_BETA = {"positive": 0.67, "negative": 0.0}
"""Mean beta of the participants of Heemeijer et al. (2009), as published."""

GROUP = ["treatment", "forecasters", "variable"]
PEOPLE = "people"


def with_forecasters(seats: pd.DataFrame) -> pd.DataFrame:
    """Adds who each seat is: people, one language model, rules or unlabelled seats, and if a stand-in."""
    kinds = {"human": PEOPLE, "rule": "rules", "llm": "models"}
    named = ~seats["seat_kind"].isin(["human", "rule"]) & (seats["model"] != "")
    others = seats["seat_kind"].map(kinds).fillna("unlabelled seats")
    forecasters = ("model " + seats["model"]).where(named, others)
    return seats.assign(forecasters=forecasters.mask(seats["standin"], "stand-in " + forecasters))


def finer_kinds(seats: pd.DataFrame) -> pd.Series:
    """`forecasters`, split by rule, temperature, memory or persona where these differ within a market."""
    by_market, kinds = seats.groupby(["span", "forecasters"]), seats["forecasters"]

    def varies(name: str) -> pd.Series:
        return (
            (by_market[name].transform("nunique") > 1).groupby([seats[key] for key in GROUP]).transform("any")
        )

    if (seats["model"] != seats["model"].iloc[0]).any():
        kinds = kinds.mask(varies("model"), seats["model"] + " rule")
    for name in ("temperature", "memory", "persona"):
        if seats[name].nunique() < 2:
            continue
        split = varies(name) & seats[name].notna()
        if name == "persona":  # one that is drawn anew for each market is no kind of forecaster
            split &= seats.groupby([*GROUP, "seat"])[name].transform("nunique") == 1
        kinds = kinds.mask(split, kinds + f", {name} " + seats[name].astype(str).replace("", "none"))
    return kinds


def t_margin(means: Any, bias: pd.Series | float = 0.0) -> pd.Series:
    """Half the width of the 95% t interval for each group of a grouped series, widened for its `bias`."""
    error = means.sem()
    return stdtrit(means.count() - 1, 0.975) * error + compute_bias_slack(bias, error)


def pooled_seats(seats: pd.DataFrame) -> pd.DataFrame:
    """The seats of treatments that are too small to judge alone, as one treatment per kind and forecaster."""
    small = seats.groupby(GROUP)["market"].transform("nunique") < MIN_MARKETS
    seats = seats[small & seats["market_kind"].isin(list(HUMAN_BETA)) & ~seats["standin"]]
    count = seats.groupby(["market_kind", "forecasters"])["treatment"].transform("nunique")
    labels = list(map(format_pooled_label, seats["market_kind"], count, strict=True))
    return seats.assign(treatment=labels)[count > 1]


def format_pooled_label(market_kind: str, treatment_count: int) -> str:
    return f"{market_kind}, {treatment_count} treatments pooled"


def in_reading_order(table: pd.DataFrame) -> pd.DataFrame:
    """Positive feedback, then negative, then the other kinds; within each by label."""
    kinds = list(HUMAN_BETA)

    def place(row: tuple[str, str]) -> tuple[object, ...]:
        kind, treatment = row
        return kinds.index(kind) if kind in kinds else len(kinds), kind, natural_order(treatment), treatment

    rows = list(zip(table["market_kind"].tolist(), table["treatment"].tolist(), strict=True))
    rank = {row: number for number, row in enumerate(sorted(dict.fromkeys(rows), key=place))}
    return table.iloc[np.argsort([rank[row] for row in rows], kind="stable")].reset_index(drop=True)


def mostly_estimated(group: Any) -> Any:
    """Where most seats have no estimate, the rest are a selection and support no verdict."""
    return 2 * group["estimated"] >= group["seats"]
