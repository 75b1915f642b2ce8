"""A results folder of each released format opens, replays and resumes. Never regenerate these samples.

Their model replies come from the fake server. `results-1-half` was stopped by a kill in its third period, and
`example-1` is the example of the first release, cut to three periods.
"""

import re
import shutil
from pathlib import Path

import pytest

import ltflab
from ltf_market.record.manifest import FORMAT_VERSION, read_manifest
from ltflab.headless.replay import replay
from tests.studies import calls_in, design, models, rows_in, rules, run

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    return shutil.copytree(SAMPLES / f"results-{request.param}", tmp_path / "results")


def study(url, **settings):
    seats = models(url, 1, "fake-model", memory=1), rules(count=2, noise_sd=0.4)
    return design(*seats, kind=["negative", "bubble"], periods=4, **settings)


def test_it_opens_replays_and_analyses(stored):
    assert len(read_manifest(stored).study.plans()) == 2
    assert "Every row" in replay(stored)
    assert len(ltflab.analyze(stored)) == 6


def test_it_resumes_and_buys_only_the_new_markets(stored, fake):
    rows, calls, before = rows_in(stored), calls_in(stored), read_manifest(stored)
    questions = [
        question.model_dump(mode="json", exclude_defaults=True) for question in before.study.questions
    ]
    ltflab.simulate(study(fake.url, replications=2, **{"questions": questions} if questions else {}), stored)
    assert len(fake.requests) == 2 * (4 + len(questions))
    kept = [row for row in rows_in(stored) if row["replication"] == "1"]
    assert [{column: row[column] for column in rows[0]} for row in kept] == rows
    assert calls_in(stored)[: len(calls)] == calls
    assert "Every row" in replay(stored)
    first, resumed = read_manifest(stored).collection
    assert (first, resumed.addresses) == (before.collection[0], {"fake-model": [fake.url]})


def test_a_run_that_the_first_release_left_half_played_goes_on(fake, tmp_path):
    """It judged a reply in parts to be no forecast, which stands, and it remembered thinking, which ends."""
    half = shutil.copytree(SAMPLES / "results-1-half", tmp_path / "half")
    calls = calls_in(half)
    assert {call["status"] for call in calls} == {"ok", "invalid"}
    table = ltflab.simulate(study(fake.url), half).query("seat == 1")
    assert len(fake.requests) == 8 - sum(call["status"] == "ok" for call in calls) == 4
    assert table.query("period <= 2").thinking.tolist() == ["Hm."] * 4
    assert "Hm." not in str(fake.requests)
    assert "Every row" in replay(half)


def test_the_example_runs_beside_that_of_the_first_release(tmp_path):
    earlier = shutil.copytree(SAMPLES / "example-1", tmp_path / "results/example")
    (earlier / "notes.txt").write_text("Mine.")
    files = {path.name: path.read_bytes() for path in earlier.iterdir()}
    for _ in range(2):
        assert run("simulate", "--no-report", cwd=tmp_path).returncode == 0
    assert {path.name for path in earlier.parent.iterdir()} == {"example", "example-earlier"}
    assert {path.name: path.read_bytes() for path in (earlier.parent / "example-earlier").iterdir()} == files


def test_the_budget_counts_the_hidden_thinking_that_the_first_release_left_out(fake, tmp_path):
    half = shutil.copytree(SAMPLES / "results-1-half", tmp_path / "half")
    journal, calls = half / "calls.jsonl", calls_in(half)
    journal.write_text(re.sub(r'total_tokens\\": ', r"\g<0>100", journal.read_text()))  # 100,000 more
    seats = (
        models(fake.url, 1, "fake-model", memory=1, input_price=0, output_price=1),
        rules(count=2, noise_sd=0.4),
    )
    priced = design(*seats, kind=["negative", "bubble"], periods=4, run={"budget_usd": 0.35})
    with pytest.raises(ltflab.LtflabError, match=rf"\${len(calls) * 0.10006:.4f} is spent"):
        ltflab.simulate(priced, half)
    assert fake.requests == []
