"""A study with everything resolved: treatments crossed, files read in. It goes to JSON and back unchanged."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field, field_serializer, field_validator

from ltf_market.draws import normal_draws, purposes, shuffled
from ltf_market.economy import Economy, Outline
from ltf_market.laws import stored_economy
from ltf_market.limits import MAX_MARKETS, MAX_PERIODS, MAX_SEATS
from ltf_market.own_economy import OwnEconomy
from ltf_market.settings import Settings
from ltf_market.steady_state import fundamental_values
from ltf_market.study.factors import Factors, varied
from ltf_market.study.questions import Question, QuizItem
from ltf_market.study.seats import Bot, LlmSeat, Name, RuleSeat, Seat
from ltf_market.study.session import SessionSettings
from ltf_market.wording.catalogue import ENGLISH, Catalogue


class RunSettings(Settings):
    """The [run] table: how calls are made, never what they say."""

    concurrency: int = Field(256, ge=1, le=4096)
    budget_usd: float | None = Field(None, gt=0)
    call_timeout_seconds: float = Field(120.0, gt=0)
    retries: int = Field(10, ge=0, le=1000)


class Message(Settings):
    role: Literal["system", "user", "assistant"]
    content: str


class Wording(Settings):
    """A user's replacement for the built-in text of one market kind."""

    people: str | None = None
    models: tuple[Message, ...] = Field((), strict=False)
    text: dict[str, str] = {}  # entries of the catalogue
    images: dict[str, str] = {}  # data URLs, by the name that the texts use


class Block(Settings):
    count: int = Field(ge=1, le=MAX_SEATS)
    seat: Seat = Field(discriminator="kind")


class Treatment(Settings):
    label: str
    tag: str = ""
    periods: int = Field(50, ge=1, le=MAX_PERIODS)
    economy: Economy = Field(validation_alias=AliasChoices("economy", "law"))  # `law` in format 1
    blocks: tuple[Block, ...] = Field(strict=False)
    language: str = Field(ENGLISH, pattern=r"^[a-z]{2,3}(-[a-z0-9]{2,8})?$")
    wording: Wording = Wording()
    disclosure: Literal["exact", "possible"] = "exact"
    standin: Annotated[Bot, Field(discriminator="kind")] | None = None
    factors: Factors = {}
    """This treatment's values of the settings that its study varies."""
    recorded_key: str | None = None
    """The key under which the data were collected, where an archive withholds a setting that entered it."""

    @cached_property
    def seats(self) -> tuple[Seat, ...]:
        return tuple(block.seat for block in self.blocks for _ in range(block.count))

    @cached_property
    def has_people(self) -> bool:
        return any(block.seat.kind == "human" for block in self.blocks)

    @cached_property
    def fundamentals(self) -> dict[str, tuple[float, ...]]:
        """For each series that is forecast, by period."""
        by_period = list(fundamental_values(self.economy, self.periods, len(self.seats)))
        return {name: tuple(each[name] for each in by_period) for name in by_period[0]}

    @cached_property
    def catalogue(self) -> Catalogue:
        common = self.economy.outline.placeholders | {"periods": self.periods, "seats": len(self.seats)}
        return Catalogue(self.language, self.wording.text, common)

    def behaviour(self, *, defaults: bool = False) -> dict[str, Any]:
        """The settings that shape behaviour, under their names in the study file.

        Defaults are left out of the key, so that a setting added in a later version renames no market.
        """

        def dump(settings: Settings, **options: Any) -> dict[str, Any]:
            return settings.model_dump(mode="json", exclude_defaults=not defaults, **options)

        own = {"tag", "periods", "language", "wording"} | ({"disclosure"} if self.has_people else set())
        seats = [[dump(block.seat, exclude=block.seat.transport)] * block.count for block in self.blocks]
        behaviour = dump(self, include=own, exclude={"wording": {"images"}})
        market = {"kind": self.economy.kind} | self.economy.settings(defaults=defaults)
        behaviour |= {"market": market, "seats": sum(seats, [])}
        if self.has_people and self.standin:
            behaviour["standin"] = dump(self.standin, exclude=self.standin.transport)
        return behaviour

    @cached_property
    def key(self) -> str:
        digest = hashlib.sha256(json.dumps(self.behaviour(), sort_keys=True).encode()).hexdigest()
        return self.recorded_key or f"{self.economy.kind}-{digest[:10]}"

    def trusted(self) -> Treatment:
        economy = self.economy
        return (
            self.model_copy(update={"economy": economy.trusted()})
            if isinstance(economy, OwnEconomy)
            else self
        )

    @field_validator("economy", mode="before")
    @classmethod
    def _economy_of_its_kind(cls, economy: Economy | dict[str, Any]) -> Economy:
        if isinstance(economy, Economy):
            return economy
        return stored_economy(economy["kind"], {key: economy[key] for key in economy if key != "kind"})

    @field_serializer("economy")
    def _economy_with_its_kind(self, economy: Economy) -> dict[str, Any]:
        return {"kind": economy.kind} | economy.model_dump(mode="json")


