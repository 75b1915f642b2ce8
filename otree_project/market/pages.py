"""The market's pages. They show the state and pass answers on; `periods` and `seating` move people."""

from typing import Any

from otree.api import Page
from starlette.responses import Response

from ltf_market.settlement import Answer
from ltf_market.view import Views
from otree_project import screens
from otree_project.database import history
from otree_project.database.stored import latest_study, person_with_code
from otree_project.database.tables import Person
from otree_project.internals.places import LightPage, mark_as_wait_page
from otree_project.internals.tables import Place
from otree_project.market import faults, navigation, periods, presence, signals, timing
from otree_project.seating import people


class PersonPage(LightPage, Page):
    """`show` answers a visit and `take` a form. Where they return nothing, the person has been moved on."""

    person: Person

    def show(self) -> Response | None:
        raise NotImplementedError

    def take(self, form: Any) -> Response | None:
        return None

    def place_of(self, code: str) -> Place | None:
        person = person_with_code(signals.database(), code) if code.isalnum() else None
        if person is None:
            return None
        presence.heard(code)
        self.person, self.study = person, person.run.study
        self.seat = person.seat
        self.market = person.seat and person.seat.market
        return person.place

    def respond(self, form: Any) -> Response | None:
        return self.show() if form is None else self.take(form)

    def not_found(self) -> Response:
        return screens.notice(latest_study(signals.database()), "not_found").response(status=404)

    def sent(self, screen: screens.Screen, *, waiting: bool = False) -> Response:
        response = screen.response(code=self.person.code)
        return mark_as_wait_page(response) if waiting else response

    def lobby(self) -> Response:
        limit, seated = people.wait_ends_at(self.person), self.seat is not None
        left = None if limit is None else max(limit - timing.now(), 0.0)
        paused = bool(self.market.pause) if seated else self.person.run.paused
        return self.sent(screens.lobby(self.study, seated, left, paused), waiting=True)

    def known(self) -> tuple[Views, history.OwnPast]:
        """What the person knows, which for one who has left is what they knew then."""
        last = self.seat.periods_with_person
        own = history.own_past(self.seat, last)
        return history.views_after(self.seat, history.settlements(self.market)[:last], own), own

    def why_paused(self) -> str | None:
        fault = faults.latest()
        return "fault" if self.market.pause == "economy" or (fault and fault.ongoing) else self.market.pause


class Instructions(PersonPage):
    def show(self) -> Response | None:
        if not self.study.session.intro:
            people.become_ready(self.person)
            return None
        return self.sent(screens.instructions(self.study, self.market.plan))

    def take(self, form: Any) -> None:
        if screens.has_quiz(self.study):
            navigation.to_next_page(self.person)
        else:
            people.become_ready(self.person)


class Quiz(PersonPage):
    def show(self, form: Any = None) -> Response:
        return self.sent(screens.quiz(self.study, self.market.plan, form))

    def take(self, form: Any) -> Response | None:
        marks = screens.mark_quiz(self.study, self.market.plan, form)
        self.person.quiz_mistakes = (self.person.quiz_mistakes or 0) + marks.mistakes
        if not marks.passed:
            return self.show(form)
        people.become_ready(self.person)
        return None


class Ready(PersonPage):
    def show(self) -> Response | None:
        if self.person.ready and not self.market.period:
            return self.lobby()
        people.become_ready(self.person)
        return None


class Forecast(PersonPage):
    """oTree's number field would read 1,000 as 1 and a timeout as 0, so the page reads the text itself."""

    def show(self, refused: Any = None) -> Response:
        (views, own), left = self.known(), timing.seconds_left(self.market)
        plan, paused = self.market.plan, self.why_paused()
        return self.sent(screens.forecast(self.study, plan, views, own.missed, left, paused, refused))

    def take(self, form: Any) -> Response | None:
        market = self.market
        if form.get("period") != str(market.period):
            return None
        forecasts = screens.read_forecasts(market.plan, self.known()[0], form)
        if forecasts is None:
            return self.show(form)
        periods.answer(
            self.seat, market.period, Answer(forecasts, seconds=round(timing.now() - market.opened_at, 3))
        )
        return None


class Wait(PersonPage):
    def show(self) -> Response:
        (views, own), plan = self.known(), self.market.plan
        screen = screens.waiting(self.study, plan, views, own.missed, own.forecasts[-1], self.why_paused())
        return self.sent(screen, waiting=True)


class Result(PersonPage):
    def show(self) -> Response | None:
        if not self.person.played:  # in a session of format 1
            navigation.to_end(self.person.place)
            return None
        (views, own), how = self.known(), self.person.outcome
        if how == "finished" and self.market.stop_reason:
            how = "stopped"
        return self.sent(screens.result(self.study, self.market.plan, views, own.missed, how))

    def take(self, form: Any) -> None:
        navigation.to_next_page(self.person)


page_sequence = [Instructions, Quiz, Ready, Forecast, Wait, Result]
