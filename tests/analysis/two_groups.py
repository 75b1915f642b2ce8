"""The product's test between two groups of markets, for many experiments at once."""

from functools import cache

import numpy as np

from ltf_analysis.inference.contrasts import MIN_MARKETS, Contrast
from ltf_analysis.inference.linear_model import LinearModel


@cache
def build_model(*sizes):
    in_first = np.repeat([1, 0], sizes)
    return LinearModel(
        np.column_stack([np.ones(len(in_first)), in_first]), 1 / np.repeat(sizes, sizes)
    ), in_first


def compare_groups(a, b, bias=0.0):
    """Test each row of `a` against that of `b`, without NaN markets. A row without a test gives NaN."""
    rows = []
    for x, y, row_bias in zip(a, b, np.broadcast_to(bias, len(a)), strict=True):
        x, y, test = x[~np.isnan(x)], y[~np.isnan(y)], None
        if min(len(x), len(y)) >= MIN_MARKETS:
            model, in_first = build_model(len(x), len(y))
            test = model.test_contrast(np.array([0, 1]), np.append(x, y), row_bias * in_first)
        rows.append(test or [np.nan] * len(Contrast._fields))
    return Contrast(*np.array(rows).T)
