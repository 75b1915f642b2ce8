"""`simulate`: run or resume a study without people."""

import asyncio
import sys
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from llm_bots.provider.client import check_keys
from llm_bots.provider.cost import cost_of
from llm_bots.seat.forecasters import Function, function_named
from ltf_market.errors import LtflabError, StudyError
from ltf_market.record.decisions import DECISIONS, market_id
from ltf_market.record.manifest import MANIFEST, format_market_name, get_market_numbers, read_manifest
from ltf_market.record.model_answers import put_to_models
from ltf_market.study.model import Plan, Study
from ltf_market.study.seats import Bot, LlmSeat, RuleSeat
from ltflab.garbage import rare_collections
from ltflab.headless.approval import confirm_cost
from ltflab.headless.playing import Played, every_market, needs_journal, play
from ltflab.headless.progress import Progress
from ltflab.headless.receipt import is_as_written, write_receipt
from ltflab.headless.results_folder import Folder, default_path, free_path, opened
from ltflab.headless.resume import keep_what_damage_would_cost, resumed_markets
from ltflab.headless.runner import Runner
from ltflab.headless.tables import Lines, answers_of, names_of_tables, table_files, table_lines, write_tables
from ltflab.studies import STARTER, StudySource, resolve

if TYPE_CHECKING:
    import pandas as pd

Functions = Mapping[str, Function] | None

_TEXT_COLUMNS = ("model", "persona", "reasoning", "law", "factors", "served_model", "thinking")


def simulate(
    study: StudySource | None = None,
    out: str | PathLike[str] | None = None,
    *,
    forecasters: Functions = None,
    yes: bool = False,
    trust_code: bool = False,
) -> pd.DataFrame:
    """Run or resume a study, and return its decisions table.

    `study` is a study file or a dict with the same tables; without one, the example with rule seats runs.
    Without `out`, a study that calls models is kept in results/NAME, and any other is not kept.
    `forecasters` gives the function for each `rule = "custom"` seat: it takes a `View`, returns a number.
    `yes` agrees in advance to a cost above $1. `trust_code` runs an economy that a manifest.json holds.
    """
    import pandas as pd

    resolved = _study(study, trust_code)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(out or (default_path(resolved) if resolved.model_seats() else scratch))
        run_study(resolved, path, forecasters, yes)
        texts = dict.fromkeys(_TEXT_COLUMNS, "str")
        return pd.read_csv(path / DECISIONS, dtype=texts, keep_default_na=False, na_values=[""])


def simulate_command(
    source: Path | None, out: Path | None, *, report: bool, yes: bool, trust_code: bool
) -> None:
    study = _study(source, trust_code)
    path = out or default_path(study)
    if source is None:
        _make_way_for_the_example(study, path)
    if path.exists():
        from ltf_analysis.writing.output import outputs

        outputs(path, report=report).check()
    run_study(study, path, None, yes)
    from ltflab.analyzing import analyze_command

    analyze_command([path], path, report)


def _study(source: StudySource | None, trust_code: bool) -> Study:
    if source is None:
        return resolve(STARTER).model_copy(update={"name": "example"})
    return resolve(source, trust_code=trust_code)


def _make_way_for_the_example(example: Study, path: Path) -> None:
    """The example of another version has other markets. Its folder is kept whole, under another name."""
    if path != default_path(example) or not (path / MANIFEST).exists():
        return
    earlier = read_manifest(path).study
    plans, keys = earlier.plans(), {plan.key for plan in example.plans()}
    is_free = not any(map(needs_journal, plans))
    if is_free and (earlier.seed != example.seed or any(plan.key not in keys for plan in plans)):
        kept = path.rename(free_path(path.with_name(f"{path.name}-earlier")))
        print(f"{path} held an earlier example, which is now in {kept}.", file=sys.stderr)


@rare_collections()
def run_study(study: Study, path: Path, functions: Functions = None, yes: bool = False) -> None:
    _refuse_seats_that_cannot_play(study, functions)
    if not path.exists():
        check_keys(study)
    with opened(path, study, "headless") as folder:
        table_files(path).check()
        markets = resumed_markets(folder)
        work = {market: list(_calls_to_make(folder, market)) for market in markets if not market.failure}
        estimate = cost_of(span for spans in work.values() for span in spans)
        if estimate.calls:
            check_keys(study)
        _mention_earlier_answers(folder, functions)
        confirm_cost(estimate, study.run, yes)
        is_sound = not folder.journal.count or is_as_written(path)  # earlier replies are not judged again
        keep_what_damage_would_cost(folder)
        folder.write_manifest_as_before()
        _play_and_save(folder, markets, [m for m in work if work[m] or not m.finished], functions)
        if is_sound:
            write_receipt(path)


