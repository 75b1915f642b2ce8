"""The main measures, with one value per market. Every interval and test is made from these."""

from collections.abc import Sequence

import pandas as pd

from ltf_analysis.estimation.market_measures import seat_means

BETA, EARNINGS, SPREAD, VOLATILITY = "beta_full", "earnings", "strategy_spread", "price_change_sd"
RELATIVE_DEVIATION, DEVIATION = "relative_absolute_deviation", "mean_absolute_deviation"

MEASURES = {
    BETA: "trend following",
    RELATIVE_DEVIATION: "relative deviation from the fundamental",
    DEVIATION: "deviation from the fundamental",
    VOLATILITY: "volatility",
    EARNINGS: "earnings per period",
    SPREAD: "spread of strategies",
}
FROM_ESTIMATES = (BETA, SPREAD)
FROM_SEATS = (BETA, EARNINGS, SPREAD)
"""These can differ between two groups in one market."""


def market_values(seats: pd.DataFrame, markets: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """One row per span and, with `by`, per group of seats in it.

    `seats` is from `seat_measures` and `markets` from `price_measures`, or they are the tables of `Results`.
    """
    means = seat_means(seats, [*by, "span"]).reset_index()
    return means.join(markets[markets.columns.difference(means.columns)], on="span")


def measures_of(values: pd.DataFrame) -> list[str]:
    """Those that apply to one variable in one kind of market: the relative deviation, where there is one."""
    unused = DEVIATION if values[RELATIVE_DEVIATION].notna().any() else RELATIVE_DEVIATION
    return [measure for measure in MEASURES if measure != unused]
