"""One market screen serves every economy, and shows a seat only what it may know."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.live.browsing import PHONE, await_page, await_period, enter, go_on, look, open_page
from tests.live.facts import rows_of
from tests.live.gallery import NEWS_ECONOMY, PROJECT
from tests.live.harness import Served, live_study
from tests.studies import models, people, rows_in


def charted(page):
    boxes = page.locator("[data-chart]").all()
    return [json.loads(box.get_attribute("data-chart"))["prices"] for box in boxes]


def test_a_person_plays_a_slump_in_the_new_keynesian_economy_beside_models(browser, fake, tmp_path):
    fake.respond = lambda _: json.dumps({"reasoning": "A slump.", "inflation": -1.5, "output_gap": -2.25})
    periods, names = 5, ["inflation", "output_gap", "interest_rate"]
    study = live_study(tmp_path, people(1), models(fake.url, 5), kind="new_keynesian", periods=periods)
    with Served(tmp_path, study) as served:
        page, known = open_page(browser, served.links[0]["url"]), []
        await_period(page, 1)
        enter(page, "-0,75")  # Enter leads to the field that is still empty
        enter(page, "-101")
        expect(page.locator(".problem")).to_have_text("The forecast must be between -100 and 100.")
        expect(page.locator("[name=forecast_inflation]")).to_have_value("-0,75")
        known.append(charted(page))
        enter(page, "−1")
        for period in range(2, periods + 1):
            await_period(page, period)
            known.append(charted(page))
            assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
            assert page.evaluate(
                "(table => table.scrollWidth <= table.clientWidth)(document.querySelector('.history'))"
            )
            assert page.get_by_text("earns no points").count() == (period == periods)
            look(page, f"new-keynesian-{period}")
            enter(page, "0")
            enter(page, f"-{period}.5")
        await_page(page, "result")
        page.evaluate("document.querySelectorAll('.uplot').forEach(chart => chart.style.minWidth = '600px')")
        page.set_viewport_size(dict(zip(("width", "height"), PHONE, strict=True)))  # charts lag a resize
        look(page, "new-keynesian-phone")
        out, seat = served.export(), served.seat_of(served.links[0])
    own = rows_of(rows_in(out), seat)
    assert [float(row["forecast"]) for row in own] == [-0.75, -1, 0, -2.5, 0, -3.5, 0, -4.5, 0, -5.5]
    values = [
        [float(row["value"]) for row in rows_in(out, "series.csv") if row["series"] == name] for name in names
    ]
    assert max(values[0] + values[1]) < 0
    assert values[2] == [0] * periods
    assert known == [[each[:period] for each in values] for period in range(periods)]

    table = {
        row[0]: row[1:]
        for row in (text.split("\t") for text in page.locator(".history tbody tr").all_inner_texts())
    }
    for inflation, gap in zip(own[0:-2:2], own[1:-2:2], strict=True):
        target, cells = int(inflation["target_period"]), []
        for row, series in ((inflation, values[0]), (gap, values[1])):
            forecast, actual = float(row["forecast"]), series[target - 1]
            cells += [f"{forecast:.2f}", f"{actual:.2f}", f"{100 / (1 + abs(forecast - actual)):.0f}"]
        assert table[str(target)] == [*cells, "0.00"]
    assert float(page.inner_text("#total-points")) == pytest.approx(
        sum(float(row["points"] or 0) for row in own), abs=0.5
    )
    assert page.troubles == []


@pytest.mark.slow
def test_nobody_receives_the_news_of_another_seat_or_a_later_period(browser, tmp_path):
    (tmp_path / "news.py").write_text(NEWS_ECONOMY)
    with Served(tmp_path, live_study(tmp_path, people(2), kind="news.py", periods=2)) as served:
        pages = [open_page(browser, link["url"]) for link in served.links]
        await_period(pages[0], 1)
        seats = [int(served.seat_of(link)["seat"]) for link in served.links]

        def news_on(page):
            return re.findall(r"says &lt;&gt; (\d+)", page.content())

        for period in (1, 2):
            for page, seat in zip(pages, seats, strict=True):
                await_period(page, period)
                assert news_on(page) == [f"7{seat}0{period}"]
                look(page, "news")
                page.fill("[name=forecast_short_run]", "50")
                page.fill("[name=forecast_long_run]", "55")
                go_on(page)
                if page is pages[0]:
                    await_page(page, "waiting")
                    assert news_on(page) == [f"7{seat}0{period}"]
        await_page(pages[0], "result")
        assert news_on(pages[0]) == []


@pytest.mark.parametrize(
    ("prices", "forecasts", "top"),
    [
        ([58, 60, 1011, 63, 61, 60, 59], [55, 59, 6012, 62, 62, 61, 60], 70),
        ([58, 60, 61], [55, 59, 60, 6012], 70),
        ([58, 60, 61, 1011], [55, 59, 60, 6012], 1100),
        ([60, 64, 80, 130, 260, 520, 950], [60, 66, 85, 150, 300, 600, 1000], 1100),
    ],
    ids=["earlier slip", "own slip", "last price", "bubble"],
)
def test_a_slip_does_not_flatten_the_chart_and_a_bubble_is_not_cropped(browser, prices, forecasts, top):
    page = browser.new_page()
    page.set_content('<div><div id="box" style="width: 600px; height: 400px"></div></div>')
    for script in ("vendor/uplot/uPlot.iife.min.js", "ltflab/chart.js"):
        page.add_script_tag(path=PROJECT / "_static" / script)
    low, high = page.evaluate(
        """data => {
            const original = uPlot;
            let range;
            uPlot = function (options, ...rest) {
                range = options.scales.y.range;
                return new original(options, ...rest);
            };
            drawChart(box, data);
            return range;
        }""",
        {"periods": 10, "prices": prices, "forecasts": [forecasts]},
    )
    assert low < prices[-1] < high < top
    assert page.locator(".cropped").count() == (max(forecasts) > high)