@dataclass(frozen=True)
class Plan:
    """One market before it is played. Seats are numbered from 1."""

    treatment: Treatment
    replication: int
    seed: int

    @cached_property
    def key(self) -> str:
        return f"{self.treatment.key}-r{self.replication}"

    @cached_property
    def economy(self) -> Economy:
        return self.treatment.economy

    @cached_property
    def outline(self) -> Outline:
        return self.economy.outline

    @property
    def periods(self) -> int:
        return self.treatment.periods

    @cached_property
    def seats(self) -> tuple[Seat, ...]:
        return tuple(self.with_persona(seat, index) for index, seat in enumerate(self.treatment.seats))

    @cached_property
    def standin(self) -> Bot | None:
        """The bot that may take over a person's seat, or None where the disclosure rules that out."""
        treatment = self.treatment
        if not treatment.has_people or (treatment.standin is None and treatment.disclosure == "exact"):
            return None
        bots = [seat for seat in treatment.seats if isinstance(seat, Bot)]
        return self.with_persona(treatment.standin or [*bots, RuleSeat(kind="rule")][0], len(self.seats))

    @cached_property
    def shocks(self) -> dict[str, tuple[float, ...]]:
        """For each series that is forecast, by period."""
        economy, names = self.economy, self.outline.forecast_series
        if economy.shock_series:
            return {names[0]: economy.shock_series[: self.periods]}
        whose = "shared" if economy.shocks == "shared" else self.key
        # Rounding keeps the last digit of a platform's logarithm out of the data.
        return {
            name: tuple([round(shock, 6) for shock in normal_draws(self.periods, economy.shock_sd, *purpose)])
            for name, purpose in zip(names, purposes(len(names), self.seed, whose, "shocks"), strict=True)
        }

    def with_persona(self, seat: Any, index: int) -> Any:
        """Personas are drawn without replacement for as long as the pool lasts."""
        if not (isinstance(seat, LlmSeat) and seat.persona_pool):
            return seat
        order = shuffled(len(seat.persona_pool), self.seed, self.key, "personas")
        persona = seat.persona_pool[order[index % len(order)]]
        return seat.model_copy(update={"persona": persona, "persona_pool": ()})


class Study(Settings):
    name: Name = "study"
    seed: int = Field(1, gt=-(10**100), lt=10**100)
    replications: int = Field(1, ge=1, le=MAX_MARKETS)
    first_replication: int = Field(1, ge=1, lt=10**100)
    treatments: tuple[Treatment, ...] = Field(strict=False)
    run: RunSettings = RunSettings()
    session: SessionSettings = SessionSettings()
    quiz: tuple[QuizItem, ...] = Field((), max_length=50, strict=False)
    questions: tuple[Question, ...] = Field((), max_length=50, strict=False)

    @property
    def stored_code(self) -> list[str]:
        """The names of the user's own economies, whose code travels with the study."""
        return sorted({each.economy.kind for each in self.treatments if isinstance(each.economy, OwnEconomy)})

    def trusted(self) -> Study:
        """Read back from JSON, a user's economy is only data. This runs its file, to make it playable."""
        return self.model_copy(update={"treatments": tuple(each.trusted() for each in self.treatments)})

    def plans(self) -> list[Plan]:
        numbers = range(self.first_replication, self.first_replication + self.replications)
        return [Plan(treatment, number, self.seed) for treatment in self.treatments for number in numbers]

    def model_seats(self) -> list[LlmSeat]:
        """Every block's language model, stand-ins included."""
        seats: list[Seat | None] = [block.seat for each in self.treatments for block in each.blocks]
        seats += [each.standin for each in self.treatments if each.has_people]
        return [seat for seat in seats if isinstance(seat, LlmSeat)]

    @field_validator("treatments")
    @classmethod
    def _with_their_factors(cls, treatments: tuple[Treatment, ...]) -> tuple[Treatment, ...]:
        if any(each.factors for each in treatments):
            return treatments
        pairs = zip(treatments, varied(treatments), strict=True)
        return tuple(each.model_copy(update={"factors": factors}) for each, factors in pairs)

    @field_validator("quiz", "questions")
    @classmethod
    def _each_has_its_own_name(cls, items: tuple[Any, ...]) -> tuple[Any, ...]:
        if len({item.name for item in items}) < len(items):
            raise ValueError("two items have the same name; give each its own")
        return items
