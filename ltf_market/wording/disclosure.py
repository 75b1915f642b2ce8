"""What participants are told about each other and about timeouts, built from the real seating."""

from collections import Counter

from ltf_market.study.model import Plan
from ltf_market.study.seats import SEAT_KINDS, Seat
from ltf_market.study.session import SessionSettings
from ltf_market.wording.catalogue import Catalogue


def disclosure(plan: Plan) -> str:
    """True for every seat of the market, also after a handover."""
    text = plan.treatment.catalogue
    sentences = [text("disclosure.size", count=len(plan.seats))]
    if plan.treatment.disclosure == "possible":
        return " ".join([*sentences, text("disclosure.possible")])
    sentences.append(seating(plan))
    if plan.standin:
        sentences.append(text("disclosure.standin", bot=describe(plan.standin, text)))
    return " ".join(sentences)


def seating(plan: Plan) -> str:
    """The exact count, which the debriefing gives whatever the instructions said."""
    text = plan.treatment.catalogue
    counts: Counter[str] = Counter(seat.kind for seat in plan.seats)
    parts = [
        text(f"disclosure.{kind}.{'one' if count == 1 else 'many'}", count=count)
        for kind in SEAT_KINDS
        if (count := counts[kind])
    ]
    return text("disclosure.exact", count=len(plan.seats), kinds=text.listed(parts))


def describe(seat: Seat, text: Catalogue) -> str:
    return text(f"disclosure.{seat.kind}.a")


def timeout_notice(session: SessionSettings, text: Catalogue) -> str:
    if session.timeout_seconds is None:
        return text("disclosure.no_time_limit")
    return text("disclosure.time_limit", seconds=session.timeout_seconds)
