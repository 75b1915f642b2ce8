"""rationality.csv: are a group's forecast errors unbiased, and unpredictable from what its seats knew?

Each market gives one value for each test, and a t-test asks whether their mean is 0. The correlations are
about 0, not about the market's own means: centring them would bias them in series as short as these.
"""

import numpy as np
import pandas as pd

from ltf_analysis.estimation.history import FIRST_PERIOD, History
from ltf_analysis.estimation.panel import Panel
from ltf_analysis.inference import permutation
from ltf_analysis.inference.contrasts import against_zero, holm
from ltf_analysis.inference.groups import GROUP, in_reading_order
from ltf_analysis.reading.cells import Array
from ltf_analysis.tables import RATIONALITY

TESTS = BIAS, LAST_ERROR, LAST_CHANGE = "bias", "last error", "last change"
SHARED_SHOCKS = "the markets share their shocks, so it holds for that series only"


def rationality_table(panel: Panel, seats: pd.DataFrame, *, keep_learning: bool) -> pd.DataFrame:
    """`seats` is the seat table `with_forecasters`."""
    values = market_statistics(panel, seats, keep_learning=keep_learning)
    shocks = np.bincount(panel.markets(), np.abs(np.nan_to_num(panel.shock)) * panel.calendar.period)
    rows = []
    for who, markets in in_reading_order(values).groupby(GROUP, sort=False):
        drawn = [total for total in shocks[markets["span"]] if total]
        note = SHARED_SHOCKS if len(set(drawn)) < len(drawn) else ""
        for name in TESTS:
            found = markets[name].dropna().to_numpy()
            if not np.isnan((test := against_zero(found)).p):
                row = {"test": name, "markets": len(found), "p_permutation": permutation.flipped(found)}
                rows.append(dict(zip(GROUP, who, strict=True)) | row | test._asdict() | {"note": note})
    table = pd.DataFrame(rows, columns=list(RATIONALITY)).astype({"p": float})
    return table.assign(p_holm=holm(table, GROUP))


@np.errstate(divide="ignore", invalid="ignore")
def market_statistics(panel: Panel, seats: pd.DataFrame, *, keep_learning: bool) -> pd.DataFrame:
    """One row per group and market, with a column for each test."""
    by_market = seats.groupby([*GROUP, "span"])
    unit = by_market.ngroup().to_numpy()[panel.occupant]
    past, error = History(panel), np.where(_foreseeable(panel), panel.error, np.nan)
    used = ~np.isnan(error) & (keep_learning | _after_learning(panel, past))

    def total(values: Array, rows: Array) -> Array:
        return np.bincount(unit, np.where(rows, values, 0))

    def correlation(known: Array) -> Array:
        rows = used & ~np.isnan(known)
        return total(error * known, rows) / np.sqrt(total(error**2, rows) * total(known**2, rows))

    statistics = {
        BIAS: total(error, used) / np.bincount(unit, used),
        LAST_ERROR: correlation(_last_known(panel, error)),
        LAST_CHANGE: correlation(past.price(1) - past.price(2)),
    }
    return by_market["market_kind"].first().reset_index().assign(**statistics)


def _foreseeable(panel: Panel) -> Array:
    """By row, whether no shift fell between the last price that was known and the one that was forecast."""
    slot, ahead = panel.calendar.slot, _ahead(panel)
    shifts_before = np.append(0, np.cumsum(panel.shifts))
    return shifts_before[np.minimum(slot + ahead + 1, len(panel.shifts))] == shifts_before[slot]


def _after_learning(panel: Panel, past: History) -> Array:
    """A market that never settles keeps all its periods, or the least rational would go untested.

    The period that ends the learning phase is chosen for its small errors, so it does not count.
    """
    market = panel.markets()[panel.calendar.slot]
    settles = np.bincount(market, past.after_learning) > 0
    learned = past.after_learning & (panel.earlier(past.after_learning.astype(float)) == 1)
    return (learned | ~settles[market]) & (past.period >= FIRST_PERIOD)


def _last_known(panel: Panel, error: Array) -> Array:
    """By row, the seat's latest error that it could see. At a longer horizon that is an older forecast's."""
    known, ahead = np.empty(len(error)), _ahead(panel)
    for periods in pd.unique(ahead):
        np.copyto(known, panel.earlier(error, periods + 1), where=ahead == periods)
    return known


def _ahead(panel: Panel) -> Array:
    return (panel.table["target_period"] - panel.table["period"]).to_numpy()
