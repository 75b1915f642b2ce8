"""Factors: the settings that differ between treatments, as data."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ltf_market.study.labels import parse_level, parse_treatment_names

if TYPE_CHECKING:
    from ltf_market.study.model import Block, Treatment

Level = str | bool | int | float
Factors = dict[str, Level]

ATTENDANCE, AS_PLANNED = "attendance", "as planned"
SEATING = "seating"
SEAT_COUNT_PREFIX = "seats of "
"""Starts the name of the factor that counts one forecaster's seats."""
PATH_SETTINGS = ("wording", "shocks_file")
"""A study stores the content of these files. Their names are stored only in `Treatment.factors`."""

_NONE = "none"
_LONGEST_LEVEL = 60
# Seat settings that are reported under another name, or as part of `seating`.
_RENAMED = {"persona_pool": "persona", "forecaster": "rule", "kind": None}
_KIND_NAMES = {"llm": "models", "rule": "rules", "human": "people"}


class _Composition(NamedTuple):
    """A study in which one forecaster replaces another in a varying number of seats."""

    counted: str
    forecasters: list[list[str]]  # by treatment and block


def varied(treatments: Sequence[Treatment]) -> list[Factors]:
    """For each treatment, its value of every setting that it has and that another has with another value.

    A seat setting keeps its name, such as `memory`, unless blocks within a market differ in it; then it is
    `seats2.memory` for the second block. `market_kind` is the kind, and `seating` the mix of seat kinds.
    Where one forecaster replaces another, `seats of NAME` is its seat count, and blocks are identified by
    their forecaster instead of their index.
    """
    if len(treatments) < 2:
        return [{} for _ in treatments]
    pools = {getattr(block.seat, "persona_pool", ()) for each in treatments for block in each.blocks} - {()}
    blocks = [_get_block_settings(treatment, len(pools)) for treatment in treatments]
    mixed = {name for own in blocks for name in _find_differing_settings(own)}
    composition = _find_composition(treatments, blocks)
    path_levels = {key: _get_path_levels(treatments, key) for key in PATH_SETTINGS}
    settings = []
    for index, treatment in enumerate(treatments):
        own = dict(_get_market_settings(treatment))
        own |= {(key, treatment.economy.kind): names[index] for key, names in path_levels.items()}
        if composition:
            forecasters = composition.forecasters[index]
            seat_count = _count_seats(treatment, forecasters)[composition.counted]
            own[SEAT_COUNT_PREFIX + composition.counted, ""] = seat_count
            own |= _index_by_forecaster(forecasters, blocks[index], mixed)
        else:
            own |= _index_by_block(treatment, blocks[index], mixed)
        settings.append(own)
    levels = defaultdict(set)
    for own in settings:
        for (name, scope), value in own.items():
            levels[name, scope].add(value)
    names = {name for (name, _), values in levels.items() if len(values) > 1}
    return [{name: value for (name, _), value in own.items() if name in names} for own in settings]


def _get_market_settings(treatment: Treatment) -> Iterator[tuple[tuple[str, str], Level]]:
    """Yield ((name, scope), level). A setting is a factor only if it varies within one scope."""
    kind = treatment.economy.kind
    counts = Counter(seat.kind for seat in treatment.seats)
    yield ("market_kind", ""), kind
    yield (SEATING, ""), " + ".join(f"{count} {name}" for name, count in sorted(counts.items()))
    # The tag of a market that began with fewer people only sets its key apart.
    yield (ATTENDANCE, ""), treatment.factors.get(ATTENDANCE, AS_PLANNED)
    if ATTENDANCE not in treatment.factors:
        yield ("tag", ""), format_level(treatment.tag)
    elif "tag" in treatment.factors:
        yield ("tag", ""), treatment.factors["tag"]
    yield ("periods", ""), treatment.periods
    yield ("language", ""), treatment.language
    if treatment.has_people:
        yield ("disclosure", ""), treatment.disclosure
        yield ("standin", ""), format_level(treatment.behaviour().get("standin"))
    for name, value in treatment.economy.settings(defaults=True).items():
        if name != "shock_series":  # reported as shocks_file
            yield (name, kind), format_level(value)


