"""What is stored of a live session. A change here needs a new `FORMAT_VERSION` and a migration.

A run has markets, a market has seats, and a seat has a decision in each period. A person is stored apart from
the seat that they may get. These classes need no oTree, so the server and `ltflab export` share them.
"""

import json
import zlib
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy
from sqlalchemy import Boolean, Column, Float, ForeignKey, Integer, String, Text, UniqueConstraint
from sqlalchemy.orm import backref, deferred, relationship

from ltf_market.record.decisions import Occupant
from ltf_market.study.model import Plan, Study
from otree_project.internals.tables import OtreeSession, Place, Table
from otree_project.seating.draw import reshaped

FORMAT_VERSION = 2

_ATTENDANCE = {"surplus": "released", "dismissed": "left", "too_late": "late"}
_PAYMENT_PAGES = 2  # the questionnaire and the end page


def _part_of(table: str) -> Any:
    return Column(ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=True)


def _flag() -> Any:
    return Column(Boolean, default=False)


class _Json:
    """An attribute that is kept as JSON in the column of the same name plus `_json`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._column = f"{name}_json"

    def __get__(self, row: Any, owner: type) -> Any:
        return self if row is None else json.loads(getattr(row, self._column) or "null")

    def __set__(self, row: Any, value: object) -> None:
        setattr(row, self._column, json.dumps(value))


@dataclass
class _Parsed:
    study: Study
    plans: dict[str, Plan] = field(default_factory=dict)  # by the market's name


_parsed: dict[tuple[str, str], _Parsed] = {}
"""By run and revision. Parsing a study takes longer than answering a page."""


class Run(Table):
    """A session's copy of its study. A hosted worker has no disk, so it reads the study from here."""

    __tablename__ = "market_run"  # where every version of ltflab looks for the format

    id = Column(Integer, primary_key=True)
    session_id = _part_of("otree_session")
    format_version = Column(Integer, default=FORMAT_VERSION)
    name = Column(String(200))
    created = Column(String(200))
    study_json = deferred(Column("study", Text))
    revision = Column(String(20))
    facts = deferred(Column(Text))  # of collection, as JSON; format 1 kept none
    paused = _flag()

    session = relationship(OtreeSession)
    markets = relationship("LiveMarket", order_by="LiveMarket.number", back_populates="run")
    people = relationship("Person", order_by="Person.number", back_populates="run")

    @property
    def session_code(self) -> str:
        return self.session.code

    @property
    def join_code(self) -> str:
        return self.session.join_code

    @property
    def study(self) -> Study:
        """A user's economy in it runs only in the process that called `host`."""
        return self.parsed.study

    @property
    def played_study(self) -> Study:
        """With the treatments of the markets that started short or were completed with bots."""
        played = (market.plan.treatment for market in self.markets)
        treatments = {each.key: each for each in (*self.study.treatments, *played)}
        return self.study.model_copy(update={"treatments": tuple(treatments.values())})

    @property
    def parsed(self) -> _Parsed:
        if (self.name, self.revision) not in _parsed:
            _parsed[self.name, self.revision] = _Parsed(Study.model_validate_json(self.study_json))
        return _parsed[self.name, self.revision]

    def host(self, study: Study) -> None:
        self.study_json = study.model_dump_json()
        self.revision = str(zlib.crc32(self.study_json.encode()))
        _parsed[self.name, self.revision] = _Parsed(study)


class LiveMarket(Table):
    __tablename__ = "ltflab_market"

    id = Column(Integer, primary_key=True)
    run_id = _part_of("market_run")
    number = Column(Integer)  # of its plan in the study, from 1
    name = Column(String(200), unique=True)
    missing_people = Column(Integer, default=0)  # how many fewer people it has than were planned
    filled_with_bots = _flag()  # whether bots have those seats
    formed = _flag()
    period = Column(Integer, default=0)  # 0 until the market starts
    opened_at = Column(Float)
    due_at = Column(Float)  # when people time out or, if all have answered, when the hold ends
    pause = Column(String(20))  # experimenter, disconnected, silent or economy
    problem = Column(Text)  # how a user's economy failed
    ended = _flag()
    stop_reason = Column(Text)

    run = relationship(Run, back_populates="markets")
    seats = relationship(
        "LiveSeat", order_by="LiveSeat.number", back_populates="market", cascade="all, delete-orphan"
    )

    @property
    def plan(self) -> Plan:
        """The market as it really is."""
        plans = self.run.parsed.plans
        if self.name not in plans:
            plans[self.name] = reshaped(self.planned, self.missing_people, bots=self.filled_with_bots)
        return plans[self.name]

    @property
    def planned(self) -> Plan:
        return self.run.study.plans()[self.number - 1]

    @property
    def is_running(self) -> bool:
        return self.period > 0 and not self.ended

    @property
    def is_filling(self) -> bool:
        return not self.period and not self.ended

    @property
    def people(self) -> list[Person]:
        """Those who have a seat here and have not left it."""
        return [seat.person for seat in self.seats if seat.person and seat.left_in is None]

    @property
    def free_seats(self) -> list[LiveSeat]:
        return [seat for seat in self.seats if seat.for_person and not seat.person and seat.left_in is None]


