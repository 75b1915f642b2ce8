"""The tables of a lab's own apps, with the keys that join them to decisions.csv, and without labels."""

from collections import Counter, defaultdict
from typing import Any

import sqlalchemy
from sqlalchemy import Column, Integer, String, Text
from sqlalchemy.orm import object_session

from ltf_market.record.decisions import CODEBOOK, neutralise
from otree_project.database.tables import Run
from otree_project.internals.tables import Table

Row = tuple[object, ...]
Stored = dict[str, Any]

CODEBOOK_FILE = "apps/codebook.csv"
PARTS = ("player", "group", "subsession")

_KEYS = {name: CODEBOOK[name] for name in ("session", "market", "seat")} | {
    "place": "The person's number in the session; one who left before their market began has no other key",
    "round": "The app's round",
}
_OF_A_ROUND = {
    "pages_submitted": "Pages that the person completed in this round; with 0, no field holds their answer",
    "payoff": "The round's payoff, in the session's currency",
}


class OwnField(Table):
    """A field of an own app. The server writes these at its start, since an export does not load the apps."""

    __tablename__ = "ltflab_own_field"

    id = Column(Integer, primary_key=True)
    app = Column(String(200))
    model = Column(String(200))  # in small letters: one of PARTS, or an ExtraModel
    name = Column(String(200))  # empty in the one row that every app has, even without a field
    description = Column(Text)
    type = Column(String(20))  # number, choice or text


class Submission(Table):
    """A page of an own app that a person completed. It tells an answer from a field's initial value."""

    __tablename__ = "ltflab_own_submission"

    id = Column(Integer, primary_key=True)
    place_id = Column(sqlalchemy.ForeignKey("otree_participant.id", ondelete="CASCADE"))
    app = Column(String(200))
    round = Column(Integer)


def own_tables(run: Run) -> dict[str, tuple[tuple[str, ...], list[Row]]]:
    """By file name: a table for each app and each of its ExtraModels, and their codebook."""
    db = object_session(run)
    if not db.bind.dialect.has_table(db.connection(), OwnField.__tablename__):
        return {}
    files = defaultdict(list)
    for field in db.query(OwnField).order_by(OwnField.id):
        files[field.app if field.model in PARTS else f"{field.app}_{field.model}"].append(field)
    reader, tables = _Reader(run), {}
    codebook: list[Row] = []
    for name, fields in files.items():
        columns = [(key, about, "key") for key, about in _KEYS.items()]
        if fields[0].model in PARTS:
            columns += [(key, about, "number") for key, about in _OF_A_ROUND.items()]
        own = [field for field in fields if field.name]
        columns += [(_column(field), neutralise(field.description), field.type) for field in own]
        read = reader.rounds if fields[0].model in PARTS else reader.extras
        tables[f"apps/{name}.csv"] = (tuple(column[0] for column in columns), read(fields[0], own))
        codebook += [(f"{name}.csv", *column) for column in columns]
    if tables:
        tables[CODEBOOK_FILE] = (("file", "column", "description", "type"), codebook)
    return tables


def _column(field: OwnField) -> str:
    plain = field.model not in PARTS[1:] and field.name not in _KEYS | _OF_A_ROUND
    return field.name if plain else f"{field.model}.{field.name}"


class _Reader:
    def __init__(self, run: Run) -> None:
        self._run, self._db = run, object_session(run)
        self._people = {person.place_id: person for person in run.people if person.seat or person.was_seated}
        # Apps often copy the label, to pay on Prolific. A short number is more likely to be an answer.
        names = {name for person in run.people for name in (person.label, person.code) if name}
        self._identifiers = {name for name in names if not (name.isdecimal() and len(name) < 5)}

    def rounds(self, of: OwnField, fields: list[OwnField]) -> list[Row]:
        """A row for each round and each person who was seated, even if they left before the start."""
        stored = {part: self._rows(of.app, part) for part in PARTS[1:]}
        submitted = Counter(self._db.query(Submission.place_id, Submission.round).filter_by(app=of.app))
        rows = []
        for player in self._players(of.app).values():
            parts = {"player": player} | {part: stored[part][player[f"{part}_id"]] for part in stored}
            cells = (self._cell(field, parts[field.model]) for field in fields)
            pages = submitted[player["participant_id"], player["round_number"]]
            rows.append((*self._keys(player), pages, player["_payoff"], *cells))
        return sorted(rows, key=lambda row: row[: len(_KEYS)])

    def extras(self, of: OwnField, fields: list[OwnField]) -> list[Row]:
        """A row that belongs to no player has only the session as its key."""
        players, rows = self._players(of.app), []
        for row in self._rows(of.app, of.model).values():
            if row.get("player_id") is None or row["player_id"] in players:
                keys = (
                    self._keys(players[row["player_id"]])
                    if row.get("player_id")
                    else (self._run.name, "", "", "", "")
                )
                rows.append((*keys, *(self._cell(field, row) for field in fields)))
        return rows

    def _rows(self, app: str, model: str) -> dict[int, Stored]:
        query = sqlalchemy.select(["*"]).select_from(sqlalchemy.table(f"{app}_{model}"))
        return {row["id"]: dict(row) for row in self._db.execute(query.order_by(sqlalchemy.column("id")))}

    def _players(self, app: str) -> dict[int, Stored]:
        return {
            id: row for id, row in self._rows(app, "player").items() if row["participant_id"] in self._people
        }

    def _keys(self, player: Stored) -> Row:
        person = self._people[player["participant_id"]]
        seat = (person.seat.market.name, person.seat.number) if person.seat else ("", "")
        return self._run.name, *seat, person.number, player["round_number"]

    def _cell(self, field: OwnField, row: Stored) -> object:
        value = row[field.name]
        if isinstance(value, str) and field.type != "number":  # oTree keeps money as text
            return "" if value in self._identifiers and field.type == "text" else neutralise(value)
        return int(value) if isinstance(value, bool) else value
