"""A market's way through its periods: open one, collect the answers, settle, open the next.

The market decides which page each person is on, so a closed browser holds nothing up. Nothing here commits:
an answer and all that follows from it are stored together or not at all.
"""

from collections.abc import Sequence

from sqlalchemy import text
from sqlalchemy.orm import Session

from ltf_market.errors import EconomyError
from ltf_market.settlement import Answer, Settlement, past_of, settle, stop_reason
from otree_project.database import history, log
from otree_project.database.tables import LiveMarket, LiveSeat
from otree_project.market import ending, navigation, otree_rows, signals, timing

HALTED = ("experimenter", "economy")
"""The pauses in which no period is settled. The other two only stop the countdown."""

_UNANSWERED = """(s.left_in IS NULL OR s.left_in > m.period OR s.handed_over)
    AND NOT EXISTS (SELECT 1 FROM ltflab_decision d WHERE d.seat_id = s.id AND d.period = m.period)"""
_SEATS = "ltflab_seat s JOIN ltflab_market m ON m.id = s.market_id"
_ONE_AWAITED = text(f"SELECT s.id FROM {_SEATS} WHERE m.id = :market AND {_UNANSWERED} LIMIT 1")
_BOTS_AWAITED = text(
    f"""SELECT m.name, s.number, m.period FROM {_SEATS} WHERE m.period > 0 AND NOT m.ended AND {_UNANSWERED}
    AND (NOT s.for_person OR s.left_in <= m.period) ORDER BY s.id"""
)


def start(market: LiveMarket) -> None:
    try:
        _try_news(market, [])
    except EconomyError as error:
        _fail(market, error)
        return
    market.formed = True
    _open(market, 1)
    carry_on(market)


def awaited(market: LiveMarket) -> list[LiveSeat]:
    """The seats from which the open period lacks an answer."""
    if not market.is_running:
        return []
    done = history.answered(market)
    return [seat for seat in market.seats if seat.number not in done and not seat.is_vacant(market.period)]


def awaited_turns(db: Session) -> list[tuple[str, int, int]]:
    """The market, seat and period of every bot that has yet to answer."""
    db.flush()
    return [(market, seat, period) for market, seat, period in db.execute(_BOTS_AWAITED).fetchall()]


def answer(seat: LiveSeat, period: int, given: Answer) -> bool:
    """Take a seat's answer, unless it is for another period than the open one, or is the seat's second."""
    market = seat.market
    if market.ended or not period == market.period > 0 or seat.is_vacant(period):
        return False
    if history.has_answered(seat, period):
        return False
    note(seat, given)
    if market.pause == "silent" and given.forecasts:
        resume(market, "a forecast arrived")
    else:
        carry_on(market)
    return True


def note(seat: LiveSeat, given: Answer) -> None:
    """Store an answer that is awaited."""
    history.store_answer(seat, seat.market.period, given)
    follow(seat, "Wait")


def follow(seat: LiveSeat, page: str) -> None:
    """To this page of the open period, unless the person is not there yet or has left."""
    if seat.person and seat.person.ready and seat.left_in is None:
        navigation.to_page(seat.person, page, seat.market.period)


def carry_on(market: LiveMarket) -> None:
    """Close the open period if it waits for nobody."""
    if not market.is_running or market.pause in HALTED:
        return
    if history.execute(market, _ONE_AWAITED, market=market.id).first():
        return
    held_until = market.opened_at + market.run.study.session.min_period_seconds
    if market.plan.treatment.has_people and timing.now() < held_until:
        market.due_at = held_until
    else:
        _close(market)


def pause(market: LiveMarket, reason: str) -> None:
    """Forecasts are still taken, so that none that is on its way is lost."""
    market.pause = reason
    rearm(market)


def resume(market: LiveMarket, by_itself: str = "") -> None:
    if by_itself:
        log.record(market, "resume", by_itself)
    market.pause = market.problem = None
    rearm(market)


def rearm(market: LiveMarket) -> None:
    """People have their full time again, unless the market is paused."""
    signals.changed(market.people)
    if market.is_running:
        market.due_at = timing.full_time(market)
        market.opened_at = min(market.opened_at, timing.now())  # the clock may have been set back meanwhile
        carry_on(market)


def _open(market: LiveMarket, period: int) -> None:
    market.period, market.opened_at, market.due_at = period, timing.now(), timing.full_time(market)
    for seat in market.seats:
        follow(seat, "Forecast")
    if not all(seat.has_person(period) for seat in market.seats):
        signals.wake_worker()


def _close(market: LiveMarket) -> None:
    try:
        known = _settle(market)
    except EconomyError as error:
        _fail(market, error)
        return
    ending.update_leavers(market)
    if market.period == market.plan.periods:
        ending.end(market, stop_reason(known))
    elif reason := stop_reason(known) or ending.why_deserted(market, market.period + 1):
        ending.end(market, reason)
    else:
        _open(market, market.period + 1)


def _settle(market: LiveMarket) -> list[Settlement]:
    """Returns every settlement so far. If the economy fails, nothing has changed."""
    known, answers = history.settlements(market), history.answers_in(market, market.period)
    vacant = [seat for seat in market.seats if seat.number not in answers]
    answers |= {seat.number: Answer(None, "skipped") for seat in vacant}
    known.append(settle(market.plan, known, [answers[seat.number].forecasts for seat in market.seats]))
    _try_news(market, known)
    for seat in vacant:
        history.store_answer(seat, market.period, answers[seat.number])
    history.store_settlement(market, market.period, known[-1])
    otree_rows.copy_period(market, known[-1], answers)
    return known


def _try_news(market: LiveMarket, known: Sequence[Settlement]) -> None:
    """A period opens only if every seat's news can be told, so that no page fails for it."""
    plan = market.plan
    if plan.outline.has_news and len(known) < plan.periods:
        past = past_of(plan, known)
        for seat in market.seats:
            plan.economy.news(seat.number, past)


def _fail(market: LiveMarket, error: EconomyError) -> None:
    """With nobody watching, nobody could end the pause."""
    market.problem = str(error).replace("\0", "")
    log.record(market, "economy_failed", market.problem)
    if market.run.study.session.unattended or not market.people:
        ending.end(market, market.problem)
    else:
        pause(market, "economy")
