"""Whatever people, the experimenter, the network and the server do, in any order, the session stays true."""

import math
import random
import re
from collections import Counter, defaultdict
from decimal import Decimal

import pytest

from otree_project.database import history, results
from otree_project.database.payments import payments
from tests.analysis.markets import table_of
from tests.live.facts import LAWS
from tests.live.harness import live_study
from tests.live.puppet import forecast_of_bot
from tests.live.room import Room
from tests.studies import people, rules

RARE = {"end": 0.02, "pause": 0.3, "release": 0.3, "dismiss": 0.5, "hand_over": 0.5, "form": 0.5}
"""The weights of the actions that, at weight 1, would leave little to play."""
TOLD = re.compile(r"Of these (\d+), (\d+) (?:is a person|are people)")


class Session:
    def __init__(self, room, seed):
        self.room, self.luck = room, random.Random(seed)
        self.told, self.forms, self.buttons = {}, [], []

    def someone(self):
        return self.luck.choice(self.room.visitors)

    def join(self):
        """Some come back with an ID that is known, in another browser."""
        person = self.room.visit(label=f"ID{self.luck.randrange(10, 50)}")
        person.step()
        self.turn_page(person)

    def turn_page(self, person=None):
        person = person or self.someone()
        if not person.connected or person.page.name == "Notice":
            return
        if self.luck.random() < 0.8:  # otherwise they act on a page that may be out of date
            person.load()
        page, number = person.page, round(self.luck.uniform(50, 70), 2)
        if page.name == "Instructions":
            if person.load().url != page.url:
                return
            self.told[page.code] = tuple(map(int, TOLD.search(person.page.text).groups()))
        if page.name == "Forecast":
            self.forms.append((person, {"period": page.period, "forecast": number}))
        if page.name == "Consent" and self.luck.random() < 0.1:
            person.submit(consent="no")
        else:
            person.step(number)

    def all_turn_pages(self):
        for person in self.room.visitors:
            if self.luck.random() < 0.8 and not person.page.is_last:
                self.turn_page(person)

    def send_an_old_form_to_the_page_of_now(self):
        if self.forms:
            person, form = self.luck.choice(self.forms)
            if person.connected and person.load().name == "Forecast":
                person.submit(**form)

    def lose_or_find_connection(self):
        person = self.someone()
        person.connected = not person.connected or self.luck.random() < 0.3

    def wait(self):
        self.room.wait(*self.luck.choice([(1, 1), (3, 1), (12, 3), (36, 4)]))

    def play_bots(self):
        self.room.play_bots().raise_for_status()

    def click(self):
        """Mostly a button that the console shows, sometimes an earlier one. Each is sent twice."""
        offered = list(buttons(self.room.state()))
        self.buttons += offered
        if not self.buttons:
            return
        choices = offered if offered and self.luck.random() < 0.75 else self.buttons
        counts = Counter(each["action"] for each in choices)
        weights = [RARE.get(each["action"], 1) / counts[each["action"]] for each in choices]
        click = self.luck.choices(choices, weights)[0] | {"click": f"{self.luck.random()}"}
        status = self.room.act(**click).status_code
        assert status == 200 or (status == 409 and choices is not offered)
        before = self.everything()
        assert self.room.act(**click).status_code == status
        assert self.everything() == before

    def restart(self):
        self.room.restart()

    def everything(self):
        with self.room.stored() as run:
            markets = [(each.name, each.period, each.pause, history.answered(each)) for each in run.markets]
            return markets, payments(run), list(results.tables(run)[results.INTERVENTIONS].rows)

    def check(self):
        assert all(person.status < 500 for person in self.room.visitors)
        shown = {market["name"]: market for market in self.room.state()["markets"]}
        with self.room.stored() as run:
            rows = table_of(list(results.decisions(run.markets))[1:]).fillna(0).to_dict("records")
            check_prices(rows)
            check_pay(run, rows)
            seated = [seat.person_id for market in run.markets for seat in market.seats if seat.person_id]
            assert len(seated) == len(set(seated))
            for market in run.markets:
                self.check_forecasts(market)
                self.check_what_was_told(market)
                check_progress(market, shown.get(market.name))

    def check_forecasts(self, market):
        for period, answers in history.answers(market, 1, market.period).items():
            for number, answer in answers.items():
                seat = market.seats[number - 1]
                assert (answer.status == "ok") == bool(answer.forecasts)
                if answer.forecasts and seat.has_person(period):
                    browsers = [each for each in self.room.visitors if f"={seat.person.label}" in each.link]
                    assert any(answer.forecasts[0] in each.sent.get(period, ()) for each in browsers)
                elif answer.forecasts:
                    assert answer.forecasts == (forecast_of_bot(number, period),)

    def check_what_was_told(self, market):
        if market.period:
            truth = len(market.seats), sum(seat.person is not None for seat in market.seats)
            assert truth[1] == sum(seat.kind == "human" for seat in market.plan.seats)
            assert all(self.told.get(person.code, truth) == truth for person in market.people if person.ready)


