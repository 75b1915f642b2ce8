"""What the experimenter can do. Each action names the state that it was meant for, and happens once."""

from sqlalchemy.orm import object_session

from ltf_market.errors import LtflabError
from ltf_market.settlement import Answer
from otree_project.database import history, log
from otree_project.database.tables import Intervention, LiveMarket, LiveSeat, Person, Run
from otree_project.market import ending, navigation, periods, signals
from otree_project.seating import forming, joining, people, seats

ENDED_BY_EXPERIMENTER = "the experimenter ended it"

# A quick market would move on before anybody could pause it, and a dismissal means the same a period later.
_OF_ONE_PERIOD = ("skip", "start", "start_short", "complete")

_MOVED_ON = "The market moved on before that click arrived, so nothing was changed."
_NOT_NOW = "That no longer applies, so nothing was changed."
_NOT_TOLD = (
    "The participants were not told that a bot may take over a seat, so none can. Skip or dismiss the person "
    "instead."
)


def possible_for_run(run: Run) -> list[str]:
    if all(market.ended for market in run.markets):
        return []
    return ["form"] * bool(forming.options(run)) + ["resume" if run.paused else "pause"]


def possible_for_market(market: LiveMarket) -> list[str]:
    if market.ended or not (market.formed or market.people):
        return []
    allowed = {
        "pause": market.pause not in periods.HALTED,
        "resume": market.pause not in (None, "disconnected"),
        "end": True,
    }
    if market.is_filling and not market.pause:
        seated = len(market.people)
        allowed = {
            "start": not market.free_seats,
            "start_short": seats.can_reshape(market, seated, bots=False),
            "complete": seats.can_reshape(market, seated, bots=True),
        } | allowed
    return [action for action in allowed if allowed[action]]


def possible_for_seat(seat: LiveSeat, answered: bool | None = None) -> list[str]:
    """`answered` saves a query where the caller knows it."""
    market = seat.market
    if answered is None:
        answered = history.has_answered(seat, market.period)
    awaited = market.is_running and not seat.is_vacant(market.period)
    actions = ["skip"] if awaited and not answered else []
    if seat.person and seat.left_in is None and not market.ended:
        actions += ["hand_over", "dismiss"] if market.period and market.plan.standin else ["dismiss"]
    return actions


def possible_for_person(person: Person) -> list[str]:
    actions = ["allow_move", "refuse_move"] if person.wants_move else []
    if person.awaits_seat:
        actions.append("release")
    if person.outcome == "surplus" and any(each.free_seats for each in forming.unstarted(person.run)):
        actions.append("recall")
    if person.has_tasks_left:
        actions.append("end_tasks")
    return actions


def intervene(
    run: Run,
    action: str,
    *,
    click: str,
    market: str | None = None,
    person: int | None = None,
    seat: int | None = None,
    period: int | None = None,
    rest: str | None = None,
    waiting: int | None = None,
) -> None:
    """`period`, `waiting` and a seat's `person` are as the console showed. A known `click` does nothing."""
    if not (isinstance(click, str) and 0 < len(click) <= 100 and click.isprintable()):
        raise LtflabError("An action needs a `click`: an ID of up to 100 characters, used for it alone.")
    if object_session(run).query(Intervention).filter_by(run_id=run.id, click=click).first():
        return
    if market is None and person is not None:
        _on_person(_numbered(run.people, person), action, click)
    elif market is None:
        _on_run(run, action, click, rest, waiting)
    else:
        named = next((each for each in run.markets if each.name == market), None)
        if (
            named is None
            or not isinstance(period, int)
            or (action in _OF_ONE_PERIOD and named.period != period)
        ):
            raise LtflabError(_MOVED_ON)
        if seat is None:
            _on_market(named, action, click)
        else:
            _on_seat(_numbered(named.seats, seat), action, click, person)


def _numbered(rows: list[Person] | list[LiveSeat], number: int) -> Person | LiveSeat:
    for row in rows:
        if row.number == number:
            return row
    raise LtflabError(_NOT_NOW)


def _allow(action: str, possible: list[str]) -> None:
    if action not in possible:
        raise LtflabError(_NOT_NOW)


def _on_run(run: Run, action: str, click: str, rest: str | None, waiting: int | None) -> None:
    _allow(action, possible_for_run(run))
    if action == "form":
        chosen = [each for each in forming.options(run) if (each.rest, each.waiting) == (rest, waiting)]
        if not chosen:
            raise LtflabError("The number of people has changed, so nothing was formed. Please look again.")
        log.record(run, action, f"waiting: {waiting}; released: {chosen[0].released}; rest: {rest}", click)
        forming.form(run, chosen[0].rest)
        return
    log.record(run, action, click=click)
    run.paused = action == "pause"
    for market in run.markets:
        if run.paused and not market.ended and market.pause != "economy":
            periods.pause(market, "experimenter")
        elif market.pause == "experimenter":
            periods.resume(market)
    forming.advance(run)


def _on_market(market: LiveMarket, action: str, click: str) -> None:
    _allow(action, possible_for_market(market))
    reshapes = action in ("start_short", "complete")
    log.record(market, action, f"{len(market.free_seats)} seats had no person" if reshapes else "", click)
    if reshapes:
        seats.reshape(market, bots=action == "complete")
    elif action == "start":
        periods.start(market)
    elif action == "pause":
        periods.pause(market, "experimenter")
    elif action == "resume":
        periods.resume(market)
    else:
        ending.end(market, market.problem or ENDED_BY_EXPERIMENTER)
    forming.advance(market.run)


def _on_seat(seat: LiveSeat, action: str, click: str, person: int | None) -> None:
    if person is not None and not (seat.person and seat.person.number == person):
        raise LtflabError("Somebody else has that seat by now, so nothing was changed.")
    if action == "hand_over" and not seat.market.plan.standin:
        raise LtflabError(_NOT_TOLD)
    _allow(action, possible_for_seat(seat))
    log.record(seat, action, click=click)
    if action == "skip":
        periods.answer(seat, seat.market.period, Answer(None, "skipped"))
    else:
        people.leave(seat.person, "dismissed", to_standin=action == "hand_over")


def _on_person(person: Person, action: str, click: str) -> None:
    _allow(action, possible_for_person(person))
    if action == "recall":
        people.queue_up(person)  # first, so that the record has their new seat
    log.record(person.seat or person.run, action, click=click)
    if action == "release":
        people.leave(person, "released")
    elif action == "end_tasks":
        navigation.past_apps_after(person)
    elif action == "allow_move":
        signals.changed([person])  # the old computer then finds its link dead
        joining.move(person, person.wanted_by)
    elif action == "refuse_move":
        person.wanted_by = None
