"""A market has the same name in the console and in the analysis."""

from ltf_analysis.results import analyse
from ltf_analysis.writing.display.names import Names
from tests.live.harness import live_study
from tests.live.room import Room
from tests.studies import people


def test_the_analysis_uses_the_consoles_numbers_when_markets_start_short_or_never_form(tmp_path):
    treatments = [{"name": name, "tag": name, "seats": [people(3)]} for name in ("people", "others")]
    study = live_study(tmp_path, treatments=treatments, replications=2, periods=2, session={"intro": True})
    with Room(tmp_path, study) as room:
        participants = room.people(5)
        room.act("form", rest="short", waiting=5).raise_for_status()
        room.play_out(participants)
        formed = [market for market in room.state()["markets"] if market["formed"]]
        results = analyse(room.export())
    expected = {market["name"]: f"Market {market['number']}" for market in formed}
    assert dict(results.markets[["market", "market_name"]].to_numpy()) == expected
    assert set(expected.values()) == {"Market 1", "Market 3"}
    titles = sorted(map(Names(results).treatment, results.markets["treatment"]))
    assert [title.partition(",")[0] for title in titles] == ["others", "people"]
    assert sum(title.endswith(", short: 2 of 3 people") for title in titles) == 1
