"""An online study that nobody watches."""

import random
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

from tests.live.facts import assert_whole
from tests.live.harness import live_study
from tests.live.room import LINKS, Room, links_on
from tests.studies import models, people, rows_in

MAX_WAIT, STEP = 90, 3
ONLINE = {"intro": True, "seating": "arrival", "timeout_seconds": 8, "show_up_fee": 2} | LINKS
ONLINE |= {"max_wait_seconds": MAX_WAIT, "max_idle_seconds": 20}
PAGES = ("Consent", "Instructions", "Quiz", "Ready", "Forecast", "Wait", "Questionnaire")
LINK_OF = {"finished": "completion_url", "declined": "no_consent_url", "late": "too_late_url"}


def arrive(room, luck, number):
    """A fifth of them decline, or idle or leave when they reach some page."""
    if luck.random() < 0.3:
        room.visit(label=f"preview{number}").connected = False
    person = room.visit(label=f"ID{number}")
    person.flaw = luck.choice(["decline", "idle", "leave"]) if luck.random() < 0.2 else None
    person.stops_at, person.stopped, person.waited = luck.choice(PAGES), False, 0
    return person


def act(room, luck, person):
    if person.stopped or person.page.is_last:
        return
    if luck.random() < 0.02 and person.page.code:  # they click the link again
        assert person.load(person.link).code == person.load().code
    page = person.load()
    if person.flaw == "decline" and page.name == "Consent":
        person.submit(consent="no")
    elif person.flaw and page.name == person.stops_at:
        person.stopped, person.connected = True, person.flaw == "idle"
    elif page.name in ("Lobby", "Ready"):
        person.waited += STEP
    elif page.name != "Wait":
        person.step(round(luck.uniform(55, 65), 2))


@pytest.mark.parametrize("arrivals", [24, pytest.param(200, marks=pytest.mark.slow)])
def test_an_unattended_run_strands_nobody_and_pays_what_the_pages_said(tmp_path, database_url, arrivals):
    luck, present = random.Random(arrivals), []
    settings = {"kind": ["positive", "negative"], "replications": arrivals // 11, "periods": 4}
    with Room(tmp_path, live_study(tmp_path, people(4), session=ONLINE, **settings), database_url) as room:
        for _ in range(arrivals // 2 + 2 * MAX_WAIT // STEP):
            present += [arrive(room, luck, len(present) + n) for n in range(min(2, arrivals - len(present)))]
            for person in present:
                act(room, luck, person)
            if (
                present
                and luck.random() < 0.1
                and (known := luck.choice(present)).page.is_last
                and known.page.code
            ):
                again = room.visit(known.link)  # an ID that has been used, in another browser
                assert (again.submit().name, again.outcome) == ("Payment", known.outcome)
                known.page = again.page
            room.wait(STEP, step=1.5)
        with room.stored() as run:
            assert not any(market.is_running for market in run.markets)
            assert not any(person.consent and not person.outcome for person in run.people)
        room.play_out([person for person in present if person.page.name not in ("Join", "Consent")])
        out = room.export()
    assert max(person.waited for person in present) <= MAX_WAIT + STEP
    rows, paid = rows_in(out), {row["label"]: row for row in rows_in(out, "payments.csv")}
    assert len(paid) == len(rows_in(out, "payments.csv")) and not any("preview" in label for label in paid)
    seats = defaultdict(set)
    for row in paid.values():
        seats[row["market"]].add(row["seat"])
    markets = {row["market"] for row in rows}
    assert len(markets) >= arrivals // 8
    assert all(seats[market] == set("1234") for market in markets)
    assert_whole(rows, markets=len(markets), periods=4, seats=4)
    bonus = dict(line.split(",") for line in (out / "bonus.csv").read_text().splitlines())
    for person in present:
        row = paid.get(
            person.link.rpartition("=")[2], {"attendance": "late", "total": "0", "show_up_fee": "0"}
        )
        if row["attendance"] != "absent" and person.page.name != "Join":
            assert links_on(person) == [LINK_OF.get(row["attendance"], f"{row['attendance']}_url")]
            assert not Decimal(row["total"]) or f"{row['total']} EUR" in person.page.text
        assert Decimal(bonus.pop(row.get("label"), 0)) == Decimal(row["total"]) - Decimal(row["show_up_fee"])
    assert not bonus
    attendance = Counter(row["attendance"] for row in paid.values())
    print(attendance, len(markets), "markets")
    assert attendance["finished"] > arrivals / 2 and attendance["dropped"]


def test_a_slow_reader_holds_nobody_up_and_a_closed_browser_starts_no_market(tmp_path):
    with Room(tmp_path, live_study(tmp_path, people(2), replications=3, session=ONLINE)) as room:
        slow, gone, first, second = (room.visit() for _ in range(4))
        slow.go("Instructions")
        gone.go()
        gone.connected = False
        room.wait(7)
        assert first.go().name == "Ready"
        assert second.go().name == first.load().name == "Forecast"
        room.wait(15)
        assert (slow.load().name, slow.outcome, gone.load().name) == ("Payment", "dropped", "Payment")


def test_nobody_waits_for_ever_for_a_bot_and_its_forecast_is_not_made_up(tmp_path):
    with Room(tmp_path, live_study(tmp_path, people(1), models(count=1), session=ONLINE)) as room:
        (ann,) = room.people(1)
        room.play_bots()
        ann.forecast(50)
        ann.forecast(51)
        room.wait(MAX_WAIT, step=STEP)
        assert ann.load().name == "Wait"
        room.wait(2 * STEP, step=STEP)
        room.play_out([ann])
        assert [row["period"] for row in room.decisions()] == ["1", "1"]
        assert [row["forecast"] for row in room.table("unsettled.csv")] == ["51.0"]
    assert links_on(ann) == ["completion_url"]


def test_whoever_was_promised_the_fee_and_consents_is_paid_however_late(tmp_path):
    with Room(tmp_path, live_study(tmp_path, people(1), models(count=1), session=ONLINE)) as room:
        agrees, declines = room.visit(), room.visit()
        assert agrees.go("Consent").name == declines.go("Consent").name == "Consent"
        assert room.people(1)[0].page.name == "Forecast"
        agrees.submit(consent="yes")
        declines.submit(consent="no")
        paid = [room.paid()[person.page.code] for person in (agrees, declines)]
    assert [(row["attendance"], row["total"]) for row in paid] == [("released", "2.00"), ("declined", "0.00")]
    assert (links_on(agrees), "2.00 EUR" in agrees.page.text) == (["released_url"], True)


def test_somebody_who_misses_the_last_periods_has_finished_if_they_are_still_there(tmp_path):
    session = ONLINE | {"drop_after_timeouts": 2}
    with Room(tmp_path, live_study(tmp_path, people(2), periods=3, session=session)) as room:
        there, gone = room.people(2)
        for person in (there, gone):
            person.forecast(50)
        gone.connected = False
        room.wait(20)
        room.play_out([there, gone])
    assert (links_on(there), links_on(gone)) == (["completion_url"], ["dropped_url"])