def buttons(state):
    yield from ({"action": action} for action in state["actions"] if action != "form")
    yield from (
        {"action": "form", "rest": each["rest"], "waiting": each["waiting"]} for each in state["options"]
    )
    for person in state["people"]:
        yield from ({"action": action, "person": person["number"]} for action in person["actions"])
    for market in state["markets"]:
        where = {"market": market["name"], "period": market["period"]}
        yield from (where | {"action": action} for action in market["actions"])
        for seat in market["seats"]:
            yield from (where | {"action": action, "seat": seat["number"]} for action in seat["actions"])


def check_prices(rows):
    by_period = defaultdict(list)
    for row in rows:
        by_period[row["market"], row["period"]].append(row)
    for period in by_period.values():
        assert [row["seat"] for row in period] == list(range(1, len(period) + 1))
        given, first = [row["forecast"] for row in period if row["forecast"]], period[0]
        assert first["n_forecasts"] == len(given)
        if given:
            price = LAWS[first["market_kind"]](sum(given) / len(given)) + first["shock"]
            assert first["price"] == pytest.approx(price, abs=0.00501)


def check_pay(run, rows):
    earned = defaultdict(float)
    for row in rows:
        if row["seat_kind"] == "human" and row["forecast"]:
            earned[row["market"], row["seat"]] += max(
                1300 - 1300 / 49 * (row["price"] - row["forecast"]) ** 2, 0
            )
    for owed in payments(run):
        points = earned.pop((owed.market, owed.seat), 0.0)
        assert owed.points == pytest.approx(points)
        assert owed.total == owed.show_up_fee + Decimal(math.ceil(round(points / 26, 6))) / 100
    assert not earned


def check_progress(market, shown):
    """The console gives a reason, and there is one."""
    if market.ended:
        assert not any(person.outcome is None for person in market.people)
        return
    assert shown["waits_for"]
    if market.period and not market.pause:
        done = history.answered(market)
        awaited = [
            seat for seat in market.seats if seat.number not in done and not seat.is_vacant(market.period)
        ]
        assert awaited
        assert market.due_at or not any(seat.has_person(market.period) for seat in awaited)
        for seat in market.seats:
            if seat.has_person(market.period + 1) and seat.person.ready:
                page = seat.person.place.page_name, seat.person.place.round_number
                assert page == ("Forecast" if seat in awaited else "Wait", market.period)
    elif not (market.period or market.pause or market.run.study.session.unattended):
        assert market.free_seats or not all(person.ready for person in market.people)


def bring_to_an_end(room):
    """From any state, the experimenter can get everybody to an end page."""
    room.act("resume")
    for index in range(4):
        room.intervene("end", index=index)
    with room.stored() as run:
        lingering = [person.number for person in run.people if person.awaits_seat]
    for number in lingering:
        room.act("release", person=number)
    room.play_out([person for person in room.visitors if person.load().name not in ("Join", "Consent")])


@pytest.mark.parametrize("seating", ["draw", "arrival"])
@pytest.mark.parametrize(("seed", "steps"), [(0, 40), pytest.param(2, 250, marks=pytest.mark.slow)])
def test_the_session_stays_true_after_every_step(tmp_path, database_url, seating, seed, steps):
    treatments = [
        {"name": "people", "seats": [people(3)], "market": {"kind": "negative"}},
        {"name": "mixed", "seats": [people(3), rules(count=1)], "standin": {"kind": "rule", "rule": "naive"}},
    ]
    limits = {"max_wait_seconds": 60, "max_idle_seconds": 40} if seating == "arrival" else {}
    settings = {
        "intro": True,
        "quiz": False,
        "seating": seating,
        "timeout_seconds": 10,
        "show_up_fee": 5,
    } | limits
    study = live_study(
        tmp_path, treatments=treatments, replications=2, periods=12, seed=seed, session=settings
    )
    with Room(tmp_path, study, database_url) as room:
        session = Session(room, seed)
        weights = {
            session.join: 10,
            session.turn_page: 10,
            session.all_turn_pages: 20,
            session.send_an_old_form_to_the_page_of_now: 5,
            session.lose_or_find_connection: 8,
            session.wait: 10,
            session.play_bots: 12,
            session.click: 24,
            session.restart: 1,
        }
        for step in [session.join] * 9 + session.luck.choices([*weights], [*weights.values()], k=steps):
            step()
            session.check()
        happened = Counter(row["status"] for row in room.decisions())
        happened.update(row["action"] for row in room.table("interventions.csv"))
        print(happened)
        assert steps < 100 or {"ok", "timeout", "skip", "pause", "resume", "dismiss", "restart"} <= set(
            happened
        )
        bring_to_an_end(room)
        session.check()
