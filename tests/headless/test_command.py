"""The command in a process of its own, as a user runs, interrupts and kills it."""

import json
import random
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from tests.fake_server import DROP, HANG, FakeServer, error, html
from tests.studies import calls_in, command, comparable, design, models, rows_in, run, write_study

KEY = "sk-test/Zq81+secret-0123456789"


def started(study, out, fake, requests):
    """The command, once the server has seen that many more requests."""
    process = subprocess.Popen(
        command("simulate", study, "--out", out, "--no-report", "--yes"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    goal = len(fake.requests) + requests
    while len(fake.requests) < goal:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    return process


def test_the_example_needs_no_key(tmp_path):
    result = run("simulate", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert all(word in result.stdout for word in ("positive", "negative", "0.67"))
    assert (tmp_path / "results/example/report.html").stat().st_size > 10_000
    assert {row["seat_kind"] for row in rows_in(tmp_path / "results/example")} == {"rule"}


def test_init_writes_a_study_that_runs_and_overwrites_nothing(tmp_path):
    assert run("init", cwd=tmp_path).returncode == 0
    assert "already exists" in run("init", cwd=tmp_path).stderr
    assert run("simulate", "study.toml", "--no-report", cwd=tmp_path).returncode == 0
    assert "Every row" in run("replay", "results/study", cwd=tmp_path).stdout


def test_help_imports_nothing_heavy():
    imports = run("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "typer" in imports
    assert not any(name in imports for name in ("pandas", "numpy", "openai", "otree", "pydantic"))


@pytest.mark.parametrize(
    ("seat", "message"),
    [({"api_key_env": "NO_SUCH_KEY"}, "NO_SUCH_KEY is not set"), ({"memry": 1}, "memory?")],
)
def test_a_missing_key_or_a_bad_study_is_reported_before_anything_starts(fake, tmp_path, seat, message):
    study = write_study(tmp_path / "study.toml", design(models(fake.url, **seat)))
    result = run("simulate", study, "--out", tmp_path / "out")
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not fake.requests
    assert not (tmp_path / "out").exists()


def test_the_key_appears_nowhere_even_when_the_server_echoes_it(fake, tmp_path):
    def echo(request):
        sent = fake.headers[-1]["Authorization"]
        if len(fake.requests) <= 2:
            return json.dumps({"reasoning": sent, "predictedValue": 50})
        return error(500 if len(fake.requests) <= 4 else 401, f"Incorrect key: {sent}")

    fake.respond = echo
    study = write_study(tmp_path / "study.toml", design(models(fake.url, 2, api_key_env="MY_KEY")))
    result = run("simulate", study, "--out", tmp_path / "out", env={"MY_KEY": KEY})
    assert fake.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert "Check the key in MY_KEY" in result.stderr
    written = "".join(path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert "[key]" in written
    assert "Zq81" not in written + result.stdout + result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM"])
def test_ctrl_c_and_a_scheduler_keep_the_replies_under_way(fake, tmp_path, how):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job passes on that it ignores it
    fake.delay = 0.2
    study = write_study(tmp_path / "study.toml", design(models(fake.url), periods=30))
    with started(study, tmp_path / "out", fake, 15) as process:
        process.send_signal(getattr(signal, how))
        assert "same command resumes" in process.stderr.read()
    assert process.returncode == 1
    assert len(calls_in(tmp_path / "out")) == len(fake.requests) < 180
    assert len(rows_in(tmp_path / "out")) >= 12


SMALL = {"memory": [1, 3]}, 5, 2
GRID = {"model": ["gpt-6-luna", "other"], "memory": [1, 3, 5], "temperature": [0.3, 0.7, 1.0]}, 50, 5


@pytest.mark.slow
@pytest.mark.parametrize(("seat", "periods", "kills"), [SMALL, GRID])
def test_failing_calls_and_kills_change_nothing(tmp_path, seat, periods, kills):
    luck, answered = random.Random(1), Counter()

    def unreliable(request):
        if luck.random() < 0.2:
            return luck.choice([error(429), error(500), DROP, HANG, html()])
        answered[request["seed"], request["model"], request["temperature"]] += 1
        return None

    with FakeServer() as fake:
        settings = {"kind": ["positive", "negative"], "periods": periods, "run": {"call_timeout_seconds": 2}}
        study = write_study(tmp_path / "study.toml", design(models(fake.url, **seat), **settings))
        assert run("simulate", study, "--out", tmp_path / "calm", "--no-report", "--yes").returncode == 0
        decisions, out = len(rows_in(tmp_path / "calm")), tmp_path / "rough"
        fake.respond, unjournaled = unreliable, 0
        for _ in range(kills):
            with started(study, out, fake, decisions // (kills + 2)) as process:
                process.kill()
            journaled = (out / "calls.jsonl").read_bytes().count(b'"status":"ok"')
            assert answered.total() - journaled - unjournaled <= decisions // periods  # one call a seat
            unjournaled = answered.total() - journaled
        result = run("simulate", study, "--out", out, "--no-report", "--yes")
    assert result.returncode == 0, result.stderr
    assert comparable(out) == comparable(tmp_path / "calm")
    calls = calls_in(out)
    assert {call["attempt"] for call in calls} == {1}
    assert sum(call["status"] == "ok" for call in calls) == decisions
    assert sum(call["status"] == "failed" for call in calls) > decisions / 10
    assert answered.total() <= decisions + kills * decisions // periods


def test_a_missing_example_points_to_init(tmp_path):
    assert "ltflab init --example starter" in run("simulate", "studies/starter.toml", cwd=tmp_path).stderr
