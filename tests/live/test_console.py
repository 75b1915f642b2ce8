"""The experimenter's pages, in Chromium."""

import asyncio
import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect

import ltflab
from ltf_analysis.results import analyse
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.display.records import interventions
from ltflab.live.estimating import rules_by_market
from ltflab.live.scripted import ScriptedPerson
from tests.fake_server import HANG, completion, error
from tests.live.browsing import log_in, look
from tests.live.harness import Served, complete, http, live_study, wait_for
from tests.live.room import Room
from tests.studies import models, people, rows_in, rules, run

SCRIPT = '</script><script>alert("script")</script><img src=x onerror=alert("image")>'


def in_a_thread(coroutine):
    """Playwright's event loop occupies this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(complete, coroutine).result()


@contextmanager
def present(links):
    """People who stay connected. `do(lambda person: ...)` has them all, or those at some indices, act."""
    loop, stack = asyncio.new_event_loop(), AsyncExitStack()
    (thread := threading.Thread(target=loop.run_forever)).start()

    def finish(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result(120)

    def do(act, *indices):
        async def together():
            await asyncio.gather(*(act(persons[index]) for index in indices or range(len(persons))))

        finish(together())

    try:
        persons = [finish(stack.enter_async_context(ScriptedPerson(link["url"]))) for link in links]
        yield do
    finally:
        finish(stack.aclose())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def press(place, name):
    place.get_by_role("button", name=name).first.click()


@pytest.mark.slow
def test_the_console_previews_the_draw_and_names_people_and_periods(browser, tmp_path):
    session = {"labels": [f"PC{number}" for number in range(1, 8)]}
    settings = {"replications": 2, "disclosure": "possible", "standin": {"kind": "rule"}, "session": session}
    with (
        Served(tmp_path, live_study(tmp_path, people(3), **settings)) as served,
        present(served.links[:4]) as do,
    ):
        page = log_in(browser, served, "/console")
        expect(page.locator("#waiting")).to_contain_text("4 people are waiting for the draw.")
        complete_only, with_bots = page.locator(".option").first, page.locator(".option").nth(1)
        expect(complete_only).to_contain_text("1 market; 1 person is sent home")
        expect(with_bots).to_contain_text("1 person and 2 added bots")
        expect(page.locator("#people")).to_contain_text("PC4waiting for a seat")
        look(page, "console-forming")
        assert http().get(served.links[0]["url"]).status_code == 409
        expect(page.locator("#moves")).to_contain_text("Another computer wants to go on as PC1.")
        press(page.locator("#moves"), "Refuse")
        expect(page.locator("#moves")).to_be_empty()
        press(with_bots, "Form markets")
        do(lambda person: person.play("Forecast", 6))

        mixed = page.locator(".market", has_text="(rule)")
        full, row = page.locator(".market", has_not_text="(rule)"), mixed.locator("tr", has_text="PC")
        name, market = (
            row.locator("td").nth(1).inner_text(),
            int(mixed.locator("h2").inner_text().split()[1]) - 1,
        )
        expect(mixed).to_contain_text(f"Waiting for {name}.")
        expect(mixed.locator("canvas")).to_be_visible()
        look(page, "console")

        skip = row.get_by_role("button", name="Skip period 6")
        expect(skip).to_be_enabled()
        spot = skip.bounding_box()
        for count in (1, 2):
            page.mouse.move(spot["x"] + 30, spot["y"] + 10)
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            expect(row.get_by_role("button", name="Skip period 7")).to_be_enabled()

        press(page.locator("nav"), "Pause the session")
        expect(full).to_contain_text("Paused by you.")
        press(page.locator("nav"), "Resume the session")
        expect(full).not_to_contain_text("Paused")
        assert served.market(market)["period"] == 7
        press(row, "Hand to bot")
        expect(mixed).to_contain_text("Finished all 50 periods.")
        press(full, "End")
        expect(full).to_contain_text("Stopped after 5 periods: the experimenter ended it.")

        with page.expect_popup() as opened:
            full.get_by_role("link", name="Print instructions").click()
        expect(opened.value.locator("#payoffs")).to_be_visible()
        page.get_by_role("link", name="Payments").click()
        expect(page.locator("tr", has_text=name)).to_contain_text("left")
        look(page, "admin-payments")
        logged = rows_in(out := served.export(), "interventions.csv")
    assert [row["action"] for row in logged if row["by"] == "experimenter"] == [
        *("refuse_move", "form", "skip", "pause", "resume", "hand_over", "end")
    ]
    results = analyse(out)
    shown = {column.heading: cells for column, cells in interventions(results, Names(results)).filled()}
    assert shown["What"] == [row["action"].replace("_", " ") for row in logged]
    assert set(shown["Market"]) == {"whole session", *results.markets["market_name"]}
    forming, handing, ending = page.troubles
    assert forming.startswith("Form markets from 4 people now? 2 markets; everybody plays.")
    assert handing.startswith(f"Give the seat of {name} to a bot")
    assert ending.startswith(f"End market {2 - market} for good?")


@pytest.mark.slow
def test_the_console_shows_the_present_trouble_and_all_that_is_spent(browser, fake, tmp_path):
    def without_usage(request):
        return completion(request, model="another-model", usage=None)

    study = live_study(tmp_path, people(1), models(fake.url, 2, token_limit=100), run={"budget_usd": 1})
    with Served(tmp_path, study) as served, present(served.links) as do:
        page = log_in(browser, served, "/console")
        alerts, summary = page.locator("#alerts"), page.locator("#summary")
        do(lambda person: person.play("Forecast", 3))
        expect(summary).to_contain_text("Model calls6")
        expect(summary).to_contain_text("of $1")

        fake.respond = lambda _: error(503, f"Overloaded {SCRIPT}")
        do(lambda person: person.play("Forecast", 4))
        expect(alerts).to_contain_text(f"Overloaded {SCRIPT}")
        look(page, "console-trouble")
        fake.respond = lambda _: error(401)
        expect(alerts).to_contain_text("refused the key")
        expect(alerts).not_to_contain_text("Overloaded")
        fake.respond = lambda _: "No."
        expect(alerts).to_contain_text("no admissible forecast")
        fake.respond = without_usage
        do(lambda person: person.play("Forecast", 5))
        expect(summary).to_contain_text(
            re.compile(r"includes \$0.00\d+ assumed for [2-4] calls of unknown cost")
        )
        expect(page.locator("#notes")).to_contain_text("another-model")
        expect(alerts).to_be_empty()

        worker = served.child("worker")
        worker.suspend()
        do(lambda person: person.play("Forecast", 6))
        expect(alerts).to_contain_text("The worker that plays the bots is not running")
        worker.resume()
        expect(alerts).to_be_empty()
        served.kill()
        expect(alerts).to_contain_text("This page is out of date. The server does not answer.")
    assert page.troubles == []


@pytest.mark.slow
def test_a_provider_that_hangs_and_a_server_that_stalls_are_reported(fake, tmp_path):
    fake.respond = lambda _: HANG
    with Served(tmp_path, live_study(tmp_path, models(fake.url, 2))) as served:
        wait_for(lambda: "has not answered for over 10 s" in " ".join(served.state()["alerts"]), "the alert")
        server = served.child("web")
        server.suspend()
        time.sleep(4)
        server.resume()
        wait_for(lambda: "did not answer" in " ".join(served.state()["notes"]), "the note")
        wait_for(lambda: "did not answer" in served.output, "serve to say so")


def test_the_console_counts_who_is_still_here_and_shows_rounding_as_the_last_page_does(browser, tmp_path):
    session = {"intro": True, "show_up_fee": 5, "round_up_to": 2}
    with Room(tmp_path, live_study(tmp_path, people(1), rules(count=1), periods=1, session=session)) as room:
        declines = room.visit()
        declines.go("Consent")
        declines.submit(consent="no")
        room.play_out(room.people(1))
        page = log_in(browser, room, "/console")
        expect(page.locator("#summary")).to_contain_text("1 here")
        page.get_by_role("link", name="Payments").click()
        expect(page.locator("tr", has_text="declined").locator("td.text-end")).to_have_text(
            ["0.00", "5.00", "1.00", "6.00"]
        )
        look(page, "admin-payments-rounded")


@pytest.mark.slow
def test_the_projector_is_told_why_a_rule_has_no_estimate(tmp_path):
    run(
        "simulate",
        live_study(tmp_path, rules("adaptive", 3, noise_sd=0.2), periods=4),
        "--out",
        tmp_path / "out",
        check=True,
    )
    (shown,) = rules_by_market(pd.read_csv(tmp_path / "out/decisions.csv")).values()
    assert [(rule["beta"], bool(rule["note"])) for rule in shown] == [(None, True)] * 3


@pytest.mark.slow
def test_the_projector_shows_ended_markets_with_their_rules_and_names_nobody(browser, tmp_path):
    planted = rules("first_order", 2, alpha1=0.6, alpha2=0.3, beta=0.7)
    treatments = [
        {"name": "rules", "seats": [planted, rules("naive", 1)]},
        {"name": "lab", "seats": [people(1), planted]},
    ]
    study = live_study(tmp_path, treatments=treatments, session={"labels": ["PC1"]})
    with Served(tmp_path, study) as served, present(served.links) as do:
        assert http().post(f"{served.url}/ltflab/projector", json={}).status_code == 403
        do(lambda person: person.play("Forecast", 4))
        page = log_in(browser, served, "/projector")
        slides = page.locator(".slide")
        expect(slides.locator("tr").nth(1)).to_contain_text("Rule0.600.300.70trend")
        expect(slides.locator("tr").nth(3)).to_contain_text("Rule1.000.000.00")
        expect(slides).to_have_count(1)
        assert [
            each["number"] for each in served.ask("projector", run_name=served.run.name).json()["markets"]
        ] == [1]
        look(page, "projector")

        page.check("#running")
        expect(slides).to_have_count(2)
        expect(slides.last).to_have_text("Market 2 runningPrice", use_inner_text=False)
        look(page, "projector-running")
        assert "PC1" not in served.ask("projector", run_name=served.run.name, running=True).text
        page.reload()
        expect(slides).to_have_count(1)
    assert [text[:21] for text in page.troubles] == ["Show running markets?"]


@pytest.mark.slow
def test_many_markets_with_several_variables_fit_both_pages(browser, tmp_path):
    seats = (
        rules("adaptive", 3, noise_sd=0.2),
        rules("first_order", 3, alpha1=1, alpha2=0, beta=0.4, noise_sd=0.2),
    )
    with Served(
        tmp_path, live_study(tmp_path, *seats, kind="new_keynesian", replications=9, periods=30)
    ) as served:
        served.wait_until_ended()
        page = log_in(browser, served, "/console")
        expect(page.locator("canvas")).to_have_count(18)
        look(page, "console-many")
        page.goto(f"{served.url}/projector")
        expect(page.locator("table")).to_have_count(18)
        look(page, "projector-many")
        press(page.locator("#tabs"), "3")
        expect(page.locator("caption")).to_have_text(["inflation", "output gap"])
        look(page, "projector-variables")
    assert page.troubles == []


def test_scripts_stay_text_on_every_admin_page_and_in_the_report(browser, fake, tmp_path, database_url):
    async def answer(link):
        async with ScriptedPerson(link) as person:
            await person.play("Questionnaire")
            await person.submit(strategy=SCRIPT, comments=SCRIPT)

    fake.respond = lambda _: json.dumps({"reasoning": SCRIPT, "predictedValue": 55})
    seats = people(1), models(fake.url, 1, SCRIPT, persona=SCRIPT)
    study = live_study(tmp_path, *seats, periods=2, name=SCRIPT)
    with Served(tmp_path, study, database_url=database_url) as served:
        in_a_thread(answer(served.links[0]["url"]))
        code = served.run.session_code
        page = log_in(browser, served, f"/SessionData/{code}")
        page.locator("#app-next").click()
        expect(page.locator("td:visible", has_text="</script>").first).to_be_visible()
        look(page, "admin-data")
        for path, loaded in {
            "/console": ".market",
            "/projector": ".slide",
            f"/SessionPayments/{code}": "#total",
            f"/AdminReport/{code}": "text=Open the console",
            "/ExportIndex": "text=custom_export_payments",
        }.items():
            page.goto(served.url + path)
            expect(page.locator(loaded).first).to_be_visible()
            assert page.locator("img[src=x]").count() == 0
        look(page, "admin-downloads")
        out = served.export()
    assert page.troubles == []

    ltflab.analyze(out, out=out)
    page.goto((out / "report.html").as_uri())
    assert SCRIPT in page.locator("body").text_content()
    assert page.troubles == [(out / "report.html").as_uri()]  # only the visit itself
