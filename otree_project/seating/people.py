"""A person's way from the consent form to their market, and out of it before its end."""

from otree_project.database import history
from otree_project.database.tables import Person, Run
from otree_project.market import ending, navigation, periods, signals, timing
from otree_project.seating import forming, seats


def admits_people(run: Run) -> bool:
    """Online, until the last market has started. A lab also pays those who come after the draw."""
    if run.study.session.unattended:
        return any(market.is_filling for market in run.markets)
    return any(not market.ended and market.plan.treatment.has_people for market in run.markets)


def consent(person: Person, *, given: bool) -> None:
    person.consent = given
    if not given:
        leave(person, "declined")
    elif person.seat:  # format 1 seated people before they came
        seats.take(person, person.seat)
        if person.ready:
            become_ready(person)
    else:
        queue_up(person)


def queue_up(person: Person) -> None:
    person.outcome, person.waiting_since = None, timing.now()
    navigation.to_lobby(person)
    forming.advance(person.run)


def become_ready(person: Person) -> None:
    """They have finished the instructions."""
    seat = person.seat
    if not person.ready:
        seats.mark_ready(person)
    if seat.market.period:
        periods.follow(seat, "Wait" if history.has_answered(seat, seat.market.period) else "Forecast")
    else:
        forming.advance(person.run)


def wait_ends_at(person: Person) -> float | None:
    """When they are released if their market has not started by then."""
    limit = person.run.study.session.max_wait_seconds
    if limit is None or person.waiting_since is None or (person.seat and person.seat.market.period):
        return None
    return person.waiting_since + limit - person.waited


def leave(person: Person, outcome: str, *, to_standin: bool = False) -> None:
    """Before the start, their seat is free for the next person. After it, their forecasts stand."""
    withdraw(person, outcome, to_standin=to_standin)
    if person.seat:
        periods.carry_on(person.seat.market)
    else:
        forming.advance(person.run)


def withdraw(person: Person, outcome: str, *, to_standin: bool = False) -> None:
    """The first half of `leave`, for several people at once."""
    seat = person.seat
    if seat and seat.market.period:
        period = seat.market.period
        seat.left_in, seat.handed_over = period + history.has_answered(seat, period), to_standin
        signals.wake_worker()
    else:
        person.seat = None
    ending.send_off(person, outcome)
