"""A live database of each released format opens, exports and resumes. Never regenerate these samples.

`live-N.sqlite3` was stopped in period 3. The folders `live-1-*` hold a dump of three markets (one finished,
one half played, one not started) and what format 1's own export made of it. People are scripted, and model
replies come from the fake server.
"""

import asyncio
import base64
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import itsdangerous
import pytest
import sqlalchemy

from ltflab.headless.replay import replay
from ltflab.live.data_folder import DataFolder
from ltflab.live.export import write_results
from ltflab.live.scripted import ScriptedPerson
from otree_project.database import migration, stored
from otree_project.database.tables import FORMAT_VERSION
from tests.live.conftest import database_url, postgres  # noqa: F401
from tests.live.facts import assert_whole
from tests.live.harness import (
    Served,
    await_server,
    complete,
    free_port,
    http,
    live_study,
    play,
    running,
    take_part,
)
from tests.studies import models, people, rows_in, rules, run

SAMPLES = Path(__file__).parents[1] / "samples"

KILLED_UPGRADE = """
import itertools, os, pathlib, signal, sys, sqlalchemy
from otree_project.database.stored import upgrade

@sqlalchemy.event.listens_for(sqlalchemy.engine.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if statement.startswith(sys.argv[2]):
        os.kill(os.getpid(), signal.SIGKILL)

upgrade(sys.argv[1] if "://" in sys.argv[1] else pathlib.Path(sys.argv[1]))
"""


def study(folder, url):
    seats = people(1), models(url, 1, "fake-model", memory=1), rules(count=1, noise_sd=0.4)
    return live_study(folder, *seats, kind="negative", periods=5, session={"intro": True})


def restore(folder, version):
    data = DataFolder(folder / "data", "")
    data.create()
    return shutil.copyfile(SAMPLES / f"live-{version}.sqlite3", data.database)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_exports_and_resumes(fake, tmp_path, version):
    database = restore(tmp_path, version)
    assert run("export", "--out", "before", cwd=tmp_path).returncode == 0
    assert database.read_bytes() == (SAMPLES / f"live-{version}.sqlite3").read_bytes()
    before = rows_in(tmp_path / "before")
    assert_whole(before, markets=1, periods=2, seats=3)
    with Served(tmp_path, study(tmp_path, fake.url)) as served:
        (person,) = play(served)
        after = served.export()
    assert list(person.accepted) == [3, 4, 5]
    assert len(fake.requests) == 2
    assert rows_in(after)[:6] == before
    assert_whole(rows_in(after), markets=1, periods=5, seats=3)
    assert "Every row" in replay(after)


def layout(database):
    """The tables and their columns, and the number of pages."""
    query = """SELECT t.name, c.name, c.type, c."notnull" FROM sqlite_master t, pragma_table_info(t.name) c"""
    with closing(sqlite3.connect(database)) as db:
        return {*db.execute(query), *db.execute("SELECT _max_page_index FROM otree_participant")}


def test_a_change_to_a_stored_model_needs_a_new_format_and_a_migration(fake, tmp_path):
    with Served(tmp_path, study(tmp_path, fake.url)) as served:
        current = layout(served.data.database)
    assert current == layout(restore(tmp_path / "sample", FORMAT_VERSION))
    stored.upgrade(oldest := restore(tmp_path / "oldest", 1))
    migrated = {entry[:2] for entry in layout(oldest)}
    tables = {entry[0] for entry in migrated}  # oTree adds a missing table itself, but no missing column
    assert {entry[:2] for entry in current if entry[0] in tables or len(entry) == 1} <= migrated


@pytest.mark.parametrize("command", [["serve"], ["export", "--out", "out"]])
def test_a_newer_format_is_refused(tmp_path, command):
    with closing(sqlite3.connect(restore(tmp_path, FORMAT_VERSION))) as db, db:
        db.execute("UPDATE market_run SET format_version = format_version + 1")
    result = run(*command, cwd=tmp_path, timeout=60)
    assert (result.returncode, "Upgrade ltflab" in result.stderr) == (1, True)


def load_dump(folder, url):
    """Returns the database, and the folder of format 1's own export."""
    sample, data = (
        SAMPLES / f"live-1-{'postgresql' if url else 'sqlite'}",
        DataFolder(folder / "data", url or ""),
    )
    data.create()
    dump = (sample / "database.sql").read_text(encoding="utf-8")
    with closing(connect(data.database)) as connection:
        connection.cursor().execute(dump) if url else connection.executescript(dump)
        connection.commit()
    return data.database, sample


