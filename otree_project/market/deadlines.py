"""What happens when time passes: timeouts, pauses of deserted markets, and the limits on waiting."""

from collections import defaultdict

from sqlalchemy import text
from sqlalchemy.orm import Session

from ltf_market.settlement import EMPTY_PERIODS_TO_STOP, Answer
from otree_project.database import history, log
from otree_project.database.tables import LiveMarket, LiveSeat, Person, Run
from otree_project.internals.tables import Place
from otree_project.market import ending, navigation, periods, presence, timing
from otree_project.seating import forming, people

GONE_SECONDS = 60.0
"""Online, a person whose browser is silent for this long before the start loses their seat."""

_NO_BOT = "a bot gave no answer for max_wait_seconds"
_IDLE = "on one page for max_idle_seconds"
_PEOPLE = text(
    """SELECT m.id, m.pause, p.ready, c.code FROM ltflab_market m JOIN ltflab_seat s ON s.market_id = m.id
    JOIN ltflab_person p ON p.id = s.person_id JOIN otree_participant c ON c.id = p.place_id
    WHERE m.period > 0 AND NOT m.ended AND (s.left_in IS NULL OR m.pause IS NOT NULL)"""
)

_on_page_since: dict[str, tuple[int, float]] = {}  # by participant code: the page's index, and since when
_bots_awaited_since: dict[tuple[str, int], float] = {}  # by the market's name and the period


def time_up(market: LiveMarket) -> None:
    """`due_at` has passed. Bots never time out: a provider's outage is not a model's answer."""
    late = [seat for seat in periods.awaited(market) if seat.has_person(market.period)]
    if late and not _is_reachable(market):
        return
    market.due_at = None
    if late and _would_fall_silent(market):
        log.record(market, "pause", f"nobody gave a forecast in {EMPTY_PERIODS_TO_STOP} periods in a row")
        periods.pause(market, "silent")
        return
    for seat in late:
        periods.note(seat, Answer(None, "timeout"))
        _drop_if_absent(seat)
    periods.carry_on(market)


def unsure_of_connection(db: Session) -> list[LiveMarket]:
    """The running markets that are paused or may have to be. Asked every second, so it loads little."""
    well: dict[int, bool] = defaultdict(bool)
    for market, pause, ready, code in db.execute(_PEOPLE).fetchall():
        well[market] |= pause is None and bool(ready) and presence.is_connected(code)
    return [db.query(LiveMarket).get(market) for market in well if not well[market]]


def mind_connections(market: LiveMarket) -> None:
    """A running market waits while none of its people is connected, online only as long as they would."""
    settings, present = market.run.study.session, market.people
    playing = [person.code for person in present if person.ready]
    if market.pause is None and present and all(map(presence.is_gone, playing)):
        log.record(market, "pause", "none of its people was connected")
        periods.pause(market, "disconnected")
    elif market.pause == "disconnected":
        if not present or any(map(presence.is_connected, playing)):
            periods.resume(market, "a person was connected again" if present else "its people had left")
        elif settings.unattended and all(
            presence.is_gone(each.code, settings.max_wait_seconds) for each in present
        ):
            for person in present:
                _drop(person, "not connected for max_wait_seconds")
            ending.end(market, "every person had left")


def mind_bots(db: Session) -> None:
    """Online, nobody is there to skip a bot whose provider is down, so its market ends in time."""
    awaited = {(market, period) for market, _, period in periods.awaited_turns(db)}
    for turn in _bots_awaited_since.keys() - awaited:
        del _bots_awaited_since[turn]
    for name, period in sorted(awaited):
        waited = timing.now() - _bots_awaited_since.setdefault((name, period), timing.now())
        if waited < presence.SILENT_SECONDS:  # nearly always, so no market need be loaded
            continue
        market = db.query(LiveMarket).filter_by(name=name).one()
        settings = market.run.study.session
        if market.pause or not (settings.unattended and market.people):
            _bots_awaited_since[name, period] = timing.now()
        elif waited > settings.max_wait_seconds:
            log.record(market, "end", _NO_BOT)
            ending.end(market, _NO_BOT)