def _index_by_block(
    treatment: Treatment, blocks: list[Factors], mixed: set[str]
) -> Iterator[tuple[tuple[str, str], Level]]:
    kind_count = len({block.seat.kind for block in treatment.blocks})
    for number, block in enumerate(blocks, 1):
        for name, value in block.items():
            yield (f"seats{number}.{name}" if name in mixed else name, ""), value
        if len(blocks) > kind_count:  # otherwise `seating` says it
            yield (f"seats{number}.count", ""), treatment.blocks[number - 1].count


def _index_by_forecaster(
    forecasters: list[str], blocks: list[Factors], mixed: set[str]
) -> Iterator[tuple[tuple[str, str], Level]]:
    for forecaster, block in zip(forecasters, blocks, strict=True):
        for name, value in block.items():
            yield (f"{name} of {forecaster}" if name in mixed else name, forecaster), value


def _find_composition(treatments: Sequence[Treatment], blocks: list[list[Factors]]) -> _Composition | None:
    """Identify forecasters by model or rule, or else by seat kind, and look for a pair that trades seats."""
    by_name = [[_get_forecaster_name(block) for block in treatment.blocks] for treatment in treatments]
    # Two blocks of one model or rule are identified by the settings in which they differ.
    distinguishing = defaultdict[str, set[str]](set)
    for names, own in zip(by_name, blocks, strict=True):
        for name in set(names):
            same_name = (block for other, block in zip(names, own, strict=True) if other == name)
            distinguishing[name] |= _find_differing_settings(same_name)
    by_settings = [
        [_qualify_name(name, block, distinguishing[name]) for name, block in zip(names, own, strict=True)]
        for names, own in zip(by_name, blocks, strict=True)
    ]
    by_kind = [[_KIND_NAMES[block.seat.kind] for block in treatment.blocks] for treatment in treatments]
    for forecasters in (by_settings, by_kind):
        if counted := _find_counted_forecaster(treatments, blocks, forecasters):
            return _Composition(counted, forecasters)
    return None


def _find_counted_forecaster(
    treatments: Sequence[Treatment], blocks: list[list[Factors]], forecasters: list[list[str]]
) -> str | None:
    """If exactly two forecasters have varying seat counts with a constant sum, return the one to count.

    Models are counted before rules, and rules before people; within a kind, the one that has fewer seats in
    the first treatment.
    """
    counts, kind_ranks = [], {}
    for treatment, own, names in zip(treatments, blocks, forecasters, strict=True):
        if ATTENDANCE in treatment.factors:
            continue
        settings: dict[str, Factors] = {}
        for name, block, values in zip(names, treatment.blocks, own, strict=True):
            if settings.setdefault(name, values) != values:
                return None
            kind_ranks[name] = list(_KIND_NAMES).index(block.seat.kind)
        counts.append(_count_seats(treatment, names))
    varying = [name for name in kind_ranks if len({count[name] for count in counts}) > 1]
    if len(varying) != 2 or len({count.total() for count in counts}) > 1:
        return None
    if not any(count[varying[0]] and count[varying[1]] for count in counts):
        return None  # they never share a market, so `model`, `rule` or `seating` is the factor
    return min(varying, key=lambda name: (kind_ranks[name], counts[0][name]))


def _count_seats(treatment: Treatment, forecasters: list[str]) -> Counter[str]:
    counts = Counter[str]()
    for name, block in zip(forecasters, treatment.blocks, strict=True):
        counts[name] += block.count
    return counts


def _get_forecaster_name(block: Block) -> str:
    return block.seat.name + " rule" * (block.seat.kind == "rule")


def _qualify_name(name: str, block: Factors, keys: set[str]) -> str:
    settings = " and ".join(f"{key} {_format_number(block[key])}" for key in block if key in keys)
    return f"{name} with {settings}" if settings else name


