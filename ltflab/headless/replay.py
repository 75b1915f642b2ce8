"""`replay`: the tables again, from the raw replies and the study, with no network and no key.

People's answers, and the experimenter's skips and handovers, are in no journal. For a live session they are
taken from decisions.csv, and everything that follows from them is worked out again.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import zip_longest
from operator import attrgetter
from pathlib import Path

from llm_bots.journal.calls import JOURNAL, Call, read_calls
from llm_bots.provider.responses import interpret
from llm_bots.seat.agent import verdict
from llm_bots.seat.reply import AnswerForm, ReplyForm
from ltf_market.errors import LtflabError
from ltf_market.outputs import Outputs
from ltf_market.record.decisions import (
    DECISIONS,
    SERIES,
    Occupant,
    as_line,
    cells_in,
    market_id,
    read_decisions,
)
from ltf_market.record.manifest import Manifest, read_manifest
from ltf_market.record.model_answers import MODEL_ANSWERS
from ltf_market.settlement import Answer
from ltf_market.study.model import Plan
from ltf_market.view import Views
from ltflab.garbage import rare_collections
from ltflab.headless.playing import Recaller, recall, recaller, recallers
from ltflab.headless.tables import HEADERS, Lines, names_of_tables, table_lines, write_tables
from ltflab.studies import trusted

MISMATCHES_SHOWN = 10

Row = dict[str, str]

_KEYS = {
    DECISIONS: ("market", "variable", "period", "seat"),
    SERIES: ("market", "period", "series"),
    MODEL_ANSWERS: ("market", "seat", "question"),
}


@rare_collections()
def replay(folder: Path, trust_code: bool = False) -> str:
    """What was found, in a sentence. A mismatch is an error, and leaves the tables as they are."""
    manifest = read_manifest(folder)
    if manifest.mode == "shadow":
        raise LtflabError(f"{folder} is a shadow run. The same `ltflab shadow` command rebuilds its tables.")
    if manifest.mode == "live" and not (folder / DECISIONS).exists():
        raise LtflabError(f"People's forecasts are not in {JOURNAL}. Run `ltflab export` again.")
    manifest = manifest.model_copy(update={"study": trusted(manifest.study, trust_code)})
    again = _Replay(folder, manifest, read_calls(folder / JOURNAL))
    present = [name for name in again.tables if (folder / name).exists()]
    if found := again.mismatches(present):
        names = {name: name.replace(".csv", ".replayed.csv") for name in again.tables}
        again.write(Outputs(folder, [*names.values()], unrecorded={"*.replayed.csv": b"session,"}), names)
        listed = "".join(f"\n  {mismatch}" for mismatch in found[:MISMATCHES_SHOWN])
        raise LtflabError(
            f"Mismatches with the journal: {len(found):,}.{listed}\n"
            f"Rebuilt table: {folder / names[DECISIONS]}. If a run was killed, finish it with `ltflab "
            "simulate`; otherwise one of the files was edited."
        )
    if missing := [name for name in again.tables if name not in present]:
        again.write(Outputs(folder, missing), {name: name for name in missing})
        return f"Rebuilt {' and '.join(missing)} in {folder} from the journal."
    return f"Every row of {' and '.join(present)} in {folder} follows from the journal and the study."


@rare_collections()
def mismatches(folder: Path, manifest: Manifest, calls: Iterable[Call]) -> list[str]:
    """Writes nothing. A user's economy in the manifest must already be trusted."""
    again = _Replay(folder, manifest, calls)
    return again.mismatches([name for name in again.tables if (folder / name).exists()])


