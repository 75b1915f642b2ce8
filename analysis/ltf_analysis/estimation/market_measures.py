"""markets.csv: how each market's price moved, and how far its seats agreed."""

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from ltf_analysis.estimation.first_order import TERMS
from ltf_analysis.estimation.nearness import convergence, fundamental_band, learning_ends
from ltf_analysis.estimation.occupants import described
from ltf_analysis.estimation.panel import Panel, first_rows
from ltf_analysis.reading.cells import Array
from ltf_analysis.tables import MARKETS

BUBBLE_RULE = (
    "a price that rises by at least half the fundamental, to at least twice the fundamental, and stays there "
    "for three periods in a row"
)
VOLATILITY_RULE = "the standard deviation of the price change from period 11 on"
INITIAL_PERIODS = 10
"""The periods after the start, or after a shift, in which the price mostly reflects its starting point."""

_BUBBLE_RATIO, _BUBBLE_RISE, _BUBBLE_PERIODS = 2, 0.5, 3
_BIAS = 1.5  # standard errors over the root of n; the most that planted rules showed


def market_table(panel: Panel, spans: Array, seats: pd.DataFrame) -> pd.DataFrame:
    """One row per span. `seats` is the seat table of these spans, `identified_only`."""
    starts = first_rows(spans)
    parts = [
        described(panel, panel.some_row[starts]),
        price_measures(panel, spans),
        _settling(panel, spans),
        _forecasts(panel, spans),
        seat_means(seats[~seats["standin"]], ["span"]),
    ]
    counts = {"seats": panel.seats_by_slot()[starts], "occupants": np.bincount(seats["span"])}
    table = pd.concat(parts, axis=1).assign(**counts)
    return table.assign(estimated=table["estimated"].fillna(0).astype(int))[list(MARKETS)]


