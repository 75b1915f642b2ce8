"""A session's model calls, added up."""

import json
from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import func
from sqlalchemy.orm import object_session

from otree_project.database.tables import Run, StoredCall

_LISTED = 5


class Calls(NamedTuple):
    totals: dict[str, Any]
    problems: list[dict[str, Any]]  # the latest first
    warnings: list[str]  # such as a change of the model that is served


def calls_of(run: Run) -> Calls:
    """`cost_usd`, `unknown_usd` and `set_aside_usd` together count against the budget."""
    groups = _groups(run)
    sent = [each for each in groups if each.status == "sent"]
    made = [each for each in groups if each.status != "sent"]
    unknown = [each for each in made if not each.cost_known]
    totals = {
        "count": sum(each.calls for each in made),
        "failed": sum(each.calls for each in made if each.status == "failed"),
        "tokens": sum(each.tokens or 0 for each in made),
        "cost_usd": _usd([each for each in made if each.cost_known]),
        "unknown": sum(each.priced for each in unknown),
        "unknown_usd": _usd(unknown),
        "unpriced": sum(each.calls - each.priced for each in made if each.status != "failed"),
        "set_aside_usd": _usd(sent),
        "budget_usd": run.study.run.budget_usd,
    }
    problems: Counter[str] = Counter()
    for each in made:
        if each.problem:
            problems[json.loads(each.problem)] += each.calls
    warnings = dict.fromkeys(json.loads(each.warning) for each in made if each.warning)
    listed = [{"text": text, "count": count} for text, count in problems.items()]
    return Calls(totals, listed[:_LISTED], list(warnings)[:_LISTED])


def _groups(run: Run) -> list[Any]:
    """In one pass over the calls, since every other request waits meanwhile."""
    alike = (StoredCall.status, StoredCall.cost_known, StoredCall.problem, StoredCall.warning)
    sums = (
        func.count(StoredCall.id).label("calls"),
        func.count(StoredCall.cost_usd).label("priced"),
        func.sum(StoredCall.tokens).label("tokens"),
        func.sum(StoredCall.cost_usd).label("usd"),
    )
    groups = object_session(run).query(*alike, *sums).filter(StoredCall.run_id == run.id).group_by(*alike)
    return groups.order_by(func.max(StoredCall.id).desc()).all()


def _usd(groups: list[Any]) -> float:
    return sum(each.usd or 0.0 for each in groups)
