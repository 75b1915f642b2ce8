"""The questionnaire: the built-in questions, the study's own, and what counts as an answer."""

import re

from ltf_market.errors import InadmissibleForecast, LtflabError
from ltf_market.forecast import parse_typed
from ltf_market.limits import MAX_PRICE
from ltf_market.study.model import Plan, Study
from ltf_market.study.questions import Question
from ltf_market.variable import Variable
from ltf_market.wording.catalogue import Catalogue
from otree_project.screens.screen import Form, Screen

LONGEST_ANSWER = 5000

Answers = dict[str, str | int | float]

_ANY_NUMBER = Variable("answer", low=-MAX_PRICE, high=MAX_PRICE, decimals=6)
_GROUPED = re.compile(r"[+-]?\d{1,3}([.,'’\s]\d{3})+([.,]\d*)?")
_BUILT_IN_COLUMNS = {
    "age": "Age in years",
    "gender": "Gender",
    "field_of_study": "Field of study",
    "experiments_before": "Earlier economic experiments taken part in",
    "models_guess": "How many other seats the person took for language models; asked only where some may be",
    "strategy": "How the person arrived at their forecasts, in their own words",
    "comments": "Anything else that the person wrote",
}


class _Refused(LtflabError):
    """An entry that is no answer, with the reason for the person."""


def _own(study: Study) -> dict[str, Question]:
    return {each.name: each for each in study.questions if each.ask != "models"}


def has_questionnaire(study: Study) -> bool:
    return study.session.questionnaire or bool(_own(study))


def asked(study: Study, plan: Plan) -> list[Question]:
    """The built-in questions unless `questionnaire = false`, then the study's own, then the comments."""
    questions = {each.name: each for each in _built_in(plan) if study.session.questionnaire} | _own(study)
    return sorted(questions.values(), key=lambda each: each.name == "comments")


def _built_in(plan: Plan) -> list[Question]:
    """Their texts name entries of the catalogue."""

    def question(name: str, choices: int = 0, **settings: object) -> Question:
        entry = f"pages.questionnaire.{name}"
        options = tuple(f"{{{entry}_{number + 1}}}" for number in range(choices))
        kind = "choice" if choices else "number" if settings else "text"
        return Question.model_validate(
            {"name": name, "text": f"{{{entry}}}", "type": kind, "options": options} | settings
        )

    kinds = {seat.kind for seat in (*plan.seats, plan.standin) if seat}
    others = len(plan.seats) - 1
    may_be_models = others and ("llm" in kinds or plan.treatment.disclosure == "possible")
    return [
        question("strategy"),
        *([question("models_guess", min=0, max=others, whole=True)] if may_be_models else []),
        question("age", min=10, max=120, whole=True),
        question("gender", choices=3),
        question("field_of_study", choices=5),
        question("experiments_before", choices=3),
        question("comments"),
    ]


def read_answers(study: Study, plan: Plan, form: Form) -> Answers | None:
    """None if an entry is refused. A question that was left open has no key."""
    try:
        answers = {each.name: _answer(each, form, plan.treatment.catalogue) for each in asked(study, plan)}
    except _Refused:
        return None
    return {name: answer for name, answer in answers.items() if answer is not None}


def _choices(question: Question) -> dict[str, str | int]:
    """What is stored for each radio button. Built-in choices are stored in English, whatever is shown."""
    if question.type == "scale":
        low, high = question.bounds
        return {str(point): point for point in range(int(low or 0), int(high or 0) + 1)}
    return {str(index): Catalogue().fill(option) for index, option in enumerate(question.options)}


def _answer(question: Question, form: Form, text: Catalogue) -> str | int | float | None:
    typed = str(form.get(question.name, "")).strip().replace("\r\n", "\n")
    if question.type in ("choice", "scale") and typed in (choices := _choices(question)):
        return choices[typed]
    if question.type == "text" and typed:
        if len(typed) > LONGEST_ANSWER or "\0" in typed:
            raise _Refused(text("pages.questionnaire.too_long", most=text.number(LONGEST_ANSWER)))
        return typed
    if question.type == "number" and typed:
        return _number(question, typed, text)
    if typed or question.required:
        raise _Refused(text("pages.questionnaire.unanswered"))
    return None