def seat_means(seats: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Means over each group of seats, and two measures of how far to trust them.

    `imprecision` is the spread that estimation error alone would give to identical rules. `beta_full_bias`
    allows for the bias of OLS on a short series, which more markets do not average away.
    """
    errors = seats[[f"{term}_full_se" for term in TERMS]].pow(2).sum(axis=1) ** 0.5
    bias = _BIAS * seats["beta_full_se"].fillna(0) / seats["n"] ** 0.5
    usable = seats["identified"]
    groups = seats.assign(imprecision=errors.where(usable), beta_full_bias=bias.where(usable)).groupby(by)
    return (
        groups[["beta", "beta_full", "earnings", "imprecision", "beta_full_bias"]]
        .mean()
        .assign(seats=groups.size(), estimated=groups["beta"].count(), strategy_spread=_spread(groups, seats))
    )


def _spread(groups: DataFrameGroupBy, seats: pd.DataFrame) -> Array:
    """The mean distance between the coefficients of two seats of a group, over the root of 2.

    For two seats that is the root of the summed variances. Unlike that root, a mean over pairs has the same
    expectation in groups of any size.
    """
    usable, group = seats["identified"].to_numpy(), groups.ngroup().to_numpy()
    order = np.argsort(group[usable], kind="stable")
    group, rules = group[usable][order], seats[[f"{term}_full" for term in TERMS]].to_numpy()[usable][order]
    sizes, total = np.bincount(group, minlength=groups.ngroups), np.zeros(groups.ngroups)
    for gap in range(1, sizes.max(initial=0)):
        pairs = np.flatnonzero(group[gap:] == group[:-gap])
        total += np.bincount(
            group[pairs], np.linalg.norm(rules[pairs + gap] - rules[pairs], axis=1), len(total)
        )
    return total / np.where(sizes > 1, sizes * (sizes - 1) / 2, np.nan) / np.sqrt(2)


def price_measures(panel: Panel, spans: Array) -> pd.DataFrame:
    """By span. Ratios to the fundamental are empty for a variable that can be 0."""
    calendar = panel.calendar
    price, fundamental = calendar.price, calendar.fundamental
    last = np.where(np.diff(spans, prepend=-1) == 0, calendar.price_after(-1), np.nan)
    relative = (price - fundamental) / np.where(panel.signed, np.nan, fundamental)
    means = {
        "fundamental": fundamental,
        "mean_price": price,
        "mean_absolute_deviation": np.abs(price - fundamental),
        "relative_deviation": relative,
        "relative_absolute_deviation": np.abs(relative),
    }
    is_late = _find_late_slots(panel)
    others = {
        "period": calendar.period,
        "change": np.where(is_late, price - last, np.nan),
        "late_deviation": np.where(is_late, price - fundamental, np.nan),
        "bubble": _in_a_bubble(panel, spans),
    }
    by_span = pd.DataFrame(means | others).groupby(spans)
    late_deviation = by_span["late_deviation"]
    return (
        by_span[list(means)]
        .mean()
        .assign(
            first_period=by_span["period"].min(),
            last_period=by_span["period"].max(),
            periods=by_span.size(),
            highest_price=by_span["mean_price"].max(),
            price_sd=by_span["mean_price"].std(),
            price_change_sd=by_span["change"].std(),
            price_autocorrelation=_correlation(price, last, spans),
            bubble=by_span["bubble"].max(),
            crosses_fundamental=(late_deviation.min() * late_deviation.max() <= 0).astype(int),
        )
    )


def _find_late_slots(panel: Panel) -> Array:
    """Return by slot whether it lies after the first `INITIAL_PERIODS` of its segment, or its first half."""
    segments = panel.segments()
    elapsed = panel.count_elapsed_periods(segments)
    lengths = np.maximum.reduceat(elapsed, first_rows(segments))
    return elapsed > np.minimum(INITIAL_PERIODS, lengths // 2)[segments]


def _in_a_bubble(panel: Panel, spans: Array) -> Array:
    """By slot, whether it ends a run of prices that meets the rule."""
    price, fundamental = panel.calendar.price, panel.calendar.fundamental
    # Without a rise, a price that is still falling toward a lower fundamental would count.
    rise = price - pd.Series(price).groupby(panel.segments()).cummin().to_numpy()
    high = (price >= _BUBBLE_RATIO * fundamental) & (rise >= _BUBBLE_RISE * fundamental)
    run = [np.roll(high, lag) & (np.roll(spans, lag) == spans) for lag in range(_BUBBLE_PERIODS)]
    begun = np.arange(len(spans)) >= _BUBBLE_PERIODS - 1
    return np.where(panel.signed, np.nan, np.all(run, axis=0) & begun)


def _settling(panel: Panel, spans: Array) -> pd.DataFrame:
    """Learning and convergence start anew in each segment. A span takes its first's and its slowest's."""
    segments, band = panel.segments(), fundamental_band(panel)
    firsts = first_rows(spans[first_rows(segments)])
    slowest = np.maximum.reduceat(convergence(panel, segments, band), firsts)
    return pd.DataFrame(
        {
            "segments": np.diff(firsts, append=segments[-1] + 1),
            "learning_end": pd.array(learning_ends(panel, segments)[firsts], dtype="Int64"),
            "periods_to_convergence": pd.array(slowest, dtype="Int64"),
            "band": band[first_rows(spans)],
        }
    )


def _correlation(x: Array, y: Array, spans: Array) -> pd.Series:
    pairs = pd.DataFrame({"x": x, "y": y}).where(pd.Series(~np.isnan(x + y)), axis=0)
    centred = pairs - pairs.groupby(spans).transform("mean")
    sums = (centred**2).assign(xy=centred["x"] * centred["y"]).groupby(spans).sum()
    varies = (pairs.groupby(spans).max() > pairs.groupby(spans).min()).all(axis=1)
    return (sums["xy"] / (sums["x"] * sums["y"]) ** 0.5).where(varies)


def _forecasts(panel: Panel, spans: Array) -> pd.DataFrame:
    """Mean squared error = the squared error of the mean forecast + the variance of forecasts around it."""
    slot, error = panel.calendar.slot, pd.Series(panel.error)
    common = error.groupby(slot).transform("mean").where(error.notna())
    parts = {
        "mean_squared_error": error**2,
        "common_error": common**2,
        "individual_error": (error - common) ** 2,
    }
    split = pd.DataFrame(parts).groupby(spans[slot]).mean()
    return split.assign(
        common_share=split["common_error"] / split["mean_squared_error"],
        dispersion=panel.table["forecast"].groupby(slot).std().groupby(spans).mean(),
    )