def mind_lobby(run: Run) -> None:
    """Release those who have waited long enough, and free the seats of those who hold others up."""
    seated = [person for market in forming.occupied(run) for person in market.people]
    for person in (*seated, *forming.waiting(run)):
        if (limit := people.wait_ends_at(person)) and limit <= timing.now():
            log.record(person.seat or run, "release", "waited for max_wait_seconds")
            people.withdraw(person, "released")
        elif reason := _why_absent(person):
            _drop(person, reason)
    forming.advance(run)


def mind_tasks(db: Session) -> None:
    """Somebody who walks away from the apps after the market would otherwise never have their final pay."""
    on_their_way = Person.outcome.isnot(None) & (Place.page_index < Place.last_page_index - 1)
    for person in db.query(Person).join(Person.place).filter(on_their_way):
        limit = person.run.study.session.max_idle_seconds
        if limit and person.has_tasks_left and _seconds_on_page(person) > limit:
            log.record(person.seat, "end_tasks", _IDLE)
            navigation.past_apps_after(person)


def start_afresh() -> None:
    """The time that the server was away counts against nobody."""
    _on_page_since.clear()
    _bots_awaited_since.clear()
    presence.listen_afresh()


def _is_reachable(market: LiveMarket) -> bool:
    """Whether anybody was heard after the countdown ended. If not, the network may be what failed."""
    seconds = timing.now() - market.due_at + timing.GRACE_SECONDS
    playing = [person.code for person in market.people if person.ready]
    if any(presence.heard_within(code, seconds) for code in playing):
        return True
    for code in playing:
        presence.tell(code, {})
    return False


def _would_fall_silent(market: LiveMarket) -> bool:
    """Whether one more empty period would end a market that, in a lab, only the experimenter may end."""
    if market.run.study.session.unattended or market.period == market.plan.periods:
        return False
    before = history.settlements(market)[1 - EMPTY_PERIODS_TO_STOP :]
    if len(before) < EMPTY_PERIODS_TO_STOP - 1 or any(each.n_forecasts for each in before):
        return False
    return not any(each.forecasts for each in history.answers_in(market, market.period).values())


def _drop_if_absent(seat: LiveSeat) -> None:
    market = seat.market
    limit, is_last = market.run.study.session.drop_after_timeouts, market.period == market.plan.periods
    if is_last and not presence.is_gone(seat.person.code):
        return  # they are there at the end, and hold nobody up any more
    if limit and history.own_past(seat).statuses[-limit:] == ["timeout"] * limit:
        replaceable = market.plan.standin is not None and not is_last
        _drop(seat.person, f"{limit} timeouts in a row", to_standin=replaceable)


def _drop(person: Person, reason: str, *, to_standin: bool = False) -> None:
    log.record(person.seat or person.run, "hand_over" if to_standin else "drop", reason)
    people.withdraw(person, "dropped", to_standin=to_standin)


def _why_absent(person: Person) -> str | None:
    settings, place = person.run.study.session, person.place
    if settings.max_idle_seconds is None or not person.consent:
        return None
    patience = max(min(GONE_SECONDS, settings.max_idle_seconds), presence.SILENT_SECONDS)
    if (
        settings.unattended
        and not navigation.is_in_apps_before(place)
        and presence.is_gone(place.code, patience)
    ):
        return "not connected before the start"
    if person.ready or not person.seat:
        return None
    return _IDLE if _seconds_on_page(person) > settings.max_idle_seconds else None


def _seconds_on_page(person: Person) -> float:
    page, since = _on_page_since.get(person.code, (None, 0.0))
    if page == person.place.page_index:
        return timing.now() - since
    _on_page_since[person.code] = person.place.page_index, timing.now()
    return 0.0
