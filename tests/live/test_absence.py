"""People who are slow, leave or lose their connection, and what the experimenter can do about it."""

from decimal import Decimal

import pytest

from ltf_analysis.results import analyse
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.findings.selection import headline
from tests.live.facts import assert_whole, rows_of
from tests.live.harness import live_study
from tests.live.room import Room
from tests.studies import people, rows_in, rules


def statuses(room, person):
    return [row["status"] for row in rows_of(room.decisions(), room.place_of(person))]


def state(room, index=0):
    with room.stored() as run:
        return run.markets[index].period, run.markets[index].pause


def actions(room):
    return [(row["action"], row["by"]) for row in room.table("interventions.csv") if row["action"] != "form"]


def test_a_timeout_is_a_gap_and_a_forecast_counts_only_for_the_period_that_it_names(tmp_path, database_url):
    study = live_study(tmp_path, people(1), rules(count=5), periods=3, session={"timeout_seconds": 10})
    with Room(tmp_path, study, database_url) as room:
        (ann,) = room.people(1)
        room.wait(10.5, step=0.5)  # the countdown has ended, but its forecast is still on the way
        ann.forecast(50)
        room.play_bots()
        stale = ann.load().url
        room.play_bots()
        room.wait(11)
        current = ann.load(stale, {"period": "2", "forecast": "77"}).url
        for form in ({"period": "2"}, {}, {"timeout_happened": "True"}):
            assert ann.load(current, form | {"forecast": "0.75"}).url == current
        ann.forecast(52)
        ann.load(current, {"period": "3", "forecast": "53"})
        room.play_bots()
        rows = room.decisions()
    assert_whole(rows, markets=1, periods=3)
    own = [(row["status"], row["forecast"], row["n_forecasts"]) for row in rows[::6]]
    assert own == [("ok", "50.0", "6"), ("timeout", "", "5"), ("ok", "52.0", "6")]
    assert (rows[0]["seconds"], rows[6]["points"]) == ("10.5", "0.0")


def test_an_action_names_its_period_and_happens_once(tmp_path, database_url):
    with Room(tmp_path, live_study(tmp_path, people(2), periods=3), database_url) as room:
        ann, bob = room.people(2)
        ann.forecast(50)
        place = room.place_of(bob)
        skip = {"market": place["market"], "seat": int(place["seat"]), "period": 1}
        sent = [room.act("skip", **skip, click=click).status_code for click in ("first", "first", "second")]
        assert (sent, state(room)) == ([200, 200, 409], (2, None))
        for action, click in (("pause", "a"), ("resume", "b"), ("pause", "a")):
            room.act(action, click=click).raise_for_status()
        room.play_out([ann, bob])
        assert statuses(room, bob) == ["skipped", "ok", "ok"]
        assert actions(room) == [(action, "experimenter") for action in ("skip", "pause", "resume")]


def test_a_pause_stops_the_clock_and_loses_no_forecast(tmp_path, database_url):
    study = live_study(tmp_path, people(2), replications=2, periods=3, session={"timeout_seconds": 10})
    with Room(tmp_path, study, database_url) as room:
        present = sorted(room.people(4), key=lambda person: room.place_of(person)["index"])
        room.wait(8)
        room.intervene("pause", index=0).raise_for_status()
        for person in present:
            person.forecast(50)
        assert (state(room, 0), state(room, 1)) == ((1, "experimenter"), (2, None))
        room.act("pause").raise_for_status()
        room.restart()
        room.wait(60, step=5)
        room.act("resume").raise_for_status()
        room.wait(10)
        assert (state(room, 0), state(room, 1)) == ((2, None), (2, None))
        room.play_out(present)
        assert {row["status"] for row in room.decisions()} == {"ok"}


def test_a_market_waits_for_people_who_still_read_or_are_cut_off(tmp_path, database_url):
    study = live_study(tmp_path, people(2), periods=3, session={"intro": True, "timeout_seconds": 10})
    with Room(tmp_path, study, database_url) as room:
        ann, bob = room.people(2, until="Instructions")
        room.intervene("start").raise_for_status()
        room.wait(40)
        assert state(room) == (1, "disconnected")
        for person in (ann, bob):
            person.go()
            room.wait(1)
            person.forecast(50)
        room.wait(8)
        ann.connected = bob.connected = False  # too shortly before the deadline to count as gone by then
        room.wait(40)
        assert state(room) == (2, "disconnected")
        ann.connected = bob.connected = True
        room.wait(10)
        room.play_out([ann, bob])
        assert statuses(room, ann) == statuses(room, bob) == ["ok"] * 3
        assert actions(room) == [("start", "experimenter"), *[("pause", "server"), ("resume", "server")] * 2]


def test_in_a_lab_only_the_experimenter_ends_a_market_in_which_nobody_answers(tmp_path):
    session = {"timeout_seconds": 5, "show_up_fee": 5}
    with Room(tmp_path, live_study(tmp_path, people(2), session=session)) as room:
        ann, bob = room.people(2)
        room.wait(60)
        assert state(room) == (3, "silent")
        ann.load()
        ann.forecast(60)
        room.wait(6)
        assert state(room) == (4, None)
        ann.load()
        ann.forecast(61)
        room.intervene("end").raise_for_status()
        assert "early" in ann.load().text
        room.play_out([ann, bob])
        assert [row["forecast"] for row in room.table("unsettled.csv")] == ["61.0"]
        assert statuses(room, ann) == ["timeout", "timeout", "ok"]
    assert (ann.outcome, bob.outcome, "5.00 EUR" in bob.page.text) == ("finished", "dropped", True)


