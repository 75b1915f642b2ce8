"""Session configs for oTree's own commands, and the study that each stands for."""

from collections.abc import Mapping
from typing import Any

from ltf_market.errors import StudyError
from ltf_market.study.model import Study
from ltf_market.study.reading import study_from

SEATS = 6

_PEOPLE = {"human": SEATS, "hybrid": SEATS // 2, "synthetic": 0}
_MODEL = {"model": "gpt-6-luna", "memory": 3, "temperature": 1.0}

PRESETS: list[dict[str, Any]] = [
    {
        "name": f"{seating}_{feedback}",
        "display_name": f"{seating.capitalize()} market, {feedback} feedback",
        "doc": f"Every {SEATS} participants form a market. Models take the seats that people do not.",
        "feedback": feedback,
        "people_per_market": people,
        "periods": 50,
        "seed": 1,
        "intro": True,
        "timeout_seconds": 0,
        **(_MODEL if people < SEATS else {}),
    }
    for seating, people in _PEOPLE.items()
    for feedback in ("positive", "negative")
]


def preset_study(config: Mapping[str, Any], participants: int) -> Study:
    if "feedback" not in config:
        raise StudyError("This server hosts one study. For another, run `ltflab serve` with a new --data.")
    if participants % SEATS:
        raise StudyError(f"Markets have {SEATS} seats, bots included. Ask for a multiple of {SEATS}.")
    people = config["people_per_market"]
    model = {key: config.get(key, _MODEL[key]) for key in _MODEL}
    # The server's address comes from the worker's OPENAI_BASE_URL. As a config field, it would let whoever
    # can create a session have the key sent anywhere.
    blocks = [
        {"kind": "human", "count": people},
        {"kind": "llm", "count": SEATS - people, **model},
    ]
    return study_from(
        {
            "name": config["name"],
            "seed": config["seed"],
            "periods": config["periods"],
            "replications": participants // SEATS,
            "market": {"kind": config["feedback"]},
            "seats": [block for block in blocks if block["count"]],
            "session": {
                "intro": config["intro"],
                "timeout_seconds": config["timeout_seconds"] or None,
                "show_up_fee": float(config["participation_fee"]),
            },
        }
    )
