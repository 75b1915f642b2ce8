"""A language model in a seat (del Rio-Chanona, Pangallo and Hommes 2025, section 2.2)."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llm_bots.journal.calls import Call, Record, history_hash
from llm_bots.journal.recorded import Recorded
from llm_bots.provider.client import Providers
from llm_bots.provider.responses import Response
from llm_bots.seat.prompt import Prompt, characters
from llm_bots.seat.reply import AnswerForm, ReplyForm
from ltf_market.draws import seed_for
from ltf_market.errors import InadmissibleForecast
from ltf_market.record.model_answers import ModelAnswers
from ltf_market.settlement import Answer
from ltf_market.study.model import Plan
from ltf_market.study.questions import Question
from ltf_market.study.seats import LlmSeat
from ltf_market.view import Views


def verdict(response: Response, form: ReplyForm | AnswerForm, period: int) -> dict[str, Any]:
    """The fields of a call that follow from the model's reply."""
    fields: dict[str, Any] = {"status": "ok", "reply": response.text, "thinking": response.thinking}
    try:
        if response.problem:
            raise InadmissibleForecast(form.text(f"prompt.{response.problem}"))
        if isinstance(form, AnswerForm):
            fields["answer"] = form.parse(response.text)
        else:
            fields["forecasts"], fields["reasoning"] = form.parse(response.text, period)
    except InadmissibleForecast as problem:
        fields |= {"status": "invalid", "problem": str(problem)}
    return fields


def recorded_answers(recorded: Recorded, views: Views, questions: Sequence[Question]) -> ModelAnswers:
    """Those of the questions that the seat has dealt with."""
    answers = {}
    for question in questions:
        if recorded.is_final(attempts := recorded.attempts(_history(views, question))):
            last = attempts[-1]
            served = {"served_model": last.model, "thinking": last.thinking}
            answers[question.name] = {"answer": last.answer, "status": last.status} | served
    return answers


def _history(views: Views, question: Question) -> str:
    return history_hash(views, question.name, question.text, question.type, question.options, question.bounds)


class Agent:
    def __init__(
        self,
        plan: Plan,
        number: int,
        seat: LlmSeat,
        providers: Providers,
        recorded: Recorded,
        record: Record,
        market: str,
    ) -> None:
        self._plan, self._number, self._seat, self._market = plan, number, seat, market
        self._providers, self._recorded, self._record = providers, recorded, record
        self._prompt = Prompt(plan, seat)
        self._first_seed = seed_for(plan.seed, plan.key, "api")
        for call in recorded.calls:
            providers.served_as(seat, call.model)

    async def answer(self, views: Views) -> Answer:
        period, request = views[0].period, partial(self._prompt.request, views, self._recorded.replies)
        attempts = await self._attempts(period, history_hash(views), request, self._prompt.form)
        return self._recorded.answer_in(attempts)

    async def answer_questions(self, views: Views, questions: Sequence[Question]) -> ModelAnswers:
        """After the last period. Each is a call of its own, so that none can colour another's answer."""
        for question in questions:
            form = AnswerForm(question, self._plan.treatment.catalogue)
            request = partial(self._prompt.question, form, views, self._recorded.replies)
            await self._attempts(views[0].period, _history(views, question), request, form, question.name)
        return recorded_answers(self._recorded, views, questions)

    async def _attempts(
        self,
        period: int,
        history: str,
        request_for: Callable[[int, str], dict[str, Any]],
        form: ReplyForm | AnswerForm,
        question: str = "",
    ) -> list[Call]:
        """Asks until a reply is admissible or the attempts are used up."""
        recorded, judge = self._recorded, partial(verdict, form=form, period=period)
        while not recorded.is_final(earlier := recorded.attempts(history)):
            if earlier:
                await asyncio.sleep(0)  # a turn that was skipped meanwhile is cancelled here, before it pays
            attempt = len(earlier) + 1
            request = request_for(
                self._seed(period, attempt, question), earlier[-1].problem if earlier else ""
            )
            place = (self._market, self._number, period, attempt, history)
            call = Call(
                "", *place, "", question=question, prompt_characters=characters(request), request=request
            )
            recorded.add(await self._providers.ask(self._seat, call, judge, self._record, recorded.calls))
        return earlier

    def _seed(self, period: int, attempt: int, question: str) -> int:
        """Consecutive from a random start, so that no two forecasts in a market share one. Fits 31 bits."""
        start = (
            seed_for(self._plan.seed, self._plan.key, "question", question) if question else self._first_seed
        )
        return (start + (period * 128 + self._number) * 4 + attempt) % 2**31
