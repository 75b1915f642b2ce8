"""What each person is owed. The end page, the console, payments.csv and bonus.csv all ask here."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from typing import NamedTuple

from ltf_market.record.decisions import neutralise
from ltf_market.settlement import Settlement
from ltf_market.study.model import Plan, Study
from ltf_market.study.session import SessionSettings
from otree_project.database import history
from otree_project.database.tables import Person, Run
from otree_project.seating.draw import people_in

_CENT = Decimal("0.01")
_NOTHING = Decimal(0)


class Payment(NamedTuple):
    session: str
    market: str
    seat: int | None
    label: str
    participant_code: str
    attendance: str
    points: float
    earnings: Decimal  # for the points, with the rounding
    show_up_fee: Decimal
    total: Decimal
    currency: str
    person: str  # as the console names them
    other_earnings: Decimal  # in a lab's own apps
    bonus: Decimal  # the total without the fee
    final: int  # 0 while they play, have tasks left, or a forecast of theirs awaits its outcome


def payments(run: Run) -> list[Payment]:
    """For everybody who opened a link or was expected at a labelled computer. Bots are not paid."""
    known = {market: history.settlements(market) for market in run.markets}
    listed = (person for person in run.people if person.place.visited or person.label or person.seat)
    return [_payment(person, known[person.seat.market] if person.seat else []) for person in listed]


def payment_of(person: Person) -> Payment:
    return _payment(person, history.settlements(person.seat.market) if person.seat else [])


def bonuses(owed: Sequence[Payment]) -> list[tuple[str, Decimal]]:
    """Prolific's bulk format. It takes whole cents, and cannot pay nothing."""
    due = (each for each in owed if each.label and each.final and each.bonus > 0)
    return [(each.label, each.bonus.quantize(_CENT, ROUND_CEILING)) for each in due]


def highest_total(study: Study) -> Decimal:
    """What the seated people are paid for the market if every forecast is exact."""
    fee = Decimal(str(study.session.show_up_fee))
    totals = (people_in(plan) * _total(_most_points(plan), fee, study.session) for plan in study.plans())
    return _money(sum(totals, _NOTHING))


def _most_points(plan: Plan) -> float:
    variables = plan.outline.variables
    return sum(each.paid_by.max_points * max(plan.periods - each.horizon + 1, 0) for each in variables)


def _payment(person: Person, known: Sequence[Settlement]) -> Payment:
    settings, seat = person.run.study.session, person.seat
    points, unscored = history.points(seat, known) if seat else (0.0, False)
    fee = Decimal(str(settings.show_up_fee)) if _gets_fee(person.attendance, settings) else _NOTHING
    other = Decimal(person.place.payoff) - Decimal(person.credited) if person.was_seated else _NOTHING
    total = max(_total(points, fee + other, settings), fee)  # a loss in another app never takes from the fee
    return Payment(
        session=person.run.name,
        market=seat.market.name if seat else "",
        seat=seat and seat.number,
        label=neutralise(person.label or ""),
        participant_code=person.code,
        attendance=person.attendance,
        points=points,
        earnings=_money(total - fee - other),
        show_up_fee=_money(fee),
        total=_money(total),
        currency=neutralise(settings.currency),
        person=neutralise(person.name),
        other_earnings=_money(other),
        bonus=_money(total - fee),
        final=int(person.outcome is not None and not unscored and not person.has_tasks_left),
    )


def _gets_fee(attendance: str, settings: SessionSettings) -> bool:
    """Whoever comes to a lab is paid for coming. Online, one who declines has only opened a link."""
    return attendance not in ("absent", "late") and not (attendance == "declined" and settings.unattended)


def _total(points: float, besides: Decimal, settings: SessionSettings) -> Decimal:
    step = Decimal(str(settings.round_up_to))
    # Nine decimals keep an exact amount from being rounded up for an error of floating point.
    exact = Decimal(f"{points / settings.points_per_unit:.9f}") + besides
    return (exact / step).to_integral_value(ROUND_CEILING) * step


def _money(amount: Decimal) -> Decimal:
    in_cents = amount.quantize(_CENT)
    return in_cents if in_cents == amount else amount
