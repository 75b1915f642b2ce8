"""For `otree test`."""

from collections.abc import Iterator

from otree.api import Bot

from otree_project.intro import Consent
from otree_project.market.tests import person_of


class PlayerBot(Bot):
    def play_round(self) -> Iterator[object]:
        person = person_of(self)
        if person and person.run.study.session.intro:
            yield Consent, {"consent": "yes"}
