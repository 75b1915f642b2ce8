"""How each main measure is named, and how its values read."""

from typing import NamedTuple

import pandas as pd

from ltf_analysis.writing.tables.numbers import digits_for, number


class Phrasing(NamedTuple):
    heading: str
    name: str  # in a list of measures
    phrase: str  # beside a number
    unit: str = ""  # of a difference
    digits: int | None = None  # None for a measure on the data's own scale
    in_percent: bool = False


_DEVIATION = "deviation", "the deviation from the fundamental"
PHRASING = {
    "beta_full": Phrasing("β full", "trend following", "trend following (β full)", digits=2),
    "relative_absolute_deviation": Phrasing("Deviation, %", *_DEVIATION, " percentage points", 1, True),
    "mean_absolute_deviation": Phrasing("Deviation", *_DEVIATION),
    "price_change_sd": Phrasing("Volatility", "volatility", "volatility"),
    "earnings": Phrasing("Points a period", "earnings", "earnings", " points a period"),
    "strategy_spread": Phrasing(
        "Spread of strategies", "heterogeneity", "heterogeneity (the spread of strategies)", digits=2
    ),
    "bubble": Phrasing("Bubbles, %", "bubbles", "the share of markets with a bubble", "", 0, True),
}


def heading(measure: str) -> str:
    return PHRASING[measure].heading


def alike(measure: str, *values: float) -> list[str]:
    """Values of one measure, all with the same decimals."""
    phrasing = PHRASING[measure]
    largest = max((abs(value) for value in values if pd.notna(value)), default=0)
    digits = digits_for(largest) if phrasing.digits is None else phrasing.digits
    return [number(value * (100 if phrasing.in_percent else 1), digits) for value in values]


def with_interval(measure: str, value: float, low: float, high: float) -> str:
    """For a table: 0.40 [0.35, 0.45]."""
    shown = alike(measure, value, low, high)
    return shown[0] if pd.isna(low) else "{} [{}, {}]".format(*shown)


def size_of(measure: str, difference: float, low: float, high: float) -> str:
    """For a sentence that gives the direction in words: 0.40 (95% interval 0.35 to 0.45)."""
    size, least, most = alike(
        measure, *((difference, low, high) if difference > 0 else (-difference, -high, -low))
    )
    return f"{size}{PHRASING[measure].unit} (95% interval {least} to {most})"
