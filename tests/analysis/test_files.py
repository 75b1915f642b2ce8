"""What `analyze` writes, and what it leaves alone."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import ltflab
from ltf_analysis.results import analyse
from ltf_analysis.writing import output
from ltf_analysis.writing.codebook import FILES
from tests.analysis.markets import first_order, noisy, played

FORMAT_1 = Path(__file__).parents[1] / "samples/own-law-1"
TABLE = played(periods=12)


@pytest.fixture(autouse=True)
def short_report(monkeypatch):
    """Drawing takes seconds, and has its own tests."""

    def write_report(results, out, announce):
        for name in ("report.html", "figures/prices.pdf", "tables/estimates.tex"):
            (out / name).parent.mkdir(exist_ok=True)
            (out / name).write_text("made")

    monkeypatch.setattr("ltf_analysis.writing.report.files.write_report", write_report)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".ltflab" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("name", ["decisions.dta", "figures/prices.pdf", "tables/estimates.tex"])
@pytest.mark.parametrize("earlier", ["none", "tables", "report", "format 1"])
def test_a_users_file_with_one_of_our_names_is_kept(tmp_path, name, earlier):
    if earlier == "format 1":
        shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    elif earlier != "none":
        ltflab.analyze(TABLE, out=tmp_path, report=earlier == "report")
    mine = b"%PDF-1.4\n%\xac\xdc \xab\xba drawn with matplotlib, like ours"
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(mine)
    before = contents(tmp_path)
    with pytest.raises(ltflab.LtflabError, match=f"{Path(name).name}.*would be replaced.*--out"):
        ltflab.analyze(tmp_path / "refused before this is read.csv", out=tmp_path)
    assert contents(tmp_path) == before
    ltflab.analyze(TABLE, out=tmp_path, report=False)
    assert (tmp_path / name).read_bytes() == mine
    assert not (tmp_path / "report.html").exists()


def test_a_folder_that_format_1_analysed_is_analysed_in_place(tmp_path, capsys):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "markets.csv").open("a") as file:
        file.write("my note\n")
    before = contents(tmp_path)
    for _ in range(2):
        ltflab.analyze(tmp_path, out=tmp_path)
    after = contents(tmp_path)
    assert after["earlier-files/markets.csv"] == before["markets.csv"] != after["markets.csv"]
    assert set(before.values()) <= set(after.values())
    assert capsys.readouterr().err.count("earlier-files") == 1


def test_a_write_that_fails_leaves_the_earlier_analysis(tmp_path, monkeypatch):
    ltflab.analyze(TABLE, out=tmp_path)
    before = contents(tmp_path)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(output.stata, "write_decisions", full)
    with pytest.raises(ltflab.LtflabError, match="No space left"):
        ltflab.analyze(played(seed=2, periods=12), out=tmp_path)
    assert contents(tmp_path) == before


def test_the_input_is_never_an_output(tmp_path):
    ltflab.analyze(TABLE, out=tmp_path)
    with pytest.raises(ltflab.LtflabError, match="its own input"):
        ltflab.analyze(tmp_path / "decisions.dta", out=tmp_path)


def test_the_codebook_has_every_column_and_stata_gives_the_same_analysis(tmp_path):
    seats = first_order(0.7, 0.3, [0.1, 0.5], count=3), noisy(count=3, noise_sd=[0.1, 0.2])
    table = played(*seats, kind=["new_keynesian", "positive"], periods=20, replications=2)
    table.loc[table.index[-1], ["reasoning", "thinking"]] = "Préférence", "x" * 3000
    table.loc[table.index[-2], ["forecast", "status"]] = None, "timeout"
    with pytest.warns(UserWarning):
        estimates = ltflab.analyze(table, out=tmp_path)
    stored = pd.read_stata(tmp_path / "decisions.dta")
    columns = {path.name: list(pd.read_csv(path)) for path in tmp_path.glob("*.csv")}
    del columns["codebook.csv"]
    book = pd.read_csv(tmp_path / "codebook.csv").groupby("file")["column"].agg(list).to_dict()
    assert book == columns | {"decisions.dta": list(stored)}
    assert book.keys() <= FILES.keys() and "incidents.csv" in book
    assert {"seats2_noise_sd", "beta", "market_name", "variable"} <= set(stored)
    assert {"Préférence", "x" * 3000} <= {*stored["reasoning"], *stored["thinking"]}
    again = analyse(tmp_path / "decisions.dta")
    expected = estimates.assign(market_name=estimates["market"])  # market numbers need the manifest
    pd.testing.assert_frame_equal(again.data.with_settings(again.estimates), expected)