class _Replay:
    def __init__(self, folder: Path, manifest: Manifest, calls: Iterable[Call]) -> None:
        self._folder, self._manifest, self.tables = folder, manifest, names_of_tables(manifest.study)
        self._plans = {market_id(manifest.session, plan): plan for plan in manifest.plans()}
        self._form = cache(self._form_of)
        self._calls: defaultdict[tuple[str, int], list[Call]] = defaultdict(list)
        self._misread: list[str] = []
        self._short: dict[str, str] = {}  # by market
        for call in calls:
            if call.status != "failed" and call.market in self._plans:
                self._calls[call.market, call.seat].append(self._judged_again(call).slim())

    def mismatches(self, tables: list[str]) -> list[str]:
        found = self._misread.copy()
        if not tables:
            deque(self._markets(), maxlen=0)
        for name in (name for name in tables if not self._is_identical(name)):
            rebuilt = cells_in(line for lines in self._markets() for line in lines[name])
            # A live export may catch a model between two questions.
            whole = (name, self._manifest.mode) != (MODEL_ANSWERS, "live")
            found += _differences(name, _stored_rows(self._folder, name), rebuilt, whole)
        return found + [*self._short.values()]

    def write(self, files: Outputs, names: dict[str, str]) -> None:
        with files.writing() as draft:
            write_tables({table: draft / name for table, name in names.items()}, self._markets())

    def _is_identical(self, name: str) -> bool:
        """The usual case, and quicker to see than where two tables differ."""
        texts = ("".join(lines[name]) for lines in self._markets())
        with (self._folder / name).open(encoding="utf-8", errors="replace", newline="") as file:
            has_header = file.readline() == as_line(HEADERS[name])
            return has_header and all(file.read(len(text)) == text for text in texts) and not file.read(1)

    def _judged_again(self, call: Call) -> Call:
        """From the raw response, unless an archive has withheld that. Format 1's refusals stand."""
        form = self._form(call.market, call.question)
        is_old_refusal = call.format_version == 1 and call.status == "invalid"
        if not (form and call.http_status and call.response) or is_old_refusal:
            return call
        response = interpret(call.http_status, call.response)
        if call.format_version == 1:
            fields = verdict(response._replace(problem=""), form, call.period)
            fields = {name: fields.get(name) for name in ("forecasts", "reasoning")}
        elif response.is_the_models:
            served = {
                "model": response.model,
                "reasoning_tokens": response.usage and response.usage.reasoning,
            }
            fields = {"forecasts": None, **verdict(response, form, call.period), **served}
            fields.pop("problem", None)
        else:
            fields = {"status": "failed", "forecasts": None}
        if attrgetter(*fields)(call) == tuple(fields.values()):
            return call
        if not call.question or fields["status"] == "failed":  # the study's question may have changed since
            place = f"{JOURNAL}, market {call.market}, seat {call.seat}, period {call.period}"
            self._misread.append(f"{place}: the forecast or reasoning is not that of the raw response")
        return call._replace(**fields)

    def _form_of(self, market: str, question: str) -> ReplyForm | AnswerForm | None:
        plan = self._plans[market]
        if not question:
            return ReplyForm(plan.outline, plan.treatment.catalogue)
        asked = (each for each in self._manifest.study.questions if each.name == question)
        return next((AnswerForm(each, plan.treatment.catalogue) for each in asked), None)

    def _markets(self) -> Iterator[Lines]:
        manifest, calls_of = self._manifest, self._calls_of
        stored: defaultdict[tuple[str, str], dict[str, list[Row]]] = defaultdict(dict)
        for row in read_decisions(self._folder) if manifest.mode == "live" else ():
            stored[row["market"], row["seat"]].setdefault(row["period"], []).append(row)
        for name, plan in self._plans.items():
            seats, handovers = recallers(plan, name, calls_of, strict=False), list[Occupant]()
            if manifest.mode == "live":
                seats = [
                    _LiveSeat(plan, number, bot, stored[name, str(number)], calls_of(name, number), handovers)
                    for number, bot in enumerate(seats, 1)
                ]
            market = recall(plan, seats)
            market.handovers = handovers
            if manifest.periods and len(market.settlements) < (played := manifest.periods[plan.key].played):
                self._short[name] = f"{JOURNAL}, market {name}: it no longer leads up to period {played}"
            yield table_lines(market, manifest.session, manifest.study, calls_of)

    def _calls_of(self, market: str, seat: int) -> list[Call]:
        return self._calls[market, seat]


class _LiveSeat:
    """A seat whose person's answers, skips and handover are taken from its rows, by period."""

    def __init__(
        self,
        plan: Plan,
        number: int,
        bot: Recaller,
        rows: dict[str, list[Row]],
        calls: list[Call],
        handovers: list[Occupant],
    ) -> None:
        self._plan, self._number, self._bot, self._rows = plan, number, bot, rows
        self._calls, self._handovers = calls, handovers
        self._is_person = plan.seats[number - 1].kind == "human"

    def __call__(self, views: Views) -> Answer | None:
        rows, standin = self._rows.get(str(views[0].period)), self._plan.standin
        if rows is None:
            return None
        row = rows[0]
        if self._is_person and row["seat_kind"] != "human" and standin:
            self._is_person = False
            self._bot = recaller(self._plan, self._number, standin, self._calls, strict=False)
            self._handovers.append(Occupant(self._number, standin, views[0].period))
        if self._is_person or row["status"] in ("skipped", "timeout"):
            given = tuple(number for each in rows if (number := _number(each["forecast"])) is not None)
            return Answer(given if len(given) == len(views) else None, row["status"], _number(row["seconds"]))
        return self._bot(views)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None  # text that should not be there shows up as a mismatch


def _stored_rows(folder: Path, name: str) -> Iterator[list[str]]:
    """The header, then the rows."""
    if name == DECISIONS:
        next(read_decisions(folder), None)  # refuses a table that a spreadsheet has saved again
    with (folder / name).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        yield from cells_in(file)


def _differences(
    name: str, stored: Iterator[list[str]], rebuilt: Iterable[list[str]], whole: bool
) -> Iterator[str]:
    """Both tables are walked together, so memory grows only with rows that are out of step."""
    headers = (next(stored, []), HEADERS[name])
    if headers[0] != list(headers[1][: len(headers[0])]) or not headers[0]:
        yield f"{name}: its columns are not those that ltflab writes"
        return
    unmatched: tuple[dict[str, Row], ...] = ({}, {})
    for pair in zip_longest(stored, rebuilt):
        if pair[0] == pair[1]:
            continue
        for side, cells in enumerate(pair):
            if not cells:
                continue
            row = dict(zip(headers[side], cells, strict=False))
            place = ", ".join([name, *(f"{key} {row.get(key)}" for key in _KEYS[name] if key in headers[0])])
            if place in unmatched[side]:
                yield f"{place}: the row is there twice"
            unmatched[side][place] = row
            if place in unmatched[1 - side]:
                was, now = unmatched[0].pop(place), unmatched[1].pop(place)
                for column in (
                    column for column in now if column in headers[0] and was.get(column) != now[column]
                ):
                    yield f"{place}: {column} is {was.get(column)!r:.40}, not {now[column]!r:.40}"
    yield from (f"{place}: the journal and the study give no such row" for place in unmatched[0])
    yield from (f"{place}: the row is missing" for place in unmatched[1] if whole)
