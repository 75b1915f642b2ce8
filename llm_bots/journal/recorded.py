"""A seat's answered calls. Every answer is read from these, whether just bought or journaled earlier."""

from collections.abc import Iterable

from llm_bots.errors import JournalError
from llm_bots.journal.calls import Call, history_hash
from ltf_market.record.thinking import without_thinking
from ltf_market.settlement import Answer
from ltf_market.study.seats import LlmSeat, Seat
from ltf_market.view import Views

ATTEMPTS = 3


class Recorded:
    """A call counts only for the very history that it was shown."""

    def __init__(self, seat: Seat, calls: Iterable[Call]) -> None:
        self._most = ATTEMPTS if isinstance(seat, LlmSeat) else 1
        self._attempts: dict[str, list[Call]] = {}  # by history
        self.calls: list[Call] = []  # those that asked for a forecast
        self.replies: dict[int, str] = {}  # the admissible ones, by period
        for call in calls:
            self.add(call)

    def add(self, call: Call) -> None:
        attempts = self._attempts.setdefault(call.history, [])
        if call.status == "failed" or call.attempt != len(attempts) + 1 or self.is_final(attempts):
            return
        if call.format_version == 1:
            reply, thinking = without_thinking(call.reply)
            call = call._replace(reply=reply, thinking=thinking)
        attempts.append(call := call.slim() if call.request else call)
        if not call.question:
            self.calls.append(call)
            if call.status == "ok":
                self.replies[call.period] = call.reply

    def attempts(self, history: str) -> list[Call]:
        return self._attempts.get(history, [])

    def is_final(self, attempts: list[Call]) -> bool:
        return len(attempts) == self._most or (bool(attempts) and attempts[-1].status == "ok")

    def answer(self, views: Views) -> Answer | None:
        """None if the seat has attempts left and no forecast yet."""
        attempts = self.attempts(history_hash(views))
        return self.answer_in(attempts) if self.is_final(attempts) else None

    def answer_in(self, attempts: list[Call]) -> Answer:
        last, seconds = attempts[-1], round(sum([call.seconds for call in attempts]), 3)
        if last.status == "ok":
            self.replies[last.period] = last.reply
        served = (last.model, last.thinking, last.reasoning_tokens)
        return Answer(last.forecasts, last.status, seconds, last.reasoning, *served)

    def answer_or_refuse(self, views: Views) -> Answer | None:
        """As `answer`, but a reply to another history is an error rather than a reason to pay again."""
        if answer := self.answer(views):
            return answer
        others = [call for call in self.calls if call.period == views[0].period]
        if others and not self.attempts(history_hash(views)):
            raise JournalError(
                f"The journal's reply for market {others[0].market}, seat {others[0].seat}, period "
                f"{others[0].period} answers another history than the earlier replies lead to. Restore the "
                "journal if it was edited. An economy of your own must give the same outcome every time."
            )
        return None
