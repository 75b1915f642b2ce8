"""Reading a study file into a `Study`."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ltf_market.disk import read_text
from ltf_market.errors import StudyError
from ltf_market.limits import MAX_DECISIONS, MAX_MARKETS
from ltf_market.study.crossing import Table, refuse_too_many
from ltf_market.study.model import RunSettings, Study, Treatment
from ltf_market.study.questions import Question, QuizItem
from ltf_market.study.session import SessionSettings
from ltf_market.study.treatments import DESIGN_KEYS, TreatmentReader, add_factors
from ltf_market.study.validation import refuse_unknown, table, tables, validated


def load_study(path: Path) -> Study:
    text = read_text(path)
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:  # also an integer of thousands of digits
        raise StudyError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, and numbers a decimal point."
        ) from None
    try:
        return study_from({"name": path.stem} | values, path.parent)
    except StudyError as error:
        raise StudyError(f"{path}: {error}") from None


def study_from(values: Mapping[str, Any], folder: Path = Path()) -> Study:
    """The study that a file with these tables describes. Paths in it are relative to `folder`."""
    values = table(values, "The study")
    refuse_unknown(values, {*Study.model_fields, *DESIGN_KEYS}, "The top of the study")
    own = {key: values[key] for key in values if key not in DESIGN_KEYS}
    own["run"] = validated(RunSettings, table(own.get("run", {}), "[run]"), "[run]")
    own["session"] = validated(SessionSettings, table(own.get("session", {}), "[session]"), "[session]")
    for key, item in (("quiz", QuizItem), ("questions", Question)):
        blocks = enumerate(tables(own[key], f"[[{key}]]") if key in own else [], 1)
        own[key] = [validated(item, block, f"[[{key}]] block {number}") for number, block in blocks]
    own["treatments"] = _treatments(values, TreatmentReader(folder, own["session"]))
    return _within_limits(validated(Study, own, "The study"))


def _designs(values: Mapping[str, Any]) -> Iterator[tuple[Table, str | None]]:
    shared = {key: values[key] for key in values if key in DESIGN_KEYS}
    if "treatments" not in values:
        yield shared, None
        return
    for own in tables(values["treatments"], "[[treatments]]"):
        refuse_unknown(own, DESIGN_KEYS | {"name"}, "[[treatments]]")
        name = own.pop("name", None)
        if not isinstance(name, str) or not name.strip():
            raise StudyError('Each [[treatments]] block needs a name, such as name = "mixed".')
        market = table(shared.get("market", {}), "[market]") | table(
            own.get("market", {}), "[treatments.market]"
        )
        yield shared | own | {"market": market}, name.strip()


def _treatments(values: Mapping[str, Any], reader: TreatmentReader) -> tuple[Treatment, ...]:
    by_key: dict[str, Treatment] = {}
    labels = set()
    for design, name in _designs(values):
        for treatment in reader.treatments(design, name):
            if twin := by_key.get(treatment.key):
                raise StudyError(
                    f'The treatments "{twin.label}" and "{treatment.label}" would be the same markets. '
                    "Remove one and raise replications, or, if they differ only in their server, "
                    "write them as [[treatments]] and give each its own tag."
                )
            if treatment.label in labels:
                raise StudyError(f'Two treatments are called "{treatment.label}". Give each its own name.')
            by_key[treatment.key] = treatment
            labels.add(treatment.label)
            refuse_too_many(len(by_key))
    return add_factors(list(by_key.values()))


def _within_limits(study: Study) -> Study:
    markets = study.replications * len(study.treatments)
    decisions = study.replications * sum(each.periods * len(each.seats) for each in study.treatments)
    if markets > MAX_MARKETS or decisions > MAX_DECISIONS:
        raise StudyError(
            f"The study has {markets:,} markets and {decisions:,} forecasts; the limits are {MAX_MARKETS:,} "
            f"and {MAX_DECISIONS:,}. Lower replications, and run the rest with first_replication."
        )
    return study
