"""The links by which people join, without the server's address."""

from ltf_market.study.model import Study
from otree_project.database.tables import Person
from otree_project.serving import ROOM


def for_everybody(study: Study, join_code: str) -> str:
    return f"/room/{ROOM}" if study.session.labels else f"/join/{join_code}"


def for_person(person: Person) -> str:
    if person.label in person.run.study.session.labels:
        return f"/room/{ROOM}?participant_label={person.label}&welcome_page_ok=1"
    return f"/InitializeParticipant/{person.code}"
