"""The same project under a Procfile and under oTree's own commands."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from ltflab.live.links import links
from otree_project.presets import PRESETS
from tests.live.facts import assert_whole
from tests.live.harness import (
    PATH,
    Site,
    await_server,
    complete,
    free_port,
    http,
    live_study,
    play,
    running,
)
from tests.studies import models, people, rows_in, run

ROOT = Path(__file__).parents[2]
SECRETS = {"OTREE_ADMIN_PASSWORD": "for-this-test", "OTREE_REST_KEY": "also-for-this-test"}


def procfile():
    return dict(line.split(": ") for line in (ROOT / "Procfile").read_text().splitlines())


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(
        ROOT / "otree_project", tmp_path / "project", ignore=shutil.ignore_patterns("db.*", "server")
    )


@pytest.mark.slow
def test_the_procfiles_two_lines_with_no_shared_or_lasting_disk(postgres, fake, tmp_path):
    port, database_url = free_port(), postgres.new_database()
    site = Site(f"http://127.0.0.1:{port}", tmp_path / "laptop", database_url, SECRETS)
    study = live_study(tmp_path, people(1), models(fake.url, 5), periods=4)
    shared = SECRETS | {"LTFLAB_URL": site.url, "LTFLAB_STUDY": str(study), "LTFLAB_HOST": "127.0.0.1"}
    shared |= {"PORT": str(port), "DATABASE_URL": database_url.replace("postgresql:", "postgres:")}
    with running(procfile()["web"], tmp_path / "erased", **shared):
        await_server(site.url)
        site.links = [link._asdict() for link in links(site.data, site.run, site.url)[:1]]
    with ExitStack() as host:
        for name in ("web", "worker", "worker"):  # a second worker must buy nothing
            host.enter_context(running(procfile()[name], tmp_path / f"{name}{free_port()}", **shared))
        await_server(site.url)
        play(site)
        assert http().get(f"{site.url}/api/export_wide").status_code == 403
        assert "/login" in http().get(f"{site.url}/ExportWide").url
    assert run("export", "--out", "out", cwd=tmp_path, env={"DATABASE_URL": database_url}).returncode == 0
    assert_whole(rows_in(tmp_path / "out"), markets=1, periods=4)
    assert len(fake.requests) == 20


def test_a_procfile_host_is_locked_by_default_and_refuses_sqlite(postgres, tmp_path):
    port = free_port()
    settings = {"PORT": str(port), "LTFLAB_HOST": "127.0.0.1"}
    with running(procfile()["web"], tmp_path, **settings) as server:
        assert server.wait(60) == 1
    assert "Attach a PostgreSQL database" in (tmp_path / "output.log").read_text()
    with running(procfile()["web"], tmp_path, DATABASE_URL=postgres.new_database(), **settings):
        site = Site(f"http://127.0.0.1:{port}", tmp_path / "data")
        await_server(site.url)
        assert http().get(f"{site.url}/api/export_wide").status_code == 403
        assert site.admin().get(f"{site.url}/api/export_wide").ok
    assert not any(secret in (tmp_path / "output.log").read_text() for secret in site.secrets.values())


@pytest.mark.slow
@pytest.mark.parametrize("config", [preset["name"] for preset in PRESETS])
def test_otree_test_plays_all_fifty_periods(project, config):
    command = ["otree", "test", config, "--export", "played"]
    result = subprocess.run(command, cwd=project, env=os.environ | PATH, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    priced = [row for row in rows_in(project / "played", "market.csv") if row["group.price"]]
    assert len(priced) == 300


@pytest.mark.slow
def test_a_session_made_on_the_admin_page_of_a_plain_prodserver(project, fake, tmp_path):
    port = free_port()
    site = Site(f"http://127.0.0.1:{port}", project)

    async def create_session():
        form = {"session_config": "hybrid_positive", "num_participants": 12, "is_mturk": False}
        changes = {"hybrid_positive.periods": "4", "hybrid_positive.intro": "on"}
        browser = aiohttp.ClientSession(cookies=site.admin().cookies.get_dict())
        async with browser, browser.ws_connect(f"{site.url}/create_session") as page:
            await page.send_json(form | changes)
            while "session_url" not in (news := await page.receive_json()):
                assert "error" not in news

    worker = {"LTFLAB_URL": site.url, "OPENAI_BASE_URL": fake.url, "OPENAI_API_KEY": "none"}
    with (
        running(f"otree prodserver 127.0.0.1:{port}", project),
        running("python -m ltflab.live.worker", project, **worker),
    ):
        await_server(site.url)
        complete(create_session())
        site.links = [link._asdict() for link in links(site.data, site.run, site.url)]
        play(site)
        assert_whole(site.decisions(), markets=2, periods=4)
    assert "Traceback" not in (project / "output.log").read_text()


def test_otrees_timeout_process_lets_go_of_sqlite_before_it_calls_the_server(project):
    """Without the workaround, the server could not write while it answered."""
    script = """
from otree.main import setup
setup()
import sys
from otree import tasks
from otree.database import db, session_scope
with session_scope():
    db._db.execute("DELETE FROM otree_taskqueuemessage")
    tasks.get(sys.argv[1])
"""

    async def write(request):
        with closing(sqlite3.connect(project / "db.sqlite3", timeout=0)) as database:
            database.execute("BEGIN IMMEDIATE")
        return web.Response()

    async def call():
        async with RawTestServer(write) as server:
            command = [sys.executable, "-c", script, str(server.make_url("/"))]
            return await asyncio.to_thread(subprocess.run, command, cwd=project, capture_output=True)

    result = complete(call())
    assert result.returncode == 0, result.stderr
