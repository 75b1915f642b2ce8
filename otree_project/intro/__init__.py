"""Before a person has a seat: the consent form and the lobby."""

from typing import Any

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession
from starlette.responses import Response

from otree_project import screens
from otree_project.market import ending
from otree_project.market.pages import PersonPage
from otree_project.seating import people

doc = "Consent, and the wait for a seat."


class C(BaseConstants):
    NAME_IN_URL = "intro"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Consent(PersonPage):
    def respond(self, form: Any) -> Response | None:
        choice = form and form.get("consent")
        # A form that was shown in time has promised the show-up fee, however late its answer comes.
        answered = self.study.session.intro and choice in ("yes", "no")
        if not answered and self.study.session.unattended and not people.admits_people(self.person.run):
            ending.send_off(self.person, "too_late")
        elif answered or not self.study.session.intro:
            people.consent(self.person, given=choice != "no")
        else:
            plans = [plan for plan in self.study.plans() if plan.treatment.has_people]
            return self.sent(screens.consent(self.study, plans))
        return None


class Lobby(PersonPage):
    show = PersonPage.lobby


page_sequence = [Consent, Lobby]
