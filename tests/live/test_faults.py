"""The server's own faults cost nobody a period, and the console shows them."""

import asyncio
import itertools
import sys

import psutil
import pytest

from ltflab.live.scripted import ScriptedPerson
from tests.live.harness import Served, complete, live_study, play, wait_for
from tests.live.room import Room
from tests.live.wifi import GONE_AT_THE_LAST_MOMENT, close_a_tab
from tests.studies import comparable, people, rules

# Loaded by the server's Python at start-up: its clock is off by the seconds in a file.
SETTABLE_CLOCK = """
import pathlib, time
true_time = time.time
time.time = lambda: true_time() + float(pathlib.Path({file!r}).read_text() or 0)
"""


def test_a_write_that_fails_at_any_point_is_followed_by_the_rows_of_a_calm_run(
    tmp_path, request, database_url
):
    def play(folder, database, failing):
        """With `failing`, each request fails at its first write, then its second, until it gets through."""
        folder.mkdir()
        session = {"intro": True, "quiz": False, "timeout_seconds": 5}
        study, failures = live_study(folder, people(2), rules(count=1), periods=3, session=session), []

        def insist(request):
            for writes in itertools.count():
                room.fail_write(writes if failing else 10**6)
                request()
                if not room.fail_write(10**6):
                    return
                failures.append(writes)
                room.wait(1)

        with Room(folder, study, database) as room:
            ann, bob = room.visit(), room.visit()
            while not (ann.page.is_last and bob.page.is_last):
                insist(room.play_bots)
                for person, number in ((ann, 50), (bob, 60)):
                    if person.load().period == 2 and person is bob:
                        insist(lambda: room.wait(7, step=7))
                    else:
                        insist(lambda person=person, number=number: person.step(number))
            totals = [row["total"] for row in room.table("payments.csv")]
            return comparable(room.export()), totals, len(failures)

    other = database_url and request.getfixturevalue("postgres").new_database()
    *calm, _ = play(tmp_path / "calm", other, failing=False)
    *troubled, failures = play(tmp_path / "troubled", database_url, failing=True)
    assert troubled == calm
    assert [row["status"] for row in calm[0]].count("timeout") == 1
    assert failures > 50


@pytest.mark.skipif(sys.platform != "linux", reason="sets another process's limit on the size of files")
def test_a_full_disk_times_nobody_out(tmp_path):
    with Room(tmp_path, live_study(tmp_path, people(2), periods=2, session={"timeout_seconds": 5})) as room:
        ann, bob = room.people(2)
        room.process.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
        ann.forecast(50)
        room.wait(30)
        assert (ann.status, ann.load().name, ann.status) == (500, "Forecast", 200)
        assert "disk" in room.market()["waits_for"]
        room.process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        room.wait(5)
        room.play_out([ann, bob])
        assert {row["status"] for row in room.decisions()} == {"ok"}
        assert "fault" in [row["action"] for row in room.table("interventions.csv")]


@pytest.mark.slow
def test_neither_a_clock_that_jumps_nor_a_server_that_hangs_times_anybody_out(tmp_path):
    offset = tmp_path / "offset"
    offset.write_text("0")
    (tmp_path / "sitecustomize.py").write_text(SETTABLE_CLOCK.format(file=str(offset)))

    async def session():
        async with ScriptedPerson(served.links[0]["url"]) as person:
            for period, seconds in enumerate((3600, -3600), 1):
                await person.play("Forecast", period)
                offset.write_text(str(seconds))
                await asyncio.sleep(0.6)  # two ticks
                await person.step()
            await person.play("Forecast", 3)
            server.suspend()
            await asyncio.sleep(6.5)
            server.resume()
            await asyncio.to_thread(wait_for, has_noticed, "the server to notice")
            await person.play()

    def has_noticed():
        return "did not answer" in (served.export() / "interventions.csv").read_text()

    study = live_study(tmp_path, people(1), rules(count=1), periods=3, session={"timeout_seconds": 5})
    with Served(tmp_path, study, python_path=tmp_path) as served:
        server = served.child("web")
        complete(session())
        served.wait_until_ended()
        own = served.decisions()[::2]
    assert [row["status"] for row in own] == ["ok"] * 3
    assert all(0.6 <= float(row["seconds"]) < 120 for row in own)


def test_people_have_their_full_time_again_after_a_restart(tmp_path, database_url):
    study = live_study(tmp_path, people(2), periods=1, session={"timeout_seconds": 10})
    with Room(tmp_path, study, database_url) as room:
        ann, bob = room.people(2)
        room.wait(9)
        room.seconds += 3600
        room.restart()
        room.wait(10)
        room.play_out([ann, bob])
        assert [row["status"] for row in room.decisions()] == ["ok", "ok"]


def test_a_tab_that_vanishes_while_its_socket_closes_is_no_fault_of_the_server(tmp_path):
    async def code_of(link):
        async with ScriptedPerson(link["url"]) as person:
            return person.page.code

    (tmp_path / "sitecustomize.py").write_text(GONE_AT_THE_LAST_MOMENT)
    with Served(tmp_path, live_study(tmp_path, people(2), periods=2), python_path=tmp_path) as served:
        path = f"/ltflab/socket/{complete(code_of(served.links[0]))}"
        for echoes in (0, 1, 2):
            close_a_tab(served.port, path, echoes)
        play(served)
        assert "Traceback" not in served.log("server")
