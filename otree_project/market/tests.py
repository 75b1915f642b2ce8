"""For `otree test`. People go through the pages, other seats answer directly, and each price is checked."""

from collections.abc import Iterator
from typing import Any

from otree.api import Bot, SubmissionMustFail, expect

from ltf_market.settlement import Answer, settle
from otree_project import screens
from otree_project.database import history
from otree_project.database.stored import person_with_code
from otree_project.database.tables import LiveMarket, LiveSeat
from otree_project.market import periods
from otree_project.market.models import C
from otree_project.market.pages import Forecast, Instructions, Quiz, Result
from otree_project.market.signals import database


def person_of(bot: Bot) -> Any:
    """None for a bot's seat. Ask again after each page: the rows go stale while the others play."""
    database().expire_all()
    return person_with_code(database(), bot.participant.code)


class PlayerBot(Bot):
    def play_round(self) -> Iterator[object]:
        period, person = self.round_number, person_of(self)
        if person is None:
            market = database().query(LiveSeat).filter_by(bot_place_id=self.participant.id).one().market
            if not market.plan.treatment.has_people:
                _answer_for_bots(market, period)
            return
        study, plan, number = person.run.study, person.seat.market.plan, person.seat.number
        if period == 1 and study.session.intro:
            expect(f"Your market has {len(plan.seats)} advisors", "in", self.html)
            yield Instructions
            right = screens.right_answers(study, plan)
            yield SubmissionMustFail(Quiz, right | {"points": 0})
            yield Quiz, right
            expect(person_of(self).quiz_mistakes, 1)
        if period <= plan.periods:
            yield from self._forecast(period, number)
        if period == C.NUM_ROUNDS:
            yield Result

    def _forecast(self, period: int, number: int) -> Iterator[object]:
        expect(f'data-period="{period}"', "in", self.html)
        for typed in ("", "1,000", "inf", "nan", "-3", "101") if period == 1 else ():
            yield SubmissionMustFail(Forecast, {"period": period, "forecast": typed})
            expect('aria-invalid="true"', "in", self.html)
        _answer_for_bots(person_of(self).seat.market, period)
        yield Forecast, {"period": period, "forecast": f"{50 + number},5"}
        market = person_of(self).seat.market
        forecasts = [(50.5 + seat.number,) for seat in market.seats]
        expected = settle(market.plan, history.settlements(market)[: period - 1], forecasts)
        expect(self.player.forecast, 50.5 + number)
        expect(self.group.price, expected.values["price"])


def _answer_for_bots(market: LiveMarket, period: int) -> None:
    for seat in market.seats:
        if not seat.for_person:
            periods.answer(seat, period, Answer((50.5 + seat.number,)))
    database().commit()
