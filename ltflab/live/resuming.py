"""Which study a server is to host, given what its database already holds."""

from pathlib import Path
from typing import NamedTuple

from ltf_market.errors import LtflabError
from ltf_market.record.manifest import Facts, facts_from_json
from ltf_market.study.changes import refusal
from ltf_market.study.model import Study
from ltf_market.study.reading import study_from
from ltflab.live.data_folder import DataFolder
from ltflab.studies import trusted
from otree_project.serving import refuse_unless_playable

EXAMPLE = {
    "name": "example",
    "market": {"kind": "positive"},
    "seats": [{"kind": "human"}, {"kind": "rule", "count": 5, "noise_sd": 0.4}],
}


class StoredRun(NamedTuple):
    name: str  # the `session` of the results; never oTree's session code
    created: str
    study: Study
    session_code: str
    join_code: str
    facts: list[Facts]


def runs_in(folder: DataFolder) -> list[StoredRun]:
    runs = []
    if not isinstance(folder.database, Path) or folder.database.exists():
        from otree_project.database import stored  # slow to import, and a new session starts without it

        with stored.opened(folder.database) as db:
            for run in stored.runs(db):
                facts = facts_from_json(run.facts, run.created)
                runs.append(
                    StoredRun(run.name, run.created, run.study, run.session_code, run.join_code, facts)
                )
    _refuse_another_database(folder, runs)
    return runs


def remember(folder: DataFolder, run: StoredRun) -> None:
    """So that a forgotten DATABASE_URL cannot start a second session in place of the first."""
    kind = "SQLite" if isinstance(folder.database, Path) else "PostgreSQL"
    _note(folder).write_text(f"{run.name} {kind}\n", encoding="utf-8")


def study_to_host(folder: DataFolder, given: Study | None, trust_code: bool = False) -> Study:
    """Changes nothing. The server upgrades the database, once no other can be using it."""
    runs = runs_in(folder)
    if len(runs) > 1:
        raise LtflabError(
            f"The database holds {len(runs)} sessions made with oTree's own commands. Export them, and give "
            "this study a database of its own."
        )
    study = given or (trusted(runs[0].study, trust_code) if runs else study_from(EXAMPLE))
    if runs and (change := refusal(runs[0].study, study, runs[0].facts, live=True)):
        place = "--data folder" if isinstance(folder.database, Path) else "--data folder and database"
        raise LtflabError(
            f"The session in {folder.path} began with a different study: {change}. To resume it, undo that "
            f"change. For a new session, give another {place}."
        )
    refuse_unless_playable(study)
    return study


def _note(folder: DataFolder) -> Path:
    return folder.server / "session.txt"


def _refuse_another_database(folder: DataFolder, runs: list[StoredRun]) -> None:
    noted = _note(folder).read_text(encoding="utf-8").split() if _note(folder).exists() else []
    if len(noted) == 2 and all(run.name != noted[0] for run in runs):
        remedy = (
            "Set DATABASE_URL as it was" if noted[1] == "PostgreSQL" else "Unset DATABASE_URL if it is set"
        )
        raise LtflabError(
            f"{folder.path} belongs to session {noted[0]}, which was kept in {noted[1]} and is not in this "
            f"database. {remedy}. For a new session, give another --data folder."
        )
