"""The named strategy that lies nearest to an estimate."""

import numpy as np
import pandas as pd

from ltf_analysis.estimation.first_order import TERMS
from ltf_analysis.reading.cells import Array

ANCHORS = {"fundamentalist": (0.0, 0.0), "naive": (1.0, 0.0), "obstinate": (0.0, 1.0), "adaptive": (0.5, 0.5)}
"""(alpha1, alpha2) of the strategies with beta = 0."""

NO_RULE = "no rule found"
STRATEGIES = (*ANCHORS, "trend following", "trend reversing", NO_RULE)


def nearest_strategy(estimates: pd.DataFrame, fundamental: Array, band: Array) -> Array:
    """Empty where the seat is not identified. `band` says by seat how far is still near `fundamental`.

    A trend follower has beta = 1, and a trend reverser -1, on top of any of the anchors: the people whom
    the literature calls pure trend followers start from the last price, not from the fundamental.
    Dropping every term leaves a fundamentalist only if the forecasts are in fact near the fundamental.
    A seat with its own anchor is classified by the full fit, since the anchor biases the published one.
    If it reacts to nothing and its anchor is not near the fundamental, it is obstinate.
    """
    has_own_anchor = (estimates["has_own_anchor"] == 1).to_numpy()
    full, stepwise = (estimates[[f"{term}{suffix}" for term in TERMS]].to_numpy() for suffix in ("_full", ""))
    coefficients = np.where(has_own_anchor[:, None], full, stepwise)
    alphas, beta = coefficients[:, :2], coefficients[:, TERMS.index("beta")]
    distances = ((alphas[:, None, :] - np.array(list(ANCHORS.values()))) ** 2).sum(axis=2)
    erratic = (estimates[list(TERMS)] == 0).all(axis=1) & (estimates["residual_sd"] > np.nan_to_num(band))
    cases = {
        NO_RULE: erratic.to_numpy(),
        "": ~estimates["identified"].to_numpy(),
        "trend following": beta > 0.5,
        "trend reversing": beta < -0.5,
    }
    nearest = np.array(list(ANCHORS), dtype=object)[distances.argmin(axis=1)]
    is_far = (estimates["anchor"] - fundamental).abs().to_numpy() > np.nan_to_num(band)
    nearest[(nearest == "fundamentalist") & has_own_anchor & is_far] = "obstinate"
    return np.select(list(cases.values()), list(cases), nearest)
