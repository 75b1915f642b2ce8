"""Keys that were meant for one period never reach another, and a slip of the finger gets a question."""

import time
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.live.browsing import PHONE, await_page, await_period, enter, look, open_page
from tests.live.facts import rows_of
from tests.live.harness import Served, live_study, wait_for
from tests.studies import people, rules

KEY_SECONDS = 0.15
TYPISTS = 9


def own_forecasts(served, link):
    return [row["forecast"] for row in rows_of(served.decisions(), served.seat_of(link))]


def test_the_rest_of_a_number_goes_nowhere_until_the_person_has_seen_the_skip(browser, tmp_path):
    with Served(tmp_path, live_study(tmp_path, people(1), rules(count=5), periods=5)) as served:
        (link,) = served.links
        page = open_page(browser, link["url"])
        await_period(page, 1)
        seat = int(served.seat_of(link)["seat"])
        page.keyboard.type("58")
        served.intervene("skip", seat).raise_for_status()
        gate = page.locator(".gate")
        expect(gate).to_contain_text("Period 1 closed without a forecast from you, because the experimenter")
        enter(page, ".75")
        page.keyboard.press("Tab")
        expect(gate.locator("button")).to_be_enabled()
        enter(page, "")
        enter(page, "1.25")
        expect(gate).to_be_visible()
        look(page, "skipped")
        expect(gate.locator("button")).to_be_enabled()
        page.keyboard.press("Space")
        await_period(page, 2)

        enter(page, "60.12")
        await_period(page, 3)
        enter(page, "")  # a second Enter
        page.keyboard.type("6012")
        page.evaluate(
            "const form = document.querySelector('.forecast'); form.requestSubmit(); form.requestSubmit()"
        )
        expect(page.locator(".question")).to_have_text(
            "You typed 6012. If that is what you meant, submit it again."
        )
        expect(page.locator(".problem, [aria-busy]")).to_have_count(0)
        look(page, "question")
        page.wait_for_timeout(1000)
        enter(page, "")
        await_period(page, 4)
        enter(page, "6012")  # no longer unusual
        await_period(page, 5)
        enter(page, "600")
        await_page(page, "result")
        assert own_forecasts(served, link) == ["", "60.12", "6012.0", "6012.0", "600.0"]
    assert page.troubles == []


def test_a_number_that_was_begun_before_its_period_is_not_taken_in_part(browser, tmp_path):
    with Served(tmp_path, live_study(tmp_path, people(2), periods=2)) as served:
        early, other = (open_page(browser, link["url"]) for link in served.links)
        await_period(early, 1)
        enter(early, "50")
        await_page(early, "waiting")
        await_period(other, 1)
        other.keyboard.type("50")
        early.keyboard.type("5")
        other.keyboard.press("Enter")
        while not early.locator("main[data-page=forecast]").count():
            early.keyboard.type("5")
        enter(early, "8.75")
        expect(early.locator(".gate")).to_contain_text("What you typed before that was not taken")
        expect(early.locator("#id_forecast")).to_have_value("")


def skip_everybody(served, market):
    for seat in range(1, TYPISTS + 1):  # refused for those who were in time
        served.act("skip", market=market["name"], seat=seat, period=market["period"])


def face_an_empty_field(page, period):
    expect(page.locator("main[data-page=forecast]")).to_have_attribute("data-period", str(period))
    if page.is_visible(".gate"):
        page.click(".gate button")
    expect(page.locator("#id_forecast")).to_have_value("")


def key_presses(page, number, enter_at):
    keys = enumerate([*number, "Enter"], -len(number))
    return [(enter_at + place * KEY_SECONDS, partial(page.keyboard.press, key)) for place, key in keys]


@pytest.mark.slow
@pytest.mark.parametrize("closing", ["deadline", "skip"])
def test_typing_at_every_offset_stores_the_whole_number_in_its_period_or_nothing(browser, tmp_path, closing):
    """Enter comes from 2 s before the closing to 3 s after: the server waits 1 s beyond the countdown.

    The market is paused between the rounds, so that no period passes while the test gets ready.
    """
    offsets, rounds, meant = [step / 10 for step in range(-20, 31)], 6, {}
    session = {"timeout_seconds": 4} if closing == "deadline" else {}
    study = live_study(tmp_path, people(TYPISTS), rules(count=1), periods=40, session=session)
    with Served(tmp_path, study) as served:
        pages = [open_page(browser, link["url"], PHONE) for link in served.links]
        wait_for(lambda: served.market()["period"], "the market to open")
        for round_number in range(rounds + 1):
            served.intervene("pause")
            market = served.market()
            period, number = market["period"], f"5{round_number}.75"
            for page in pages:
                face_an_empty_field(page, period)
            if round_number == rounds:
                break
            served.intervene("resume").raise_for_status()
            closes = time.monotonic() + 4
            events = [(closes, partial(skip_everybody, served, market))] if closing == "skip" else []
            for link, page, offset in zip(served.links, pages, offsets[round_number::rounds], strict=False):
                meant[link["person"], period] = number
                events += key_presses(page, number, closes + offset)
            for moment, act in sorted(events, key=lambda event: event[0]):
                time.sleep(max(moment - time.monotonic(), 0))
                act()
            wait_for(lambda closed=period: served.market()["period"] > closed, "the period to close")
        stored = {
            (link["person"], period): forecast
            for link in served.links
            for period, forecast in enumerate(own_forecasts(served, link), 1)
            if forecast
        }
    print(f"{closing}: {len(stored)} of {len(meant)} stored whole, and the others not at all")
    assert len(meant) == len(offsets)
    assert set() < stored.items() < meant.items()
