"""The end of a market, and of a person's part in it."""

from decimal import Decimal

from otree_project.database import history
from otree_project.database.payments import payment_of
from otree_project.database.tables import LiveMarket, LiveSeat, Person
from otree_project.market import navigation, presence, signals

_MISSED_TO_BE_GONE = 3


def end(market: LiveMarket, reason: str | None) -> None:
    """`reason` says why it did not play all of its periods."""
    market.ended, market.stop_reason, market.due_at, market.pause = True, reason, None, None
    market.formed = market.period > 0
    for person in market.people:
        if market.period:
            send_off(person, "finished" if _stayed(person.seat) else "dropped")
        else:
            person.seat = None
            send_off(person, "released")
    update_leavers(market)
    signals.wake_worker()


def why_deserted(market: LiveMarket, period: int) -> str | None:
    """In a lab, bots play on without people until the experimenter ends the market."""
    if all(seat.is_vacant(period) for seat in market.seats):
        return "every seat was empty"
    if market.run.study.session.unattended and market.plan.treatment.has_people and not market.people:
        return "every person had left"
    return None


def send_off(person: Person, outcome: str) -> None:
    person.outcome, person.waiting_since, person.wanted_by = outcome, None, None
    _credit(person)
    navigation.to_exit(person)


def update_leavers(market: LiveMarket) -> None:
    """A forecast that a person gave before leaving earns its points when its outcome is known."""
    horizon = max(variable.horizon for variable in market.plan.outline.variables)
    for seat in market.seats:
        if seat.person and seat.left_in is not None and seat.left_in + horizon > market.period:
            _credit(seat.person)
            signals.changed([seat.person])


def _credit(person: Person) -> None:
    """So that oTree's own `participant.payoff` is the whole of what a person earned."""
    if person.seat:
        owed = payment_of(person)
        person.place.payoff = str(owed.other_earnings + owed.earnings.quantize(Decimal("0.01")))
        person.credited = str(Decimal(person.place.payoff) - owed.other_earnings)


def _stayed(seat: LiveSeat) -> bool:
    """Somebody who never forecast, or who fell silent and is gone, has not finished."""
    statuses = history.own_past(seat).statuses
    if not seat.person.ready or (statuses and "ok" not in statuses):
        return False
    silent = len(statuses) > _MISSED_TO_BE_GONE and "ok" not in statuses[-_MISSED_TO_BE_GONE:]
    return not (silent and presence.is_gone(seat.person.code))