def _get_block_settings(treatment: Treatment, pool_count: int) -> list[Factors]:
    blocks = []
    for number, block in enumerate(treatment.blocks, 1):
        seat, settings = block.seat, Factors()
        for key, value in seat.model_dump(mode="json", exclude=seat.transport | seat.unused()).items():
            name = _RENAMED.get(key, key)
            if name and (name == key or value):
                is_pool = key == "persona_pool"
                settings[name] = (
                    _format_pool(treatment, number, value, pool_count) if is_pool else format_level(value)
                )
        blocks.append(settings)
    return blocks


def _format_pool(treatment: Treatment, block_number: int, pool: list[str], pool_count: int) -> str:
    if pool_count == 1:
        return "drawn"
    key = f"seats{block_number}." * (len(treatment.blocks) > 1) + "personas_file"
    return f"drawn from {parse_level(treatment.label, key) or f'{len(pool)} ({_digest(pool)})'}"


def _find_differing_settings(blocks: Iterable[Factors]) -> set[str]:
    values = defaultdict(set)
    for block in blocks:
        for name, value in block.items():
            values[name].add(value)
    return {name for name, levels in values.items() if len(levels) > 1}


def _get_path_levels(treatments: Sequence[Treatment], key: str) -> list[str]:
    """Return each treatment's name for the file setting `key`. One name for two contents gets a hash."""
    contents = [
        treatment.wording.model_dump(exclude_defaults=True)
        if key == "wording"
        else treatment.economy.shock_series
        for treatment in treatments
    ]
    digests = list(map(_digest, contents))
    names = [get_path_name(treatment, key) for treatment in treatments]
    treatment_names = parse_treatment_names(
        [(treatment.label, treatment.economy.kind, len(treatment.seats)) for treatment in treatments]
    )
    # Content that was stored without a name gets that of the first treatment that uses it.
    by_digest = {digest: name for digest, name in zip(digests, names, strict=True) if name}
    for digest, treatment_name in zip(digests, treatment_names, strict=True):
        by_digest.setdefault(digest, treatment_name or "custom")
    levels = [
        name or (by_digest[digest] if content else _NONE)
        for name, digest, content in zip(names, digests, contents, strict=True)
    ]
    # One wording directory has different content for each market kind, language and audience.
    versions = defaultdict(set)
    for treatment, level, digest in zip(treatments, levels, digests, strict=True):
        seats = (*treatment.seats, treatment.standin if treatment.has_people else None)
        has_models = any(seat and seat.kind == "llm" for seat in seats)
        versions[level, treatment.economy.kind, treatment.language, treatment.has_people, has_models].add(
            digest
        )
    ambiguous = {scope[0] for scope, distinct in versions.items() if len(distinct) > 1}
    return [
        f"{level} ({digest})" if level in ambiguous else level
        for level, digest in zip(levels, digests, strict=True)
    ]


def get_path_name(treatment: Treatment, key: str) -> str | None:
    """Return the name that the study file gave for `key`, one of PATH_SETTINGS, or None if none is stored."""
    stored = str(treatment.factors.get(key, _NONE))
    # Format 2 may hold the content as JSON in `factors`; a crossed value is then still in the label.
    return parse_level(treatment.label, key) if stored == _NONE or stored.startswith("{") else stored


def format_level(value: Any) -> Level:
    """Return a number unchanged, and any other value as text that fits a cell: a table as in TOML."""
    if isinstance(value, int | float):
        return value
    if not value:
        return _NONE
    text = value if isinstance(value, str) else _format_toml(value)
    return text if len(text) <= _LONGEST_LEVEL else f"{text[:40]}... {_digest(value)}"


def _format_toml(value: Any) -> str:
    if isinstance(value, dict):
        keys = (
            key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _format_toml(key) for key in map(str, value)
        )
        pairs = ", ".join(
            f"{key} = {_format_toml(item)}" for key, item in zip(keys, value.values(), strict=True)
        )
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_toml, value))}]"
    return _format_number(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _format_number(value: Level) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:6]
