"""ltflab as a user installs it: outside the checkout, in a folder with spaces and files of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live.facts import assert_whole
from tests.live.harness import Served, http, live_study, play
from tests.parts import need
from tests.studies import models, people, rows_in

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.slow


def succeed(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def source(kind, folder):
    if kind == "git":
        need((ROOT / ".git").exists(), "this is not a git checkout")
        return f"git+{ROOT.as_uri()}"
    succeed(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("ltflab-*.whl"))


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_installed_ltflab_runs_a_whole_study(fake, tmp_path, kind):
    venv, work = tmp_path / "my env", tmp_path / "my first study"
    succeed(sys.executable, "-m", "venv", venv)
    pins = tmp_path / "pins.txt"
    pins.write_text((ROOT / "requirements.txt").read_text().replace("-e .\n", ""))
    no_compiler = os.environ | {"CC": "false", "CXX": "false"}
    succeed(venv / "bin/pip", "install", "-r", pins, source(kind, tmp_path), cwd=tmp_path, env=no_compiler)
    succeed(venv / "bin/pip", "check")
    work.mkdir()
    for name in ("analysis", "settings", "market"):
        (work / f"{name}.py").write_text("raise SystemExit('This is the user\\'s own file.')")
    installed, ltflab = files_in(venv), venv / "bin/ltflab"
    options = {"cwd": work, "env": {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}}

    assert "36 of 36" in succeed(ltflab, "simulate", **options)
    succeed(ltflab, "init", "--example", "two-horizons", "--wording", "wording", **options)
    succeed(ltflab, "simulate", "two-horizons.toml", "--no-report", **options)
    study = live_study(work, people(1), models(fake.url, 5), periods=15, session={"intro": True})
    with Served(work, study, command=[str(ltflab)]) as served:
        assert http().get(f"{served.url}/static/vendor/uplot/uPlot.iife.min.js").ok
        play(served)
    succeed(ltflab, "export", "--out", "live", **options)
    succeed(ltflab, "analyze", "live", "results/example", "--out", "report", **options)
    succeed(ltflab, "archive", "live", **options)
    succeed(venv / "bin/python", "-c", "import ltflab; ltflab.analyze('live')", **options)

    assert_whole(rows_in(work / "live"), markets=1, periods=15)
    assert len(rows_in(work / "report", "estimates.csv")) == 78
    assert (work / "report/report.html").exists()
    assert files_in(venv) == installed

    succeed(venv / "bin/pip", "uninstall", "--yes", "ltflab")
    shutil.unpack_archive(work / "live/replication.zip", tmp_path / "package")
    assert "are identical" in succeed(
        venv / "bin/python", "verify.py", **options | {"cwd": tmp_path / "package"}
    )
    pages = {path.name: path.read_text() for path in tmp_path.glob("package/instruments/*/*.md")}
    assert "may be computer programs" in pages["consent.md"]
    assert "5 are AI language models" in pages["instructions.md"]
    assert "- [x] The price of period 3" in pages["quiz.md"]
