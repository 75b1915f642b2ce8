"""The last page, for every way out: what happened, the payment, and the debriefing."""

from decimal import Decimal
from typing import NamedTuple

from ltf_market.study.model import Plan, Study, Treatment
from ltf_market.study.session import SessionSettings
from ltf_market.wording.catalogue import Catalogue
from ltf_market.wording.disclosure import describe, seating
from otree_project.screens.screen import Screen, before_seating, markdown


class Receipt(NamedTuple):
    reference: str
    points: float
    earnings: Decimal  # for the points, with the rounding of the total
    show_up_fee: Decimal
    total: Decimal
    other_tasks: Decimal = Decimal(0)
    awaits_points: bool = False


class Debriefing(NamedTuple):
    markdown: str
    treatment: Treatment


def end(
    study: Study, outcome: str, receipt: Receipt | None, url: str | None, debriefing: Debriefing | None = None
) -> Screen:
    """`outcome` is an entry of "pages.end". Only those who played have a debriefing."""
    treatment = debriefing.treatment if debriefing else before_seating(study)
    text, session = treatment.catalogue, study.session
    is_paid = bool(receipt and (receipt.total or debriefing))
    variables = {
        "title": text(f"pages.end.{outcome}_title"),
        "explanation": text(f"pages.end.{outcome}"),
        "lines": _lines(receipt, session, text, played=bool(debriefing)) if receipt else [],
        "total": text.money(receipt.total, session.currency) if receipt and is_paid else None,
        "awaits_points": bool(receipt and receipt.awaits_points),
        "reference": receipt.reference if receipt else None,
        "debriefing": debriefing and markdown(debriefing.markdown, treatment),
        "address": url,
        "link": text("pages.complete" if outcome == "finished" else "pages.leave"),
        "farewell": text("pages.farewell_online" if session.unattended else "pages.farewell_lab"),
    }
    return Screen("End", text, variables, {"page": "end", "outcome": outcome})


def market_pay(points: float, earnings: Decimal, session: SessionSettings) -> Decimal:
    """`earnings` without what was added to reach the total. Rounding to the cent is not worth a line."""
    worth = min(Decimal(f"{points / session.points_per_unit:.2f}"), earnings)
    return earnings if session.round_up_to <= 0.01 and earnings - worth <= Decimal("0.01") else worth


def _lines(
    receipt: Receipt, session: SessionSettings, text: Catalogue, played: bool
) -> list[tuple[str, str]]:
    """They add up to the total."""
    worth = market_pay(receipt.points, receipt.earnings, session)
    is_loss = worth + receipt.other_tasks < 0
    step = text.money(Decimal(str(session.round_up_to)), session.currency)
    lines = (
        [(text("pages.for_forecasts", points=text.number(receipt.points, 0)), worth)]
        if played or worth
        else []
    )
    further = [
        (text("pages.other_tasks"), receipt.other_tasks),
        (text("pages.show_up_fee"), receipt.show_up_fee),
        (
            text("pages.loss_waived") if is_loss else text("pages.rounding", step=step),
            receipt.earnings - worth,
        ),
    ]
    lines += [(label, amount) for label, amount in further if amount]
    return [(label, text.money(amount, session.currency)) for label, amount in lines]


def debriefing(study: Study, plan: Plan, handed_over: int = 0, *, own_seat: bool = False) -> Debriefing:
    """It keeps the economy's equations back, because other markets of the study may still be to come."""
    text, own = plan.treatment.catalogue, study.session.debriefing
    facts = [text("pages.debriefing.size", count=len(plan.seats)), seating(plan)]
    if handed_over and plan.standin:
        entry = "pages.debriefing.replaced_one" if handed_over == 1 else "pages.debriefing.replaced_several"
        facts.append(text(entry, count=handed_over, standin=describe(plan.standin, text)))
    if own_seat and plan.standin:
        facts.append(text("pages.debriefing.replaced_you", standin=describe(plan.standin, text)))
    purpose = text.fill(own) if own else text("pages.debriefing.purpose")
    return Debriefing(f"{purpose}\n\n{' '.join(facts)}", plan.treatment)
