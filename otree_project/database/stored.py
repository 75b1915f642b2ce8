"""Opening a live database without oTree, so that it can be read while the server runs or after it stops."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import bindparam
from sqlalchemy.ext import baked
from sqlalchemy.orm import Session, contains_eager

from ltf_market.errors import LtflabError
from ltf_market.study.model import Study
from otree_project.database import migration
from otree_project.database.tables import FORMAT_VERSION, LiveMarket, LiveSeat, Person, Run
from otree_project.internals.tables import Place

POSTGRES_LOCK = 0x6C74666C6162
"""The advisory lock that a server holds for as long as it runs."""

_bakery = baked.bakery()


@contextmanager
def opened(database: Path | str) -> Iterator[Session]:
    """One moment's state of an SQLite file or a PostgreSQL address, in today's format. It changes nothing."""
    with _transaction(database) as db:
        if _format_of(db) != 1:
            yield db
            return
        # PostgreSQL's migration is rolled back. An SQLite file may be read-only, or in use by the old server.
        with _copy_in_memory(db) if isinstance(database, Path) else nullcontext(db) as copy:
            migration.migrate(copy)
            yield copy


def upgrade(database: Path | str) -> str | None:
    """Brings a database to today's format in one transaction. If it had to, returns where its copy is."""
    with _transaction(database) as db:
        is_free = isinstance(database, Path) or db.scalar(
            f"SELECT pg_try_advisory_xact_lock({POSTGRES_LOCK})"
        )
        if _format_of(db) != 1:
            return None
        if not is_free:
            raise LtflabError("An older server is using this database. Stop it, so that it can be upgraded.")
        copy = migration.keep_copy(db, database)
        migration.migrate(db)
        db.commit()
        return copy


def upgrade_before_start(database: Path | str) -> None:
    """oTree would add its new tables to the old ones."""
    if (not isinstance(database, Path) or database.exists()) and (copy := upgrade(database)):
        print(
            f"The database was brought to the current format. A copy of the old one is in {copy}.", flush=True
        )


def runs(db: Session) -> list[Run]:
    return db.query(Run).order_by(Run.id).all() if _format_of(db) else []


def run_named(db: Session, name: str) -> Run:
    return db.query(Run).filter_by(name=name).one()


def latest_study(db: Session) -> Study | None:
    """For the language of a page that belongs to no session."""
    run = db.query(Run).order_by(Run.id.desc()).first()
    return run and run.study


def seat_at(db: Session, market: str, number: int) -> LiveSeat:
    query = _bakery(
        lambda s: (
            s.query(LiveSeat)
            .join(LiveSeat.market)
            .join(LiveMarket.run)
            .filter(LiveMarket.name == bindparam("market"), LiveSeat.number == bindparam("number"))
            .options(contains_eager(LiveSeat.market).contains_eager(LiveMarket.run))
        )
    )
    return query(db).params(market=market, number=number).one()


def person_with_code(db: Session, code: str) -> Person | None:
    """With their seat, market and run, in one query."""
    query = _bakery(
        lambda s: (
            s.query(Person)
            .join(Person.place)
            .join(Person.run)
            .outerjoin(Person.seat)
            .outerjoin(LiveSeat.market)
            .filter(Place.code == bindparam("code"))
            .options(
                contains_eager(Person.place),
                contains_eager(Person.run),
                contains_eager(Person.seat).contains_eager(LiveSeat.market),
                contains_eager(Person.seat).lazyload(LiveSeat.person),
            )
        )
    )
    return query(db).params(code=code).one_or_none()


def _format_of(db: Session) -> int:
    """0 for a database without a session."""
    connection = db.connection()
    if not connection.dialect.has_table(connection, Run.__tablename__):
        return 0
    version = connection.execute("SELECT max(format_version) FROM market_run").scalar()
    if version is None:
        return 1 if connection.dialect.has_table(connection, "market_seat") else 0
    if version > FORMAT_VERSION:
        raise LtflabError(
            f"The database has format version {version}, and this ltflab reads up to {FORMAT_VERSION}. "
            "Upgrade ltflab to open it."
        )
    return version


@contextmanager
def _transaction(database: Path | str) -> Iterator[Session]:
    """It is rolled back unless it is committed. Both kinds of database can roll back a change of tables."""
    engine = _engine(database)
    db = Session(engine)
    try:
        if isinstance(database, Path):
            db.execute("BEGIN")  # Python's driver begins a transaction only to change rows
        yield db
    except sqlalchemy.exc.DBAPIError as error:
        raise LtflabError(_complaint(database, str(error.orig).strip().split("\n")[0])) from None
    finally:
        db.close()
        engine.dispose()


@contextmanager
def _copy_in_memory(db: Session) -> Iterator[Session]:
    with closing(sqlite3.connect(":memory:")) as memory:
        db.connection().connection.backup(memory)
        with closing(Session(sqlalchemy.create_engine("sqlite://", creator=lambda: memory))) as copy:
            yield copy


def _complaint(database: Path | str, cause: str) -> str:
    if not isinstance(database, Path):
        return f"Cannot use the database: {cause}. Check that PostgreSQL is running, and DATABASE_URL."
    if "malformed" in cause or "not a database" in cause:
        return f"Cannot read {database}: {cause}. Restore it from a backup."
    return (
        f"Cannot use {database}: {cause}. Nothing was changed. It must be on a local disk with free space, "
        "and you must be allowed to write there."
    )


def _engine(database: Path | str) -> Any:
    if isinstance(database, Path):
        address = database.resolve().as_uri() + "?mode=rw"
        return sqlalchemy.create_engine("sqlite://", creator=lambda: sqlite3.connect(address, uri=True))
    try:
        return sqlalchemy.create_engine(
            database, isolation_level="REPEATABLE READ", connect_args={"connect_timeout": 10}
        )
    except ImportError:
        raise LtflabError('PostgreSQL needs a driver. Run: pip install "psycopg2-binary>=2.9"') from None
    except ValueError, sqlalchemy.exc.ArgumentError:
        raise LtflabError("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME.") from None
