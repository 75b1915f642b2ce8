"""Which changes to a study are allowed once it has data: one policy for resuming live and headless.

Nothing may alter what a market with data has shown or will show. How calls are made may always change.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ltf_market.record.manifest import FORMAT_VERSION, Facts
from ltf_market.study.model import Plan, Study
from ltf_market.wording.instructions import wording_hash


def refusal(
    old: Study, new: Study, collection: Sequence[Facts], *, live: bool, started: Sequence[Plan] | None = None
) -> str | None:
    """Why `new` cannot go on where `old` stopped, if it cannot. `started` are old's markets with data."""
    started = old.plans() if started is None else started
    if not started:
        return None
    return (
        difference(old, new, started)
        or _other_wording(old, new, started, collection[-1])
        or (_other_session(old, new) if live else None)
    )


def _other_wording(old: Study, new: Study, started: Sequence[Plan], facts: Facts) -> str | None:
    """An upgrade must not strand people: their session goes on, and its facts of collection show it."""
    comparable = facts.format_version == FORMAT_VERSION and not any(
        each.has_people for each in old.treatments
    )
    if comparable and facts.wording_hash != wording_hash(old.plans()):
        return f"the built-in wording is not that of ltflab {facts.versions['ltflab']}, with which it began"
    images = {treatment.key: treatment.wording.images for treatment in new.treatments}
    if any(plan.treatment.wording.images != images[plan.treatment.key] for plan in started):
        return "an image in the wording folder has changed"
    return None


def _other_session(old: Study, new: Study) -> str | None:
    """People are seated once and must all meet the same pages, so a session can gain nothing either."""
    if len(old.plans()) != len(new.plans()):
        return f"it had {len(old.plans())} markets, and this one has {len(new.plans())}"
    if [each.label for each in old.treatments] != [each.label for each in new.treatments]:
        return "its treatments had other names or another order"
    for field, was in old.session:
        if was != (now := getattr(new.session, field)) and field not in old.session.adjustable:
            return _changed(f"{field} in [session]", was, now)
    for table in ("quiz", "questions"):
        if getattr(old, table) != getattr(new, table):
            return f"its [[{table}]] had other items"
    return None


def difference(old: Study, new: Study, started: Iterable[Plan] | None = None) -> str | None:
    """Names the field by which `new` alters or drops a started market of `old` (by default, any market)."""
    kept = {plan.key for plan in new.plans()}
    for plan in old.plans() if started is None else started:
        if old.seed != new.seed:
            return _changed("seed", old.seed, new.seed)
        if plan.key not in kept:
            return _why_missing(plan, old, new)
    return None


def _why_missing(plan: Plan, old: Study, new: Study) -> str:
    if any(treatment.key == plan.treatment.key for treatment in new.treatments):
        field = "first_replication" if old.first_replication != new.first_replication else "replications"
        return _changed(field, getattr(old, field), getattr(new, field))
    known = {treatment.key for treatment in old.treatments}
    added = [treatment for treatment in new.treatments if treatment.key not in known]
    before = plan.treatment.behaviour(defaults=True)
    candidates = (
        list(_differences("", before, each.behaviour(defaults=True))) for each in added or new.treatments
    )
    field, was, now = min(candidates, key=len)[0]
    if added:
        return _changed(field, was, now)
    return f'the treatment "{plan.treatment.label}" ({field} = {_short(was)}) is no longer in the study'


def _differences(path: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(f"{path}.{key}".lstrip("."), old.get(key), new.get(key))
    elif path == "seats":
        if len(old) != len(new):
            yield "seats.count", len(old), len(new)
        for before, after in zip(old, new, strict=False):
            yield from _differences(path, before, after)
    elif old != new:
        yield path, old, new


def _changed(field: str, old: Any, new: Any) -> str:
    return f"{field} was {_short(old)} and is now {_short(new)}"


def _short(value: Any) -> str:
    text = "not set" if value is None else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
