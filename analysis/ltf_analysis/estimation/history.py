"""What a seat knew when it made each forecast, and which forecasts were a free and informed choice."""

from functools import cached_property

import numpy as np
import pandas as pd

from ltf_analysis.estimation.nearness import learning_ends
from ltf_analysis.estimation.panel import Panel, first_rows, numbers_in
from ltf_analysis.reading.cells import Array

FIRST_PERIOD = 3
_STEPS_TO_JUDGE = 3


class History:
    """Every array goes by row of the table. Lags go by period number, and are NaN where there is none."""

    def __init__(self, panel: Panel, spans: Array | None = None) -> None:
        """`spans` numbers by slot the stretches that are estimated separately; by default whole markets."""
        self.markets = panel.markets()  # by slot, like `spans`
        self.spans = self.markets if spans is None else spans
        self._panel, self.slot = panel, panel.calendar.slot
        self.period, self.forecast = panel.table["period"].to_numpy(), panel.table["forecast"].to_numpy()
        self.fundamental = panel.calendar.fundamental[self.slot]

    def price(self, lag: int) -> Array:
        return self._panel.calendar.price_after(-lag)[self.slot]

    def own_forecast(self, lag: int) -> Array:
        """Where no record counted the forecasts, one at the edge may stand for none, and is no lag."""
        table, made = self._panel.table, self.forecast
        if "n_forecasts" in table and self.at_edge.any():
            made = np.where(self.at_edge & table["n_forecasts"].isna(), np.nan, made)
        return self._panel.earlier(made, lag)

    @cached_property
    def second_lag_change(self) -> Array:
        """By slot and not by row, price[t-2] - price[t-3]; 0 where either is unknown."""
        calendar = self._panel.calendar
        return np.nan_to_num(calendar.price_after(-2) - calendar.price_after(-3))

    @cached_property
    def running_mean_deviation(self) -> Array:
        """By slot and not by row, the mean of all earlier prices less the current fundamental."""
        calendar = self._panel.calendar
        last_price = pd.Series(calendar.price).groupby(calendar.market).shift()
        total = last_price.fillna(0).groupby(calendar.market).cumsum()
        count = last_price.notna().groupby(calendar.market).cumsum()
        return (total / count).to_numpy() - calendar.fundamental

    @cached_property
    def at_edge(self) -> Array:
        """A forecast at the edge of the allowed range says only that the seat wanted to go that far."""
        low, high = (numbers_in(self._panel.table, name) for name in ("min_forecast", "max_forecast"))
        return (self.forecast <= low) | (self.forecast >= high)

    @cached_property
    def at_shift(self) -> Array:
        """In the period of a shift nobody can know the new fundamental."""
        return self._panel.shifts[self.slot] & ~np.isnan(self.forecast)

    @cached_property
    def free_choice(self) -> Array:
        return (self.period >= FIRST_PERIOD) & ~self.at_edge & ~self.at_shift

    @cached_property
    def coarse(self) -> Array:
        """Whether a market's forecasts move in steps of over twice the usual change in its price.

        Whole numbers do so around an output gap, and rounding then swallows any reaction to the price.
        """
        market = self.markets[self.slot]
        steps, starts = np.abs(self.forecast - self.own_forecast(1)), first_rows(market)
        moved = self.free_choice & (steps > 0)
        smallest = np.minimum.reduceat(np.where(moved, steps, np.inf), starts)
        can_judge = np.add.reduceat(moved, starts) >= _STEPS_TO_JUDGE
        return (can_judge & (smallest > 2 * self.usual_change))[market]

    @cached_property
    def usual_change(self) -> Array:
        """By market and not by row, the root mean square change in the price."""
        calendar = self._panel.calendar
        change = np.where(calendar.period >= FIRST_PERIOD, calendar.price - calendar.price_after(-1), np.nan)
        return np.sqrt(pd.Series(change**2).groupby(self.markets).mean().to_numpy())

    @cached_property
    def after_learning(self) -> Array:
        """Each segment has a learning phase of its own."""
        segments = self._panel.segments()
        return (self._panel.calendar.period >= learning_ends(self._panel, segments)[segments])[self.slot]
