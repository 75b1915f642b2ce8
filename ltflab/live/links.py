"""The links by which people join."""

from ltflab.live.data_folder import DataFolder, Link
from ltflab.live.resuming import StoredRun
from otree_project.database import stored
from otree_project.database.tables import Person
from otree_project.seating import paths


def links(folder: DataFolder, run: StoredRun, server_url: str) -> list[Link]:
    """One for each place, in the order of the labels."""
    with stored.opened(folder.database) as db:
        return [_link(person, server_url) for person in stored.run_named(db, run.name).people]


def shared_link(run: StoredRun, server_url: str) -> str:
    """One link for everybody. It gives a place to whoever presses its button."""
    return server_url + paths.for_everybody(run.study, run.join_code)


def _link(person: Person, server_url: str) -> Link:
    seat, path = person.seat, paths.for_person(person)
    market = seat.market.name if seat else ""
    return Link(market, seat and seat.number, person.label or "", server_url + path, person.name)
