"""`shadow`: show a bot what a recorded seat knew, period by period, and compare their forecasts."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from llm_bots.errors import JournalError
from llm_bots.provider.client import check_keys
from llm_bots.provider.cost import cost_of
from llm_bots.seat.forecasters import Function
from ltf_analysis.inference.choice import FEWEST_DRAWS, choice_table
from ltf_analysis.inference.likeness import likeness_table
from ltf_analysis.reading.load import Source, read
from ltf_analysis.reading.options import ReadOptions
from ltf_analysis.writing.output import write_csv
from ltf_analysis.writing.tables.terminal import printable
from ltf_market.errors import LtflabError
from ltf_market.outputs import Outputs
from ltf_market.record.manifest import MANIFEST, read_manifest
from ltf_market.record.served_models import served_model_warnings
from ltf_market.study.seats import LlmSeat
from ltflab.headless.approval import confirm_cost
from ltflab.headless.playing import recaller
from ltflab.headless.progress import Progress
from ltflab.headless.results_folder import Folder, default_path, opened, refuse_changes
from ltflab.headless.runner import Runner
from ltflab.shadowing.bots import shadow_study, unused_settings
from ltflab.shadowing.draws import Draw, doubts_about, draws_of, shadow_table
from ltflab.shadowing.histories import histories, unbroken
from ltflab.shadowing.summary import print_summary
from ltflab.studies import StudySource, resolve

DRAWS, MOST_DRAWS = 3, 100

_FILES = ("shadow.csv", "likeness.csv", "choice.csv")
_FORMAT_1 = {
    "shadow.csv": rb"market,treatment,seat,occupant,seat_kind,period,target_period,forecast,shadow,",
    "likeness.csv": rb"treatment,seat_kind,shadow,shadow_key,forecasts,unanswered,",
}


def shadow(
    data: Source | Iterable[Source],
    study: StudySource,
    out: str | PathLike[str] | None = None,
    *,
    draws: int | None = None,
    all_seats: bool = False,
    forecasters: Mapping[str, Function] | None = None,
    yes: bool = False,
    trust_code: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """Run or resume a shadowing, and return shadow.csv: each recorded forecast beside each of a bot's draws.

    `data` is anything that `analyze` reads, and `reading` are its keywords, such as `dated_by`. If the
    data hold people, only they are shadowed, unless `all_seats`. Each bot is asked `draws` times about each
    history: three times, or as often as the folder was begun with. The ranking is in choice.csv.
    """
    given = resolve(study, trust_code=trust_code)
    bots = shadow_study(given)
    path = Path(out or default_path(bots, "-shadow"))
    found = read_manifest(path) if (path / MANIFEST).exists() else None
    earlier = found.study if found and found.mode == "shadow" else None
    _say("Note", unused_settings(given, [each.key for each in earlier.treatments] if earlier else []))
    count = (earlier.replications if earlier else DRAWS) if draws is None else draws
    if count not in range(1, MOST_DRAWS + 1):
        raise LtflabError(f"Give from 1 to {MOST_DRAWS} draws, not {count}.")
    bots = bots.model_copy(update={"replications": int(count)})

    recorded = read(data, replace(ReadOptions.of(**reading), requires_fundamental=False))
    whole, gaps = unbroken(recorded.decisions)
    _say("Warning", [*recorded.notices, *recorded.warnings, *gaps])
    seats = histories(whole, recorded.series, all_seats=all_seats)
    asked = [each for history in seats for each in draws_of(history, bots)]
    if not asked:
        raise LtflabError("The data hold no forecast after period 1, so there is nothing to shadow.")
    _say("Warning", doubts_about(asked, bots, whole))

    with opened(path, bots, "shadow") as folder:
        files = Outputs(path, _FILES, stale=_FILES, unrecorded=_FORMAT_1)
        files.check()
        _resume(folder, asked, yes)
        _ask(folder, asked, forecasters)
        table = shadow_table(asked, recorded.decisions)
        _say("Warning", _served_models(asked))
        likeness = likeness_table(table)
        choice = choice_table(table, bots.seed) if count >= FEWEST_DRAWS else None
        _write(files, (table, likeness, choice))
    print_summary(likeness, choice)
    return table


def _say(heading: str, texts: Iterable[str]) -> None:
    for text in dict.fromkeys(texts):
        print(f"{heading}: {printable(text)}", file=sys.stderr)


def _resume(folder: Folder, asked: list[Draw], yes: bool) -> None:
    used = {name.rpartition("/")[2] for name in folder.journal.markets()}
    earlier = folder.earlier.study if folder.earlier else None
    plans = earlier.model_copy(update={"replications": 1}).plans() if earlier else []  # draws may change
    refuse_changes(folder, [plan for plan in plans if plan.treatment.key in used])
    try:
        for each in asked:
            number = each.history.number
            recall = recaller(each.plan, number, each.seat, folder.journal.earlier(each.name, number))
            each.answers = {
                period: answer for period in each.periods if (answer := recall(each.views(period)))
            }
    except JournalError:
        raise LtflabError(
            f"{folder.path} holds replies to other data than these. Choose another --out."
        ) from None
    estimate = cost_of(
        (each.plan, each.seat, period, period)
        for each in asked
        if isinstance(each.seat, LlmSeat)
        for period in each.unanswered()
    )
    if estimate.calls:
        check_keys(folder.study)
    confirm_cost(estimate, folder.study.run, yes)
    folder.write_manifest({})


def _ask(folder: Folder, asked: list[Draw], functions: Mapping[str, Function] | None) -> None:
    async def job(each: Draw, period: int) -> None:
        forecaster = runner.forecaster(each.plan, each.history.number, each.seat, each.name)
        each.answers[period] = await forecaster.answer(each.views(period))

    # No forecast depends on another, so every period is a job of its own.
    jobs = [partial(job, each, period) for each in asked for period in each.unanswered()]
    with Progress(len(jobs)) as progress:
        runner = Runner(folder.study.run, folder.journal, progress, functions)
        failure = runner.run(jobs)
    if failure:
        raise failure


def _served_models(asked: list[Draw]) -> list[str]:
    pairs = {(each.seat.name, answer.served_model) for each in asked for answer in each.answers.values()}
    return served_model_warnings(sorted(pair for pair in pairs if pair[1]))


def _write(files: Outputs, tables: Iterable[pd.DataFrame | None]) -> None:
    written = {name: table for name, table in zip(_FILES, tables, strict=True) if table is not None}
    with files.writing() as draft:
        for name, table in written.items():
            write_csv(table, draft / name)
    print(f"Wrote {', '.join(written)} in {files.folder}. {files.note}".strip(), file=sys.stderr)
