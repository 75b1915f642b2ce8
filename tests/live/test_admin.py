"""oTree's admin side: locked by default, harmless during play, and giving the same data."""

import asyncio
import csv
import io
import json
import random
import stat
import threading

import aiohttp
import pandas as pd
import pytest

import ltflab
from ltflab.live.scripted import ScriptedPerson
from tests.live.facts import assert_accepted_forecasts_stand, assert_whole
from tests.live.harness import Served, complete, http, live_study, play
from tests.studies import calls_in, models, people, rows_in, rules

EXPORTS = {
    "decisions": "/api/export_app_custom?app=market",
    "payments": "/api/export_app_custom?app=payment&function_name=custom_export_payments",
    "questionnaire": "/api/export_app_custom?app=payment&function_name=custom_export_questionnaire",
    "market": "/api/export_app?app=market",
    "payment": "/api/export_app?app=payment",
    "wide": "/api/export_wide",
}


def test_everything_but_the_participants_pages_needs_a_secret(tmp_path):
    with Served(tmp_path, live_study(tmp_path, people(1), rules(count=1))) as served:
        code, market, stranger = served.run.session_code, served.market()["name"], http()
        for path in ("/", "/ExportWide", f"/AdminReport/{code}", f"/ltflab/handout/{market}", "/console"):
            assert "/login" in stranger.get(served.url + path).url
        for path in (*EXPORTS.values(), "/api/sessions"):
            assert stranger.get(served.url + path).status_code == 403
        for route in ("console", "intervene", "projector", "turns", "deliver", "briefing", "earlier_calls"):
            assert stranger.post(f"{served.url}/ltflab/{route}", json={}).status_code == 403

        async def export_socket():
            async with aiohttp.ClientSession() as client, client.ws_connect(f"{served.url}/export") as socket:
                await socket.send_json({})
                return await socket.receive()

        assert "file_name" not in str(complete(export_socket()).data)
        assert "debug" not in stranger.get(served.links[0]["url"]).text.lower()
        assert stat.S_IMODE(served.data.secrets_file.stat().st_mode) == 0o600
        logs = served.output + served.log("server") + served.log("worker")
        assert len(set(served.secrets.values())) == 3
        assert not any(secret in logs for secret in served.secrets.values())


@pytest.mark.slow
def test_an_admin_who_exports_all_the_time_and_double_submits_lose_nothing(fake, tmp_path, database_url):
    study = live_study(tmp_path, people(3), models(fake.url, 3), replications=2, periods=15)
    done, exports = threading.Event(), []

    def watch(paths):
        with served.admin() as admin:
            while not done.is_set():
                exports.extend(admin.get(served.url + path).status_code for path in paths)

    def export():
        while not done.wait(0.2):
            served.export()

    async def impatient(link):
        async with ScriptedPerson(link) as person, ScriptedPerson(link) as other_tab:
            for period in range(1, 16):
                address, typed = (await person.play("Forecast", period)).url, f"{random.uniform(50, 70):.2f}"
                await asyncio.gather(
                    *(tab.load(address, {"period": period, "forecast": typed}) for tab in (person, other_tab))
                )
                await other_tab.load(address, {"period": period, "forecast": "1"})
                person.accepted[period] = typed
            await person.play()
        return person

    async def session():
        pages = EXPORTS.values(), [f"/session_data/{served.run.session_code}"], [EXPORTS["payment"]]
        watching = asyncio.gather(
            asyncio.to_thread(export), *(asyncio.to_thread(watch, each) for each in pages)
        )
        try:
            return await asyncio.gather(*(impatient(link["url"]) for link in served.links))
        finally:
            done.set()
            await watching

    with Served(tmp_path, study, database_url=database_url) as served:
        persons, rows = complete(session()), served.decisions()
        assert "Traceback" not in served.log("server")
    assert set(exports) == {200}
    assert len(exports) > len(EXPORTS)
    assert_whole(rows, markets=2, periods=15)
    assert_accepted_forecasts_stand(rows, served, persons)
    assert len(fake.requests) == 90


def test_formulas_stay_text_in_every_table(fake, tmp_path, database_url):
    text = '=HYPERLINK("x")'
    fake.respond = lambda _: json.dumps({"reasoning": text + "\0", "predictedValue": 55})

    async def answer():
        async with ScriptedPerson(served.links[0]["url"]) as person:
            await person.play("Questionnaire")
            await person.submit(strategy=text, comments=f"a;{text}")

    study = live_study(tmp_path, people(1), models(fake.url, 1, text, persona=text), periods=1)
    with Served(tmp_path, study, database_url=database_url) as served, served.admin() as admin:
        complete(answer())
        tables, out = (
            {name: admin.get(served.url + path).content.decode() for name, path in EXPORTS.items()},
            served.export(),
        )
    for name in ("decisions", "payments", "questionnaire"):
        assert list(csv.DictReader(io.StringIO(tables[name], newline=""))) == rows_in(out, f"{name}.csv")
    for name, table in tables.items():
        cells = [cell for row in csv.reader(io.StringIO(table, newline="")) for cell in row]
        marked = [part for cell in cells for part in cell.split(";") if text in part]
        assert marked or name.startswith("payment")
        assert not any(part.lstrip()[0] in "=+-@" for part in marked), name
    assert calls_in(out)[0]["reasoning"] == text + "\0"


@pytest.mark.filterwarnings("error")
@pytest.mark.slow
def test_otrees_own_exports_give_the_same_estimates(fake, tmp_path):
    async def decide(page):
        return f"{(page.prices[-1] if page.prices else 50) + page.period * 7 % 5 / 4:.2f}"

    seats = people(2), models(fake.url, 2), rules(count=2, noise_sd=0.4)
    markets = {"bubble": {}, "linear": {"slope": -0.5, "fundamental": 55}}
    treatments = [{"name": kind, "market": {"kind": kind} | market} for kind, market in markets.items()]
    treatments[0]["periods"] = 20  # which leaves rounds unplayed
    study = live_study(tmp_path, *seats, treatments=treatments, periods=25)
    with Served(tmp_path, study) as served, served.admin() as admin:
        play(served, decide)
        for name in ("decisions", "market", "wide", "payment"):
            (tmp_path / f"{name}.csv").write_bytes(admin.get(f"{served.url}{EXPORTS[name]}").content)
        out = served.export()
    same = ["market", "seat", "occupant", "treatment", "seat_kind", "model", "alpha1", "beta", "n", "points"]
    expected = ltflab.analyze(out)[same]
    assert expected["beta"].notna().all()
    for name in ("decisions", "market", "wide"):
        pd.testing.assert_frame_equal(ltflab.analyze(tmp_path / f"{name}.csv")[same], expected)
    with pytest.raises(ltflab.LtflabError, match="oTree.*market"):
        ltflab.analyze(tmp_path / "payment.csv")
    with pytest.raises(ltflab.LtflabError, match="both hold market"):
        ltflab.analyze(out, tmp_path / "wide.csv")
