"""A market's past. Each function is one query, however long the past is."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import text
from sqlalchemy.orm import object_session

from ltf_market.settlement import Answer, Forecasts, Settlement, past_of, seat_views
from ltf_market.view import Views, total_points, views_of
from otree_project.database.tables import DECISIONS, SETTLEMENTS, LiveMarket, LiveSeat

_SEATS = "ltflab_decision d JOIN ltflab_seat s ON s.id = d.seat_id AND s.market_id = :market"
_SETTLEMENTS = text("SELECT settlement FROM ltflab_settlement WHERE market_id = :market ORDER BY period")
_OWN = text("SELECT status, forecasts FROM ltflab_decision WHERE seat_id = :seat ORDER BY period")
_ONE = text("SELECT 1 FROM ltflab_decision WHERE seat_id = :seat AND period = :period")
_ANSWERED = text(f"SELECT s.number FROM {_SEATS} WHERE d.period = :period")
_FORECASTS = text(f"SELECT s.number, d.forecasts FROM {_SEATS} WHERE d.period <= :last ORDER BY d.period")
_ANSWERS = text(
    f"SELECT d.period, s.number, d.forecasts, d.status, d.details FROM {_SEATS} "
    "WHERE d.period BETWEEN :first AND :last ORDER BY d.period, s.number"
)
_NEW_DECISION, _NEW_SETTLEMENT = DECISIONS.insert(), SETTLEMENTS.insert()
_compiled: dict[object, object] = {}


class OwnPast(NamedTuple):
    """A seat's part in each period so far. The last may be the open one."""

    statuses: list[str]
    forecasts: list[Forecasts | None]

    @property
    def missed(self) -> dict[int, str]:
        return {period: status for period, status in enumerate(self.statuses, 1) if status != "ok"}


def execute(row: Any, statement: Any, *rows: Any, **values: object) -> Any:
    """In the session that `row` belongs to. Compiling a statement takes longer than running it."""
    db = object_session(row)
    db.flush()
    return db.connection().execution_options(compiled_cache=_compiled).execute(statement, *rows, **values)


def store_answer(seat: LiveSeat, period: int, answer: Answer) -> None:
    forecasts, status, *details = answer
    columns = {"status": status, "forecasts": json.dumps(forecasts), "details": json.dumps(details)}
    execute(seat, _NEW_DECISION, seat_id=seat.id, period=period, **columns)


def store_settlement(market: LiveMarket, period: int, settlement: Settlement) -> None:
    execute(market, _NEW_SETTLEMENT, market_id=market.id, period=period, settlement=json.dumps(settlement))


def settlements(market: LiveMarket) -> list[Settlement]:
    return [_settlement(row[0]) for row in execute(market, _SETTLEMENTS, market=market.id).fetchall()]


def own_past(seat: LiveSeat, periods: int | None = None) -> OwnPast:
    """Of all periods, or of so many from the first."""
    rows = execute(seat, _OWN, seat=seat.id).fetchall()[:periods]
    return OwnPast([row[0] for row in rows], [_forecasts(row[1]) for row in rows])


def has_answered(seat: LiveSeat, period: int) -> bool:
    return execute(seat, _ONE, seat=seat.id, period=period).first() is not None


def answered(market: LiveMarket) -> set[int]:
    """The numbers of the seats that have answered in the open period."""
    return {row[0] for row in execute(market, _ANSWERED, market=market.id, period=market.period).fetchall()}


def answers(market: LiveMarket, first: int, last: int) -> dict[int, dict[int, Answer]]:
    """By period, then by the seat's number."""
    found: dict[int, dict[int, Answer]] = defaultdict(dict)
    rows = execute(market, _ANSWERS, market=market.id, first=first, last=last).fetchall()
    for period, seat, forecasts, status, details in rows:
        found[period][seat] = Answer(_forecasts(forecasts), status, *json.loads(details))
    return found


def answers_in(market: LiveMarket, period: int) -> dict[int, Answer]:
    return answers(market, period, period)[period]


def views(seats: Sequence[LiveSeat], period: int) -> list[Views]:
    """What these seats of one market know when they forecast in `period`, or at its end if that is sooner."""
    market, given = seats[0].market, defaultdict(list)
    known = settlements(market)[: period - 1]
    for number, forecasts in execute(market, _FORECASTS, market=market.id, last=len(known)).fetchall():
        given[number].append(_forecasts(forecasts))
    return [seat_views(market.plan, seat.number, known, given[seat.number]) for seat in seats]


def views_after(seat: LiveSeat, known: Sequence[Settlement], own: OwnPast) -> Views:
    return seat_views(seat.market.plan, seat.number, known, own.forecasts[: len(known)])


def points(seat: LiveSeat, known: Sequence[Settlement]) -> tuple[float, bool]:
    """What the seat's person earned, and whether a forecast of theirs has yet to meet its outcome."""
    plan = seat.market.plan
    given = own_past(seat, seat.periods_with_person).forecasts
    own = [[each[index] if each else None for each in given] for index in range(len(plan.outline.variables))]
    scored = views_of(plan.outline, past_of(plan, known), own, len(known) + 1)
    unscored = given[min(len(view.points) for view in scored) :]
    return total_points(scored), not seat.market.ended and any(unscored)


# Every page reads the whole past again. Keyed by the text itself, these can never be out of date.
@lru_cache(maxsize=20_000)
def _settlement(stored: str) -> Settlement:
    return Settlement(*json.loads(stored))


@lru_cache(maxsize=20_000)
def _forecasts(stored: str) -> Forecasts | None:
    forecasts = json.loads(stored)
    return forecasts and tuple(forecasts)
