"""What people and models were shown, as files of the replication package."""

import base64
import json
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from llm_bots.seat.prompt import Prompt
from ltf_market.own_economy import OwnEconomy
from ltf_market.payoff import format_points
from ltf_market.record.manifest import Manifest
from ltf_market.record.model_answers import put_to_models
from ltf_market.settlement import seat_views
from ltf_market.study.model import Plan, Study
from ltf_market.study.seats import LlmSeat

INSTRUMENTS = "instruments"

_File = tuple[str, str | bytes]


def instruments(manifests: Sequence[Manifest]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. Several results folders get one numbered folder each, as in data/."""
    for number, manifest in enumerate(manifests, 1):
        home = f"{INSTRUMENTS}/{number}" if len(manifests) > 1 else INSTRUMENTS
        for name, content in _of_study(manifest):
            yield f"{home}/{name}", (content.strip() + "\n").encode() if isinstance(content, str) else content


def _of_study(manifest: Manifest) -> Iterator[_File]:
    plans = {plan.treatment.key: plan for plan in reversed(manifest.plans())}  # each treatment's first
    tables = {key: dict(_payoff_tables(plan)) for key, plan in plans.items()}
    for key, plan in plans.items():
        is_shared = all(each == tables[key] for each in tables.values())
        yield from ((name if is_shared else f"{key}/{name}", text) for name, text in tables[key].items())
        files = (*_for_people(manifest.study, plan), *_for_models(manifest.study, plan), *_economy(plan))
        yield from ((f"{key}/{name}", content) for name, content in files)


def _payoff_tables(plan: Plan) -> Iterator[_File]:
    variables = plan.outline.variables
    is_shared = len({variable.paid_by for variable in variables}) == 1
    for variable in variables:
        rows = (f"{error},{format_points(points)}\n" for error, points in variable.paid_by.table())
        yield f"payoff-table{'' if is_shared else f'-{variable.name}'}.csv", "error,points\n" + "".join(rows)


def _for_people(study: Study, plan: Plan) -> Iterator[_File]:
    if not plan.treatment.has_people:
        return
    from otree_project import screens  # brings in Starlette

    yield from ((f"{name}.md", text) for name, text in screens.texts(study, plan).items())
    for name, address in plan.treatment.wording.images.items():
        yield _inside(name), base64.b64decode(address.partition(",")[2])


def _for_models(study: Study, plan: Plan) -> Iterator[_File]:
    prompts: dict[str, str] = {}
    for number, seat in (*enumerate(plan.seats, 1), (0, plan.standin)):
        if isinstance(seat, LlmSeat):
            messages = Prompt(plan, seat).request(seat_views(plan, number or 1, (), ()), {}, 0)["messages"]
            prompts.setdefault(json.dumps(messages, indent=1, ensure_ascii=False), str(number or "standin"))
    yield from ((f"first-prompt-seat-{name}.json", text) for text, name in prompts.items())
    if prompts and (questions := put_to_models(study.questions)):
        asked = [question.model_dump(mode="json", exclude_defaults=True) for question in questions]
        yield "questions-to-models.json", json.dumps(asked, indent=1, ensure_ascii=False)


def _economy(plan: Plan) -> Iterator[_File]:
    """A copy to read. What runs is the text in the manifest."""
    if isinstance(plan.economy, OwnEconomy):
        yield _inside(plan.economy.name), plan.economy.source


def _inside(name: str) -> str:
    """A name from a manifest, as a path that cannot leave its folder."""
    parts = PurePosixPath(name.replace("\\", "/").replace(":", "")).parts
    return "/".join(part for part in parts if part.strip("./")) or "unnamed"
