"""Numbers as a reader sees them, in tables, sentences and figures alike."""

import math
from typing import Any

import pandas as pd

ABSENT = "–"


def number(value: Any, digits: int = 2) -> str:
    if pd.isna(value):
        return ABSENT
    if abs(value) >= 1e9:
        return f"{value:.2e}"
    return f"{value:z,.{digits}f}" if abs(value) >= 1e4 else f"{value:z.{digits}f}"


def whole(value: Any) -> str:
    return ABSENT if pd.isna(value) else f"{value:z,.0f}"


def amount(value: Any) -> str:
    """A quantity on the data's own scale, which may be fractions or thousands: three digits or more."""
    return number(value, digits_for(value))


def digits_for(value: Any) -> int:
    """The decimals that show three digits of `value`. Anything below a millionth is rounding error."""
    if pd.isna(value) or not 1e-6 < abs(value) < math.inf:
        return 2
    return min(max(2 - math.floor(math.log10(abs(value))), 0), 6)


def percent(value: Any, digits: int = 0) -> str:
    return ABSENT if pd.isna(value) else f"{number(100 * value, digits)}%"


def p_value(value: Any) -> str:
    return "<0.001" if pd.notna(value) and value < 0.001 else number(value, 3)


def interval(low: Any, high: Any, digits: int = 2) -> str:
    return ABSENT if pd.isna(low) else f"[{number(low, digits)}, {number(high, digits)}]"


def estimate(value: Any, low: Any, high: Any) -> str:
    """On the data's own scale, with its interval if it has one."""
    if pd.isna(low):
        return amount(value)
    digits = digits_for(max(abs(low), abs(high)))
    return f"{number(value, digits)} {interval(low, high, digits)}"


def out_of(part: Any, total: Any) -> str:
    return f"{whole(part)} of {whole(total)}"