class Person(Table):
    """Whoever takes one of the session's places. A label or an outside ID names a person, never a seat."""

    __tablename__ = "ltflab_person"

    id = Column(Integer, primary_key=True)
    run_id = _part_of("market_run")
    place_id = _part_of("otree_participant")
    number = Column(Integer)
    browser = Column(String(100))  # the cookie with which they joined
    wanted_by = Column(String(100))  # that of another browser, which gave their label
    consent = Column(Boolean)
    was_seated = _flag()  # even if they left before the start
    ready = _flag()  # past the instructions
    waiting_since = Column(Float)  # for a seat or for the start; None while they read
    waited = Column(Float, default=0.0)  # seconds before that
    outcome = Column(String(20))  # finished, declined, released, surplus, dropped, dismissed or too_late
    credited = Column(Text, default="0")  # the market's part of oTree's payoff; the rest is other apps'
    quiz_mistakes = Column(Integer)
    answers_json = deferred(Column("answers", Text))
    answers = _Json()

    run = relationship(Run, back_populates="people")
    place = relationship(Place, lazy="joined", innerjoin=True)

    @property
    def code(self) -> str:
        return self.place.code

    @property
    def label(self) -> str | None:
        return self.place.label

    @property
    def name(self) -> str:
        return self.label or f"P{self.number}"

    @property
    def wants_move(self) -> bool:
        return self.wanted_by is not None

    @property
    def awaits_seat(self) -> bool:
        return bool(self.consent) and not self.seat and not self.outcome

    @property
    def played(self) -> bool:
        """Whether they saw a period of their market."""
        return bool(self.ready and self.seat and self.seat.market.period and self.seat.left_in != 1)

    @property
    def has_tasks_left(self) -> bool:
        """Whether their market is behind them and a page of an own app, which may pay, is still to come."""
        ahead = self.place.last_page_index - self.place.page_index - _PAYMENT_PAGES
        return bool(self.outcome and self.played) and ahead >= (1 if self.place.app_name == "market" else 0)

    @property
    def attendance(self) -> str:
        """An open link proves nothing, since labs open them in advance. An answer on consent does."""
        if self.outcome == "too_late":
            return "late"
        if not self.consent:
            return "absent" if self.consent is None else "declined"
        if self.outcome:
            return _ATTENDANCE.get(self.outcome, self.outcome)
        return "playing" if self.seat else "waiting"


class LiveSeat(Table):
    __tablename__ = "ltflab_seat"

    id = Column(Integer, primary_key=True)
    market_id = _part_of("ltflab_market")
    number = Column(Integer)
    for_person = _flag()
    person_id = Column(ForeignKey("ltflab_person.id", ondelete="CASCADE"), index=True)
    bot_place_id = Column(Integer)  # the oTree participant under which oTree's own tables show a bot
    left_in = Column(Integer)  # the first period without its person
    handed_over = _flag()
    answers_json = deferred(Column("answers", Text))
    answers = _Json()  # a model's, to the questions

    market = relationship(LiveMarket, back_populates="seats")
    person = relationship(Person, lazy="joined", backref=backref("seat", uselist=False, lazy="joined"))

    @property
    def periods_with_person(self) -> int | None:
        """None while they have not left."""
        return None if self.left_in is None else self.left_in - 1

    def occupant(self, period: int) -> Occupant:
        plan = self.market.plan
        if self.handed_over and period >= self.left_in:
            return Occupant(self.number, plan.standin, self.left_in)
        return Occupant(self.number, plan.seats[self.number - 1])

    def has_person(self, period: int) -> bool:
        return self.for_person and (self.left_in is None or period < self.left_in)

    def is_vacant(self, period: int) -> bool:
        return self.for_person and not self.has_person(period) and not self.handed_over


# These two are read and written only by `history`, whose plain SQL is quicker than objects.
DECISIONS = sqlalchemy.Table(
    "ltflab_decision",
    Table.metadata,
    Column("seat_id", ForeignKey("ltflab_seat.id", ondelete="CASCADE"), primary_key=True),
    Column("period", Integer, primary_key=True),
    Column("status", String(20)),
    Column("forecasts", Text),  # as JSON, a number for each variable
    Column("details", Text),  # as JSON, the rest of the answer: seconds, reasoning and so on
)
SETTLEMENTS = sqlalchemy.Table(
    "ltflab_settlement",
    Table.metadata,
    Column("market_id", ForeignKey("ltflab_market.id", ondelete="CASCADE"), primary_key=True),
    Column("period", Integer, primary_key=True),
    Column("settlement", Text),  # as JSON
)


class Intervention(Table):
    """Something that the experimenter or the server did to the session. It names no person."""

    __tablename__ = "ltflab_intervention"
    __table_args__ = (UniqueConstraint("run_id", "click"),)

    id = Column(Integer, primary_key=True)
    run_id = _part_of("market_run")
    time = Column(String(40))
    market_number = Column(Integer)
    period = Column(Integer)
    seat = Column(Integer)
    action = Column(String(20))
    click = Column(String(100))  # identifies the experimenter's click; None if the server acted by itself
    detail = Column(Text)


class StoredCall(Table):
    """One attempt of one model call. The columns beside `record` repeat what the console adds up."""

    __tablename__ = "ltflab_call"

    id = Column(Integer, primary_key=True)
    run_id = _part_of("market_run")
    seat_id = _part_of("ltflab_seat")
    call_id = Column(String(200), unique=True)
    period = Column(Integer)
    status = Column(String(20))
    record = Column(Text)
    problem = Column(Text)  # as JSON, like the warning: PostgreSQL stores no NUL in text
    warning = Column(Text)
    tokens = Column(Integer)
    cost_usd = Column(Float)
    cost_known = Column(Boolean, default=True)  # if not, `cost_usd` is what was set aside
