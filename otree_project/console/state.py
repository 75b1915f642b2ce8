"""What the experimenter's console shows. `ltflab serve` prints from it too."""

import os
from typing import Any

from sqlalchemy.orm import joinedload

from ltf_market.settlement import Answer
from otree_project.bot_api.turns import lease, unasked
from otree_project.console import alerts, spend
from otree_project.console.charts import charts
from otree_project.database import history, stored
from otree_project.database.tables import LiveMarket, LiveSeat, Person
from otree_project.market import presence, timing
from otree_project.market.signals import database
from otree_project.seating import explain, forming, interventions, paths

_ANSWERS = {"ok": "answered", "invalid": "no valid reply", "timeout": "timed out"}
_ASKING = "Models are still answering the questions after their market. Keep the server running."


def state(run_name: str) -> dict[str, Any]:
    run = stored.run_named(database(), run_name)
    people = [_person(person) for person in run.people]
    with_seats = database().query(LiveMarket).filter_by(run_id=run.id).options(joinedload(LiveMarket.seats))
    markets = [_market(market) for market in with_seats.order_by(LiveMarket.number)]
    calls, to_ask = spend.calls_of(run), len(unasked(run))
    return {
        "name": run.name,
        "study": run.study.name,
        "paused": run.paused,
        "actions": interventions.possible_for_run(run),
        "options": [option._asdict() for option in forming.options(run)],
        "address": os.environ.get("LTFLAB_URL", "").rstrip("/"),
        "shared_path": paths.for_everybody(run.study, run.join_code),
        "people": people,
        "markets": markets,
        "worker": {"silent_seconds": lease.silent_seconds, "problems": [*lease.problems.values()]},
        "calls": calls.totals,
        "problems": calls.problems,
        "unasked": to_ask,
        "alerts": alerts.alerts(markets, to_ask),
        "notes": [*calls.warnings, *alerts.past_faults(), *[_ASKING] * bool(to_ask)],
    }


def _person(person: Person) -> dict[str, Any]:
    seat, attends = person.seat, person.place.visited and not person.outcome
    return {
        "number": person.number,
        "name": person.name,
        "came": person.place.visited,
        "attendance": person.attendance,
        "state": explain.doing(person),
        "offline": attends and not presence.is_connected(person.code),
        "market": seat and seat.market.number,
        "seat": seat and seat.number,
        "path": paths.for_person(person),
        "actions": interventions.possible_for_person(person),
    }


def _market(market: LiveMarket) -> dict[str, Any]:
    plan, known = market.plan, history.settlements(market) if market.period else []
    answers = history.answers(market, market.period - 1, market.period) if market.period else {}
    given, before = answers.get(market.period, {}), answers.get(market.period - 1, {})
    latest = {number: answer.status for number, answer in (before | given).items()}
    return {
        "name": market.name,
        "number": market.number,
        "treatment": plan.treatment.label,
        "replication": plan.replication,
        "formed": market.formed,
        "period": market.period,
        "periods": plan.periods,
        "played": len(known),
        "ended": market.ended,
        "stop_reason": market.stop_reason,
        "pause": market.pause,
        "waits_for": explain.waits_for(market),
        "seconds": timing.now() - market.opened_at if market.is_running else None,
        "prices": [each.values[plan.outline.forecast_series[0]] for each in known],
        "charts": charts(plan, known),
        "invalid": [number for number, status in latest.items() if status == "invalid"],
        "actions": interventions.possible_for_market(market),
        "seats": [_seat(seat, given.get(seat.number)) for seat in market.seats],
    }


def _seat(seat: LiveSeat, answer: Answer | None) -> dict[str, Any]:
    market, person = seat.market, seat.person
    occupant = seat.occupant(max(market.period, 1)).seat
    present = bool(person and seat.left_in is None and not market.ended)
    awaited = market.is_running and answer is None and not seat.is_vacant(market.period)
    turn = f"{market.name}/{seat.number}/"
    return {
        "number": seat.number,
        "kind": occupant.kind,
        "person": person and person.number,
        "name": person.name if person else "",
        "model": "" if occupant.kind == "human" else occupant.name,
        "state": _doing(seat, answer),
        "awaited": awaited or (present and not market.period and not person.ready),
        "offline": present and not presence.is_connected(person.code),
        "problem": next((text for name, text in lease.problems.items() if name.startswith(turn)), ""),
        "actions": interventions.possible_for_seat(seat, answered=answer is not None),
    }


def _doing(seat: LiveSeat, answer: Answer | None) -> str:
    market, person = seat.market, seat.person
    if seat.for_person and not seat.handed_over:
        if person is None:
            return "free" if seat.left_in is None else "empty"
        if person.outcome or not (person.ready and market.is_running):
            return explain.doing(person)
    if not market.is_running:
        return "finished" if market.ended else "ready"
    return "deciding" if answer is None else _ANSWERS.get(answer.status, answer.status)