def _refuse_seats_that_cannot_play(study: Study, functions: Functions) -> None:
    for treatment in study.treatments:
        if treatment.has_people:
            raise StudyError(f'The treatment "{treatment.label}" has seats for people. Use `ltflab serve`.')
        for block in treatment.blocks:
            if isinstance(block.seat, RuleSeat) and block.seat.forecaster:
                function_named(block.seat.forecaster, functions)


def _calls_to_make(folder: Folder, market: Played) -> Iterator[tuple[Plan, LlmSeat, int, int]]:
    """Each model's first and last period to play, with the questions counted as further periods."""
    plan, played = market.plan, len(market.settlements)
    questions = len(put_to_models(folder.study.questions))
    if not market.finished:
        yield from (
            (plan, s, played + 1, plan.periods + questions) for s in plan.seats if isinstance(s, LlmSeat)
        )
        return
    for occupant, answers in answers_of(market, folder.session, folder.study, folder.journal.earlier):
        if isinstance(occupant.seat, LlmSeat) and len(answers) < questions:
            yield plan, occupant.seat, played + 1, played + questions - len(answers)


def _mention_earlier_answers(folder: Folder, functions: Functions) -> None:
    if folder.journal.count:
        also = " That includes your functions' answers; to ask them again, choose another out."
        said = f"Resuming {folder.path}: no answer in its journal is asked for again."
        if folder.journal.damaged:
            said = f"Resuming {folder.path}: only a market with a damaged line is asked again, from there on."
            also = ""
        print(said + also * bool(functions), file=sys.stderr)


def _play_and_save(
    folder: Folder, markets: list[Played], unfinished: list[Played], functions: Functions
) -> None:
    study, plans = folder.study, folder.study.plans()
    stopped: dict[str, str] = {}
    played: dict[str, int] = {}

    def lines() -> Iterator[Lines]:
        for market in every_market(plans, markets):
            played[market.plan.key] = len(market.settlements)
            if market.stop_reason:
                stopped[market.plan.key] = market.stop_reason
            if not needs_journal(market.plan):
                progress.advance(market.plan.periods * len(market.plan.seats))
            yield table_lines(market, folder.session, study, folder.journal.earlier)

    with Progress(sum(plan.periods * len(plan.seats) for plan in plans)) as progress:
        progress.done = sum(len(market.settlements) * len(market.plan.seats) for market in markets)
        runner = Runner(study.run, folder.journal, progress, functions)
        failure = runner.run([partial(_play_to_the_end, market, folder, runner) for market in unfinished])
        files = table_files(folder.path)
        with files.writing() as draft:
            write_tables({name: draft / name for name in names_of_tables(study)}, lines())
        folder.write_manifest(stopped, played)
    if files.note:
        print(files.note, file=sys.stderr)
    if failure:
        raise failure
    spent = f"; {runner.status()}" if study.model_seats() else ""
    print(f"Wrote {folder.path / DECISIONS}{spent}.", file=sys.stderr)
    _report_missing_forecasts(runner, stopped, study)


async def _play_to_the_end(market: Played, folder: Folder, runner: Runner) -> None:
    plan, name = market.plan, market_id(folder.session, market.plan)
    seats = [(number, seat) for number, seat in enumerate(plan.seats, 1) if isinstance(seat, Bot)]
    bots = [runner.forecaster(plan, number, seat, name) for number, seat in seats]
    await play(market, bots)
    if (questions := put_to_models(folder.study.questions)) and not market.failure:
        with market.until_its_economy_fails():
            asked = zip(bots, market.views(), strict=True)
            await asyncio.gather(*(bot.ask(views, questions) for bot, views in asked))


def _report_missing_forecasts(runner: Runner, stopped: dict[str, str], study: Study) -> None:
    for problem, count in runner.problems.most_common(3):
        print(f"Replies that were not admissible: {count:,}. {problem}", file=sys.stderr)
    if stopped:
        key, reason = next(iter(stopped.items()))
        numbers = get_market_numbers(study)
        markets, name = len(numbers), f"{format_market_name(numbers[key])} ({key})"
        remedy = (
            ". The replies are in calls.jsonl. A larger model or token_limit usually helps; run the changed "
            "study into another --out."
            if reason.startswith("no seat")
            else " Earlier periods are saved. A corrected economy is a new one: run it into another --out."
        )
        message = f"{len(stopped):,} of {markets:,} markets stopped early. In {name}, {reason}{remedy}"
        if len(stopped) == markets:
            raise LtflabError(message)
        print(f"Warning: {message}", file=sys.stderr)
