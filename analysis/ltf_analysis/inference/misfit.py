"""Whether an equation misdescribes a group of seats, so that its beta or its interval cannot be trusted."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from ltf_analysis.estimation.regression import SIGNIFICANCE, two_sided
from ltf_analysis.estimation.specification import MISFITS, T_COLUMNS
from ltf_analysis.inference.measures import BETA

MAX_DISAGREEMENT = 0.05
"""Two estimates of mean beta that are further apart than this disagree."""

_MAX_REJECTION_SHARE = 0.25
_MAX_MEAN_T = 0.5  # short series bias a t statistic by less than this
_MAX_CHANCE = 0.005  # of that many rejections in one test, if the equation holds
_MAX_POOLED_Z = 3.3
_MIN_STANDARD_ERROR = 0.01  # below it, the residuals are too small to hide a term that could move beta


def describe_misfits(seats: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Return by group the clearest departure from the full equation, or "" if none is clear.

    A test of `MISFITS` fails for a group if it rejects in over a quarter of the seats, or if the seats'
    mean t statistic is far from 0, which finds a weak departure that they share.
    """
    usable = seats["identified"] & (seats["beta_full_se"] >= _MIN_STANDARD_ERROR)
    t, by = seats[T_COLUMNS].where(usable, axis=0), [seats[key] for key in keys]
    p_values = two_sided(t.to_numpy(), seats["residual_df"].to_numpy()[:, None] - 1)
    rejected = pd.DataFrame(p_values < SIGNIFICANCE, t.index, t.columns).groupby(by).sum()
    count, mean_t = t.groupby(by).count(), t.groupby(by).mean().abs()
    is_unlikely = bdtrc(rejected - 1, count, SIGNIFICANCE) < _MAX_CHANCE
    is_common = (rejected > _MAX_REJECTION_SHARE * count) & is_unlikely
    is_shared = (mean_t > _MAX_MEAN_T) & (mean_t * np.sqrt(count) > _MAX_POOLED_Z)
    strength = (t**2).groupby(by).mean().where(is_common | is_shared, 0).to_numpy()
    tallies = " (significant in " + rejected.astype(str) + " of " + count.astype(str) + " seats)"
    descriptions, suffixes = list(MISFITS.values()), tallies.where(is_common, "").to_numpy()
    texts = [
        descriptions[test] + suffixes[row, test] if strength[row, test] else ""
        for row, test in enumerate(strength.argmax(axis=1))
    ]
    return pd.Series(texts, count.index)


def detect_mistaken_anchor(groups: pd.DataFrame) -> pd.Series:
    """Return by group whether beta disagrees with beta_full for lack of an intercept."""
    gaps = groups[["beta", "beta_no_intercept"]].sub(groups[BETA], axis=0)
    return (gaps > MAX_DISAGREEMENT).all(axis=1) | (gaps < -MAX_DISAGREEMENT).all(axis=1)
