"""From the tables of one design (market, seats, wording) to its validated, labelled treatments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ltf_market.disk import read_text
from ltf_market.economy import Economy
from ltf_market.errors import StudyError
from ltf_market.laws import economy_class, kinds
from ltf_market.limits import MAX_SEATS, MIN_SEATS
from ltf_market.own_economy import OwnEconomy, complete, economy_in, text_of
from ltf_market.study import materials
from ltf_market.study.crossing import Level, Table, cross
from ltf_market.study.factors import PATH_SETTINGS, format_level, varied
from ltf_market.study.model import Block, Treatment
from ltf_market.study.own_wording import read_wording, refuse_faulty_wording
from ltf_market.study.seats import RULE_SETTINGS, SEAT_KINDS, LlmSeat, Seat
from ltf_market.study.session import SessionSettings
from ltf_market.study.validation import choose, refuse_unknown, table, tables, validated

DESIGN_KEYS = {"periods", "language", "wording", "disclosure", "tag", "market", "seats", "standin"}

_FIRST_BLOCK = 2  # the tables that are crossed: the design's own settings, [market], then the blocks
_SHOWN_IN_SEATING = {"kind", "count", "model", "rule", "forecaster"}


class TreatmentReader:
    """Paths are relative to `folder`. Each file is read once, however many treatments name it."""

    def __init__(self, folder: Path, session: SessionSettings) -> None:
        self._folder, self._session = folder, session
        self._sources = cache(read_text)
        self._personas = cache(materials.read_personas)
        self._shocks = cache(materials.read_shocks)
        self._wordings = cache(read_wording)

    def treatments(self, design: Table, name: str | None) -> Iterator[Treatment]:
        own = {key: design[key] for key in design if key not in ("market", "seats", "standin")}
        market = table(design.get("market", {}), "[market]")
        blocks = tables(design.get("seats"), "[[seats]]")
        standin = (
            self._seat(table(design["standin"], "[standin]"), "[standin]") if "standin" in design else None
        )
        if standin and standin.kind == "human":
            raise StudyError('[standin] is the bot that takes over a seat: its kind is "llm" or "rule".')
        for (settings, market_table, *block_tables), levels in cross([own, market, *blocks]):
            defined, kind, source = self._kind(market_table.pop("kind", None))
            paths = {key: path for key, path in (settings | market_table).items() if key in PATH_SETTINGS}
            economy = self._economy(defined, kind, market_table)
            unused = {
                (place, key)
                for place, pair in enumerate(zip(block_tables, blocks, strict=True), _FIRST_BLOCK)
                for key in _of_other_rules(*pair)
            }
            if any(level.position > 1 for level in levels if (level.table, level.key) in unused):
                continue
            levels = tuple(level for level in levels if (level.table, level.key) not in unused)
            seating = tuple(
                self._block({key: block[key] for key in block if (place, key) not in unused}, place - 1)
                for place, block in enumerate(block_tables, _FIRST_BLOCK)
            )
            label = _label(kind, name or _seating(seating), levels, named=bool(name), blocks=len(seating))
            folder = settings.pop("wording", None)
            parts = {"label": label, "economy": economy, "blocks": seating, "standin": standin}
            treatment = _of_a_playable_size(validated(Treatment, settings | parts, "The study"))
            if source is not None:
                stored = OwnEconomy.around(economy, kind, source, treatment.periods, len(treatment.seats))
                treatment = treatment.model_copy(update={"economy": stored})
            treatment = _checked(treatment if folder is None else self._worded(treatment, folder))
            path_names = {key: _format_path(path) for key, path in paths.items() if path is not None}
            yield treatment.model_copy(update={"factors": path_names})

    def _path(self, value: Any, key: str) -> Path:
        if not isinstance(value, str | Path):
            raise StudyError(f"{key} = {value!r} must be a path in quotes.")
        return self._folder / value

    def _economy(self, defined: type[Economy], kind: str, values: Table) -> Economy:
        where = f"[market] of kind {kind}"
        refuse_unknown(values, {*defined.model_fields, "shocks_file"} - {"shock_series"}, where)
        if "shocks_file" in values:
            if values.keys() & {"shocks", "shock_sd"}:
                raise StudyError("[market] takes its shocks from shocks_file. Remove shocks and shock_sd.")
            values["shock_series"] = self._shocks(self._path(values.pop("shocks_file"), "shocks_file"))
        return validated(defined, values, where)

    def _kind(self, kind: Any) -> tuple[type[Economy], str, str | None]:
        """The class, its name and, unless it is built in, its text."""
        if isinstance(kind, type) and issubclass(kind, Economy):
            return complete(kind, kind.__name__), kind.__name__, text_of(kind)
        if isinstance(kind, str | Path) and str(kind).endswith(".py"):
            path = self._folder / kind
            return economy_in(path.name, self._sources(path)), path.name, self._sources(path)
        beside = [file.name for file in self._folder.glob("*.py") if file.stem.lower() == kind]
        kind = choose(kind, [*kinds(), *(beside or ["FILE.py"])], "[market]")
        return economy_class(kind), kind, None

    def _block(self, values: Table, number: int) -> Block:
        where, count = f"[[seats]] block {number}", values.pop("count", 1)
        return validated(Block, {"count": count, "seat": self._seat(values, where)}, where)

    def _seat(self, values: Table, where: str) -> Seat:
        seat = SEAT_KINDS[choose(values.get("kind"), SEAT_KINDS, where)]
        where = f"{where} ({values['kind']})"
        keys = {"personas_file" if key == "persona_pool" else key for key in seat.model_fields}
        refuse_unknown(values, keys | {"count"}, where)
        if "personas_file" in values:
            values["persona_pool"] = self._personas(self._path(values.pop("personas_file"), "personas_file"))
        return validated(seat, values, where)

    def _worded(self, treatment: Treatment, folder: Any) -> Treatment:
        people = treatment.has_people
        models = any(isinstance(seat, LlmSeat) for seat in (*treatment.seats, people and treatment.standin))
        place = (self._path(folder, "wording"), treatment.economy.kind, treatment.language)
        wording = self._wordings(*place, self._session, people=people, models=models)
        return treatment.model_copy(update={"wording": wording})


def add_factors(treatments: Sequence[Treatment]) -> tuple[Treatment, ...]:
    """Add the varied settings to the file names that `TreatmentReader` left in each treatment's factors."""
    return tuple(
        treatment.model_copy(update={"factors": treatment.factors | factors})
        for treatment, factors in zip(treatments, varied(treatments), strict=True)
    )


