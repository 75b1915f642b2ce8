"""model_answers.csv: what each model seat answered to the study's questions after the last period."""

from collections.abc import Iterator, Mapping, Sequence

from ltf_market.record import decisions
from ltf_market.record.decisions import Occupant, market_id, neutralise
from ltf_market.study.model import Plan
from ltf_market.study.questions import Question
from ltf_market.study.seats import LlmSeat

MODEL_ANSWERS = "model_answers.csv"

_WHO = ("session", "market", "treatment", "seat", "occupant", "model", "persona")
CODEBOOK = {name: decisions.CODEBOOK[name] for name in _WHO} | {
    "question": "The question's name in the study",
    "question_text": "The question as it was put",
    "answer": "The model's answer: a text, a number or one of the options; empty unless status is ok",
    "status": "ok, or invalid (no admissible reply in 3 attempts)",
    "served_model": decisions.CODEBOOK["served_model"],
    "thinking": decisions.CODEBOOK["thinking"],
}
COLUMNS = tuple(CODEBOOK)

ModelAnswers = Mapping[str, Mapping[str, str]]
"""One seat's, by the name of the question: answer, status, served_model and thinking."""


def put_to_models(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.ask != "people"]


def model_answer_rows(
    session: str, plan: Plan, occupant: Occupant, questions: Sequence[Question], answers: ModelAnswers | None
) -> Iterator[tuple[object, ...]]:
    """None for a seat that was not asked."""
    seat, text = occupant.seat, plan.treatment.catalogue.for_models()
    if not (isinstance(seat, LlmSeat) and answers):
        return
    market = (session, market_id(session, plan), neutralise(plan.treatment.label))
    who = (occupant.number, occupant.name, neutralise(seat.model), neutralise(seat.persona))
    for question in (question for question in questions if question.name in answers):
        given = answers[question.name]
        is_number = question.type in ("number", "scale")  # whose minus sign starts no formula
        answer = given["answer"] if is_number else neutralise(given["answer"])
        about = (given["status"], neutralise(given["served_model"]), neutralise(given["thinking"]))
        yield (*market, *who, question.name, neutralise(text.fill(question.text)), answer, *about)
