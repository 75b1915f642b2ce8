"""What `serve` does when its processes, its database or its disk let it down."""

import os
import sys
import types
from pathlib import PureWindowsPath

import pytest

from ltf_market.errors import LtflabError
from ltf_market.study.reading import study_from
from ltflab.live import process
from ltflab.live.data_folder import refuse_network_drive
from otree_project import serving
from tests.live.harness import Served, live_study, play, wait_for
from tests.studies import design, people, rules


@pytest.fixture
def child(tmp_path, monkeypatch):
    """Starts a process with the given code, under a clock that the test moves."""
    clock = types.SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(process, "time", clock)

    def start(code):
        (tmp_path / "child.py").write_text(code)
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return process.Process("server", "child", tmp_path / "server.log", environment), clock

    return start


def notice_of(dying):
    wait_for(lambda: dying.has_died, "the process to end")
    return dying.revive()


def test_a_crashing_process_is_restarted_after_growing_pauses_and_then_given_up(child):
    crashing, clock = child("raise OSError('the cause\\n(Background on this error at: a link)')")
    for crashes, pause in enumerate((1, 2, 4, 8, 16, 30, 30), 1):
        assert f"starts again in {pause} s. OSError: the cause See" in notice_of(crashing)
        clock.now += pause - 0.5
        assert (crashing.revive(), crashing.has_died) == (None, True)
        assert crashing.log.read_text().count("Traceback") == crashes
        clock.now += 0.5
        crashing.revive()
    assert "crashed 8 times in a row and was not started again" in notice_of(crashing)
    clock.now += 1000
    assert (crashing.revive(), crashing.has_died, crashing.given_up) == (None, True, True)


@pytest.mark.parametrize(
    ("code", "lifetime"),
    [("raise SystemExit(75)", 2), ("import os; os.kill(os.getpid(), 9)", 0), ("raise OSError", 61)],
    ids=["database down", "killed", "rare crashes"],
)
def test_other_deaths_have_no_limit(child, code, lifetime):
    dying, clock = child(code)
    for _ in range(process.MAX_CRASHES + 1):
        clock.now += lifetime
        assert notice_of(dying)
        clock.now += lifetime
        if lifetime:
            dying.revive()
    assert not dying.given_up
    dying.stop()


@pytest.mark.slow
def test_serve_names_postgresql_as_the_cause_and_goes_on_when_it_is_back(postgres, tmp_path):
    study = live_study(tmp_path, people(1), rules(count=1), periods=2)
    with Served(tmp_path, study, database_url=postgres.new_database()) as served:
        postgres.stop()
        try:
            wait_for(lambda: "Connection refused" in served.output, "the cause")
            served.child("web").kill()
            wait_for(lambda: "waiting for its database" in served.output, "the notice")
        finally:
            postgres.start()
        assert "sqlalche.me" not in served.output
        play(served)
        assert len(served.decisions()) == 4


def test_a_data_folder_on_a_windows_network_drive_is_refused():
    refuse_network_drive(PureWindowsPath(r"C:\lab\day1"))
    with pytest.raises(LtflabError, match="network drive.*own disk"):
        refuse_network_drive(PureWindowsPath(r"\\files\lab\day1"))


def test_more_people_than_windows_can_connect_are_refused_there(monkeypatch):
    study = study_from(design(people(6), replications=21))
    serving.refuse_unless_playable(study)
    monkeypatch.setattr(serving, "sys", types.SimpleNamespace(platform="win32"))
    with pytest.raises(LtflabError, match="120 people and not for 126"):
        serving.refuse_unless_playable(study)


@pytest.mark.skipif(sys.platform != "linux", reason="reads another process's limits")
def test_the_server_may_open_more_connections_than_a_shell_allows(tmp_path):
    import resource

    command = ["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", sys.executable, "-P", "-m", "ltflab"]
    with Served(tmp_path, command=command) as served:
        soft, hard = served.child("web").rlimit(resource.RLIMIT_NOFILE)
    assert soft == min(10_000, hard)
