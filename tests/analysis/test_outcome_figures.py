"""The fundamentals, bands and captions of the overview and of `prices` are true of the data."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection

from ltf_analysis.results import analyse
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.figures import outcomes
from tests.analysis.markets import foreign, noisy, played


def draw_plates(table, **options):
    results = analyse(table, dated_by="made", **options)
    return [outcomes.overview(results, Names(results)), *outcomes.prices(results, Names(results))]


def get_fundamental(ax):
    (line,) = (line for line in ax.lines if line.get_drawstyle() == "steps-mid")
    return tuple(line.get_ydata())


def get_market_lines(ax):
    return [
        path.vertices
        for lines in ax.collections
        if isinstance(lines, LineCollection)
        for path in lines.get_paths()
    ]


def get_band(ax):
    polygons = (polygon for polygon in ax.collections if not isinstance(polygon, LineCollection))
    vertices = np.concatenate([path.vertices for polygon in polygons for path in polygon.get_paths()])
    return pd.Series(vertices[:, 1]).groupby(vertices[:, 0]).agg(["min", "max"])


@pytest.mark.parametrize(
    "market",
    [
        {"kind": "new_keynesian", "inflation_target": [2, 5]},
        {"kind": "linear", "slope": 0.9, "shifts": [{"5": 40}, {"8": 40}]},
    ],
    ids=["two levels", "two shift periods"],
)
def test_every_panel_has_the_fundamental_of_all_its_markets(market):
    table = played(noisy(noise_sd=[0.1, 0.2, 0.3, 0.4, 0.5]), market=market, periods=10, replications=2)
    series = table.drop_duplicates(["market", "variable", "period"]).groupby(["market", "variable"])
    fundamentals = {tuple(rows["price"]): tuple(rows["fundamental"]) for _, rows in series}
    (overview,) = draw_plates(table)
    drawn = [
        (tuple(line[:, 1]), get_fundamental(ax))
        for ax in overview.figure.axes
        for line in get_market_lines(ax)
    ]
    assert dict(drawn) == fundamentals
    assert len({ax.get_title("left") for ax in overview.figure.axes}) == len(overview.figure.axes)


def test_one_treatment_with_two_fundamentals_gets_two_panels_and_a_short_market_none():
    table = foreign(markets=6).query("market != 'm1' or period <= 5")
    for plate in draw_plates(table.assign(fundamental=np.where(table["market"] <= "m3", 50, 70))):
        assert [set(get_fundamental(ax)) for ax in plate.figure.axes] == [{50}, {70}]
        assert "fundamental 70" in plate.figure.axes[1].get_title("left")


def test_too_many_fundamentals_for_panels_are_subtracted():
    table = foreign(markets=20, periods=5)
    table["fundamental"] = 50 + table["market"].str[1:].astype(int)
    deviations = (table["price"] - table["fundamental"]).groupby(table["period"]).median()
    for plate in draw_plates(table):
        (ax,) = plate.figure.axes
        assert (ax.get_ylabel(), set(get_fundamental(ax))) == ("Deviation", {0})
        assert list(ax.lines[1].get_ydata()) == pytest.approx(deviations.tolist())
        assert "dashed line is the fundamental" not in plate.caption


@pytest.mark.parametrize("market_count", [13, 19, 20, 21, 33])
def test_a_band_ends_at_prices_and_holds_at_least_its_share_in_every_period(market_count):
    table = foreign(markets=market_count, periods=8)
    prices = table.drop_duplicates(["market", "period"]).groupby("period")["price"]
    for plate in draw_plates(table, fundamental=60):
        band = get_band(plate.figure.axes[0])
        for period, values in prices:
            assert set(band.loc[period]) <= set(values)
            assert 0.8 <= values.between(*band.loc[period]).mean() < 1
        assert "is one market" not in plate.caption


@pytest.mark.parametrize("market_count", [6, 20])
@pytest.mark.parametrize("outlier", [900, -900])
def test_few_remaining_markets_are_lines_and_one_outlier_leaves_the_axis(market_count, outlier):
    table = foreign(markets=market_count, periods=12)
    table = table[
        (table["period"] <= 8) | table["market"].isin([f"m{number}" for number in range(1, 7)])
    ].copy()
    is_outlier = (table["market"] == "m2") & (table["period"] == 12)
    table.loc[is_outlier, ["forecast", "price"]] = outlier
    for plate in draw_plates(table, fundamental=60):
        (ax,) = plate.figure.axes
        assert len(get_market_lines(ax)) == 6
        assert market_count == 6 or get_band(ax).index.max() == 8
        assert np.ptp(ax.get_ylim()) < 1.5 * np.ptp([60, *table.loc[~is_outlier, "price"]])
        assert [float(text.get_text().replace("−", "-")) for text in ax.texts] == [outlier]
        assert "A triangle" in plate.caption
