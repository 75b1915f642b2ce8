"""Getting own apps ready when the server starts."""

import html
from functools import cache
from typing import Any

import sqlalchemy

from ltf_market.errors import StudyError
from otree_project.database.own_tables import OwnField, Submission
from otree_project.database.stored import person_with_code
from otree_project.internals import apps
from otree_project.internals.orm import Session
from otree_project.market.signals import database
from otree_project.own_apps.rules import own_apps, refuse_what_cannot_work
from otree_project.screens.screen import before_seating
from otree_project.serving import hosted_settings


@cache
def prepare() -> None:
    """Once every app is loaded."""
    refuse_what_cannot_work()
    for app in own_apps():
        for page in apps.pages_of(app):
            apps.when_submitted(page, _note_submission)
            apps.replace_footer(page, _footer)
            if hosted_settings().rehearsal:  # a scripted person cannot fill in an unknown form
                page.is_displayed = staticmethod(lambda *_: False)


def _footer(code: str) -> str:
    person = person_with_code(database(), code)
    if person is None:
        return ""
    treatment = person.seat.market.plan.treatment if person.seat else before_seating(person.run.study)
    return html.escape(treatment.catalogue("pages.powered_by"))


def _note_submission(page: Any) -> None:
    player = page.player
    database().add(
        Submission(place_id=player.participant_id, app=player.get_folder_name(), round=player.round_number)
    )


def describe_fields() -> None:
    """For the export's codebook."""
    db = database()
    for app in own_apps():
        db.query(OwnField).filter_by(app=app).delete()
        db.add(OwnField(app=app, model="player", name=""))
        db.add_all(OwnField(app=app, **field._asdict()) for field in apps.fields_of(app))


def match_database(*, resuming: bool) -> None:
    """oTree has no migrations, so a session keeps the fields, pages and apps that it began with."""
    for app in own_apps():
        tables = apps.tables_of(app)
        if changed := [table.name for table in tables if _columns_differ(table)]:
            if resuming:
                raise StudyError(_undo(f"The fields of {', '.join(sorted(changed))} have changed"))
            tables[0].metadata.drop_all(database().connection(), tables)
            tables[0].metadata.create_all(database().connection(), tables)
    if resuming:
        _refuse_other_pages(database().query(Session).order_by(Session.id.desc()).first())


def _columns_differ(table: Any) -> bool:
    stored = sqlalchemy.inspect(database().connection()).get_columns(table.name)
    return {column["name"] for column in stored} != set(table.columns.keys())


def _refuse_other_pages(session: Session) -> None:
    (sequence,) = apps.sequences()
    if (began_with := list(session.config["app_sequence"])) != sequence:
        raise StudyError(_undo(f"The apps were {', '.join(began_with)} and are now {', '.join(sequence)}"))
    pages = sum(apps.constant(app, "NUM_ROUNDS") * len(apps.pages_of(app)) for app in sequence)
    if own_apps() and pages != apps.page_count(session):
        raise StudyError(_undo(f"The number of pages or rounds in {' or '.join(own_apps())} has changed"))


def _undo(change: str) -> str:
    return f"{change}. To resume the session, undo that. For a new session, give another --data folder."
