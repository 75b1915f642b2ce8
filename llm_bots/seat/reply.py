"""From a model's message to its forecasts or its answer to a question. No number is fished out of prose."""

import json
import math
import re
from typing import Any

from ltf_market.economy import Outline
from ltf_market.errors import InadmissibleForecast
from ltf_market.forecast import admit
from ltf_market.record.thinking import without_thinking
from ltf_market.settlement import Forecasts
from ltf_market.study.questions import Question
from ltf_market.wording.catalogue import Catalogue
from ltf_market.wording.instructions import reply_keys

# Servers that enforce no format pass on a model's Markdown code fence.
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class ReplyForm:
    """The one JSON object that a seat of this economy must reply with."""

    def __init__(self, outline: Outline, text: Catalogue) -> None:
        self._variables = dict(zip(reply_keys(outline), outline.variables, strict=True))
        self.text = text.for_models()

    @property
    def schema(self) -> dict[str, Any]:
        properties = {"reasoning": {"type": "string"}} | {key: {"type": "number"} for key in self._variables}
        return _object_with(properties)

    def parse(self, message: str, period: int) -> tuple[Forecasts, str]:
        """The forecasts and the reasoning. One faulty forecast voids them all."""
        reply = _object_in(message, self.text)
        for key in self._variables:
            if not _is_number(reply.get(key)):
                raise InadmissibleForecast(self.text("prompt.no_number", key=key))
        if not isinstance(reply.get("reasoning"), str):
            raise InadmissibleForecast(self.text("prompt.no_text", key="reasoning"))
        forecasts = tuple([self._admitted(key, reply[key], period) for key in self._variables])
        return forecasts, encodable(reply["reasoning"])

    def _admitted(self, key: str, value: float, period: int) -> float:
        try:
            return admit(value, self._variables[key], period, self.text)
        except InadmissibleForecast as problem:
            if len(self._variables) == 1:
                raise
            raise InadmissibleForecast(self.text("prompt.of_key", key=key, problem=problem)) from None


class AnswerForm:
    """The one JSON object that answers a question."""

    def __init__(self, question: Question, text: Catalogue) -> None:
        self.text, self._question = text.for_models(), question
        self._options = [self.text.fill(option) for option in question.options]
        self._kind = "scale" if question.whole else question.type  # both ask for a whole number
        self._form = self._in_words()
        self.asking = self.text("questions.ask", question=self.text.fill(question.text), form=self._form)

    @property
    def schema(self) -> dict[str, Any]:
        options = {"enum": self._options} if self._kind == "choice" else {}
        json_type = {"number": "number", "scale": "integer"}.get(self._kind, "string")
        return _object_with({"answer": {"type": json_type, **options}})

    def parse(self, message: str) -> str:
        answer = _object_in(message, self.text).get("answer")
        if not self._admits(answer):
            raise InadmissibleForecast(self.text("questions.wrong", form=self._form))
        return encodable(answer) if isinstance(answer, str) else str(answer).removesuffix(".0")

    def _admits(self, answer: Any) -> bool:
        kind, (low, high) = self._kind, self._question.bounds
        if kind in ("text", "choice"):
            return answer in self._options if kind == "choice" else isinstance(answer, str) and bool(answer)
        if not (_is_number(answer) and -math.inf < answer < math.inf) or (kind == "scale" and answer % 1):
            return False
        return (low is None or answer >= low) and (high is None or answer <= high)

    def _in_words(self) -> str:
        text, kind = self.text, self._kind
        low, high = (None if each is None else text.number(each) for each in self._question.bounds)
        quoted = [json.dumps(option, ensure_ascii=False) for option in self._options]
        parts = [text(f"questions.{kind}", options=", ".join(quoted))]
        parts += [text("questions.at_least", low=low)] if low else []
        parts += [text("questions.at_most", high=high)] if high else []
        if kind == "scale" and quoted:
            parts.append(text("questions.ends", low=low, high=high, first=quoted[0], last=quoted[1]))
        return ", ".join(parts)


def text_and_thinking(message: dict[str, Any]) -> tuple[str | None, str]:
    """What the model said and what it thought, in any provider's shape. No text if the shape is unknown."""
    thoughts = [message.get("reasoning_content") or message.get("reasoning")]
    content = message.get("content") or ""
    if isinstance(content, list):
        kinds = [part.get("type") if isinstance(part, dict) else None for part in content]
        if any(kind not in ("text", "thinking") for kind in kinds):
            return None, ""
        thoughts += [_text_in(part.get("thinking")) for part in content]
        content = _text_in(content)
    if not isinstance(content, str):
        return None, ""
    text, inline = without_thinking(content)
    thinking = "\n".join([each.strip() for each in (*thoughts, inline) if each and isinstance(each, str)])
    return encodable(text), encodable(thinking)


def _text_in(parts: Any) -> str:
    if not isinstance(parts, list):
        return parts if isinstance(parts, str) else ""
    return "".join(_text_in(part.get("text")) for part in parts if isinstance(part, dict))


def _object_with(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _object_in(message: str, text: Catalogue) -> dict[str, Any]:
    if fenced := _FENCED.fullmatch(message := message.strip()):
        message = fenced[1]
    try:
        reply = _DECODER.decode(message)
    except _KeyTwice:
        raise InadmissibleForecast(text("prompt.key_twice")) from None
    except ValueError, RecursionError:
        reply = None
    if not isinstance(reply, dict):
        raise InadmissibleForecast(text("prompt.no_object"))
    return reply


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


class _KeyTwice(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    unique = dict(pairs)
    if len(unique) < len(pairs):
        raise _KeyTwice
    return unique


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
