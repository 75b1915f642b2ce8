"""The periods over which markets of different lengths are compared.

Early periods have larger errors and deviations, so a longer market would seem to earn more and deviate less.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.estimation.first_order import MIN_ROWS
from ltf_analysis.estimation.history import FIRST_PERIOD
from ltf_analysis.inference.groups import HUMAN_BETA
from ltf_analysis.reading.cells import counted

_MIN_PERIODS = FIRST_PERIOD - 1 + MIN_ROWS


class CommonPeriods(NamedTuple):
    """Both are indexed like markets.csv."""

    last_period: pd.Series  # the last that tests use; NaN for a market that they leave out
    note: pd.Series  # empty where all comparable markets have the same length


def find_common_periods(markets: pd.DataFrame) -> CommonPeriods:
    """Choose one length for each kind of market in markets.csv; the two feedbacks share theirs."""
    lengths = markets["last_period"] - markets["first_period"] + 1
    last_period, note = markets["last_period"].astype(float), pd.Series("", markets.index, dtype=object)
    kinds = markets["market_kind"].mask(markets["market_kind"].isin(list(HUMAN_BETA)), "positive")
    for _, own in lengths.groupby(kinds):
        if own.nunique() == 1:
            continue
        length = _choose_length(own, markets.loc[own.index, "treatment"])
        last_period[own.index] = (markets.loc[own.index, "first_period"] + length - 1).where(own >= length)
        short_count = markets.loc[own.index[own < length], "market"].nunique()
        notes = [f"only the first {counted(length, 'period')} can be compared"] * bool(own.max() > length)
        notes += [f"the tests leave out {counted(short_count, 'market')} that ended early"] * bool(
            short_count
        )
        note[own.index] = "; ".join(notes)
    return CommonPeriods(last_period, note)


def _choose_length(lengths: pd.Series, treatments: pd.Series) -> int:
    """Return the length that maximizes markets times its root, while each treatment retains half its markets.

    The root is there because a further market adds more precision than further periods do. A treatment that
    is too short for any estimate does not limit the others.
    """
    medians = lengths.groupby(treatments).quantile(0.5, interpolation="higher")
    limiting = medians[medians >= _MIN_PERIODS]
    limit = (limiting if len(limiting) else medians).min()
    candidates = np.unique(lengths[lengths <= limit])[::-1]
    retained = [np.sqrt(length) * (lengths >= length).sum() for length in candidates]
    return int(candidates[np.argmax(retained)])
