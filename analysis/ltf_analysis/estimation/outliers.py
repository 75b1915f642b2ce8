"""Outliers among forecasts and prices. They stay in the fit, since they may be real, and are reported."""

import numpy as np
import pandas as pd

from ltf_analysis.estimation.history import History
from ltf_analysis.estimation.nearness import BAND
from ltf_analysis.estimation.panel import Panel
from ltf_analysis.reading.cells import Array

_PRICE_CHANGES = 3
_USUAL_DISTANCES = 10
_MAX_REACTION = 0.2  # a larger move in forecasts, as a share of the distance, shows that a price was real


def find_wild_forecasts(panel: Panel, past: History, *, keep_learning: bool) -> Array:
    """By row, whether a forecast in the fit is far from those of the other seats.

    It must also be far from any blend of the last price and the seat's own last forecast.
    """
    slot, last, own = panel.calendar.slot, past.price(1), past.own_forecast(1)
    lower, higher = np.fmin(last, own), np.fmax(last, own)
    beyond = np.fmax(past.forecast - higher, lower - past.forecast)
    market = panel.markets()[slot]
    far = np.fmax(BAND * np.abs(last), _PRICE_CHANGES * past.usual_change[market])
    wild = past.free_choice & (past.after_learning | keep_learning) & (beyond > far)
    rows = np.flatnonzero((np.bincount(market, wild) > 0)[market])  # medians are slow, and few need them
    forecast = pd.Series(past.forecast[rows])
    distance = (forecast - forecast.groupby(slot[rows]).transform("median")).abs()
    usual = distance.groupby(panel.occupant[rows]).transform("median")
    wild[rows] &= (distance > np.fmax(far[rows], _USUAL_DISTANCES * usual)).to_numpy()
    return np.asarray(wild)


def find_outlying_prices(panel: Panel) -> Array:
    """Return by slot whether the price of an external table looks mistyped or like a missing-value code.

    Such a price is far from both the mean forecast and the fundamental, and no forecast reacts to it. One of
    them pulls every beta of its market toward 0. ltflab's own prices are recomputed instead.
    """
    calendar, forecast = panel.calendar, panel.table["forecast"]
    is_external = np.isnan(panel.shock)
    if not is_external.any():
        return is_external
    step = (forecast - panel.earlier(forecast.to_numpy())).abs().groupby(calendar.slot).mean()
    error = (forecast.groupby(calendar.slot).mean() - calendar.price).abs()
    distance = np.minimum(error, np.abs(calendar.price - calendar.fundamental))
    change = pd.Series(np.abs(calendar.price - calendar.price_after(-1)))
    # A rounded price may mostly stand still, so only its non-zero changes count.
    moves = pd.DataFrame({"change": change.where(change > 0), "step": step, "error": error})
    usual = moves.groupby(calendar.market).transform("median").max(axis=1)
    reaction = np.fmax(step, calendar.shift_values(step.to_numpy(), 1))
    is_unnoticed = reaction < _MAX_REACTION * distance
    return np.asarray(is_external & is_unnoticed & (distance > _USUAL_DISTANCES * usual))
