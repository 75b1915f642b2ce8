"""The quiz. Its built-in items ask about the rules only, so that none suggests a way to forecast."""

from collections.abc import Sequence
from typing import NamedTuple

from ltf_market.study.model import Plan, Study
from ltf_market.wording.catalogue import Catalogue
from otree_project.screens.arriving import only_people
from otree_project.screens.rules import payoff_rows
from otree_project.screens.screen import Form, Screen, heading_of


class Item(NamedTuple):
    text: str
    options: Sequence[str]
    right: int
    explanation: str


class Marks(NamedTuple):
    passed: bool
    mistakes: int  # an item that was left open is no mistake


def has_quiz(study: Study) -> bool:
    return study.session.intro and (study.session.quiz or bool(study.quiz))


def items(study: Study, plan: Plan) -> dict[str, Item]:
    """The built-in items unless `quiz = false`. The study's own replace those of their name, or follow."""
    text = plan.treatment.catalogue
    built_in = {"target": _target, "points": _points, "information": _information, "advisors": _advisors}
    return {name: make(plan, text) for name, make in built_in.items() if study.session.quiz} | {
        own.name: Item(
            text.fill(own.text),
            [text.fill(option) for option in own.options],
            own.options.index(own.answer),
            text.fill(own.explanation),
        )
        for own in study.quiz
    }


def right_answers(study: Study, plan: Plan) -> dict[str, str]:
    """The form that passes."""
    return {name: str(item.right) for name, item in items(study, plan).items()}


def mark_quiz(study: Study, plan: Plan, form: Form) -> Marks:
    wrong = [name for name, right in right_answers(study, plan).items() if form.get(name) != right]
    return Marks(passed=not wrong, mistakes=sum(name in form for name in wrong))


def quiz(study: Study, plan: Plan, form: Form | None = None) -> Screen:
    text = plan.treatment.catalogue
    variables = {
        "title": text("pages.quiz.title"),
        "opening": text("pages.quiz.opening"),
        "with_help": True,
        "items": [_shown(name, item, form, text) for name, item in items(study, plan).items()],
    }
    return Screen("Questions", text, variables, {"page": "quiz"})


def _shown(name: str, item: Item, form: Form | None, text: Catalogue) -> dict[str, object]:
    chosen, problem = form and form.get(name), None
    if form is not None and chosen != str(item.right):
        problem = text(
            "pages.quiz.wrong" if chosen else "pages.quiz.unanswered", explanation=item.explanation
        )
    options = [{"value": i, "text": each, "chosen": chosen == str(i)} for i, each in enumerate(item.options)]
    return {
        "name": name,
        "type": "choice",
        "text": item.text,
        "options": options,
        "required": True,
        "hint": "",
        "problem": problem,
    }


def _target(plan: Plan, text: Catalogue) -> Item:
    variable = max(plan.outline.variables, key=lambda each: each.horizon)
    entry = "pages.quiz.target" if plan.outline.is_one_price else "pages.quiz.target_of"
    right = variable.target_period(3)
    periods = sorted({2, 3, 4, right - 1, right})
    return Item(
        text(entry, label=heading_of(variable.name, text)),
        [text(f"{entry}_option", period=period) for period in periods],
        periods.index(right),
        text("pages.quiz.target_explained"),
    )


def _points(plan: Plan, text: Catalogue) -> Item:
    """Four rows of the payoff table, spread over it."""
    variable = plan.outline.variables[0]
    rows = payoff_rows(variable.paid_by, text)
    chosen = [rows[(len(rows) - 1) * sevenths // 7] for sevenths in (7, 5, 3, 0)]
    (error, right), options = chosen[2], list(dict.fromkeys(points for _, points in chosen))
    entry = "pages.quiz.points" if plan.outline.is_one_price else "pages.quiz.points_of"
    return Item(
        text(entry, error=error, label=heading_of(variable.name, text)),
        options,
        options.index(right),
        text("pages.quiz.points_explained", error=error),
    )


def _information(plan: Plan, text: Catalogue) -> Item:
    right = "right_news" if plan.outline.has_news else "right"
    options = [text(f"pages.quiz.information_{name}") for name in (right, "others", "earnings")]
    return Item(text("pages.quiz.information"), options, 0, text("pages.quiz.information_explained"))


def _advisors(plan: Plan, text: Catalogue) -> Item:
    options = [text("pages.quiz.advisors_people"), text("pages.quiz.advisors_programs")]
    right = 0 if only_people(plan) else 1
    return Item(text("pages.quiz.advisors"), options, right, text("pages.quiz.advisors_explained"))
