"""A user's economy without people: its series, its failures, and trust in its stored code."""

import pytest

import ltflab
from ltflab.headless.replay import replay
from tests.studies import calls_in, comparable, design, models, rows_in, rules, run, write_study

SOURCE = """
import pathlib
from ltflab import Economy, Story, Variable

pathlib.Path({ran!r}).touch()


class Doubled(Economy):
    fails_in: int = 0

    def variables(self):
        return [Variable("price", first_high=100)]

    def outcome(self, forecasts, past, shocks):
        price = 30 + forecasts["price"].mean / 2 + 0 / (past.period - self.fails_in)
        return {{"price": price, "twice": 2 * price}}

    def fundamentals(self, period):
        return {{"price": 60.0}}

    def story(self):
        return Story("trader", "You advise a trader.", "Higher forecasts raise the price.")
"""


@pytest.fixture
def study(fake, tmp_path):
    def written(*seats, **market):
        (tmp_path / "doubled.py").write_text(SOURCE.format(ran=str(tmp_path / "ran")))
        return write_study(
            tmp_path / "study.toml", design(*seats, kind="doubled.py", market=market, periods=4)
        )

    return written


def test_its_series_are_written_and_replayed(fake, tmp_path, study):
    out = tmp_path / "out"
    prices = ltflab.simulate(study(models(fake.url, 2)), out).price[::2]
    twice = [float(row["value"]) for row in rows_in(out, "series.csv") if row["series"] == "twice"]
    assert twice == pytest.approx(2 * prices, abs=0.011)
    written = (out / "series.csv").read_bytes()
    (out / "series.csv").write_bytes(written.replace(b",1,twice,", b",1,twice,1"))
    with pytest.raises(ltflab.LtflabError, match="period 1, series twice: value is"):
        replay(out, trust_code=True)
    (out / "series.csv").unlink()
    assert "Rebuilt series.csv" in replay(out, trust_code=True)
    assert (out / "series.csv").read_bytes() == written


def test_stored_code_never_runs_unasked(fake, tmp_path, study):
    out, ran = tmp_path / "out", tmp_path / "ran"
    ltflab.simulate(study(rules(count=2)), out)
    ran.unlink()
    again = ("simulate", out / "manifest.json", "--out", tmp_path / "again", "--no-report")
    for command in (("replay", out), again):
        assert "--trust-code" in run(*command).stderr
    assert "would alter" in run("simulate", "--out", out).stderr
    assert not ran.exists()
    assert run(*again, "--trust-code").returncode == 0
    assert comparable(tmp_path / "again") == comparable(out)


@pytest.mark.parametrize("seat", ["llm", "rule"])
def test_a_failure_stops_only_its_market_and_loses_nothing(fake, tmp_path, study, seat, capsys):
    out, seats = tmp_path / "out", models(fake.url, 2) if seat == "llm" else rules(count=2)
    for _ in range(2):
        table = ltflab.simulate(study(seats, fails_in=[0, 3]), out)
        assert table.groupby("market", sort=False).period.max().tolist() == [4, 2]
        assert "doubled.py, line 15, failed in period 3: ZeroDivisionError" in capsys.readouterr().err
        assert len(fake.requests) == len(calls_in(out)) == (14 if seat == "llm" else 0)
    assert "line 15" in (out / "manifest.json").read_text()
    assert "Every row" in replay(out, trust_code=True)
