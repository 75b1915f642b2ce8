"""Packages that come with other code than the running ltflab's: an earlier release, or an own economy.

archive-1.zip is the first release's archive of results-1, without its figures. Never regenerate it.
"""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ltflab
from ltflab.archive.package import archive
from ltflab.archive.verify import verify
from tests.studies import design, models, rows_in, rules, run, write_study

SAMPLES = Path(__file__).parents[1] / "samples"
ECONOMY = """
from pathlib import Path
from ltflab import Economy, Story, Variable

Path({trace!r}).touch()


class Pair(Economy):
    def variables(self):
        return [Variable("first", low=-50, high=50), Variable("second", low=-50, high=50, horizon=2)]

    def outcome(self, forecasts, past, shocks):
        values = {{name: 0.5 * forecasts[name].mean + shocks[name] for name in ("first", "second")}}
        return values | {{"total": sum(values.values())}}

    def story(self):
        return Story("trader", "The trader needs forecasts.", "Both values rise with their forecasts.")
"""


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(SAMPLES / "archive-1.zip", tmp_path / "package")
    return tmp_path / "package"


def rewrite(package, name, change):
    """With a checksum to match."""
    path, checksums = package / name, package / "SHA256SUMS"
    old, new = path.read_bytes(), change(path.read_bytes())
    assert old != new
    path.write_bytes(new)
    was, now = (hashlib.sha256(each).hexdigest() for each in (old, new))
    checksums.write_text(checksums.read_text().replace(was, now))


def test_a_released_package_verifies_as_far_as_it_can_without_running_its_code(released, tmp_path):
    trace = tmp_path / "ran"
    for name in ("verify.py", "code/ltflab/__init__.py"):
        rewrite(released, name, lambda text: f"open({str(trace)!r}, 'w')\n".encode() + text)
    said = verify(released)
    assert said.startswith("Checksums hold and every row replays.\nNot checked: that the tables")
    assert "--trust-code" in said
    assert len(rows_in(released / "reanalysed", "estimates.csv")) == 6
    assert not trace.exists()


def test_a_released_package_with_an_altered_price_fails(released):
    price = rows_in(released / "data")[0]["price"].encode()
    rewrite(released, "data/decisions.csv", lambda text: text.replace(price, b"11.11"))
    with pytest.raises(ltflab.LtflabError, match="price is '11.11'"):
        verify(released)


@pytest.mark.slow
def test_with_trust_a_released_package_is_judged_by_its_own_analysis(released):
    assert "By the package's own code: Checksums hold" in verify(released, trust_code=True)
    rewrite(released, "output/markets.csv", lambda text: text.replace(b",60,", b",61,"))
    with pytest.raises(ltflab.LtflabError, match="own verify.py failed"):
        verify(released, trust_code=True)
    assert "differs in" in verify(released)


@pytest.mark.slow
def test_a_released_results_folder_is_archived_over_its_old_zip(tmp_path):
    folder = shutil.copytree(SAMPLES / "results-1", tmp_path / "results")
    shutil.copyfile(SAMPLES / "archive-1.zip", folder / "replication.zip")
    shutil.unpack_archive(archive(folder), tmp_path / "package")
    assert (folder / "earlier-files/replication.zip").exists()
    assert "identical" in verify(tmp_path / "package")
    assert "answered as fake-model-fake" in (tmp_path / "package/README.md").read_text(encoding="utf-8")


@pytest.fixture
def own(fake, tmp_path):
    (tmp_path / "pair.py").write_text(ECONOMY.format(trace=str(tmp_path / "ran")))
    fake.respond = lambda request: '{"reasoning": "", "first": -1.5, "second": 2, "answer": "By feel."}'
    questions = [{"name": "how", "text": "How did you forecast?", "ask": "models"}]
    seats = models(fake.url, 1), rules(count=3, noise_sd=0.3)
    study = write_study(
        tmp_path / "study.toml", design(*seats, kind="pair.py", periods=12, questions=questions)
    )
    ltflab.simulate(study, tmp_path / "results")
    (tmp_path / "ran").unlink()
    return tmp_path


def test_a_stored_economy_is_not_archived_unasked(own):
    assert "--trust-code" in run("archive", own / "results").stderr
    assert not (own / "ran").exists()


@pytest.mark.slow
def test_an_own_economy_with_two_variables_verifies_with_trust_and_never_runs_without(own):
    assert run("archive", own / "results", "--trust-code").returncode == 0
    shutil.unpack_archive(own / "results/replication.zip", package := own / "package")
    (own / "ran").unlink()
    assert "--trust-code" in run("verify", package).stderr
    assert not (own / "ran").exists()
    result = subprocess.run([sys.executable, "verify.py"], cwd=package, capture_output=True, text=True)
    assert "identical" in result.stdout, result.stderr
    assert "the authors' economy pair.py" in (package / "README.md").read_text(encoding="utf-8")
    assert {row["series"] for row in rows_in(package / "data", "series.csv")} == {"first", "second", "total"}
    assert [row["answer"] for row in rows_in(package / "data", "model_answers.csv")] == ["By feel."]
    described = {row["file"] for row in rows_in(package / "data", "codebook.csv")}
    assert described == {"decisions.csv", "series.csv", "model_answers.csv"}
    names = {path.name for path in (package / "instruments").rglob("*") if path.is_file()}
    assert names == {"payoff-table.csv", "pair.py", "first-prompt-seat-1.json", "questions-to-models.json"}
