"""What is sent: the instructions, the remembered exchanges, then this period's market information."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby, islice
from typing import Any
from urllib.parse import urlsplit

from llm_bots.seat.reply import AnswerForm, ReplyForm
from ltf_market.payoff import format_points
from ltf_market.study.model import Plan
from ltf_market.study.seats import LlmSeat
from ltf_market.view import Views, as_of, total_points
from ltf_market.wording.instructions import for_model, style

ChatMessage = dict[str, str]


class Prompt:
    """Builds the requests of one seat."""

    def __init__(self, plan: Plan, seat: LlmSeat) -> None:
        self._outline, self._seat = plan.outline, seat
        self._text, self._style = plan.treatment.catalogue.for_models(), f"prompt.{style(plan.outline)}"
        self._missing, self._headings = self._text("prompt.missing"), cache(self._heading)
        self.form = ReplyForm(plan.outline, self._text)
        self._opening = _opening(plan, seat)
        self._settings = _settings(seat, "forecast", self.form.schema)
        self._remembered = seat.memory * (2 if seat.memory_unit == "exchanges" else 1)
        self._turns: dict[int, str] = {}

    def request(
        self, views: Views, replies: Mapping[int, str], seed: int, problem: str = ""
    ) -> dict[str, Any]:
        """`replies` are the seat's admissible replies by period; `problem` is why its last attempt failed."""
        turn = self._turn(views, views[0].period)
        return self._request(self._settings, self._memory(views, replies), turn, seed, problem)

    def question(
        self, form: AnswerForm, views: Views, replies: Mapping[int, str], seed: int, problem: str = ""
    ) -> dict[str, Any]:
        """After the last period, with the memory that a further forecast would have had."""
        points = format_points(total_points(views))
        turn = f"{self._text('questions.over', lists=self._lists(views), points=points)}\n{form.asking}"
        settings = _settings(self._seat, "answer", form.schema)
        return self._request(settings, self._memory(views, replies), turn, seed, problem)

    def _request(
        self, settings: dict[str, Any], memory: list[ChatMessage], turn: str, seed: int, problem: str
    ) -> dict[str, Any]:
        if problem:
            turn += "\n\n" + self._text("prompt.retry", problem=problem)
        messages = [*self._opening, *memory, {"role": "user", "content": turn}]
        return {**settings, **({"seed": seed} if self._seat.send_seed else {}), "messages": messages}

    def _memory(self, views: Views, replies: Mapping[int, str]) -> list[ChatMessage]:
        """A reply that came too late to count as the seat's forecast is not remembered."""
        if not self._remembered:
            self._turns.clear()
            return []
        now, own = views[0].period, views[0].forecasts
        counted = (then for then in range(now - 1, 0, -1) if then in replies and own[then - 1] is not None)
        periods = [*islice(counted, (self._remembered + 1) // 2)][::-1]
        messages = []
        for period in periods:
            messages.append({"role": "user", "content": self._turn(views, period)})
            messages.append({"role": "assistant", "content": replies[period]})
        self._turns = {period: self._turns[period] for period in (*periods, now) if period in self._turns}
        return messages[-self._remembered :]

    def _turn(self, views: Views, period: int) -> str:
        if period not in self._turns:
            then = as_of(views, period)
            news = [self._text("prompt.news", news=then[0].news)] if then[0].news else []
            self._turns[period] = "\n".join([self._market_information(then), *news])
        return self._turns[period]

    def _market_information(self, views: Views) -> str:
        text, own, first = self._text, self._style, views[0]
        task = " ".join(
            [text(f"{own}.task", name=text.name_of(v.variable), target=v.target_period) for v in views]
        )
        if first.period == 1:
            return text(f"{own}.first_period", task=task, high=text.bound(first.max_forecast))
        points = format_points(total_points(views))
        return text(
            "prompt.later_period", period=first.period, lists=self._lists(views), points=points, task=task
        )

    def _lists(self, views: Views) -> str:
        decimals = self._outline.decimals
        lists = [
            self._list("series", name, values, decimals[name]) for name, values in views[0].series.items()
        ]
        lists += [self._list("forecasts", v.variable, v.forecasts, v.about.decimals) for v in views]
        return "; ".join(lists)

    def _list(self, entry: str, name: str, values: Sequence[float | None], decimals: int) -> str:
        ordered = values[::-1] if self._seat.history_order == "newest_first" else values
        numbers = [self._missing if value is None else _number(value, decimals) for value in ordered]
        return f"{self._headings(entry, name)}: [{', '.join(numbers)}]"

    def _heading(self, entry: str, name: str) -> str:
        return self._text(f"{self._style}.{entry}", name=self._text.name_of(name))


@lru_cache(maxsize=1 << 16)
def _number(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}"


def _opening(plan: Plan, seat: LlmSeat) -> list[ChatMessage]:
    # Joined by default: many chat templates silently keep only one system message.
    opening = []
    for role, messages in groupby(for_model(plan, seat), key=lambda message: message.role):
        texts = [message.content for message in messages]
        joined = role == "system" and seat.join_system_messages
        opening += [{"role": role, "content": text} for text in (["\n\n".join(texts)] if joined else texts)]
    return opening


def _settings(seat: LlmSeat, name: str, schema: dict[str, Any]) -> dict[str, Any]:
    host = urlsplit(seat.base_url or "https://api.openai.com").hostname or ""
    # OpenAI's reasoning models reject max_tokens, and Ollama ignores max_completion_tokens.
    usual = "max_completion_tokens" if host.endswith((".openai.com", ".azure.com")) else "max_tokens"
    formats = {
        "schema": {
            "type": "json_schema",
            "json_schema": {"name": name, "strict": True, "schema": schema},
        },
        "json": {"type": "json_object"},
    }
    settings = {
        "model": seat.model,
        "temperature": None if seat.temperature == "default" else seat.temperature,
        "response_format": formats.get(seat.reply_format),
        "reasoning_effort": seat.reasoning_effort,
        seat.token_limit_field or usual: seat.token_limit,
    }
    return {field: value for field, value in settings.items() if value is not None} | seat.extra


def characters(request: Mapping[str, Any]) -> int:
    return sum(len(message["content"]) for message in request["messages"])
