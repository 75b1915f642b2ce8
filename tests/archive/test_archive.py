"""One package of two runs: a whole one, and one that its budget stopped and whose model changed."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import ltflab
from ltflab.archive.package import archive
from ltflab.archive.verify import verify
from ltflab.headless.receipt import is_as_written
from tests.fake_server import FakeServer, completion, error
from tests.studies import calls_in, design, models, rows_in, rules

KEY = "sk-archive-secret-0123456789"
ORGANISATION, USER = "org-Zq81privateAccount", "someone@example.org"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    whole, stopped = tmp_path_factory.mktemp("annas-pilot"), tmp_path_factory.mktemp("second-day")
    troubles = iter(
        [
            error(429, f"Rate limit reached in {ORGANISATION} for {KEY}"),
            error(400, f"Bad JSON from {ORGANISATION}", "json_validate_failed"),
            "No.",
        ]
    )
    with FakeServer() as fake, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANNAS_KEY", KEY)
        fake.respond = lambda request: next(troubles, None) or completion(request, user=request["user"])
        private = {"api_key_env": "ANNAS_KEY", "extra": {"user": USER, "top_p": 0.9}}
        seats = models(fake.url, 3, temperature=0.7, memory=2, **private), rules(count=3, noise_sd=0.4)
        ltflab.simulate(design(*seats, kind=["positive", "negative"], periods=20), whole)

        def changing(request):
            return completion(request, model="first" if "is period 1," in str(request) else "second")

        fake.respond = changing
        costly = models(fake.url, 1, "other", input_price=100, output_price=100, token_limit=60, memory=0)
        with pytest.raises(ltflab.LtflabError, match="budget"):
            ltflab.simulate(design(costly, rules(count=2), seed=2, run={"budget_usd": 1}), stopped)
    (whole / "notes.txt").write_text(KEY)
    return whole, stopped, fake.url


@pytest.fixture(scope="module")
def packed(runs):
    return archive(runs[:2])


@pytest.fixture
def unpacked(packed, tmp_path):
    shutil.unpack_archive(packed, tmp_path / "some where")
    return tmp_path / "some where"


@pytest.mark.slow
def test_one_command_rebuilds_identical_estimates_with_the_packages_own_code(unpacked):
    env = os.environ | {"PYTHONVERBOSE": "1"}
    result = subprocess.run(
        [sys.executable, "verify.py"], cwd=unpacked, capture_output=True, text=True, env=env
    )
    assert "are identical" in result.stdout, result.stderr[-2000:]
    assert "Note: Unfinished run" in result.stderr
    assert str(unpacked / "code" / "ltf_analysis" / "results.py") in result.stderr
    assert (unpacked / "rebuilt/estimates.csv").read_bytes() == (
        unpacked / "output/estimates.csv"
    ).read_bytes()
    estimates = rows_in(unpacked / "rebuilt", "estimates.csv")
    assert len({row["session"] for row in estimates}) == 2
    assert any(row["beta"] for row in estimates)


def test_an_edited_row_is_named(unpacked):
    decisions, row = unpacked / "data/1/decisions.csv", rows_in(unpacked / "data/1")[13]
    decisions.write_bytes(
        decisions.read_bytes().replace(f",{row['forecast']},3,ok".encode(), b",1.23,3,ok", 1)
    )
    with pytest.raises(
        ltflab.LtflabError, match=r"(?s)decisions.csv was changed.*period 3, seat 2: forecast"
    ):
        verify(unpacked)


@pytest.mark.slow
def test_data_that_contradict_their_journal_are_not_archived(runs, tmp_path):
    decisions = shutil.copytree(runs[0], tmp_path / "edited") / "decisions.csv"
    decisions.write_bytes(b"".join(decisions.read_bytes().splitlines(keepends=True)[:-6]))
    with pytest.raises(ltflab.LtflabError, match="Mismatches"):
        archive(tmp_path / "edited", tmp_path / "package.zip")
    assert not (tmp_path / "package.zip").exists()


@pytest.mark.parametrize("name", ["decisions.csv", "calls.jsonl", "manifest.json"])
def test_a_change_to_any_of_the_data_calls_for_a_replay(runs, tmp_path, name):
    folder = shutil.copytree(runs[0], tmp_path / "copy")
    assert is_as_written(folder)
    (folder / name).write_bytes((folder / name).read_bytes().replace(b"1", b"2", 1))
    assert not is_as_written(folder)


@pytest.mark.slow
def test_a_table_that_was_altered_or_removed_along_with_its_checksum_fails(unpacked):
    table, checksums = unpacked / "output/estimates.csv", unpacked / "SHA256SUMS"
    table.write_bytes(table.read_bytes().replace(b",0.", b",1.", 1))
    (unpacked / "output/markets.csv").unlink()
    lines = checksums.read_text().splitlines(keepends=True)
    checksums.write_text("".join(x for x in lines if "/estimates.csv" not in x and "/markets.csv" not in x))
    with pytest.raises(ltflab.LtflabError, match=r"(?s)rebuilt/estimates.csv differs.*markets.csv differs"):
        verify(unpacked)


def test_the_readme_opens_with_what_went_wrong(unpacked):
    top = (unpacked / "README.md").read_text(encoding="utf-8").partition("Paper and authors")[0]
    last = rows_in(unpacked / "data/2")[-1]["period"]
    assert f"with {last} of 50 periods" in top
    assert "changed during the study" in top
    assert "gpt-6-luna" not in top
    assert "wording has changed" not in top


def test_the_readme_reports_the_journal_and_maps_every_output(unpacked):
    text = (unpacked / "README.md").read_text(encoding="utf-8")
    for fact in (
        "| Server | another server (address withheld) |",
        "| Model as served | gpt-6-luna-2027-01-01 |",
        f"| Dates (UTC) | {min(call['time'] for call in calls_in(unpacked / 'data/1'))[:10]} to",
        "temperature 0.7",
        "top_p 0.9",
        "| Memory | 2 exchanges |",
        "| Admissible replies | 120 |",
        "| Inadmissible replies | 2.",
        "| Calls that failed in transport | 1;",
        "| Markets that ended early or were not played | 1 |",
        "ltflab analyze data/1 data/2 --out output",
        "runs the authors' code",
        "| Ethics approval (board, number, date) | **[TO BE FILLED IN",
        "Chen, D. L., Schonger",
    ):
        assert fact in text
    for path in (unpacked / "output").rglob("*.*"):
        assert f"| {path.relative_to(unpacked).as_posix()} |" in text


def test_the_readme_says_where_the_shocks_came_from(tmp_path):
    (tmp_path / "shocks.csv").write_text("shock\n0.5\n-0.5\n")
    ltflab.simulate(design(periods=2, market={"shocks_file": tmp_path / "shocks.csv"}), tmp_path / "run")
    with zipfile.ZipFile(archive(tmp_path / "run")) as package:
        assert "has the shocks of the authors' file" in package.read("README.md").decode()


def test_the_first_prompts_are_those_that_were_sent(unpacked):
    sent = [call["request"]["messages"] for call in calls_in(unpacked / "data/1")]
    prompts = list(unpacked.glob("instruments/1/*/first-prompt-*.json"))
    assert len(prompts) == 2
    assert all(json.loads(path.read_bytes()) in sent for path in prompts)


def test_it_holds_no_key_account_address_stray_file_or_path_of_this_computer(packed, runs):
    with zipfile.ZipFile(packed) as package:
        assert not any("notes" in name or ".ltflab" in name for name in package.namelist())
        everything = b"".join(map(package.read, package.namelist()))
    collected = (runs[0] / "calls.jsonl").read_text() + (runs[0] / "manifest.json").read_text()
    for private in (ORGANISATION, USER, "ANNAS_KEY", runs[2].split("/")[2]):
        assert private in collected
        assert private.encode() not in everything
    for private in (KEY, "annas-pilot", str(Path(ltflab.__file__).parent)):
        assert private.encode() not in everything


def test_a_run_given_twice_and_somebody_elses_zip_are_refused(runs, tmp_path):
    with pytest.raises(ltflab.LtflabError, match="the same run"):
        archive([runs[0], shutil.copytree(runs[0], tmp_path / "copy")])
    (tmp_path / "mine[1].zip").write_text("my own")
    with pytest.raises(ltflab.LtflabError, match="not ltflab's file"):
        archive(runs[0], tmp_path / "mine[1].zip")
    assert (tmp_path / "mine[1].zip").read_text() == "my own"


@pytest.mark.slow
def test_provider_details_are_included_on_request(runs, tmp_path):
    with zipfile.ZipFile(archive(runs[0], tmp_path / "all.zip", provider_details=True)) as package:
        assert package.read("data/calls.jsonl") == (runs[0] / "calls.jsonl").read_bytes()
        assert f"| Server | {runs[2]} |" in package.read("README.md").decode()


def test_an_edited_rebuilt_table_gets_a_remedy_that_verify_has(unpacked):
    (unpacked / "rebuilt").mkdir()
    (unpacked / "rebuilt" / "estimates.csv").write_text("mine")
    with pytest.raises(ltflab.LtflabError, match=r"Nothing was replaced\. Move or rename the file\."):
        verify(unpacked)
