"""Putting a person on the page that their state calls for. Browsers follow; they never lead."""

from otree_project.database.tables import Person
from otree_project.internals import places
from otree_project.internals.tables import Place
from otree_project.market import signals
from otree_project.market.models import C

ROUND_PAGES = ("Instructions", "Quiz", "Ready", "Forecast", "Wait", "Result")
"""The pages of each round of the market app. The first three are used in round 1, and Result in the last."""


def to_lobby(person: Person) -> None:
    _move(person.place, _first(person.place, "intro") + 1)


def past_lobby(person: Person) -> None:
    """To a lab's own first app, or else to the instructions."""
    _move(person.place, _first(person.place, "intro") + 2)


def to_page(person: Person, name: str, period: int = 1) -> None:
    _move(person.place, index_of(person.place, name, period))


def to_next_page(person: Person) -> None:
    _move(person.place, person.place.page_index + 1)


def to_exit(person: Person) -> None:
    """Those who played see their result and go on from there. All others go straight to the end."""
    if person.played:
        to_page(person, "Result", C.NUM_ROUNDS)
    else:
        to_end(person.place)


def past_apps_after(person: Person) -> None:
    _move(person.place, _first(person.place, "payment"))


def to_end(place: Place) -> None:
    _move(place, _first(place, "payment") + 1)


def index_of(place: Place, name: str, period: int = 1) -> int:
    return _first(place, "market") + len(ROUND_PAGES) * (period - 1) + ROUND_PAGES.index(name)


def is_in_apps_before(place: Place) -> bool:
    return _first(place, "intro") + 1 < place.page_index < _first(place, "market")


def _first(place: Place, app: str) -> int:
    return places.first_index_of(place.session_code, app)


def _move(place: Place, index: int) -> None:
    if place.page_index != index:
        places.put_on_page(place, index)
        signals.moved(place)
