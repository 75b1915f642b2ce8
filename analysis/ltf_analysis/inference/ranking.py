"""ranking.csv: the groups of forecasters in each kind of market, in order of each measure."""

from collections.abc import Iterator

import pandas as pd

from ltf_analysis.inference.groups import in_reading_order, mostly_estimated, t_margin
from ltf_analysis.inference.measures import BETA, EARNINGS, FROM_ESTIMATES, measures_of
from ltf_analysis.tables import RANKING

BUBBLE = "bubble"


def ranking_table(values: pd.DataFrame) -> pd.DataFrame:
    """`values` are the `market_values` of each group."""
    parts = [
        ranked.assign(market_kind=str(kind), variable=str(variable))
        for (kind, variable), alike in in_reading_order(values).groupby(
            ["market_kind", "variable"], sort=False
        )
        for ranked in _rankings(alike)
    ]
    return pd.concat(parts, ignore_index=True)[list(RANKING)]


def _rankings(values: pd.DataFrame) -> Iterator[pd.DataFrame]:
    from statsmodels.stats.proportion import proportion_confint  # slow to import

    groups = values.groupby(["treatment", "forecasters"], sort=False)
    estimable = mostly_estimated(groups[["estimated", "seats"]].sum())
    for measure in (*measures_of(values), BUBBLE):
        markets = groups[measure]
        table = markets.agg(markets="count", mean="mean", median="median")
        if measure == BUBBLE:
            low, high = proportion_confint(markets.sum(), markets.size(), method="beta")
        else:
            margin = t_margin(markets, groups["beta_full_bias"].mean() if measure == BETA else 0.0)
            low, high = table["mean"] - margin, table["mean"] + margin
            low = low if measure in (BETA, EARNINGS) else low.clip(lower=0)  # the others are distances
        usable = (table["markets"] > 0) & (estimable | (measure not in FROM_ESTIMATES))
        table = table.assign(measure=measure, low=low, high=high)[usable]
        rank = table["mean"].rank(method="min", ascending=False).astype(int)
        yield table.assign(rank=rank).sort_values("rank", kind="stable").reset_index()