def connect(database):
    if isinstance(database, Path):
        return sqlite3.connect(database)
    return sqlalchemy.create_engine(database, poolclass=sqlalchemy.pool.NullPool).raw_connection()


def ask(database, query):
    with closing(connect(database)) as connection:
        cursor = connection.cursor()
        cursor.execute(query)
        return cursor.fetchone()[0]


def assert_exports_as_format_1_did(database, sample, out):
    with stored.opened(database) as db:
        write_results(stored.runs(db)[0], out)
    for name in ("decisions.csv", "payments.csv", "questionnaire.csv"):
        old = rows_in(sample, name)
        assert [{column: row[column] for column in old[0]} for row in rows_in(out, name)] == old


def test_a_migration_that_is_killed_half_way_loses_nothing(tmp_path, database_url):  # noqa: F811
    database, sample = load_dump(tmp_path, database_url)
    for moment in ("INSERT INTO ltflab_decision", "DROP TABLE market_market"):
        killed = subprocess.run([sys.executable, "-c", KILLED_UPGRADE, database, moment])
        assert killed.returncode == -signal.SIGKILL
        assert_exports_as_format_1_did(database, sample, tmp_path / "out")
        assert ask(database, "SELECT format_version FROM market_run") == 1
    assert stored.upgrade(database) and stored.upgrade(database) is None
    assert_exports_as_format_1_did(database, sample, tmp_path / "out")
    copy = database if database_url else database.with_name(migration.COPY_FILE)
    schema = migration.COPY_SCHEMA if database_url else "main"
    assert ask(copy, f"SELECT count(*) FROM {schema}.market_player WHERE status = 'ok'") == 24


def check_old_tabs_and_cookies(served):
    """Format 1's link for everybody was oTree's own, which notes the participant in its signed cookie."""
    code = served.links[0]["url"].rpartition("/")[2]
    own_page = http().get(served.links[0]["url"]).url
    assert http().get(f"{served.url}/p/{code}/intro/Quiz/3").url == own_page
    noted = json.dumps({f"session_{served.run.session_code}_participant": code})
    key = served.secrets["OTREE_SECRET_KEY"] + served.secrets["OTREE_ADMIN_PASSWORD"]
    cookie = itsdangerous.TimestampSigner(key).sign(base64.b64encode(noted.encode())).decode()
    assert (
        http().get(f"{served.url}/join/{served.run.join_code}", cookies={"session": cookie}).url == own_page
    )


def test_otrees_own_server_upgrades_its_database(tmp_path):
    project = shutil.copytree(SAMPLES.parents[1] / "otree_project", tmp_path / "project")
    database, port = shutil.copyfile(SAMPLES / "live-1.sqlite3", project / "db.sqlite3"), free_port()
    with running(f"otree prodserver 127.0.0.1:{port}", project):
        await_server(f"http://127.0.0.1:{port}")
    assert ask(database, "SELECT format_version FROM market_run") == FORMAT_VERSION
    assert ask(project / migration.COPY_FILE, "SELECT format_version FROM market_run") == 1


@pytest.mark.slow
def test_everybody_goes_on_where_format_1_left_them(fake, tmp_path, database_url):  # noqa: F811
    _, sample = load_dump(tmp_path, database_url)
    seats = people(3), models(fake.url, 1, "fake-model", memory=1)
    settings = {
        "kind": "bubble",
        "periods": 4,
        "replications": 3,
        "standin": {"kind": "rule", "rule": "naive"},
    }
    same = live_study(tmp_path, *seats, **settings, session={"intro": True, "show_up_fee": 5})

    async def page_of(link):
        async with ScriptedPerson(link["url"]) as person:
            return person.page.name

    async def everybody(act):
        return await asyncio.gather(
            *map(act, sorted(served.links, key=lambda link: (link["market"], link["seat"])))
        )

    with Served(tmp_path, same, database_url=database_url) as served:
        assert complete(everybody(page_of)) == [
            *("Payment", "Questionnaire", "Result"),
            *("Wait", "Forecast", "Result"),
            *("Ready", "Quiz", "Consent"),
        ]
        assert not any("end_tasks" in person["actions"] for person in served.state()["people"])
        check_old_tabs_and_cookies(served)
        complete(everybody(lambda link: take_part(link["url"])))
        out = served.export()
        assert "Traceback" not in served.log("server")
    old, rows = rows_in(sample), rows_in(out)
    for was, now in zip(old, rows, strict=False):  # points that awaited their price are known by now
        assert {column: now[column] for column in was} == was | {"points": was["points"] or now["points"]}
    assert_whole(rows, markets=3, periods=4, seats=4)
    assert len(fake.requests) == 1 + 4
    assert "Every row" in replay(out)
