import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ltflab
from ltf_market.record.manifest import facts_after, read_manifest
from ltf_market.study.changes import refusal
from ltf_market.study.reading import study_from
from ltf_market.wording.catalogue import built_in
from ltflab.headless.replay import replay
from ltflab.headless.results_folder import locked
from tests.fake_server import FakeServer
from tests.studies import calls_in, comparable, design, models, rows_in, rules


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sometimes_no_forecast(request):
    return "No." if request["seed"] % 5 < 2 else None


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with FakeServer(respond=sometimes_no_forecast) as fake:
        study = design(
            models(fake.url, 2), rules(count=1, noise_sd=1), kind=["negative", "bubble"], periods=5
        )
        ltflab.simulate(study, folder)
        yield fake, study, folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished[2], tmp_path / "copy")


@settings(max_examples=15)
@given(share=st.floats(0, 1))
def test_a_run_cut_at_any_byte_resumes_to_the_same_table(finished, tmp_path_factory, share):
    fake, study, whole = finished
    cut = tmp_path_factory.mktemp("cut")
    journal = (whole / "calls.jsonl").read_bytes()
    kept = journal[: round(share * len(journal))]
    (cut / "calls.jsonl").write_bytes(kept)
    shutil.copy(whole / "manifest.json", cut)
    fake.requests.clear()
    ltflab.simulate(study, cut)
    assert comparable(cut) == comparable(whole)
    assert len(fake.requests) == journal.count(b"\n") - journal[: len(kept) + 1].count(b"\n")
    assert sorted(str(call["request"]) for call in calls_in(cut)) == sorted(
        str(call["request"]) for call in calls_in(whole)
    )


def test_only_new_markets_run(finished, folder):
    fake, study, _ = finished
    before, known = rows_in(folder), len(calls_in(folder))
    fake.requests.clear()
    ltflab.simulate(
        study | {"replications": 2, "market": {"kind": ["positive", "negative", "bubble"]}}, folder
    )
    after, old = rows_in(folder), {row["market"] for row in before}
    assert len(after) == 3 * len(before)
    assert [row for row in after if row["market"] in old] == before
    assert len(calls_in(folder)) == known + len(fake.requests)
    assert not old & {call["market"] for call in calls_in(folder)[known:]}


@pytest.mark.parametrize(("change", "field"), [({"seed": 2}, "seed"), ({"periods": 6}, "periods")])
def test_a_change_to_finished_data_is_refused_and_touches_nothing(finished, folder, change, field):
    before = files_in(folder)
    with pytest.raises(ltflab.LtflabError, match=f"{field} was"):
        ltflab.simulate(finished[1] | change, folder)
    assert files_in(folder) == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [], "has lost"),
        (lambda lines: lines[3:], "has lost"),
        (lambda lines: [line[1:] for line in lines], "lines of .* are damaged"),
    ],
)
def test_a_damaged_journal_is_refused_before_anything_is_bought_or_overwritten(
    finished, folder, damage, message
):
    fake, study, whole = finished
    journal = folder / "calls.jsonl"
    journal.write_bytes(b"".join(damage(journal.read_bytes().splitlines(keepends=True))))
    fake.requests.clear()
    with pytest.raises(ltflab.LtflabError, match=message):
        ltflab.simulate(study, folder)
    assert not fake.requests
    assert rows_in(folder) == rows_in(whole)


def test_two_runs_cannot_write_one_folder(finished, folder):
    with locked(folder), pytest.raises(ltflab.LtflabError, match="Another run"):
        ltflab.simulate(finished[1], folder)


def test_a_newer_format_is_refused(finished, folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    for action in (lambda: ltflab.simulate(finished[1], folder), lambda: replay(folder)):
        with pytest.raises(ltflab.LtflabError, match=r"format version 99.*Upgrade"):
            action()


def test_replay_rebuilds_the_same_bytes_without_a_call(finished, folder):
    fake, _, whole = finished
    fake.requests.clear()
    assert "Every row" in replay(folder)
    (folder / "decisions.csv").unlink()
    assert "Rebuilt" in replay(folder)
    assert (folder / "decisions.csv").read_bytes() == (whole / "decisions.csv").read_bytes()
    assert not fake.requests


def test_replay_names_an_edited_and_a_missing_row_and_keeps_the_file(folder):
    header, first, second, *rest = (folder / "decisions.csv").read_text().splitlines(keepends=True)
    edited = "".join([header, first.replace(f",{rows_in(folder)[0]['price']},", ",1.23,"), *rest])
    (folder / "decisions.csv").write_text(edited)
    with pytest.raises(ltflab.LtflabError, match=r"(?s)seat 1: price is '1.23'.*seat 2: the row is missing"):
        replay(folder)
    assert (folder / "decisions.csv").read_text() == edited


def test_replay_goes_back_to_the_raw_response(folder):
    calls = calls_in(folder)
    next(call for call in calls if call["status"] == "ok")["forecast"] = 1.23
    (folder / "calls.jsonl").write_text("".join(json.dumps(call) + "\n" for call in calls))
    with pytest.raises(ltflab.LtflabError, match="not that of the raw response"):
        replay(folder)


@pytest.mark.parametrize("live", [False, True])
def test_an_edit_to_the_message_of_each_period_refuses_a_resume(folder, monkeypatch, live):
    manifest = read_manifest(folder)
    assert refusal(manifest.study, manifest.study, manifest.collection, live=live) is None
    monkeypatch.setitem(built_in("en"), "prompt.price.task", "Guess the price of period {target}.")
    assert "wording" in refusal(manifest.study, manifest.study, manifest.collection, live=live)


def test_a_password_in_the_environments_address_is_not_recorded(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:secret@127.0.0.1:9/v1?key=secret")
    (facts,) = facts_after([], study_from(design({"kind": "llm", "model": "m", "count": 2})))
    assert facts.addresses == {"m": ["http://127.0.0.1:9/v1"]}
