"""What the people of a market read and were asked, as Markdown for a replication package."""

from ltf_market.study.model import Plan, Study
from ltf_market.wording.instructions import for_people
from otree_project.screens.arriving import consent_text
from otree_project.screens.leaving import debriefing
from otree_project.screens.questions import asked, described
from otree_project.screens.rules import payoff_tables
from otree_project.screens.understanding import Item, items


def texts(study: Study, plan: Plan) -> dict[str, str]:
    """In the order of the session. A part that the study leaves out has no key."""
    text, intro = plan.treatment.catalogue, study.session.intro
    parts = {
        "consent": [consent_text(study, study.plans())] if intro else [],
        "instructions": [for_people(plan, study.session), *_payoff_tables(plan)],
        "quiz": [_quiz_item(name, item) for name, item in items(study, plan).items() if intro],
        "questionnaire": [f"`{each.name}`: {described(each, text)}" for each in asked(study, plan)],
        "debriefing": [debriefing(study, plan).markdown],
    }
    return {name: "\n\n".join(paragraphs) for name, paragraphs in parts.items() if paragraphs}


def _payoff_tables(plan: Plan) -> list[str]:
    text = plan.treatment.catalogue
    head = [(text("pages.error"), text("pages.points")), ("--:", "--:")]
    return [
        f"## {heading}\n\n{explanation}\n\n"
        + "\n".join(f"| {error} | {points} |" for error, points in head + rows)
        for heading, explanation, rows in payoff_tables(plan)
    ]


def _quiz_item(name: str, item: Item) -> str:
    options = (f"- [{'x' if index == item.right else ' '}] {each}" for index, each in enumerate(item.options))
    after = f"\n\nAfter a mistake: {item.explanation}" if item.explanation else ""
    return f"`{name}`: {item.text}\n\n" + "\n".join(options) + after
