"""The server's side of the seat worker: which bots are awaited, their answers, and their journal."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import func, text

from ltf_market.errors import InadmissibleForecast
from ltf_market.forecast import admit
from ltf_market.record.model_answers import put_to_models
from ltf_market.settlement import Answer
from ltf_market.study.model import Plan
from ltf_market.view import histories
from ltf_market.wording.catalogue import Catalogue
from otree_project.database import history, stored
from otree_project.database.tables import LiveMarket, LiveSeat, Run, StoredCall
from otree_project.internals.access import has_key
from otree_project.market import periods, signals
from otree_project.market.signals import database
from otree_project.web.routes import json_route, locked

POLL_SECONDS = 1.0
LEASE_SECONDS = 2.0

_OUTCOME = ("status", "record", "problem", "warning", "tokens", "cost_usd", "cost_known")
_COLUMNS = ("run_id", "seat_id", "call_id", "period", *_OUTCOME)
# A reply replaces the note that its call was sent. A worker that heard no acknowledgement sends it again.
_STORE_CALL = text(
    f"INSERT INTO ltflab_call ({', '.join(_COLUMNS)}) VALUES (:{', :'.join(_COLUMNS)}) "
    f"ON CONFLICT (call_id) DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _OUTCOME)} "
    "WHERE ltflab_call.status = 'sent'"
)


@dataclass
class Lease:
    """One worker plays at a time: a second would buy every reply again."""

    holder: str = ""
    open_polls: int = 0
    last_seen: float | None = None
    problems: dict[str, str] = field(default_factory=dict)  # by turn

    @property
    def silent_seconds(self) -> float | None:
        if self.open_polls:
            return 0.0
        return None if self.last_seen is None else time.monotonic() - self.last_seen

    def admits(self, worker: str) -> bool:
        silence = self.silent_seconds
        return worker == self.holder or silence is None or silence > LEASE_SECONDS


lease = Lease()


async def poll(worker: str, known: list[str], problems: dict[str, str]) -> dict[str, Any]:
    """Answers as soon as there is a turn that the worker does not know, and otherwise after a second."""
    if not lease.admits(worker):
        return {"admitted": False}
    lease.holder, lease.problems = worker, problems
    lease.open_polls += 1
    try:
        async with signals.transaction():
            signals.new_turns.clear()
            news = _turns(set(known))
        if not news["new"]:
            with suppress(TimeoutError):
                await asyncio.wait_for(signals.new_turns.wait(), POLL_SECONDS)
                async with signals.transaction():
                    news = _turns(set(known))
        return {"admitted": True, **news}
    finally:
        lease.open_polls -= 1
        lease.last_seen = time.monotonic()


def _turns(known: set[str]) -> dict[str, list[Any]]:
    """Questions come as if in a further period."""
    runs, places = database().query(Run).all(), periods.awaited_turns(database())
    places += [
        (seat.market.name, seat.number, seat.market.period + 1) for run in runs for seat in unasked(run)
    ]
    names = {place: "{}/{}/{}".format(*place) for place in places}
    unknown: defaultdict[tuple[str, int], dict[int, str]] = defaultdict(dict)
    for (market, seat, period), name in names.items():
        if name not in known:
            unknown[market, period][seat] = name
    new = [turn for (market, period), seats in unknown.items() for turn in _described(market, period, seats)]
    return {"open": [*names.values()], "new": new, "runs": [[run.name, run.revision] for run in runs]}


def _described(market: str, period: int, names: dict[int, str]) -> Iterator[dict[str, Any]]:
    row = stored.seat_at(database(), market, 1).market
    seats = [row.seats[number - 1] for number in names]
    for seat, views in zip(seats, history.views(seats, period), strict=True):
        turn = {"name": names[seat.number], "run": row.run.name, "market": market, "seat": seat.number}
        yield turn | {"standin": seat.handed_over, "questions": row.ended, "histories": histories(views)}


def unasked(run: Run) -> list[LiveSeat]:
    """The models whose market has ended, and that have yet to answer the study's questions."""
    if not put_to_models(run.study.questions):
        return []
    ended = database().query(LiveSeat).join(LiveMarket).filter_by(run_id=run.id, ended=True, problem=None)
    seats = ended.filter(LiveSeat.answers_json.is_(None)).all()
    for seat in seats:
        played = len(history.settlements(seat.market))
        if not played or seat.occupant(played).seat.kind != "llm":
            seat.answers = {}
    return [seat for seat in seats if seat.answers is None]


