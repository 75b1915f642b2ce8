"""Whichever write fails, the same command resumes to the table of a calm run."""

import errno
import itertools
import json
import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import ltflab
from llm_bots.journal import file as journal_file
from ltf_market.study.reading import study_from
from ltflab.headless.replay import replay
from ltflab.headless.simulate import run_study
from tests.billing import PRICES
from tests.studies import calls_in, comparable, design, models, rows_in, rules


class FullDisk:
    """From the `first` change to the disk on, `count` changes fail. A write gets half of the way."""

    def __init__(self, patch, folder, first, count):
        self._changes, self._failing, self.has_failed = itertools.count(), range(first, first + count), False
        opening = Path.open

        def opened(path, mode="r", *arguments, **options):
            if not (path.is_relative_to(folder) and set(mode) & set("wa+")):
                return opening(path, mode, *arguments, **options)
            self.change()
            return _FailingFile(opening(path, mode, *arguments, **options), self)

        patch.setattr(Path, "open", opened)
        for name in ("fsync", "replace"):
            patch.setattr(os, name, partial(self._unless_full, getattr(os, name)))

    def _unless_full(self, action, *arguments):
        self.change()
        return action(*arguments)

    def change(self):
        if next(self._changes) in self._failing:
            self.has_failed = True
            raise OSError(errno.ENOSPC, "No space left on device")


class _FailingFile:
    def __init__(self, file, disk):
        self._file, self._disk = file, disk

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()

    def write(self, data):
        half = self._file.write(data[: len(data) // 2])
        if len(data) > 100:  # JSON is written in many small pieces
            self._disk.change()
        return half + self._file.write(data[len(data) // 2 :])

    def truncate(self, size):
        self._disk.change()
        return self._file.truncate(size)


@pytest.fixture
def study(fake):
    return study_from(
        design(models(fake.url, 2, **PRICES), rules(count=1), periods=2, run={"budget_usd": 50})
    )


@pytest.mark.parametrize("step", [7, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("count", [1, 10**9], ids=["once", "for good"])
def test_a_write_fails_at_any_point(fake, tmp_path, monkeypatch, study, count, step):
    monkeypatch.setattr(journal_file, "PATIENCE_SECONDS", 0.0 if count > 1 else 60.0)
    run_study(study, tmp_path / "calm")
    for first in itertools.count(step=step):
        out, fake.requests = tmp_path / str(first), []
        with monkeypatch.context() as patch, suppress(OSError, ltflab.LtflabError):
            disk = FullDisk(patch, out, first, count)
            run_study(study, out)
        run_study(study, out)
        assert comparable(out) == comparable(tmp_path / "calm")
        assert "Every row" in replay(out)
        assert len(fake.requests) <= (4 if count == 1 else 6)  # a reply that cannot be stored is lost
        assert len(calls_in(out)) >= len(fake.requests)
        if not disk.has_failed:
            break
    assert first > 20


@pytest.fixture
def finished(fake, tmp_path):
    study = design(models(fake.url, 2), periods=6, replications=2)
    ltflab.simulate(study, tmp_path / "calm")
    fake.requests.clear()
    out = shutil.copytree(tmp_path / "calm", tmp_path / "out")
    return study, out, (out / "calls.jsonl").read_bytes().splitlines(keepends=True)


@pytest.mark.parametrize(
    ("damage", "bought"),
    [
        (lambda line: line[:300] + line, 0),
        (lambda line: line[:300] + b"\n", 1),
        (lambda line: bytes(len(line)) + b"\n", 1),
        (lambda line: json.dumps(json.loads(line) | {"forecast": "high"}).encode() + b"\n", 1),
        (lambda line: json.dumps(json.loads(line) | {"cost_usd": "free"}).encode() + b"\n", 1),
        (lambda line: b"[1]\n", 1),
    ],
    ids=["a reply after a torn line", "torn", "zeros", "text as a forecast", "text as a cost", "no object"],
)
def test_a_damaged_line_is_set_aside_and_reported(fake, tmp_path, finished, damage, bought, capsys):
    study, out, lines = finished
    lines[5] = damage(lines[5])
    (out / "calls.jsonl").write_bytes(b"".join(lines))
    if bought:
        with pytest.raises(ltflab.LtflabError, match=r"Line 6 .* is damaged"):
            replay(out)
    ltflab.simulate(study, out)
    said = capsys.readouterr().err
    assert "damaged in line 6" in said and "no answer in its journal" not in said
    assert lines[5].startswith((out / "calls.damaged.txt").read_bytes().rstrip(b"\n"))
    assert (len(fake.requests), len(calls_in(out))) == (bought, 24)
    assert comparable(out) == comparable(tmp_path / "calm")
    assert "Every row" in replay(out)


def test_a_market_that_takes_another_course_after_damage_uses_no_stale_reply(fake, tmp_path, finished):
    study, out, lines = finished
    lost = json.loads(lines[5])
    (out / "calls.jsonl").write_bytes(b"".join([*lines[:5], b"{\n", *lines[6:]]))
    fake.respond = lambda request: '{"reasoning": "Anew.", "predictedValue": 33}'
    for _ in range(2):
        table = ltflab.simulate(study, out)
        later = table[(table.market == lost["market"]) & (table.period > lost["period"])]
        assert set(later.reasoning) == {"Anew."}
        assert len(fake.requests) == len(later) + 1
    assert rows_in(out, "decisions.before-repair.csv") == rows_in(tmp_path / "calm")
    assert "Every row" in replay(out)


@pytest.mark.parametrize("name", ["decisions.csv", "series.csv", "model_answers.csv"])
def test_a_users_file_is_never_replaced_and_nothing_is_bought(fake, finished, name):
    study, out, _ = finished
    (out / name).write_text("My notes.\n")
    with pytest.raises(ltflab.LtflabError, match=f"{name}.*would be replaced"):
        ltflab.simulate(study | {"replications": 3}, out)
    assert ((out / name).read_text(), fake.requests) == ("My notes.\n", [])