def _number(question: Question, typed: str, text: Catalogue) -> int | float:
    try:
        number = parse_typed(typed, _ANY_NUMBER, 1, text)
    except InadmissibleForecast:
        problem = "separators" if _GROUPED.fullmatch(typed) else "no_number"
        raise _Refused(text(f"pages.questionnaire.{problem}")) from None
    if question.whole and not number.is_integer():
        raise _Refused(text("pages.questionnaire.no_whole_number"))
    if question.min is not None and number < question.min:
        raise _Refused(text("pages.questionnaire.too_low", low=text.number(question.min)))
    if question.max is not None and number > question.max:
        raise _Refused(text("pages.questionnaire.too_high", high=text.number(question.max)))
    return int(number) if number.is_integer() else number


def questionnaire(study: Study, plan: Plan, form: Form | None = None) -> Screen:
    text, questions = plan.treatment.catalogue, asked(study, plan)
    opening = "opening_required" if any(each.required for each in questions) else "opening"
    variables = {
        "title": text("pages.questionnaire.title"),
        "opening": text(f"pages.questionnaire.{opening}"),
        "with_help": False,
        "items": [_shown(each, form, text) for each in questions],
    }
    return Screen("Questions", text, variables, {"page": "questionnaire"})


def _shown(question: Question, form: Form | None, text: Catalogue) -> dict[str, object]:
    typed, problem = str((form or {}).get(question.name, "")), None
    try:
        form is None or _answer(question, form, text)
    except _Refused as refusal:
        problem = str(refusal)
    values = list(_choices(question))
    labels = values if question.type == "scale" else map(text.fill, question.options)
    hints = [scale_ends(question, text), text("pages.questionnaire.required") if question.required else ""]
    return {
        "name": question.name,
        "type": question.type,
        "text": text.fill(question.text),
        "options": [
            {"value": value, "text": label, "chosen": value == typed}
            for value, label in zip(values, labels, strict=True)
        ],
        "typed": typed,
        "required": question.required,
        "low": "" if question.min is None else question.min,
        "high": "" if question.max is None else question.max,
        "keyboard": "decimal" if question.min is not None and question.min >= 0 else "text",
        "longest": LONGEST_ANSWER,
        "hint": " ".join(filter(None, hints)),
        "problem": problem,
    }


def scale_ends(question: Question, text: Catalogue) -> str:
    if question.type != "scale" or not question.options:
        return ""
    (low, high), (lowest, highest) = question.bounds, map(text.fill, question.options)
    return text("pages.questionnaire.scale_ends", low=low, lowest=lowest, high=high, highest=highest)


def described(question: Question, text: Catalogue) -> str:
    """The question and the answers that it takes, for researchers."""
    low, high = question.bounds
    limits = "".join(
        f" {word} {bound:g}" for word, bound in (("from", low), ("up to", high)) if bound is not None
    )
    takes = {
        "text": "Free text.",
        "number": f"A {'whole ' * question.whole}number{limits}.",
        "choice": f"One of: {'; '.join(map(text.fill, question.options))}.",
        "scale": f"A scale{limits}. {scale_ends(question, text)}",
    }
    return f"{text.fill(question.text)} {takes[question.type]}".strip()


def questionnaire_codebook(study: Study) -> dict[str, str]:
    """The columns of the answers. The built-in ones are there even if they were not asked."""
    text = Catalogue(study.treatments[0].language, study.treatments[0].wording.text)
    return _BUILT_IN_COLUMNS | {name: described(question, text) for name, question in _own(study).items()}


def free_text_columns(study: Study) -> list[str]:
    """Those in which a person may have written something that identifies them."""
    types = {"strategy": "text", "comments": "text"} | {name: each.type for name, each in _own(study).items()}
    return [name for name, kind in types.items() if kind == "text"]
