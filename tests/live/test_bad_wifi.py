"""A participant is told the truth when the network stalls, the server fails or the market is paused."""

import time

import pytest
from playwright.sync_api import expect

from tests.live.browsing import PHONE, await_page, await_period, enter, look, open_page
from tests.live.facts import rows_of
from tests.live.harness import Served, live_study
from tests.live.wifi import TIME_THE_WARNING, Wifi
from tests.studies import people, rules

OFFLINE, FAULT = "body > .trouble .offline", "body > .trouble .fault"


@pytest.mark.slow
@pytest.mark.parametrize("lossy", [True, False], ids=["lost", "delayed"])
def test_stalled_traffic_is_announced_and_accounted_for(browser, tmp_path, database_url, lossy):
    study = live_study(tmp_path, people(2), periods=4)
    with Served(tmp_path, study, database_url=database_url) as served, Wifi(served.port) as wifi:
        page = open_page(browser, served.links[0]["url"].replace(served.url, wifi.url), PHONE)
        other = open_page(browser, served.links[1]["url"])
        await_period(page, 1)
        seat = served.seat_of(served.links[0])
        page.wait_for_function("handout !== null && !document.body.dataset.trouble")
        page.evaluate(TIME_THE_WARNING)

        wifi.stall()
        enter(page, "51")
        seconds = page.evaluate("warned")
        print(f"Warned {seconds:.2f} s after the last sign of the server")
        assert seconds < 5
        expect(page.locator(OFFLINE)).to_be_visible()
        expect(page.get_by_text("Not sent yet")).to_be_visible()
        look(page, "stalled")
        page.get_by_role("link", name="Instructions").click()
        expect(page.locator("dialog")).to_contain_text("Your role")
        expect(page.locator("dialog .offline")).to_be_visible()
        for period in (1, 2):
            await_period(other, period)
            served.intervene("skip", int(seat["seat"])).raise_for_status()
            enter(other, "40")
        await_period(other, 3)

        wifi.recover(lossy)
        recovered = time.monotonic()
        gate = page.locator(".gate")
        expect(gate).to_contain_text("Periods 1 to 2 closed without a forecast from you")
        print(f"Play went on {time.monotonic() - recovered:.1f} s after the network")
        expect(gate.get_by_text("What you sent for period 1 arrived too late.")).to_be_visible()
        expect(gate.get_by_text("What you sent for period 2")).to_be_hidden()
        expect(page.locator(OFFLINE)).to_be_hidden()
        look(page, "missed")
        gate.locator("button").click()
        for period in (3, 4):
            for each in (page, other):
                await_period(each, period)
                enter(each, f"4{period}")
        await_page(page, "result")
        assert [row["forecast"] for row in rows_of(served.decisions(), seat)] == ["", "", "43.0", "44.0"]
    assert page.troubles == []


def test_a_pause_and_a_fault_are_named_and_keep_what_was_typed(browser, tmp_path):
    study = live_study(tmp_path, people(1), rules(count=5), periods=1, session={"timeout_seconds": 600})
    with Served(tmp_path, study) as served:
        page = open_page(browser, served.links[0]["url"], PHONE)
        await_period(page, 1)
        page.keyboard.type("58")
        page.get_by_role("link", name="Instructions").click()
        expect(page.locator("dialog .timer")).to_contain_text("left")
        expect(page.locator("dialog")).to_contain_text("Your role")
        close, text = (page.locator(f"dialog {each}").bounding_box() for each in ("button", ".help-body"))
        assert close["y"] + close["height"] <= text["y"]
        look(page, "help")
        page.keyboard.press("Escape")

        served.intervene("pause").raise_for_status()
        expect(page.locator("#pause")).to_contain_text("The experimenter has paused")
        expect(page.locator("main .timer")).to_be_hidden()
        look(page, "paused")
        served.intervene("resume").raise_for_status()
        expect(page.locator("main .timer")).to_be_visible()
        expect(page.locator("#pause")).to_be_empty()

        page.route("**/Forecast/*", lambda route: route.fulfill(status=500))
        await_period(page, 1)
        enter(page, ".75")
        expect(page.locator(FAULT)).to_be_visible()
        expect(page.get_by_text("Not sent yet")).to_be_visible()
        page.unroute("**/Forecast/*")
        await_page(page, "result")
        expect(page.locator(FAULT)).to_be_hidden()
        assert rows_of(served.decisions(), served.seat_of(served.links[0]))[0]["forecast"] == "58.75"


@pytest.mark.slow
def test_a_network_that_lets_no_socket_through_only_delays_the_news(browser, tmp_path):
    with Served(tmp_path, live_study(tmp_path, people(2), periods=2)) as served:
        page = open_page(browser, f"{served.url}/login")
        page.route_web_socket("**/ltflab/socket/*", lambda socket: socket.close())
        page.goto(served.links[0]["url"])
        for each in (page, open_page(browser, served.links[1]["url"])):
            await_period(each, 1)
            enter(each, "50")
        await_period(page, 2)
        expect(page.locator(OFFLINE)).to_be_hidden()
