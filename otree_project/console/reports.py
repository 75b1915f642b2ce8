"""oTree's own admin pages, made to fit a session in which some participants are bots or spare places."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ltf_market.record.decisions import NUMBER, cells_in, neutralise
from ltf_market.study.session import SessionSettings
from otree_project.database import results, stored
from otree_project.database.payments import Payment, payments
from otree_project.database.tables import Run
from otree_project.internals import admin
from otree_project.market.signals import database
from otree_project.screens.leaving import market_pay
from otree_project.seating import paths


def install() -> None:
    admin.filter_exported_text(_as_cell)
    admin.replace_start_links(_links_of_people)
    admin.replace_payments(_payments_of_people)


def custom_export(players: list[Any]) -> Iterator[list[str]]:
    """decisions.csv"""
    sessions = {player.session_id for player in players}
    runs = (run for run in stored.runs(database()) if run.session_id in sessions)
    return cells_in(results.decisions(market for run in runs for market in run.markets))


def vars_for_admin_report(subsession: Any) -> dict[str, str]:
    return {"run_name": _run_of(subsession.session_id).name}


@lru_cache(maxsize=1000)  # the same few texts fill every row
def _as_cell(text: str) -> str:
    """oTree writes a formula as it is."""
    return text if NUMBER.fullmatch(text) else neutralise(text)


def _run_of(session_id: int) -> Run:
    return database().query(Run).filter_by(session_id=session_id).one()


def _links_of_people(session: Any, request: Any) -> list[str]:
    return [str(request.base_url).rstrip("/") + paths.for_person(each) for each in _run_of(session.id).people]


def _payments_of_people(page: Any) -> dict[str, object]:
    run = _run_of(page.session.id)
    owed = payments(run)
    rows = [_payment_row(each, run.study.session) for each in owed]
    return {
        "payments": rows,
        "total": str(sum(each.total for each in owed)),
        "currency": run.study.session.currency,
        "has_other": any(each.other_earnings for each in owed),
        "has_rounding": any(row["market_pay"] != row["earnings"] for row in rows),
    }


def _payment_row(owed: Payment, settings: SessionSettings) -> dict[str, object]:
    """With the amounts of the person's own last page."""
    pay = market_pay(owed.points, owed.earnings, settings)
    cells = owed._asdict() | {"market_pay": pay, "rounding": owed.earnings - pay}
    return {name: str(value) for name, value in cells.items()} | {"final": owed.final}