def briefing(run: str) -> dict[str, Any]:
    row = stored.run_named(database(), run)
    alike = (StoredCall.cost_known, StoredCall.status, StoredCall.problem)
    sums = database().query(*alike, func.sum(StoredCall.cost_usd)).filter_by(run_id=row.id).group_by(*alike)
    spent, unknown = 0.0, []
    for is_known, status, problem, usd in sums:
        spent += usd or 0.0
        if usd and not is_known:
            unknown.append((status, json.loads(problem or '""'), usd))
    return {"study": row.played_study.model_dump_json(), "spent": spent, "unknown": unknown}


def earlier_calls(market: str, seat: int) -> list[str]:
    calls = database().query(StoredCall.record).filter_by(seat_id=stored.seat_at(database(), market, seat).id)
    answered = calls.filter(StoredCall.status.in_(("ok", "invalid"))).order_by(StoredCall.id)
    return [record for (record,) in answered]


def deliver(market: str, calls: list[dict[str, Any]], answers: list[dict[str, Any]]) -> list[str | None]:
    """One market's calls and the answers that follow, in one transaction. Gives each answer's problem."""
    row = stored.seat_at(database(), market, 1).market
    if calls:
        history.execute(row, _STORE_CALL, [_call_columns(row, **call) for call in calls])
    problems = [None if each["questions"] else _problem(row.plan, **each) for each in answers]
    _take(row, [each for each, problem in zip(answers, problems, strict=True) if problem is None])
    return problems


def _call_columns(market: LiveMarket, seat: int, problem: str, warning: str, **others: Any) -> dict[str, Any]:
    texts = {
        "problem": json.dumps(problem) if problem else None,
        "warning": json.dumps(warning) if warning else None,
    }
    return {"run_id": market.run_id, "seat_id": market.seats[seat - 1].id} | texts | others


def _problem(plan: Plan, period: int, answer: list[Any], **_: object) -> str | None:
    try:
        for forecast, variable in zip(answer[0], plan.outline.variables, strict=True) if answer[0] else ():
            admit(forecast, variable, period, Catalogue())
    except InadmissibleForecast as problem:
        return str(problem)
    return None


def _take(market: LiveMarket, answers: list[dict[str, Any]]) -> None:
    """An answer for a period that has closed, or for a person's seat, is dropped."""
    awaited, taken = periods.awaited(market) if answers else [], {}
    for each in answers:
        seat = market.seats[each["seat"] - 1]
        if each["questions"] and market.ended and seat.answers is None:
            seat.answers = each["answer"]
        elif seat in awaited and each["period"] == market.period and not seat.has_person(market.period):
            forecasts, *rest = each["answer"]
            taken[seat] = Answer(forecasts and tuple(forecasts), *rest)
    if taken:
        # Only the last one moves the market on, and it takes a forecast to end a pause for silence.
        *others, last = sorted(taken, key=lambda seat: taken[seat].forecasts is not None)
        for seat in others:
            periods.note(seat, taken[seat])
        periods.answer(last, market.period, taken[last])


ROUTES = [
    json_route("turns", poll, has_key),
    json_route("briefing", locked(briefing), has_key),
    json_route("earlier_calls", locked(earlier_calls), has_key),
    json_route("deliver", locked(deliver), has_key),
]
