"""The estimator and analyze, on markets of rule seats."""

import time
import timeit
from collections.abc import Iterator
from pathlib import Path

from benchmarks.headless import KINDS, grid, simulate, timed
from benchmarks.measure import Row, fake_model, ltflab, python, scratch
from tests.studies import design, rules, write_study

LOOP = "statsmodels loop"
_LOOP = """
import sys, pandas
from tests.analysis.reference import fit, samples
[fit(sample) for _, sample in samples(pandas.read_csv(sys.argv[1]))]
"""


def rule_data(folder: Path, markets: int) -> Path:
    study = design(rules(noise_sd=0.4), kind=KINDS, replications=markets // 2, seed=markets)
    simulate(write_study(folder / "rules.toml", study), folder / str(markets))
    return folder / str(markets)


def estimator() -> Iterator[Row]:
    with scratch() as folder:
        script = "import sys; from benchmarks.analysis import time_estimators as t; t(*sys.argv[1:])"
        python("-c", script, rule_data(folder, 1000), folder / "seconds")
        ours, theirs = map(float, (folder / "seconds").read_text().split())
        yield Row("The estimator, 6,000 seats", ours, "s", theirs, f"{LOOP}, fits alone")


def time_estimators(data: str, result: str) -> None:
    """In a process of its own: a large parent would raise the peak memory of every later command."""
    from ltf_analysis.estimation.first_order import Sample, estimate
    from ltf_analysis.estimation.history import History
    from ltf_analysis.estimation.panel import Panel
    from ltf_analysis.reading.load import read
    from tests.analysis.reference import fit, samples

    table = read(data).decisions

    def batched() -> None:
        past = History(panel := Panel.of(table))
        estimate(past, Sample.of(past, panel.occupant), keep_learning=False)

    prepared, start = [sample for _, sample in samples(table)], time.perf_counter()
    for sample in prepared:
        fit(sample)
    theirs = time.perf_counter() - start
    Path(result).write_text(f"{min(timeit.repeat(batched, number=1, repeat=3))} {theirs}")


def tables() -> Iterator[Row]:
    for markets in (1000, 10_000):
        with scratch() as folder:
            data = rule_data(folder, markets)
            loop = python("-c", _LOOP, data / "decisions.csv").seconds if markets == 1000 else None
            command = ltflab("analyze", data, "--out", folder / "out", "--no-report")
            yield timed(f"`analyze --no-report`, {markets:,} markets", command, loop, LOOP)
            api = python("-c", "import ltflab, sys; ltflab.analyze(sys.argv[1])", data)
            yield timed(f"`ltflab.analyze()`, {markets:,} markets", api, loop, LOOP)


def report() -> Iterator[Row]:
    with scratch() as folder, fake_model(0) as url:
        simulate(grid(folder, url), folder / "grid")
        for name, data in {
            "the paper's grid": folder / "grid",
            "1,000 markets": rule_data(folder, 1000),
        }.items():
            yield timed(f"`analyze` with its report, {name}", ltflab("analyze", data, "--out", data))
            yield Row(f"`report.html`, {name}", (data / "report.html").stat().st_size / 1e6, "MB")


def other_tables() -> Iterator[Row]:
    """The options for somebody else's data, against the long CSV table of the same forecasts."""
    script = "import sys; from benchmarks.analysis import save_other_tables as save; save(*sys.argv[1:])"
    common = ("--no-report", "--fundamental", 60, "--set", "horizon=2")
    for markets in (20, 200):
        with scratch() as folder:
            python("-c", script, rule_data(folder, markets), folder)
            long = ltflab("analyze", folder / "long.csv", "--out", folder, *common, "--dated-by", "made")
            for file in ("wide.csv", "wide.xlsx"):
                options = ("--wide", "--dated-by", "target")
                wide = ltflab("analyze", folder / file, "--out", folder, *common, *options)
                what = f"`analyze {file} --wide --dated-by target`, {markets} markets"
                yield timed(what, wide, long.seconds, "the long table")


def save_other_tables(data: str, folder: str) -> None:
    import pandas as pd

    long = pd.read_csv(Path(data, "decisions.csv"))[["market", "seat", "period", "forecast", "price"]]
    long.to_csv(Path(folder, "long.csv"), index=False)
    wide = long.pivot(index=["market", "period", "price"], columns="seat", values="forecast").reset_index()
    wide.to_csv(Path(folder, "wide.csv"), index=False)
    wide.to_excel(Path(folder, "wide.xlsx"), index=False)


BENCHMARKS = {each.__name__: each for each in (estimator, tables, report, other_tables)}
