import numpy as np
import pandas as pd
import pytest

from ltf_analysis.results import analyse
from tests.analysis.markets import first_order, foreign, noisy, played


def test_the_measures_of_a_market_follow_their_definitions():
    table = foreign(markets=2, periods=30)
    table.loc[[5, 50], "forecast"] = np.nan
    rows = table[table["market"] == "m1"]
    price, error = rows.groupby("period")["price"].first(), rows["forecast"] - rows["price"]
    common = error.groupby(rows["period"]).transform("mean")[error.notna()]
    expected = {
        "mean_absolute_deviation": (price - 60).abs().mean(),
        "relative_deviation": (price - 60).mean() / 60,
        "relative_absolute_deviation": (price - 60).abs().mean() / 60,
        "price_sd": price.std(),
        "price_change_sd": price.diff().loc[11:].std(),
        "price_autocorrelation": price.autocorr(),
        "dispersion": rows.groupby("period")["forecast"].std().mean(),
        "mean_squared_error": (error**2).mean(),
        "common_error": (common**2).mean(),
        "individual_error": (error**2).mean() - (common**2).mean(),
    }
    assert analyse(table, fundamental=60, dated_by="made").markets.iloc[0][
        list(expected)
    ].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prices", "periods"),
    [
        ([40] * 6 + [60] * 24, 7),
        ([40] * 6 + [60] * 10 + [70] + [60] * 13, 7),
        ([40] * 6 + [60] * 8 + [70] * 16, None),
        ([40] * 27 + [60] * 3, None),
    ],
    ids=["stays", "strays once", "passes through", "too late to tell"],
)
def test_convergence(prices, periods):
    rows = [(1, seat, t, price, price) for t, price in enumerate(prices, 1) for seat in (1, 2)]
    table = pd.DataFrame(rows, columns=["market", "seat", "period", "forecast", "price"])
    assert analyse(table, fundamental=60, dated_by="made").markets["periods_to_convergence"].tolist() == [
        periods or pd.NA
    ]


def test_trend_followers_make_a_bubble_and_fundamentalists_do_not():
    markets = analyse(played(noisy(["trend", "fundamentalist"]), kind="bubble", replications=3)).markets
    trend = markets["treatment"].str.contains("trend")
    assert markets.loc[trend, "relative_deviation"].min() > 1
    assert markets.loc[trend, "highest_price"].min() > 500
    assert markets.loc[~trend, "relative_absolute_deviation"].max() < 0.01


def test_a_shifting_fundamental_is_analysed_by_segment():
    market = {"slope": -0.5, "fundamental": 56, "shifts": {"21": 41, "44": 62}}
    results = analyse(
        played(first_order(0.5, 0.3, 0.2, noise_sd=0.01), kind="linear", market=market, periods=65)
    )
    spans = results.segments[["first_period", "last_period", "fundamental"]].to_numpy().tolist()
    assert spans == [[1, 20, 56], [21, 43, 41], [44, 65, 62]]
    assert len(results.segment_estimates) == 18
    for estimates in (results.segment_estimates, results.estimates):
        assert estimates["beta"].mean() == pytest.approx(0.2, abs=0.02)
    assert results.warnings == []
    assert analyse(played()).segments.empty
