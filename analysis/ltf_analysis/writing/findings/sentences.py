"""What the sentences of all topics share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.writing.display.names import capitalised

NAMED = 3
"""A sentence names up to this many groups, and sums up more."""

LISTED = 12
"""Likewise for the sentences of one topic."""


def rows_of(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.to_dict("records")


def significant(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["p_holm"] < SIGNIFICANCE]


def after_correction(tests: Any) -> str:
    """For one or more tests that show nothing: why, if an interval excludes 0 all the same."""
    return " after the correction for several tests" * bool(np.any((tests["low"] > 0) | (tests["high"] < 0)))


def sentence(claim: str, notes: Iterable[str] = ()) -> str:
    """The claim, with the caveats of the rows that it rests on."""
    caveats = dict.fromkeys(clause for note in notes if note for clause in note.split("; "))
    return capitalised(claim) + (f"; but {', and '.join(caveats)}." if caveats else ".")