def _format_path(path: str | Path) -> str:
    """An absolute path is reduced to its last component, since results are published."""
    return str(format_level(Path(path).name if Path(path).is_absolute() else Path(path).as_posix()))


def _of_other_rules(chosen: Table, written: Table) -> set[str]:
    """Where `rule` is a list, a setting goes only to the rule that has it."""
    rules = written["rule"] if isinstance(written.get("rule"), list) else []
    return {key for rule in rules if rule != chosen["rule"] for key in RULE_SETTINGS.get(str(rule), ())}


def _of_a_playable_size(treatment: Treatment) -> Treatment:
    size = sum(block.count for block in treatment.blocks)
    if not MIN_SEATS <= size <= MAX_SEATS:
        raise StudyError(
            f"A market has {MIN_SEATS} to {MAX_SEATS} seats, not {size}. Change count in [[seats]]."
        )
    return treatment


def _checked(treatment: Treatment) -> Treatment:
    shocks = treatment.economy.shock_series
    if 0 < len(shocks) < treatment.periods:
        raise StudyError(f"shocks_file has {len(shocks)} shocks for {treatment.periods} periods. Add rows.")
    if shocks and len(treatment.economy.outline.forecast_series) > 1:
        raise StudyError('shocks_file holds one series, and this economy needs more. Use shocks = "shared".')
    refuse_faulty_wording(treatment)
    models = [seat for seat in (*treatment.seats, treatment.standin) if isinstance(seat, LlmSeat)]
    if treatment.wording.models and any(seat.history_order != "newest_first" for seat in models):
        raise StudyError(
            "history_order would change the data but not your own wording's description of it. "
            "Remove history_order or wording."
        )
    return treatment


def _seating(blocks: tuple[Block, ...]) -> str:
    counts: Counter[str] = Counter()
    for block in blocks:
        counts[block.seat.name + (" rule" if block.seat.kind == "rule" else "")] += block.count
    return " + ".join(f"{count} {name}" for name, count in counts.items())


def _label(kind: str, name: str, levels: tuple[Level, ...], *, named: bool, blocks: int) -> str:
    parts = [kind, name]
    for level in levels:
        in_block = level.table >= _FIRST_BLOCK
        if level.key in _SHOWN_IN_SEATING and not (named and in_block):
            continue
        place = f"seats{level.table - _FIRST_BLOCK + 1}." if in_block and blocks > 1 else ""
        text = str(level.value)
        parts.append(
            f"{place}{level.key}={text if len(text) <= 30 and ', ' not in text else f'#{level.position}'}"
        )
    return ", ".join(parts)
