"""What stands above all findings: unfinished runs, sessions with different rules, and models that changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import pandas as pd

from ltf_analysis.reading.cells import counted, shortened
from ltf_market.record.decisions import market_id
from ltf_market.record.manifest import Manifest
from ltf_market.record.served_models import served_model_warnings

_NO_RULES = {"labels", "places", "debriefing"}
"""With the addresses that people are sent to, the keys of [session] that cannot shape a forecast."""


def unfinished(manifest: Manifest, markets: pd.DataFrame, chosen: set[str]) -> Iterator[str]:
    """`markets` has every market in the data, with its `last_period`. `chosen` are those analysed."""
    plans = {market_id(manifest.session, plan): plan for plan in manifest.plans()}
    own = markets[markets["market"].isin(list(plans))]
    planned = own["market"].map(lambda market: plans[market].periods)
    analysed = own["market"].isin(chosen)
    short, facts = own[analysed & (own["last_period"] < planned)], []
    if len(short):
        first, plan = short.iloc[0], plans[short["market"].iloc[0]]
        reason = shortened(manifest.stopped.get(plan.key, "").rstrip("."), 200)
        facts.append(
            f"{len(short):,} of {counted(len(plans) - (~analysed).sum(), 'market')} "
            f"{'are incomplete, such as' if len(short) > 1 else 'is incomplete, namely'} "
            f"{first['market_name']} with {first['last_period']} of {counted(plan.periods, 'period')}"
            + (f" ({reason})" if reason else "")
        )
    if absent := len(plans) - len(own):
        verb = "have" if absent > 1 else "has"
        facts.append(f"{absent:,} of {counted(len(plans), 'market')} {verb} no data")
    if facts:
        what = "session" if manifest.mode == "live" else "run"
        yield (
            f"Unfinished {what} ({manifest.study.name}, {manifest.session}): {'; '.join(facts)}. "
            "The results cover only the periods that were played."
        )


def changed_wording(manifest: Manifest) -> Iterator[str]:
    """A session with people can resume after an upgrade. Format 1 hashed the wording in another way."""
    known = [each for each in manifest.collection if each.format_version > 1 and each.wording_hash]
    days = [new.since[:10] for old, new in pairwise(known) if new.wording_hash != old.wording_hash]
    if days and manifest.mode == "live":
        yield (
            f"The built-in wording changed during session {manifest.session}, when ltflab was upgraded on "
            f"{' and '.join(dict.fromkeys(days))}."
        )


def different_rules(manifests: Sequence[Manifest]) -> Iterator[str]:
    """Such sessions share their treatments' keys, which do not depend on [session]."""
    with_people = [each for each in manifests if any(t.has_people for t in each.study.treatments)]
    # The hash covers all of a study's treatments, so it is comparable only between studies with the same.
    comparable = len({frozenset(t.key for t in each.study.treatments) for each in with_people}) == 1
    rules = {
        manifest.session: manifest.study.session.model_dump(mode="json")
        | {
            "[[quiz]]": manifest.study.model_dump(mode="json", include={"quiz"})["quiz"] or None,
            "the hash of the wording": manifest.wording_hash[:8] if comparable else None,
        }
        for manifest in sorted(with_people, key=lambda each: each.created)
    }
    differences = []
    for name in next(iter(rules.values()), {}):
        sessions = defaultdict(list)
        for session, values in rules.items():
            sessions[repr(values[name])].append(session)
        if len(sessions) > 1 and name not in _NO_RULES and not name.endswith("_url"):
            shown = [f"{_shown(rules[each[0]][name])} in {', '.join(each)}" for each in sessions.values()]
            differences.append(f"{name} is {' and '.join(shown)}")
    if differences:
        yield (
            f"Sessions with different rules were analysed together: {'; '.join(differences)}. "
            f"To look at one alone, add --where session={next(iter(rules))}."
        )


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return "not set" if value is None else shortened(repr(value), 40)


def served_models(table: pd.DataFrame) -> list[str]:
    names = table.loc[table["served_model"] != "", ["model", "served_model"]].drop_duplicates()
    return served_model_warnings(zip(names["model"], names["served_model"], strict=True))