def test_online_a_deserted_market_ends_and_a_dropped_seat_goes_to_the_standin(tmp_path, database_url):
    session = {"seating": "arrival", "timeout_seconds": 5, "drop_after_timeouts": 2, "max_wait_seconds": 30}
    with Room(
        tmp_path, live_study(tmp_path, people(2), disclosure="possible", session=session), database_url
    ) as room:
        ann, bob = room.people(2)
        bob.connected = False
        for _ in range(3):
            ann.load()
            ann.forecast(60)
            room.wait(6)
        assert room.play_bots().json() == 1
        ann.connected = False
        room.wait(25)
        assert state(room) == (4, "disconnected")
        room.wait(10)
        assert room.play_bots().json() == 0
        assert statuses(room, bob) == ["timeout", "timeout", "ok"]
        assert {row["attendance"] for row in room.paid().values()} == {"dropped"}
        assert [action for action, _ in actions(room)] == ["hand_over", "pause", "drop"]


@pytest.mark.parametrize("kind", [pytest.param("positive", marks=pytest.mark.slow), "bubble"])
def test_a_person_who_is_handed_over_is_paid_for_every_forecast_that_they_gave(tmp_path, database_url, kind):
    session = {"show_up_fee": 7, "round_up_to": 0.5, "currency": "CHF", "points_per_unit": 1000}
    standin = {"kind": "rule", "rule": "naive"}
    study = live_study(tmp_path, people(2), kind=kind, periods=5, standin=standin, session=session)
    with Room(tmp_path, study, database_url) as room:
        leaver, stayer = room.people(2)
        for person in (leaver, stayer, leaver):
            person.load()
            person.forecast(60)
        room.act_on(leaver, "hand_over").raise_for_status()
        early = leaver.go().text
        assert room.paid()[leaver.page.code]["final"] == "0"
        room.play_out([stayer])
        rows, paid = rows_of(room.decisions(), room.place_of(leaver)), room.paid()[leaver.page.code]
        assert f"{paid['total']} CHF" in leaver.load().text != early
        assert_whole(room.decisions(), markets=1, periods=5, seats=2)
    seat = paid["seat"]
    assert [row["occupant"] for row in rows] == [f"human-{seat}"] * 2 + [f"rule-{seat}-from-3"] * 3
    assert "one person was replaced by a computer program" in stayer.page.text
    assert "your place was given to a computer program" in leaver.page.text
    assert "your place" not in stayer.page.text
    earned = sum(float(row["points"]) for row in rows[:2])
    assert (paid["attendance"], paid["final"], float(paid["points"])) == (
        "left",
        "1",
        pytest.approx(earned),
    )
    assert Decimal(paid["total"]) % Decimal("0.5") == 0
    assert 0 <= float(paid["total"]) - 7 - earned / 1000 < 0.5


def test_no_bot_takes_a_seat_unless_people_were_told_and_a_dismissed_seat_stays_empty(tmp_path):
    study = live_study(tmp_path, people(3), periods=3, session={"min_period_seconds": 4})
    with Room(tmp_path, study) as room:
        ann, bob, cat = room.people(3)
        refused = room.act_on(cat, "hand_over")
        assert (refused.status_code, "were not told" in refused.text) == (409, True)
        room.act_on(cat, "dismiss").raise_for_status()
        for period in (1, 2, 3):
            for person in (ann, bob):
                person.load()
                person.forecast(50)
            room.wait(3)
            assert (ann.load().name, ann.page.period) == ("Wait", period)
            room.wait(1)
        assert statuses(room, cat) == ["skipped"] * 3
        assert_whole(rows_in(room.export()), markets=1, periods=3, seats=3)


def test_the_analysis_counts_one_dismissal_and_no_zero_points_for_the_vacant_seat(tmp_path):
    with Room(tmp_path, live_study(tmp_path, people(2), periods=6)) as room:
        leaver, stayer = room.people(2)
        for person in (leaver, stayer) * 2:
            person.load()
            person.forecast(60)
        room.act_on(leaver, "dismiss").raise_for_status()
        room.play_out([stayer])
        points = [float(row["points"]) for row in rows_of(room.decisions(), room.place_of(leaver))]
        results = analyse(room.export())
    assert points[2:] == [0] * 4
    assert results.estimates.query("missing == 4")["earnings"].item() == pytest.approx(sum(points) / 2)
    assert results.incidents[["event", "period"]].to_numpy().tolist() == [["dismissal", 3]]
    assert results.quality[["skipped", "vacant"]].to_numpy().tolist() == [[0, 4]]


@pytest.mark.parametrize("periods_played", [0, 3])
def test_the_analysis_labels_a_standin_and_keeps_it_out_of_the_headline(tmp_path, periods_played):
    standin = {"kind": "rule", "rule": "naive"}
    with Room(tmp_path, live_study(tmp_path, people(2), periods=5, standin=standin)) as room:
        leaver, stayer = room.people(2)
        for person in (leaver, stayer) * periods_played:
            person.load()
            person.forecast(60)
        room.act_on(leaver, "hand_over").raise_for_status()
        room.play_out([stayer])
        results = analyse(room.export())
    assert results.estimates.query("standin")["seat_kind"].tolist() == ["rule"]
    assert set(results.treatments["forecasters"]) == {"people", "stand-in rules"}
    assert set(results.scorecard["forecasters"]) == set(results.ranking["forecasters"]) == {"people"}
    assert not any("stand-in" in text for text in headline(results, Names(results)))
