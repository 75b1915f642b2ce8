"""From format 1, where a seat was an oTree participant and its decisions were oTree's players, to format 2.

The caller's transaction holds all of it, so a migration that is killed half way has changed nothing.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import text
from sqlalchemy.orm import Session

from ltf_market.record.old_costs import OldCosts
from ltf_market.record.thinking import without_thinking
from ltf_market.settlement import Answer, Settlement
from ltf_market.study.model import Study
from otree_project.database import history
from otree_project.database.tables import LiveMarket, LiveSeat, Person, Run, StoredCall
from otree_project.internals.tables import Place, Table, update_page_count

COPY_FILE = "db-format-1.sqlite3"
COPY_SCHEMA = "ltflab_format_1"

_NEW_COLUMNS = {
    "market_run": ("revision VARCHAR(20)", "facts TEXT", "paused BOOLEAN"),
    "market_group": ("variable VARCHAR(10000)",),
    "market_player": ("other_forecasts TEXT",),
}
_QUESTIONS = ("age", "gender", "field_of_study", "experiments_before", "models_guess", "strategy", "comments")


def keep_copy(db: Session, database: Path | str) -> str:
    if isinstance(database, Path):
        copy = database.with_name(COPY_FILE)
        with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        return str(copy)
    # A Procfile host keeps no file, so the copy stays in the database.
    db.execute(f"CREATE SCHEMA {COPY_SCHEMA}")
    for table in db.bind.table_names(connection=db.connection()):
        db.execute(f'CREATE TABLE {COPY_SCHEMA}."{table}" AS TABLE "{table}"')
    return f"the schema {COPY_SCHEMA} of the same database"


def migrate(db: Session) -> None:
    for table, columns in _NEW_COLUMNS.items():
        for column in columns:
            db.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    Table.metadata.create_all(db.connection())
    for run in db.query(Run).order_by(Run.id):
        run.format_version, run.paused = 2, False
        run.host(Study.model_validate_json(run.study_json))
        markets = _select(db, "SELECT * FROM market_market WHERE run_id = :run ORDER BY id", run=run.id)
        seats: dict[int, LiveSeat] = {}
        for number, old in enumerate(markets, 1):
            seats |= _copy_market(db, run, number, old)
        _copy_calls(db, run, seats)
        _renumber_pages(db, run)
    db.flush()
    # oTree's players and groups are now a copy of the settled periods alone.
    db.execute("UPDATE market_player SET status = '' WHERE status = 'pending'")
    db.execute("UPDATE market_group SET id_in_subsession = id_in_subsession + 1, variable = 'price'")
    for table in ("market_call", "market_seat", "market_market"):
        db.execute(f"DROP TABLE {table}")


def _select(db: Session, query: str, **values: object) -> list[Any]:
    return db.execute(text(query), values).fetchall()


def _copy_market(db: Session, run: Run, number: int, old: Any) -> dict[int, LiveSeat]:
    """Returns its seats by their old IDs."""
    kept = {name: old[name] for name in ("name", "period", "opened_at", "stop_reason")}
    market = LiveMarket(run=run, number=number, formed=True, ended=bool(old.ended), **kept)
    db.add(market)
    rows = _select(db, "SELECT * FROM market_seat WHERE market_id = :id ORDER BY number", id=old.id)
    seats = {row.id: _seat(db, market, row) for row in rows}
    db.flush()
    for row in rows:
        _copy_decisions(db, seats[row.id], row)
    for period, price, count, mean in _select(
        db,
        "SELECT round_number, price, n_forecasts, mean_forecast FROM market_group "
        "WHERE market = :name AND price IS NOT NULL",
        name=old.name,
    ):
        history.store_settlement(market, period, Settlement({"price": price}, count, {"price": mean}))
    return seats


def _seat(db: Session, market: LiveMarket, old: Any) -> LiveSeat:
    seat = LiveSeat(market=market, number=old.number, for_person=bool(old.for_person))
    seat.left_in, seat.handed_over = old.left_in, bool(old.handed_over)
    if not old.for_person:
        seat.bot_place_id = old.participant_id
        return seat
    place = db.query(Place).get(old.participant_id)
    seat.person = person = Person(run=market.run, place=place, number=place.number, ready=bool(old.ready))
    person.credited, person.was_seated = place.payoff, True
    person.consent = True if old.ready else None if old.consent is None else bool(old.consent)
    # Format 1 let a person think again after declining, and kept their seat for them.
    if old.left_in is not None or (market.ended and not old.ready):
        person.outcome = "declined" if person.consent is False else "dismissed"
    elif market.ended:
        person.outcome = "finished"
    (row,) = _select(
        db,
        f"SELECT i.quiz_mistakes, {', '.join(_QUESTIONS)} FROM intro_player i "
        "JOIN payment_player q ON q.participant_id = i.participant_id WHERE i.participant_id = :who",
        who=place.id,
    )
    person.quiz_mistakes, person.answers = row.quiz_mistakes, {name: row[name] for name in _QUESTIONS}
    return seat


def _copy_decisions(db: Session, seat: LiveSeat, old: Any) -> None:
    """Format 1 kept the name of the served model, and its thinking, only in its calls."""
    last_attempts: dict[int, dict[str, Any]] = {}
    for row in _select(db, "SELECT * FROM market_call WHERE seat_id = :id ORDER BY id", id=old.id):
        call, before = json.loads(row.record), last_attempts.get(row.period, {"attempt": 0, "status": ""})
        if row.status != "failed" and before["status"] != "ok" and call["attempt"] > before["attempt"]:
            last_attempts[row.period] = call
    rows = _select(
        db,
        "SELECT round_number, forecast, status, seconds, _reasoning FROM market_player "
        "WHERE participant_id = :who AND status NOT IN ('', 'pending')",
        who=old.participant_id,
    )
    for period, forecast, status, seconds, reasoning in rows:
        answer = Answer(
            None if forecast is None else (forecast,), status, seconds, json.loads(reasoning or '""')
        )
        if status in ("ok", "invalid") and (call := last_attempts.get(period)):
            answer = answer._replace(served_model=call["model"], thinking=without_thinking(call["reply"])[1])
        history.store_answer(seat, period, answer)


def _copy_calls(db: Session, run: Run, seats: dict[int, LiveSeat]) -> None:
    calls, old_costs = [], OldCosts(run.study.model_seats())
    for row in _select(db, "SELECT * FROM market_call WHERE run_id = :run ORDER BY id", run=run.id):
        usd, is_known = old_costs.of(json.loads(row.record))
        kept = {name: row[name] for name in row.keys()[1:]}
        calls.append(kept | {"seat_id": seats[row.seat_id].id, "cost_usd": usd, "cost_known": is_known})
    db.bulk_insert_mappings(StoredCall, calls, render_nulls=True)


def _renumber_pages(db: Session, run: Run) -> None:
    """Format 1 had 4 pages, then 2 in each round, then 3. Format 2 has 2, then 6 in each round, then 2."""
    ((rounds,),) = _select(
        db, "SELECT count(*) FROM market_subsession WHERE session_id = :id", id=run.session_id
    )
    # Before the market: none yet, Consent, Instructions, Quiz, Lobby. Then: Result, Questionnaire, Payment.
    periods = (6 * done + page for done in range(rounds) for page in (6, 7))
    new_index = [0, 1, 3, 4, 5, *periods, *(6 * rounds + page for page in (2, 3, 4)), 6 * rounds + 4]
    for place in db.query(Place).filter_by(session_id=run.session_id):
        place.page_index = new_index[place.page_index]
        if 2 < place.page_index <= 6 * rounds + 2:
            place.app_name = "market"
    update_page_count(db.connection(), run.session_id, 4 * rounds - 3)
