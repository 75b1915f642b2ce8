"""After the market: the questionnaire, and the end page of every way out. No page here waits."""

from collections.abc import Iterator, Sequence
from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession
from starlette.responses import Response

from otree_project import screens
from otree_project.database import results, stored
from otree_project.database.payments import payment_of
from otree_project.market import navigation, signals
from otree_project.market.pages import PersonPage
from otree_project.screens.leaving import Debriefing

doc = "Questionnaire, debriefing and payment."

_LINKS = {
    "finished": "completion_url",
    "declined": "no_consent_url",
    "released": "released_url",
    "surplus": "released_url",
    "dropped": "dropped_url",
    "dismissed": "dropped_url",
    "too_late": "too_late_url",
}


class C(BaseConstants):
    NAME_IN_URL = "payment"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


def custom_export_payments(players: list[Player]) -> Iterator[Sequence[object]]:
    return _export(players, results.PAYMENTS)


def custom_export_questionnaire(players: list[Player]) -> Iterator[Sequence[object]]:
    return _export(players, results.QUESTIONNAIRE)


def _export(players: list[Player], name: str) -> Iterator[Sequence[object]]:
    sessions = {player.session_id for player in players}
    tables = [
        results.tables(run)[name] for run in stored.runs(signals.database()) if run.session_id in sessions
    ]
    yield tables[0].columns if tables else ()
    for table in tables:
        yield from table.rows


class Questionnaire(PersonPage):
    def show(self, refused: Any = None) -> Response | None:
        if self.person.played and screens.has_questionnaire(self.study):
            return self.sent(screens.questionnaire(self.study, self.market.plan, refused))
        self._finish()
        return None

    def take(self, form: Any) -> Response | None:
        answers = screens.read_answers(self.study, self.market.plan, form)
        if answers is None:
            return self.show(form)
        self.person.answers = answers
        self._finish()
        return None

    def _finish(self) -> None:
        self.person.wanted_by = None  # they got here without the other computer
        navigation.to_next_page(self.person)


class Payment(PersonPage):
    def show(self) -> Response:
        person, owed = self.person, payment_of(self.person)
        amounts = (owed.points, owed.earnings, owed.show_up_fee, owed.total, owed.other_earnings)
        receipt = screens.Receipt(person.name, *amounts, awaits_points=not owed.final)
        outcome = "absent" if owed.attendance == "absent" else person.outcome
        url = getattr(self.study.session, _LINKS[outcome]) if outcome in _LINKS else None
        paid = receipt if owed.total or person.played else None
        return self.sent(screens.end(self.study, outcome, paid, url, self._debriefing()))

    def _debriefing(self) -> Debriefing | None:
        if not self.person.played:
            return None
        others = [seat for seat in self.market.seats if seat.handed_over and seat is not self.seat]
        replaced = sum(seat.left_in <= self.market.period for seat in others)
        last = self.market.period if self.market.ended else self.market.plan.periods
        own = self.seat.handed_over and self.seat.left_in <= last
        return screens.debriefing(self.study, self.market.plan, replaced, own_seat=own)


page_sequence = [Questionnaire, Payment]
