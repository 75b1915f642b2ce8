"""What counts as near, and so when a market has finished learning and when it has converged.

For a price it is 5%. That would be no room at all around an output gap of 0, and too little around a price
that its shocks alone move by more, so each band has a floor in the units of the data.
"""

import numpy as np
import pandas as pd

from ltf_analysis.estimation.panel import Panel, first_rows
from ltf_analysis.reading.cells import Array

BAND = 0.05
SHOCKS = 3
SETTLED_PERIODS = 5
SETTLED_SHARE = 0.9
# How many times the last third's root mean square deviation counts as much larger.
_FIRST_PRICE_RATIO, _FIRST_THIRD_RATIO = 4, 2.5


def within(distance: Array, band: Array) -> Array:
    """Inclusive, also where the binary form of a two-decimal number lies just outside."""
    return np.abs(distance) <= band * (1 + 1e-12)


def learning_ends(panel: Panel, spans: Array) -> Array:
    """By span, the first period with more than half of the seats near the price; NaN if none.

    Near is within 5%, or for a variable that can be 0, within one standard deviation of its series.
    """
    calendar, band = panel.calendar, BAND * np.abs(panel.target_price)
    if panel.signed.any():
        floor = np.where(panel.signed, _sd_in_market(panel, calendar.price - calendar.fundamental), 0)
        band = np.fmax(band, floor[calendar.slot])
    settled = 2 * np.bincount(calendar.slot, within(panel.error, band)) > panel.seats_by_slot()
    return np.fmin.reduceat(np.where(settled, calendar.period, np.nan), first_rows(spans))


def fundamental_band(panel: Panel) -> Array:
    """By slot, 5% of the fundamental, and at least three standard deviations of the shock. NaN for 0."""
    band = np.fmax(BAND * np.abs(panel.calendar.fundamental), SHOCKS * _sd_in_market(panel, panel.shock))
    return np.where(band > 0, band, np.nan)


def convergence(panel: Panel, spans: Array, band: Array) -> Array:
    """Return by span the periods until the price is in `band` to stay; NaN if it never is.

    That takes five periods in a row, which a slow swing through the band can also manage, and nine in ten
    of the known prices that follow, which one stray forecast does not spoil. A stationary series can meet
    both conditions by chance, so the deviation must also have shrunk, unless the price enters the band
    within five periods and nine in ten of all prices are in it. A span that begins there gets 0.
    """
    calendar, starts, slot = panel.calendar, first_rows(spans), np.arange(len(spans))
    end, deviation = np.append(starts[1:], len(spans))[spans], calendar.price - calendar.fundamental
    near, known = (
        np.cumsum(np.append(0, flags)) for flags in (within(deviation, band), ~np.isnan(deviation))
    )
    in_a_row = near[np.minimum(slot + SETTLED_PERIODS, end)] - near[slot] == SETTLED_PERIODS
    stays = near[end] - near[slot] >= SETTLED_SHARE * (known[end] - known[slot]) - 1e-9
    elapsed = panel.count_elapsed_periods(spans)
    periods = np.fmin.reduceat(np.where(in_a_row & stays, elapsed, np.nan), starts)
    has_shrunk = _detect_shrinking_deviation(deviation, spans)
    starts_near = near[starts + 1] > near[starts]
    was_always_near = np.where(has_shrunk, periods == 1, starts_near & stays[starts] & ~np.isnan(periods))
    return np.select(
        [was_always_near, has_shrunk | (stays[starts] & (periods <= SETTLED_PERIODS))], [0, periods], np.nan
    )


def _detect_shrinking_deviation(deviation: Array, spans: Array) -> Array:
    """Return by span whether `deviation` (by slot) was much larger at first than in the last third."""
    index, length = np.arange(len(spans)) - first_rows(spans)[spans], np.bincount(spans)[spans]
    windows = {"first": index == 0, "early": 3 * index < length, "late": 3 * index >= 2 * length}
    squares = pd.DataFrame({name: np.where(slots, deviation**2, np.nan) for name, slots in windows.items()})
    rms = squares.groupby(spans).mean() ** 0.5
    initial = np.fmax(rms["first"] / _FIRST_PRICE_RATIO, rms["early"] / _FIRST_THIRD_RATIO)
    return np.asarray(initial > rms["late"])


def _sd_in_market(panel: Panel, values: Array) -> Array:
    market = panel.markets()
    return pd.Series(values).groupby(market).std().to_numpy()[market]
