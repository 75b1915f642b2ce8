"""A study's own [[quiz]] items and [[questions]]."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ltf_market.settings import Settings

_TAKEN = ("session", "market", "seat", "occupant", "quiz_mistakes", "timeout_happened")


def _is_free(name: str) -> str:
    if name in _TAKEN:
        raise ValueError(f"the export or oTree already uses the name {name}; choose another")
    return name


ItemName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,31}$"), AfterValidator(_is_free)]
Text = Annotated[str, Field(min_length=1, max_length=5000)]


class QuizItem(Settings):
    """One with the name of a built-in item replaces it."""

    name: ItemName
    text: Text
    options: tuple[Text, ...] = Field(min_length=2, max_length=20, strict=False)
    answer: Text
    explanation: str = ""
    """Shown after a mistake."""

    @model_validator(mode="after")
    def _one_option_is_the_answer(self) -> Self:
        if self.options.count(self.answer) != 1:
            raise ValueError("answer must repeat the text of exactly one of the options")
        return self


class Question(Settings):
    """Asked after the last period. One with the name of a built-in question replaces it."""

    name: ItemName
    text: Text
    type: Literal["text", "number", "choice", "scale"] = "text"
    ask: Literal["people", "models", "both"] = "people"
    options: tuple[Text, ...] = Field((), max_length=50, strict=False)
    """The choices, or for a scale the words at its two ends."""
    min: float | None = None
    max: float | None = None
    whole: bool = False
    """Whether a number must be a whole one."""
    required: bool = False
    """Whether a person must answer in order to go on."""

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """A scale runs from 1 to 7 unless it says otherwise."""
        if self.type != "scale":
            return self.min, self.max
        return 1 if self.min is None else self.min, 7 if self.max is None else self.max

    @model_validator(mode="after")
    def _settings_fit_the_type(self) -> Self:
        low, high = self.bounds
        if self.type == "choice" and len(set(self.options)) < max(len(self.options), 2):
            raise ValueError('type = "choice" needs two or more different options')
        if self.options and self.type != "choice" and (self.type, len(self.options)) != ("scale", 2):
            raise ValueError("options are for a choice, or name the two ends of a scale")
        if self.type in ("text", "choice") and (low, high) != (None, None):
            raise ValueError("min and max are for a number or a scale")
        if self.whole and self.type != "number":
            raise ValueError('whole is for type = "number"')
        if low is not None and high is not None:
            if low >= high:
                raise ValueError("min must be below max")
            if self.type == "scale" and (low % 1 or high % 1 or high - low > 20):
                raise ValueError("a scale has whole numbers, and at most 21 of them")
        return self
