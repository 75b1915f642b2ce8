"""`ltflab export`: a live session's results folder, from the database of a running or a stopped server."""

import csv
from pathlib import Path

from llm_bots.journal.calls import JOURNAL
from ltf_market.errors import LtflabError
from ltf_market.outputs import Outputs
from ltf_market.record.decisions import DECISIONS, SERIES, write_csv
from ltf_market.record.manifest import (
    MANIFEST,
    facts_from_json,
    format_market_name,
    get_market_numbers,
    read_manifest,
    write_manifest,
)
from ltf_market.record.model_answers import MODEL_ANSWERS
from ltflab.live.data_folder import DataFolder
from ltflab.live.resuming import runs_in
from otree_project.database import results, stored
from otree_project.database.own_tables import own_tables
from otree_project.database.payments import Payment, bonuses, payments
from otree_project.database.tables import Run

_ONLY_WITH_ROWS = (SERIES, MODEL_ANSWERS, results.UNSETTLED)
_FORMAT_1 = {
    MANIFEST: rb'\{\s*"format_version": 1,',
    JOURNAL: rb'\{"id"|\Z',
    DECISIONS: rb"session,market,treatment,",
    results.QUESTIONNAIRE: rb"session,market,seat,occupant,",
    results.PAYMENTS: rb"session,market,seat,label,",
}
"""How the files of an export in format 1 begin."""


def export(data: Path, out: Path) -> None:
    """A database that oTree's own commands filled with several sessions gets a subfolder for each."""
    folder = DataFolder(data)
    if not runs_in(folder):
        raise LtflabError(
            f"{data} holds no live session. Give the --data folder of `ltflab serve`, and set DATABASE_URL "
            "if the session was on PostgreSQL."
        )
    with stored.opened(folder.database) as db:
        runs = stored.runs(db)
        for run in runs:
            print(write_results(run, out if len(runs) == 1 else out / run.name))


def write_results(run: Run, out: Path) -> str:
    """Returns a summary for the experimenter."""
    _refuse_other_results(run, out)
    tables = {name: (table.columns, list(table.rows)) for name, table in results.tables(run).items()}
    tables = {name: table for name, table in tables.items() if table[1] or name not in _ONLY_WITH_ROWS}
    tables |= own_tables(run)
    decisions, calls, owed = list(results.decisions(run.markets)), results.calls(run), payments(run)
    outputs = Outputs(
        out, [*tables, DECISIONS, MANIFEST, JOURNAL], stale=_ONLY_WITH_ROWS, unrecorded=_FORMAT_1
    )
    outputs.check()
    with outputs.writing() as draft:
        _write_manifest(run, draft)
        for name, content in ((DECISIONS, decisions), (JOURNAL, (call + "\n" for call in calls))):
            with (draft / name).open("w", encoding="utf-8", newline="") as file:
                file.writelines(content)
        for name, (columns, rows) in tables.items():
            (draft / name).parent.mkdir(exist_ok=True)
            write_csv(draft / name, columns, rows)
        if _has_outside_ids(run):
            with (draft / results.BONUS).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(bonuses(owed))
    lines = [f"Wrote {len(decisions) - 1:,} decisions and {len(calls):,} model calls to {out}."]
    lines += _about_pay(run, owed)
    if unasked := results.models_yet_to_answer(run):
        lines.append(f"The questions still await {unasked} of the models. Let `serve` run, and export again.")
    numbers = get_market_numbers(run.played_study)
    lines += [
        f"{format_market_name(numbers[key])} is incomplete: {reason.rstrip('.')}."
        for key, reason in results.unfinished(run).items()
    ]
    return "\n".join(filter(None, [*lines, outputs.note]))


def _write_manifest(run: Run, folder: Path) -> None:
    write_manifest(
        folder,
        run.played_study,
        session=run.name,
        mode="live",
        created=run.created,
        collection=facts_from_json(run.facts, run.created),
        played=results.periods_played(run),
        stopped=results.unfinished(run),
    )


def _has_outside_ids(run: Run) -> bool:
    return not run.study.session.labels and any(person.label for person in run.people)


def _about_pay(run: Run, owed: list[Payment]) -> list[str]:
    if not owed:
        return []
    currency = run.study.session.currency
    total = sum(payment.total for payment in owed)
    lines = [f"payments.csv pays {total} {currency} in all. It identifies people: do not publish it."]
    pending = sum(not each.final and each.attendance != "absent" for each in owed)
    if _has_outside_ids(run):
        bonus = sum(amount for _, amount in bonuses(owed))
        advice = (
            "Do not upload it yet: it has only the pay that is final." if pending else "Upload it only once."
        )
        lines.append(f"bonus.csv pays {bonus} {currency} of that, without the show-up fee. {advice}")
    if pending:
        lines.append(
            f"The pay of {pending} of the people is not final yet. Export again when they have finished."
        )
    if any(person.has_tasks_left for person in run.people):
        lines.append(
            "If somebody has walked away from the tasks after the market, press End tasks in the console."
        )
    return lines


def _refuse_other_results(run: Run, out: Path) -> None:
    """Exporting again is safe. Writing over another run's results would lose them."""
    if (out / MANIFEST).exists():
        foreign = read_manifest(out).session != run.name
    else:
        foreign = any((out / name).exists() for name in (DECISIONS, results.PAYMENTS, JOURNAL))
    if foreign:
        raise LtflabError(f"{out} holds the results of another run. Give another --out folder.")
