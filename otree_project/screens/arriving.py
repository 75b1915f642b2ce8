"""The pages before the instructions: joining, a link that leads nowhere, consent and the lobby."""

from collections.abc import Iterable, Sequence

from ltf_market.study.model import Plan, Study
from ltf_market.wording.catalogue import Catalogue
from otree_project.screens.questions import has_questionnaire
from otree_project.screens.screen import Screen, before_seating, markdown, seconds

_PASSING = ("label_in_use", "not_open")  # the page asks again until it is let through


def join(study: Study, ask_label: bool = False, label: str = "", problem: str | None = None) -> Screen:
    """A place is given only after a click, so that a chat app's preview of the link takes none."""
    text = before_seating(study).catalogue
    variables = {
        "title": text("pages.welcome"),
        "ask_label": ask_label,
        "label": label,
        "problem": problem and text(f"pages.join_problem.{problem}"),
    }
    return Screen("Join", text, variables, {"page": "join"})


def notice(study: Study | None, reason: str) -> Screen:
    """`reason` is an entry of "pages.notice"."""
    text = before_seating(study).catalogue if study else Catalogue()
    if reason == "label_in_use" and study and study.session.unattended and not study.session.labels:
        reason = "open_elsewhere"  # there is no experimenter to ask
    waits = reason in _PASSING
    variables = {
        "title": text(f"pages.notice.{reason}_title"),
        "explanation": text(f"pages.notice.{reason}"),
        "waits": waits,
    }
    return Screen(
        "Notice", text, variables, {"page": "notice", "reason": reason, "asks-again": waits or None}
    )


def consent(study: Study, plans: Sequence[Plan]) -> Screen:
    treatment = before_seating(study)
    text, form = treatment.catalogue, markdown(consent_text(study, plans), treatment)
    return Screen("Consent", text, {"title": text("pages.welcome"), "consent": form}, {"page": "consent"})


def consent_text(study: Study, plans: Sequence[Plan]) -> str:
    """Markdown that is true of each of the markets that the person could be drawn into."""
    text, session = before_seating(study).catalogue, study.session
    plans = [plan for plan in plans if plan.treatment.has_people]
    facts = {
        "disclosure": _true_of_all(plans, text),
        "periods": _span((plan.periods for plan in plans), text),
        "seats": _span((len(plan.seats) for plan in plans), text),
    }
    if session.consent:
        return text.fill(session.consent, **facts)

    def said(**applies: object) -> str:
        fee = text.money(session.show_up_fee, session.currency)
        return " ".join(text(f"pages.consent.{name}", fee=fee, **facts) for name in applies if applies[name])

    tasks = session.apps_before or session.apps_after
    return text(
        "pages.consent.text",
        task=said(task=True, other_tasks=tasks),
        earnings=said(earnings=not tasks, earnings_tasks=tasks, fee=session.show_up_fee),
        recorded=said(recorded=True, recorded_answers=has_questionnaire(study), recorded_tasks=tasks),
        **facts,
    )


def only_people(plan: Plan) -> bool:
    return plan.standin is None and all(seat.kind == "human" for seat in plan.seats)


def _true_of_all(plans: Sequence[Plan], text: Catalogue) -> str:
    """It gives no count, because a market may yet be started short."""
    if all(map(only_people, plans)):
        return text("pages.consent.only_people")
    return text("pages.consent.maybe_programs")


def _span(counts: Iterable[int], text: Catalogue) -> str:
    fewest, *more = sorted(set(counts))
    return text("pages.consent.span", fewest=fewest, most=more[-1]) if more else str(fewest)


def lobby(study: Study, seated: bool, seconds_left: float | None = None, paused: bool = False) -> Screen:
    """Before the seating, or with `seated` after the instructions, while others are still reading."""
    text = before_seating(study).catalogue
    variables = {
        "title": text("pages.lobby_ready" if seated else "pages.lobby"),
        "explanation": text("pages.lobby_seated" if seated else "pages.lobby_unseated"),
        "seated": seated,
        "limited": seconds_left is not None,
        "pause": text("pages.paused.experimenter") if paused else None,
    }
    return Screen("Lobby", text, variables, {"page": "lobby", "seconds": seconds(seconds_left)})
