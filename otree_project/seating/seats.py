"""The seats of a market that has not started: laying them out, taking one, and doing with fewer people."""

from sqlalchemy.orm import object_session

from ltf_market.record.decisions import market_id
from otree_project.database.tables import LiveMarket, LiveSeat, Person, Run
from otree_project.market import navigation, signals, timing
from otree_project.seating import draw


def take(person: Person, seat: LiveSeat) -> None:
    settings = person.run.study.session
    seat.person, person.was_seated = person, True
    _stop_waiting(person)
    navigation.past_lobby(person)
    if not (settings.intro or navigation.is_in_apps_before(person.place)):
        mark_ready(person)


def mark_ready(person: Person) -> None:
    person.ready, person.waiting_since = True, timing.now()
    navigation.to_page(person, "Ready")


def can_reshape(market: LiveMarket, people: int, *, bots: bool) -> bool:
    """Whether the market can start with this many people."""
    free = draw.people_in(market.plan) - people
    missing = market.missing_people + free
    return free > 0 and (
        draw.can_be_reshaped(market.planned, missing, bots=bots)
        and (not bots or len(_unused_places(market.run)) >= missing)
    )


def reshape(market: LiveMarket, *, bots: bool) -> None:
    """Give the free seats to bots, or take them away. Whoever has read of another market reads again."""
    people, bot_places = market.people, [seat.bot_place_id for seat in market.seats if not seat.for_person]
    market.missing_people, market.filled_with_bots = draw.people_in(market.planned) - len(people), bots
    plan = draw.reshaped(market.planned, market.missing_people, bots=bots)
    market.name, market.formed = market_id(market.run.name, plan), True
    for person in people:
        person.seat = None
    while len(bot_places) < len(plan.seats) - len(people):
        bot_places.append(_give_to_bot(_unused_places(market.run)[-1]))
    lay_out(market, bot_places)
    object_session(market).flush()
    for seat, person in zip(market.free_seats, people, strict=True):
        seat.person = person
        if market.run.study.session.intro and person.place.page_index >= navigation.index_of(
            person.place, "Instructions"
        ):
            person.ready = False
            _stop_waiting(person)
            navigation.to_page(person, "Instructions")
    signals.changed(people)


def lay_out(market: LiveMarket, bot_places: list[int]) -> None:
    """Takes what it needs from `bot_places`."""
    market.seats = [
        LiveSeat(number=number, for_person=True, handed_over=False)
        if seat.kind == "human"
        else LiveSeat(number=number, for_person=False, handed_over=False, bot_place_id=bot_places.pop(0))
        for number, seat in enumerate(market.plan.seats, 1)
    ]


def _stop_waiting(person: Person) -> None:
    if person.waiting_since is not None:
        person.waited += timing.now() - person.waiting_since
    person.waiting_since = None


def _unused_places(run: Run) -> list[Person]:
    """Those that nobody has opened come last."""
    unused = [person for person in run.people if person.consent is None and not person.seat]
    return sorted(unused, key=lambda person: not person.place.visited)


def _give_to_bot(unused: Person) -> int:
    """oTree's own tables need a participant for every seat."""
    place = unused.place
    place.label = None
    navigation.to_end(place)
    db = object_session(unused)
    db.delete(unused)
    db.flush()
    db.expire(unused.run, ["people"])
    return place.id
