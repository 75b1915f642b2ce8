"""The draw in a lab, where fewer or more people come than were booked."""

import asyncio
from collections import Counter
from decimal import Decimal

import pytest

from ltf_analysis.reading import load
from ltflab.headless.replay import replay
from tests.live.facts import assert_whole
from tests.live.harness import Served, complete, live_study, take_part, wait_for
from tests.live.room import Room
from tests.studies import models, people, rows_in, rules

NAIVE = {"kind": "rule", "rule": "naive"}


def lab(folder, *seats, session=None, **settings):
    return live_study(folder, *seats, session={"intro": True, "show_up_fee": 7} | (session or {}), **settings)


@pytest.mark.parametrize("came", [21, *(pytest.param(came, marks=pytest.mark.slow) for came in (18, 24, 27))])
def test_every_market_is_complete_and_everybody_who_came_is_paid_once(tmp_path, database_url, came):
    study = lab(tmp_path, people(6), kind=["positive", "negative"], replications=2, periods=2)
    with Room(tmp_path, study, database_url) as room:
        room.visit(room.links[0])  # a computer that was prepared for somebody who stayed away
        present = room.people(came)
        if came < 24:
            assert {person.page.name for person in present} == {"Lobby"}
            assert room.act("form", rest="release", waiting=came - 1).status_code == 409
            room.act("form", rest="release", waiting=came).raise_for_status()
        room.play_out(present)
        out, paid = room.export(), room.paid()
    markets = min(came // 6, 4)
    assert_whole(rows_in(out), markets=markets, periods=2)
    assert {row["status"] for row in rows_in(out)} == {"ok"}
    kinds = Counter(row["market_kind"] for row in rows_in(out))
    assert sorted(kinds.values()) == ([24, 24] if markets == 4 else [12, 24])
    attendance = Counter(finished=6 * markets, released=came - 6 * markets, absent=1)
    assert Counter(row["attendance"] for row in paid.values()) == attendance
    assert sum(Decimal(row["show_up_fee"]) for row in paid.values()) == 7 * came
    for person in present:
        assert f"{paid[person.page.code]['total']} EUR" in person.page.text


@pytest.mark.slow
def test_the_same_seed_draws_the_same_people_whoever_consents_first(tmp_path):
    def seats(name, order):
        (folder := tmp_path / name).mkdir()
        with Room(folder, live_study(folder, people(3), replications=2)) as room:
            for link in room.links[:6][::order]:
                room.visit(link)
            with room.stored() as run:
                return [(person.seat.market.number, person.seat.number) for person in run.people[:6]]

    first = seats("forwards", 1)
    assert sorted(first) == [(market, seat) for market in (1, 2) for seat in (1, 2, 3)] != first
    assert seats("backwards", -1) == first


def test_several_mixes_share_a_session_and_each_is_told_its_own(tmp_path):
    treatments = [
        {"name": "people", "seats": [people(3)]},
        {
            "name": "mixed",
            "seats": [models(count=1), people(1), rules(count=1)],
            "market": {"kind": "negative"},
        },
        {"name": "veiled", "seats": [people(1), models(count=2)], "disclosure": "possible"},
    ]
    with Room(tmp_path, lab(tmp_path, periods=1, treatments=treatments)) as room:
        present = room.people(5, until="Instructions")
        assert len({person.page.name for person in present}) == 1
        pages = {room.place_of(person)["index"]: (person, [person.page.text]) for person in present}
        for person in present * 2:
            person.go()
        room.play_bots()
        for person in present:
            person.step()
        for person, read in pages.values():
            read += [person.go(until).text for until in ("Questionnaire", "Payment")]
        assert_whole(room.decisions(), markets=3, periods=1, seats=3)
    only, mixed, veiled = (pages[index][1] for index in range(3))
    assert "Of these 3, 3 are people" in only[0]
    assert "1 is an AI language model and 1 is a computer program" in mixed[0]
    assert "may be computer programs" in veiled[0]
    assert "2 are AI language models" not in veiled[0]
    assert "2 are AI language models" in veiled[2]
    assert ["models_guess" in each[1] for each in (only, mixed, veiled)] == [False, True, True]


@pytest.mark.parametrize(
    ("rest", "seats", "told"),
    [("short", 2, "Of these 2, 2 are people"), ("bots", 3, "and 1 is a computer program that follows")],
)
def test_the_last_market_may_start_short_or_with_bots_and_is_described_as_it_is(tmp_path, rest, seats, told):
    with Room(tmp_path, lab(tmp_path, people(3), replications=3, periods=2, standin=NAIVE)) as room:
        present = room.people(5)
        room.act("form", rest=rest, waiting=5).raise_for_status()
        last = [person for person in present if told in person.load().text]
        room.play_out(present)
        out = room.export()
    assert len(last) == 2
    assert all(told in person.page.text for person in last)
    sizes = Counter((row["treatment_key"], "2 of 3 people" in row["treatment"]) for row in rows_in(out))
    assert sorted((own, size) for (_, own), size in sizes.items()) == [(False, 6), (True, 2 * seats)]
    assert len({key for key, _ in sizes}) == 2
    assert [row["action"] for row in rows_in(out, "interventions.csv")] == ["form"]
    data = load.read(out)
    assert (data.factors, data.planned_factors) == (["seating", "attendance"], [])
    if rest == "short":
        assert "Every row" in replay(out)


@pytest.mark.slow
def test_the_worker_plays_the_bots_that_complete_a_market(fake, tmp_path, database_url):
    async def session():
        playing = asyncio.gather(*(take_part(link["url"]) for link in served.links[:2]))
        await asyncio.to_thread(wait_for, lambda: served.act("form", rest="bots", waiting=2).ok, "two people")
        await playing

    standin = {"kind": "llm", "model": "standin", "base_url": fake.url}
    with Served(
        tmp_path, lab(tmp_path, people(4), periods=3, standin=standin), database_url=database_url
    ) as served:
        complete(session())
        out = served.export()
    assert [row["model"] for row in rows_in(out)] == ["", "", "standin", "standin"] * 3
    assert "Every row" in replay(out)


def test_a_seat_that_is_left_before_the_start_is_refilled_or_the_market_is_described_anew(
    tmp_path, database_url
):
    with Room(tmp_path, lab(tmp_path, people(3), periods=1), database_url) as room:
        ann, bob, cat, spare = room.people(4, until="Instructions")
        assert spare.outcome == "surplus"
        ann.go()
        was = room.place_of(bob)
        room.act_on(bob, "dismiss").raise_for_status()
        assert room.intervene("start").status_code == 409
        assert room.intervene("complete").status_code == 409  # they were told that all are people
        room.act_on(spare, "recall").raise_for_status()
        assert spare.go().name == "Ready"
        meant_for_bob = {"market": was["market"], "seat": int(was["seat"]), "person": was["number"]}
        assert room.act("dismiss", **meant_for_bob, period=0).status_code == 409
        room.act_on(cat, "dismiss").raise_for_status()
        assert ann.load().name == "Ready"
        room.intervene("start_short").raise_for_status()
        assert "Of these 2, 2 are people" in ann.load().text
        assert ann.page.name == "Instructions"
        room.play_out([ann, bob, cat, spare])
        assert_whole(room.decisions(), markets=1, periods=1, seats=2)
        paid, log = room.paid(), room.table("interventions.csv")
    assert "Of these 2, 2 are people" in ann.page.text
    attendance = [paid[person.page.code]["attendance"] for person in (ann, bob, cat, spare)]
    assert attendance == ["finished", "left", "left", "finished"]
    assert [row["action"] for row in log if row["by"] == "experimenter"] == [
        *("dismiss", "recall", "dismiss", "start_short")
    ]
    (recalled,) = [row for row in log if row["action"] == "recall"]
    assert recalled["seat"] == was["seat"] and recalled["market"]
