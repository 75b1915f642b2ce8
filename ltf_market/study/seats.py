"""Who can sit in a seat: the [[seats]] blocks of a study."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from ltf_market.limits import MAX_PRICE
from ltf_market.settings import Settings

Name = Annotated[str, Field(min_length=1, max_length=200)]
Coefficient = Annotated[float, Field(ge=-10, le=10)]

RULE_COEFFICIENTS = {
    "naive": (1.0, 0.0, 0.0),
    "fundamentalist": (0.0, 0.0, 0.0),
    "obstinate": (0.0, 1.0, 0.0),
    "adaptive": (0.65, 0.35, 0.0),
}
"""(alpha1, alpha2, beta) of the rules that are special cases of the first-order heuristic."""

RULE_SETTINGS = {
    "first_order": {"alpha1", "alpha2", "beta"},
    "switching": {"heuristics", "intensity", "fitness_memory", "inertia"},
}
"""The settings that only one rule has."""

_OWN_REQUEST_FIELDS = {"model", "messages", "temperature", "seed", "stream", "n", "response_format"} | {
    "reasoning_effort",
    "max_tokens",
    "max_completion_tokens",
}


class SeatSettings(Settings):
    transport: ClassVar[set[str]] = set()
    """Settings that do not shape behaviour, and so may change while a study is under way."""

    def unused(self) -> set[str]:
        """Settings that do not apply to this seat."""
        return set()


class Heuristics(Settings):
    """What the switching rule chooses between. Each number is one heuristic."""

    adaptive: tuple[Annotated[float, Field(ge=0, le=2)], ...] = Field((), strict=False)
    """Weights on the last price, against the seat's own last forecast."""
    trend: tuple[Coefficient, ...] = Field((), strict=False)
    """Multiples of the last change, added to the last price."""
    anchor: tuple[Coefficient, ...] = Field((), strict=False)
    """Multiples of the last change, added to the midpoint of the last and the mean price."""

    @field_validator("*", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else [value]

    @model_validator(mode="after")
    def _there_is_a_choice(self) -> Self:
        if not 1 <= len(self.adaptive + self.trend + self.anchor) <= 20:
            raise ValueError("give 1 to 20 heuristics, as in { adaptive = 0.75, trend = [0.4, 1.3] }")
        return self


class HumanSeat(SeatSettings):
    kind: Literal["human"]

    @property
    def name(self) -> str:
        return "human"


class RuleSeat(SeatSettings):
    kind: Literal["rule"]
    rule: Literal[
        "switching", "naive", "fundamentalist", "obstinate", "adaptive", "trend", "first_order", "custom"
    ] = "switching"
    alpha1: Coefficient | None = None
    alpha2: Coefficient | None = None
    beta: Coefficient | None = None
    noise_sd: float = Field(0.0, ge=0, le=MAX_PRICE)
    forecaster: Name | None = None
    """For rule = "custom": the name under which the Python API is given the function."""
    heuristics: Heuristics = Heuristics(adaptive=(0.65,), trend=(0.4, 1.3), anchor=(1.0,))
    intensity: float = Field(0.4, ge=0, le=1e6)
    fitness_memory: float = Field(0.7, ge=0, le=1)
    inertia: float = Field(0.9, ge=0, le=1)

    @property
    def name(self) -> str:
        return self.forecaster or self.rule

    def unused(self) -> set[str]:
        return {key for rule, keys in RULE_SETTINGS.items() if rule != self.rule for key in keys}

    def coefficients(self, horizon: int) -> tuple[float, float, float]:
        if self.rule == "trend":  # the last change goes on in every period up to the one that is forecast
            return (1.0, 0.0, float(horizon))
        return RULE_COEFFICIENTS.get(self.rule) or (self.alpha1 or 0.0, self.alpha2 or 0.0, self.beta or 0.0)

    @model_validator(mode="after")
    def _settings_fit_the_rule(self) -> Self:
        if self.rule == "first_order" and None in (self.alpha1, self.alpha2, self.beta):
            raise ValueError('rule = "first_order" needs alpha1, alpha2 and beta')
        changed = self.model_dump(exclude_defaults=True).keys()
        for rule, keys in RULE_SETTINGS.items():
            if rule != self.rule and keys & changed:
                raise ValueError(f'{", ".join(sorted(keys))} apply only with rule = "{rule}"')
        if (self.rule == "custom") != (self.forecaster is not None):
            raise ValueError('rule = "custom" and forecaster = "NAME" go together; give both or neither')
        if self.rule == "custom" and self.noise_sd:
            raise ValueError("noise_sd does not apply to a custom forecaster; add the noise in its function")
        return self


class LlmSeat(SeatSettings):
    transport: ClassVar[set[str]] = {"base_url", "api_key_env", "input_price", "output_price"} | {
        "token_limit_field"
    }

    kind: Literal["llm"]
    model: Name
    temperature: Annotated[float, Field(ge=0, le=2)] | Literal["default"] = 1.0
    memory: int = Field(3, ge=0)
    memory_unit: Literal["exchanges", "messages"] = "exchanges"
    history_order: Literal["newest_first", "oldest_first"] = "newest_first"
    join_system_messages: bool = True
    persona: str = ""
    persona_pool: tuple[str, ...] = Field((), strict=False)
    reasoning_effort: Name | None = None
    reply_format: Literal["schema", "json", "none"] = "schema"
    token_limit: int | None = Field(None, ge=1)
    send_seed: bool = True
    extra: dict[str, JsonValue] = {}

    base_url: str | None = None
    api_key_env: str | None = None
    token_limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    input_price: float | None = Field(None, ge=0)
    output_price: float | None = Field(None, ge=0)

    @property
    def name(self) -> str:
        return self.model

    @field_validator("base_url")
    @classmethod
    def _address_holds_no_key(cls, base_url: str | None) -> str | None:
        if base_url is None:
            return None
        parts = urlsplit(base_url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give a whole address, such as http://127.0.0.1:11434/v1")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(
                "the address is stored with the results, so it may hold no password and no ?query; "
                "put the key in an environment variable and name that in api_key_env"
            )
        return base_url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is None:
            return None
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) or re.search(r"[A-Za-z0-9]{20}", name):
            raise ValueError(
                "give the name of an environment variable, such as OPENAI_API_KEY, never the key"
            )
        return name

    @field_validator("extra")
    @classmethod
    def _adds_fields_only(cls, extra: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(_OWN_REQUEST_FIELDS & extra.keys()):
            raise ValueError(f"{taken[0]} is set by ltflab; use the seat's own settings for it")
        if any(re.search(r"api.?key|authorization|secret|password", field, re.IGNORECASE) for field in extra):
            raise ValueError("extra is stored with the results, so it may hold no key; use api_key_env")
        return extra

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.persona and self.persona_pool:
            raise ValueError("give persona or personas_file, not both")
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("give both input_price and output_price, in dollars per million tokens")
        return self


Seat = HumanSeat | RuleSeat | LlmSeat
Bot = RuleSeat | LlmSeat
SEAT_KINDS: dict[str, type[Seat]] = {"human": HumanSeat, "llm": LlmSeat, "rule": RuleSeat}
