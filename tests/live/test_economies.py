"""A user's own economy in a live session: one that fails, and one whose code comes with the data."""

import pytest

from ltf_market.errors import UntrustedCode
from ltflab.live.resuming import study_to_host
from tests.live.harness import live_study
from tests.live.room import Room
from tests.studies import people, rows_in, rules

ECONOMY = """\
import pathlib
from ltflab import Economy, Story, Variable

with pathlib.Path({trace!r}).open("a") as trace:
    trace.write(".")

class Brittle(Economy):
    def variables(self):
        return [Variable("price", high=100)]

    def outcome(self, forecasts, past, shocks):
        return {{"price": forecasts["price"].mean + 1 / (past.period != {outcome_fails})}}

    def news(self, seat, past):
        return f"Seat {{seat}} hears of {{1 / (past.period != {news_fails})}}."

    def fundamentals(self, period):
        return {{"price": 60}}

    def story(self):
        return Story("trader", "They need to know the price.", "It follows the forecasts.")
"""


def brittle(folder, outcome_fails=0, news_fails=0, **settings):
    source = ECONOMY.format(trace=str(folder / "trace"), outcome_fails=outcome_fails, news_fails=news_fails)
    (folder / "brittle.py").write_text(source, encoding="utf-8")
    return live_study(folder, people(1), rules(count=1), kind="brittle.py", periods=4, **settings)


@pytest.mark.parametrize(
    ("failure", "line", "seating"), [({"outcome_fails": 2}, 12, "draw"), ({"news_fails": 3}, 15, "arrival")]
)
def test_an_economy_that_fails_stops_its_market_and_loses_nothing(
    tmp_path, database_url, failure, line, seating
):
    study = brittle(tmp_path, **failure, session={"seating": seating, "timeout_seconds": 5})
    with Room(tmp_path, study, database_url) as room:
        (ann,) = room.people(1)
        assert "Seat 1 hears" in ann.page.text and "Seat 2" not in ann.page.text
        for number in (50, 51):
            room.play_bots().raise_for_status()
            ann.forecast(number)
        room.wait(30)
        if seating == "draw":
            assert f"brittle.py, line {line}" in room.market()["waits_for"]
            assert (ann.load().name, ann.status) == ("Wait", 200)
            room.intervene("resume").raise_for_status()
            room.intervene("end").raise_for_status()
        room.play_out([ann])
        out = room.export()
    assert ann.outcome == "finished"
    assert [row["forecast"] for row in rows_in(out)] == ["50.0", "42.25"]
    assert [(row["period"], row["forecast"]) for row in rows_in(out, "unsettled.csv")] == [
        ("2", "51.0"),
        ("2", "42.5"),
    ]
    assert f"brittle.py, line {line}" in (out / "manifest.json").read_text(encoding="utf-8")


def test_stored_code_runs_only_when_it_is_trusted(tmp_path):
    with Room(tmp_path, brittle(tmp_path)) as room:
        room.play_out(room.people(1))
    (tmp_path / "trace").unlink()
    assert len(room.decisions()) == 8
    with pytest.raises(UntrustedCode, match="--trust-code"):
        study_to_host(room.data, None)
    assert not (tmp_path / "trace").exists()
    study_to_host(room.data, None, trust_code=True)
    assert (tmp_path / "trace").exists()
