"""The [session] table of a study: what matters only when people take part."""

import re
from collections import Counter
from typing import Any, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from ltf_market.settings import Settings

MAX_PLACES = 2_000

_LINKS = ("completion_url", "no_consent_url", "released_url", "dropped_url", "too_late_url")
# With nobody watching, every wait needs an end.
_UNATTENDED = {"timeout_seconds": 90.0, "drop_after_timeouts": 3} | {
    "max_wait_seconds": 900.0,
    "max_idle_seconds": 600.0,
}


class SessionSettings(Settings):
    adjustable: ClassVar[set[str]] = {*_LINKS, "debriefing"}
    """Settings that nobody sees before they leave, and so may change while a session is under way."""
    private: ClassVar[set[str]] = {*_LINKS, "labels"}
    """Kept out of the results. With the seed, labels would tell who sat where, and a link is worth money."""

    seating: Literal["draw", "arrival"] = "draw"
    """Whether people are drawn into all markets at once, or fill one market at a time as they come."""
    places: int | None = Field(None, ge=1, le=MAX_PLACES)
    """How many people can join, counting those who decline, leave or find no seat."""
    max_wait_seconds: float | None = Field(None, gt=0)
    """How long a person waits for their market to start before they are paid and released."""
    max_idle_seconds: float | None = Field(None, gt=0)
    """How long a seated person may stay on one page before the start, while others wait."""
    drop_after_timeouts: int | None = Field(None, ge=1)
    """Timeouts in a row after which a person is dismissed, or handed over where the disclosure allows."""

    intro: bool = True
    """False skips consent, instructions and quiz."""
    quiz: bool = True
    questionnaire: bool = True
    consent: str | None = Field(None, min_length=1)
    """Markdown in place of the built-in consent text."""
    debriefing: str | None = Field(None, min_length=1)
    """Markdown in place of the built-in account of the study's purpose. The real seating is always told."""

    timeout_seconds: float | None = Field(None, gt=0)
    min_period_seconds: float = Field(0.0, ge=0)

    labels: tuple[str, ...] = Field((), strict=False)
    """Names of the lab's computers. They open an oTree room."""
    completion_url: str | None = None
    no_consent_url: str | None = None
    released_url: str | None = None
    dropped_url: str | None = None
    too_late_url: str | None = None

    apps_before: tuple[str, ...] = Field((), strict=False)
    """oTree apps in folders beside the study, played after the seating and before the instructions."""
    apps_after: tuple[str, ...] = Field((), strict=False)

    currency: str = Field("EUR", min_length=1, max_length=10)
    points_per_unit: float = Field(2600.0, gt=0)
    """Points that earn one unit of the currency."""
    show_up_fee: float = Field(0.0, ge=0)
    round_up_to: float = Field(0.01, gt=0)

    @property
    def unattended(self) -> bool:
        return self.seating == "arrival"

    @model_validator(mode="before")
    @classmethod
    def _end_every_wait(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("seating") == "arrival":
            return given | {key: value for key, value in _UNATTENDED.items() if given.get(key) is None}
        return given

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.drop_after_timeouts and self.timeout_seconds is None:
            raise ValueError("drop_after_timeouts needs timeout_seconds, without which nobody times out")
        if self.labels and self.places is not None:
            raise ValueError("each label is a place, so give labels or places, not both")
        apps = Counter(self.apps_before + self.apps_after)
        if twice := [app for app in apps if apps[app] > 1]:
            raise ValueError(f"oTree plays an app once, but {twice[0]} is listed twice; copy its folder")
        return self

    @field_validator("apps_before", "apps_after")
    @classmethod
    def _name_folders(cls, apps: tuple[str, ...]) -> tuple[str, ...]:
        for app in apps:
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", app):
                raise ValueError(
                    f"name a folder beside the study, in letters, digits and _, unlike {app!r:.40}"
                )
        return apps

    @field_validator("labels")
    @classmethod
    def _fit_a_room(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if len(labels) > MAX_PLACES:
            raise ValueError(f"a session has at most {MAX_PLACES:,} places, not {len(labels):,}")
        for label, count in Counter(labels).items():
            if not re.fullmatch(r"[A-Za-z0-9_]{1,100}", label):
                raise ValueError(f"oTree allows only letters, digits and _ in a label, unlike {label!r:.40}")
            if count > 1:
                raise ValueError(f"{label} is listed twice; give each computer its own label")
        return labels

    @field_validator(*_LINKS)
    @classmethod
    def _is_a_web_address(cls, url: str | None) -> str | None:
        if url is not None and (urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname):
            raise ValueError("give a whole address that starts with https://")
        return url
