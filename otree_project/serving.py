"""What the oTree project and the command that hosts it agree on. Importing this does not start oTree."""

import os
import sys
from functools import cache
from typing import Any

from pydantic import BaseModel

from ltf_market.errors import StudyError
from ltf_market.study.model import Study

MAX_LIVE_PERIODS = 100
MAX_LIVE_SEATS = 1_000
MAX_PEOPLE_ON_WINDOWS = 120

SERVING = "LTFLAB_SERVING"
"""The environment variable in which the command that hosts a study passes its `HostedSettings`."""
DATABASE_DOWN = 75
"""The exit code of a server that can do nothing but wait for its database."""
STUDY_CONFIG = "study"
ROOM = "lab"
LABELS_FILE = "labels.txt"


class HostedSettings(BaseModel):
    """What oTree must know of a study before it starts. The defaults are for oTree's own commands."""

    periods: int = 0  # of the longest market
    language: str = "en"
    currency: str = "EUR"
    apps_before: tuple[str, ...] = ()
    apps_after: tuple[str, ...] = ()
    participant_fields: tuple[str, ...] = ()
    session_fields: tuple[str, ...] = ()
    session_config: dict[str, Any] = {}
    rehearsal: bool = False

    def around_market(self, apps: list[str]) -> list[str]:
        """`apps`, with the study's own apps next to the market."""
        others = [app for app in apps if app not in (*self.apps_before, *self.apps_after)]
        at = others.index("market")
        return [*others[:at], *self.apps_before, "market", *self.apps_after, *others[at + 1 :]]


@cache
def hosted_settings() -> HostedSettings:
    return HostedSettings.model_validate_json(os.environ.get(SERVING) or "{}")


def is_hosted() -> bool:
    """Whether `ltflab serve` or the Procfile runs this server, for one study."""
    return bool(hosted_settings().periods)


def rounds() -> int:
    """oTree's round count is fixed when the server starts. Shorter markets end early."""
    return hosted_settings().periods or MAX_LIVE_PERIODS


def longest_market(study: Study) -> int:
    return max(each.periods for each in study.treatments)


def count_seats(study: Study, kind: str | None = None) -> int:
    per_replication = (seat for each in study.treatments for seat in each.seats if kind in (None, seat.kind))
    return study.replications * sum(1 for _ in per_replication)


def refuse_unless_playable(study: Study) -> None:
    periods, seats = longest_market(study), count_seats(study)
    if periods > MAX_LIVE_PERIODS:
        raise StudyError(
            f"A live market has at most {MAX_LIVE_PERIODS} periods, not {periods}. Lower periods, or use "
            "`ltflab simulate` if no people take part."
        )
    if seats > MAX_LIVE_SEATS:
        raise StudyError(
            f"A live session has at most {MAX_LIVE_SEATS:,} seats, not {seats:,}. Lower replications, and "
            "run the rest on another day with first_replication."
        )
    people, labels = count_seats(study, "human"), len(study.session.labels)
    if sys.platform == "win32" and people > MAX_PEOPLE_ON_WINDOWS:
        raise StudyError(
            f"On Windows the server can hold 512 connections, enough for {MAX_PEOPLE_ON_WINDOWS} people and "
            f"not for {people}. Lower replications, or serve from Linux, macOS or WSL."
        )
    if 0 < labels < people:
        raise StudyError(f"[session] has {labels} labels for {people} people. Give one for each computer.")
    if (places := study.session.places) is not None and places < people:
        raise StudyError(f"[session] has {places} places for {people} people. Raise places, or leave it out.")
    bots = [seat for each in study.treatments for seat in (*each.seats, each.standin)]
    if any(seat and seat.kind == "rule" and seat.rule == "custom" for seat in bots):
        raise StudyError(
            'rule = "custom" needs a Python function, which only ltflab.simulate can be given. '
            "Choose another rule for a live session."
        )
