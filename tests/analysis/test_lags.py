import numpy as np
import pandas as pd
import pytest

from ltf_analysis.estimation.panel import Calendar


@pytest.mark.parametrize("periods", [-3, -2, -1, 0, 1, 2, 10**9])
def test_a_lag_goes_by_period_number_and_stays_in_its_market(periods):
    slots = [("a", 1), ("a", 2), ("a", 4), ("a", 5), ("b", 6), ("b", 7), ("b", 10), ("c", 11)]
    prices = {slot: float(place) for place, slot in enumerate(slots)}
    table = pd.DataFrame(slots, columns=["market", "period"]).astype({"market": "category"})
    calendar = Calendar(table.assign(price=list(prices.values()), fundamental=60.0))
    expected = [prices.get((market, period + periods), np.nan) for market, period in slots]
    np.testing.assert_array_equal(calendar.price_after(periods), expected)
