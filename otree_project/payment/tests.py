"""For `otree test`."""

from collections.abc import Iterator

from otree.api import Bot, SubmissionMustFail, expect

from otree_project.market.tests import person_of
from otree_project.payment import Questionnaire


class PlayerBot(Bot):
    def play_round(self) -> Iterator[object]:
        if person_of(self) is None:
            return
        yield SubmissionMustFail(Questionnaire, {"age": 3})
        yield Questionnaire, {"age": 30, "strategy": "I followed a script."}
        expect("Your payment", "in", self.html)
        expect(f"{self.participant.payoff:.2f}", "in", self.html)
