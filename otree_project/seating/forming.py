"""Forming markets from the people who wait: by a draw, or one market at a time as they arrive."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy.orm import object_session

from otree_project.database import log
from otree_project.database.tables import LiveMarket, LiveSeat, Person, Run
from otree_project.market import ending, periods, presence
from otree_project.seating import draw, seats

NOT_FORMED = "too few people came"
RESTS = ("release", "bots", "short")
"""What can become of the people who fill no complete market."""


class Option(NamedTuple):
    """What Form markets would do."""

    rest: str
    waiting: int
    released: int
    markets: list[tuple[int, str, int, int]]  # number, treatment, people, bots in people's seats


def unstarted(run: Run) -> list[LiveMarket]:
    """In the order in which they are filled."""
    markets = (run.markets[number - 1] for number in draw.market_order(run.study))
    return [market for market in markets if market.is_filling]


def waiting(run: Run) -> list[Person]:
    """Those without a seat, the longest waiting first."""
    unseated = Person.consent & Person.outcome.is_(None) & ~Person.seat.has()
    query = object_session(run).query(Person).filter(Person.run_id == run.id, unseated)
    return query.order_by(Person.waiting_since, Person.number).all()


def occupied(run: Run) -> list[LiveMarket]:
    """The unstarted markets that have people, found without loading the seats of all the others."""
    with_people = LiveMarket.seats.any(LiveSeat.person_id.isnot(None))
    query = object_session(run).query(LiveMarket).filter_by(run_id=run.id, period=0)
    found = set(query.filter(with_people))
    return [market for market in unstarted(run) if market in found]


def advance(run: Run) -> None:
    """Seat whoever can be seated, start what can start, and release those for whom no market is left."""
    online, queue = run.study.session.unattended, waiting(run)
    # A market that has people is filled before another is begun.
    markets = dict.fromkeys([*occupied(run), *(each for each in unstarted(run) if online or each.formed)])
    for person, seat in zip(queue, (seat for each in markets for seat in each.free_seats), strict=False):
        seats.take(person, seat)
    queue, undrawn = [person for person in queue if not person.seat], [] if online else _undrawn(run)
    if undrawn and not run.paused and len(queue) >= sum(draw.people_in(each.plan) for each in undrawn):
        log.record(run, "form", f"{len(queue)} people were enough for every market")
        form(run, "release")
        return
    begun = occupied(run)
    if online:
        _let_the_ready_go_first(begun)
    for market in unstarted(run):
        if (market.formed or market in begun) and _is_complete(market):
            periods.start(market)
    if not (unstarted(run) if online else undrawn):
        for person in queue:
            ending.send_off(person, "released" if online else "surplus")


def options(run: Run) -> list[Option]:
    people = len(waiting(run))
    found = []
    for rest in () if run.study.session.unattended else RESTS:
        if sizes := _sizes(run, people, rest):
            markets = [_preview(market, size, rest) for market, size in sizes.items()]
            found.append(Option(rest, people, people - sum(sizes.values()), markets))
    return found


def form(run: Run, rest: str) -> None:
    """The draw. It happens once: the markets that get nobody are closed."""
    queue = draw.drawn(sorted(waiting(run), key=lambda person: person.number), run.study)
    sizes = _sizes(run, len(queue), rest)
    for market in _undrawn(run):
        if market not in sizes:
            ending.end(market, NOT_FORMED)
            continue
        market.formed = True
        for seat in market.free_seats[: sizes[market]]:
            seats.take(queue.pop(), seat)
        if market.free_seats:
            seats.reshape(market, bots=rest == "bots")
    advance(run)


def _undrawn(run: Run) -> list[LiveMarket]:
    return [market for market in unstarted(run) if not market.formed]


def _sizes(run: Run, people: int, rest: str) -> dict[LiveMarket, int]:
    """How many people each market would get. Empty if `rest` is no choice with this many people."""
    markets = _undrawn(run)
    needed = [draw.people_in(market.plan) for market in markets]
    sizes = {markets[index]: needed[index] for index in draw.fullest(needed, people)}
    if rest == "release":
        return sizes
    left = people - sum(sizes.values())
    last = [
        each for each in markets if each not in sizes and seats.can_reshape(each, left, bots=rest == "bots")
    ]
    return sizes | {last[0]: left} if last else {}


def _preview(market: LiveMarket, people: int, rest: str) -> tuple[int, str, int, int]:
    missing = draw.people_in(market.plan) - people
    plan = draw.reshaped(market.planned, missing, bots=rest == "bots")
    return market.number, plan.treatment.label, people, missing if rest == "bots" else 0


def _is_complete(market: LiveMarket) -> bool:
    """Online, somebody who closed their browser while they waited would leave the market short."""
    online = market.run.study.session.unattended
    there = (person.ready and (not online or presence.is_connected(person.code)) for person in market.people)
    return not market.pause and not market.free_seats and all(there)


def _let_the_ready_go_first(markets: Sequence[LiveMarket]) -> None:
    """Markets of one treatment have the same instructions, so a slow reader need not hold up the first."""
    for key in {market.plan.treatment.key for market in markets if market.people}:
        alike = [market for market in markets if market.plan.treatment.key == key]
        theirs = [seat for market in alike for seat in market.seats if seat.for_person]
        people = [seat.person for seat in theirs if seat.person]
        people.sort(key=lambda person: not (person.ready and presence.is_connected(person.code)))
        if people != [seat.person for seat in theirs[: len(people)]]:
            for person in people:
                person.seat = None
            for seat, person in zip(theirs, people, strict=False):
                seat.person = person
