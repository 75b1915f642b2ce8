"""shadow, power and the switching fit."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.analysis import rule_data
from benchmarks.headless import KINDS, timed
from benchmarks.measure import Row, fake_model, ltflab, python, scratch
from tests.studies import design, models, people, write_study

_DELAY, _AT_ONCE, _HISTORIES_IN_A_MARKET = 0.5, 256, 6 * 49


def shadow() -> Iterator[Row]:
    script = "import ltflab, sys; ltflab.shadow(*sys.argv[1:], yes=True)"
    for markets, draws in ((4, 1), (4, 3), (40, 1)):
        with scratch() as folder, fake_model(_DELAY) as url:
            data = rule_data(folder, markets)
            study = write_study(folder / "model.toml", design(models(url), kind=KINDS))
            floor = -(-markets * _HISTORIES_IN_A_MARKET * draws // _AT_ONCE) * _DELAY, "delays, 256 at once"
            command = ltflab("shadow", data, study, "--out", folder / "a", "--yes", "--draws", draws)
            yield timed(f"`shadow --draws {draws}`, {markets} markets, model delay 0.5 s", command, *floor)
            if (markets, draws) == (4, 3):
                yield timed(
                    "`ltflab.shadow()`, the same", python("-c", script, data, study, folder / "b"), *floor
                )


def power() -> Iterator[Row]:
    with scratch() as folder:
        study = write_study(folder / "plan.toml", design(people(6)))
        for options in ((), ("--measure", "earnings")):
            command = ltflab("power", study, "--out", folder, *options)
            yield timed(f"`{' '.join(map(str, ['power', *options]))}`", command)
        yield timed("`ltflab.power()`", python("-c", "import ltflab, sys; ltflab.power(sys.argv[1])", study))


def switching() -> Iterator[Row]:
    script = "import sys; from benchmarks.reuse import time_switching as t; t(*sys.argv[1:])"
    for markets in (100, 1000):
        with scratch() as folder:
            peak = python("-c", script, rule_data(folder, markets), folder / "seconds").peak_mb
            fit, estimates = map(float, (folder / "seconds").read_text().split())
            yield Row(
                f"The switching fit, {markets:,} markets", fit, "s", estimates, "reading and estimating", peak
            )


def time_switching(data: str, result: str) -> None:
    """In a process of its own: a large parent would raise the peak memory of every later command."""
    import timeit

    from ltf_analysis.results import analyse

    results = analyse(data)
    seconds = (timeit.timeit(work, number=1) for work in (lambda: results.switching, lambda: analyse(data)))
    Path(result).write_text(" ".join(map(str, seconds)))


BENCHMARKS = {each.__name__: each for each in (shadow, power, switching)}
