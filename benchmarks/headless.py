"""simulate, replay, archive, verify, init and --help, against a fake model server."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import product
from pathlib import Path

from benchmarks.measure import ROOT, Row, Timing, fake_model, ltflab, python, scratch
from ltf_market.study.reading import load_study
from tests.studies import calls_in, design, models, rules, write_study

KINDS = ["positive", "negative"]
GRID_CALLS = 10_800
SDK_LOOP = "plain AsyncOpenAI loop"


def grid(folder: Path, url: str, replications: int = 1, **run: float) -> Path:
    seats = models(url, model=["gpt-6-luna", "gpt-5.6-luna"], memory=[1, 3, 5], temperature=[0.3, 0.7, 1.0])
    return write_study(folder / "grid.toml", design(seats, kind=KINDS, replications=replications, run=run))


def simulate(study: Path, out: Path) -> Timing:
    return ltflab("simulate", study, "--out", out, "--no-report", "--yes")


def timed(what: str, timing: Timing, baseline: float | None = None, baseline_is: str = "") -> Row:
    return Row(what, timing.seconds, "s", baseline, baseline_is, timing.peak_mb)


def start_up() -> Iterator[Row]:
    bare = min(python("-c", "pass") for _ in range(5)).seconds
    yield timed("`--help`", min(ltflab("--help") for _ in range(5)), bare, "bare Python")
    with scratch() as folder:
        yield timed("`init`", ltflab("init", folder / "study.toml"), bare, "bare Python")
        yield timed("`simulate`, the example with its report", ltflab("simulate", "--out", folder / "out"))


def latency() -> Iterator[Row]:
    with scratch() as folder, fake_model(0.5) as url:
        simulate(write_study(folder / "one.toml", design(models(url), periods=21)), folder / "one")
        sent = {call["period"]: datetime.fromisoformat(call["time"]) for call in calls_in(folder / "one")}
        yield Row(
            "Headless period, model delay 0.5 s",
            (sent[21] - sent[1]).total_seconds() / 20,
            "s",
            0.5,
            "the delay",
        )
        whole = simulate(grid(folder, url), folder / "grid")
        yield timed("`simulate`, the paper's grid, model delay 0.5 s", whole, 25, "50 delays")
        budgeted = simulate(grid(folder, url, budget_usd=100), folder / "budgeted")
        yield timed("The same with a budget of $100", budgeted, 25, "50 delays")


def throughput() -> Iterator[Row]:
    with scratch() as folder, fake_model(0) as url:
        once = simulate(grid(folder, url), folder / "once")
        loop = [sys.executable, "-m", "benchmarks.sdk_loop", url, folder / "once/calls.jsonl"]
        plain = GRID_CALLS / float(subprocess.check_output(loop, cwd=ROOT))
        unit = "per CPU s"
        yield Row(
            "`simulate`, grid, no delay", GRID_CALLS / once.cpu_seconds, unit, plain, SDK_LOOP, once.peak_mb
        )
        script = "import ltflab, sys; ltflab.simulate(*sys.argv[1:], yes=True)"
        api = python("-c", script, grid(folder, url), folder / "api")
        yield Row(
            "`ltflab.simulate()`, the same", GRID_CALLS / api.cpu_seconds, unit, plain, SDK_LOOP, api.peak_mb
        )
        tenfold = simulate(grid(folder, url, 10), folder / "tenfold")
        yield Row(
            "`simulate`, 10 grids", tenfold.cpu_seconds, "CPU s", once.cpu_seconds, "1 grid", tenfold.peak_mb
        )
        for size, name, replications, first in (
            ("1 grid", "once", 1, once),
            ("10 grids", "tenfold", 10, tenfold),
        ):
            out = folder / name
            again = simulate(grid(folder, url, replications), out)
            yield timed(
                f"`simulate`, resuming {size} with nothing to do", again, first.seconds, "the first run"
            )
            yield timed(f"`replay`, {size}", ltflab("replay", out), first.seconds, "the first run")
            yield from _archived(out, size)


def _archived(data: Path, size: str) -> Iterator[Row]:
    alone = ltflab("analyze", data, "--out", f"{data}-report").seconds, "`analyze` alone"
    yield timed(f"`archive`, {size}", ltflab("archive", data), *alone)
    shutil.unpack_archive(data / "replication.zip", f"{data}-unpacked")
    yield timed(f"`verify`, {size}", ltflab("verify", f"{data}-unpacked"), *alone)


def rule_markets() -> Iterator[Row]:
    for markets in (100, 1000):
        with scratch() as folder:
            study = write_study(
                folder / "s.toml", design(rules(noise_sd=0.4), kind=KINDS, replications=markets // 2)
            )
            yield timed(f"`simulate`, {markets:,} rule markets", simulate(study, folder / "out"))
            api = python("-c", "import ltflab, sys; ltflab.simulate(sys.argv[1])", study)
            yield timed(f"`ltflab.simulate()`, {markets:,} rule markets", api)


def economies() -> Iterator[Row]:
    """The packaged examples: two variables, and a user's file with private news."""
    with scratch() as folder:
        for example, markets in product(("new-keynesian", "private-news"), (100, 1000)):
            ltflab("init", study := folder / f"{example}-{markets}.toml", "--example", example)
            each = markets // len(load_study(study).treatments)
            study.write_text(re.sub(r"(?m)^replications = \d+", f"replications = {each}", study.read_text()))
            yield timed(
                f"`simulate`, {markets:,} markets of `{example}`", simulate(study, study.with_suffix(""))
            )


def questions() -> Iterator[Row]:
    """Three questions added to a finished run. The calls of a seat follow one another."""
    asked = [{"name": name, "text": "Why?", "ask": "models"} for name in "abc"]
    for markets in (4, 40):
        with scratch() as folder, fake_model(0.5) as url:
            study = design(models(url), periods=3, replications=markets)
            simulate(write_study(folder / "before.toml", study), folder / "out")
            after = simulate(write_study(folder / "after.toml", study | {"questions": asked}), folder / "out")
            yield timed(
                f"`simulate`, 3 questions to {6 * markets} models, delay 0.5 s", after, 1.5, "3 delays"
            )


BENCHMARKS = {
    each.__name__: each for each in (start_up, latency, throughput, rule_markets, economies, questions)
}
