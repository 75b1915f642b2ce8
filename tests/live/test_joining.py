"""From a link, a label or an outside ID to a person, and each way out again."""

import json
import zipfile

import pytest
from sqlalchemy.orm import object_session

from ltflab.archive.package import archive
from otree_project.internals.tables import Place
from tests.live.harness import live_study
from tests.live.room import LINKS, Room, links_on
from tests.studies import people, rows_in, rules


def test_only_a_click_takes_a_place_and_one_browser_or_id_takes_one(tmp_path, database_url):
    session = {"intro": True, "places": 3} | LINKS
    with Room(
        tmp_path, live_study(tmp_path, rules(count=4), people(3), session=session), database_url
    ) as room:
        previews = [room.visit(label=label) for label in (None, "ID1", "ID2", "ID3") * 2]
        assert {each.page.name for each in previews} == {"Join"}
        assert room.paid() == {}
        ann, bob = room.visit(label="ID1"), room.visit()
        code = ann.submit().code
        assert ann.load(room.link).code == ann.load(ann.link, {}).code == code
        assert bob.submit().code == bob.load(f"{room.link}?PROLIFIC_PID=ID2&STUDY_ID=1").code != code
        assert ann.load(f"{room.link}?participant_label=ID3", {}).code not in (code, bob.page.code)
        assert {room.visit(link).status for link in room.links} == {404}  # those places are others' now
        late = room.visit(label="ID4")
        assert (late.status, late.outcome, links_on(late)) == (200, "too_late", ["too_late_url"])
        assert sorted(row["label"] for row in room.paid().values()) == ["ID1", "ID2", "ID3"]
        assert room.visit(label="<b>x</b>").status == 400
        with room.stored() as run:
            places = object_session(run).query(Place).all()
            bots = {place.code for place in places} - {person.code for person in run.people}
        assert [room.visit(f"{room.url}/InitializeParticipant/{code}").status for code in bots] == [404] * 4


def test_a_neighbours_label_opens_nothing_until_the_experimenter_allows_the_move(tmp_path, database_url):
    session = {"intro": True, "labels": ["PC1", "PC2", "Spare"]}
    with Room(tmp_path, live_study(tmp_path, people(2), periods=2, session=session), database_url) as room:
        room.visit(room.links[2])
        room.visit(room.links[0])  # opened in advance, from the experimenter's desk
        ann, bob = room.visit(room.links[0]), room.visit()
        assert bob.submit(participant_label="PC9").name == "Join"
        bob.submit(participant_label=" pc2 ")
        for person in (ann, bob) * 3:
            person.go()
        ann.forecast(47.11)
        neighbour = room.visit(room.links[0])
        assert (neighbour.page.name, neighbour.page.code, "47.11" in neighbour.page.text) == (
            "Notice",
            "",
            False,
        )
        room.act_on(ann, "refuse_move").raise_for_status()
        assert room.act_on(ann, "allow_move").status_code == 409
        moved = room.visit(room.links[0])
        room.act_on(ann, "allow_move").raise_for_status()
        assert "47.11" in moved.load().text
        assert (ann.load().name, ann.status, neighbour.load().name) == ("Notice", 404, "Notice")
        assert room.visit(room.links[1]).status == 409
        room.play_out([moved, bob])
        assert room.act_on(bob, "allow_move").status_code == 409  # he finished where he was
        out = room.export()
    paid = [(row["label"], row["attendance"]) for row in rows_in(out, "payments.csv")]
    assert paid == [("PC1", "finished"), ("PC2", "finished"), ("Spare", "absent")]
    assert [path.name for path in out.glob("*.*[vnl]") if b"PC1" in path.read_bytes()] == ["payments.csv"]


def test_each_way_out_has_its_own_page_and_link_and_only_finishers_get_the_completion_link(
    tmp_path, database_url
):
    session = {"intro": True, "seating": "arrival", "timeout_seconds": 5, "max_wait_seconds": 20}
    session |= {"show_up_fee": 3} | LINKS
    with Room(tmp_path, live_study(tmp_path, people(2), periods=5, session=session), database_url) as room:
        ways = {way: room.visit(label=way) for way in ("declined", "released", "finished", "dropped", "late")}
        declined, released, finished, dropped, late = ways.values()
        declined.go("Consent")
        declined.submit(consent="no")
        assert released.go().name == "Ready"
        room.wait(19)
        assert released.load().name == "Ready"
        room.wait(1)
        late.go("Consent")
        for person in (finished, dropped, finished):
            person.go()
        dropped.forecast(60)
        dropped.connected = False
        while finished.go().name in ("Forecast", "Wait"):
            finished.step(60)
            room.wait(6)
        declined.load(declined.page.url.parent.parent.parent / "intro/Consent/1", {"consent": "yes"})
        room.play_out(list(ways.values()))
        out = room.export()
    assert [person.outcome for person in ways.values()] == [
        "declined",
        "released",
        "finished",
        "dropped",
        "too_late",
    ]
    assert [links_on(person) for person in (finished, declined, released, dropped, late)] == [
        [key] for key in LINKS
    ]
    paid = {row["label"]: row for row in rows_in(out, "payments.csv")}
    assert all(paid[way]["attendance"] == way for way in ways)
    assert [paid[way]["show_up_fee"] for way in ways] == ["0.00", "3.00", "3.00", "3.00", "0.00"]
    bonus = dict(line.split(",") for line in (out / "bonus.csv").read_text().splitlines())
    assert bonus == {way: f"{float(paid[way]['total']) - 3:.2f}" for way in ("finished", "dropped")}
    statuses = [row["status"] for row in rows_in(out) if row["seat"] == paid["dropped"]["seat"]]
    assert statuses == ["ok", "timeout", "timeout", "timeout", "skipped"]


@pytest.mark.slow
def test_an_outside_id_is_for_paying_and_stays_out_of_the_research_data(tmp_path):
    outside = "5f3c9a7e2b1d4c0012ab34cd"
    with Room(tmp_path, live_study(tmp_path, people(2), periods=1, session=LINKS)) as room:
        person, other = room.visit(label=outside), room.visit()
        for each in (person, other, person):
            each.go()
        person.forecast(55)
        room.act_on(other, "skip").raise_for_status()
        assert links_on(person) == [] == links_on(other)
        person.go("Questionnaire")
        person.submit(age="23", strategy="My name is Quux.")
        other.go()
        out = room.export()
    assert (links_on(person), links_on(other)) == (["completion_url"], ["dropped_url"])  # never forecast
    private = [text.encode() for text in (outside, person.page.code, room.run.session_code, "example.org")]
    for path in out.glob("*.*[vnl]"):
        assert path.name in ("payments.csv", "bonus.csv") or not any(
            text in path.read_bytes() for text in private
        )
    answers = {(row["age"], row["strategy"]) for row in rows_in(out, "questionnaire.csv")}
    assert answers == {("23", "My name is Quux."), ("", "")}
    for free_text in (False, True):
        with zipfile.ZipFile(archive(out, free_text=free_text)) as package:
            everything = b"".join(map(package.read, package.namelist()))
            assert not any(name.endswith(("payments.csv", "bonus.csv")) for name in package.namelist())
            assert json.loads(package.read("data/manifest.json"))["mode"] == "live"
        assert not any(text in everything for text in private)
        assert (b"Quux" in everything) == free_text
