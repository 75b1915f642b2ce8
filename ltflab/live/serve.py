"""`ltflab serve`: start or resume a live session, bots included."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from llm_bots.provider.client import check_keys
from llm_bots.provider.cost import expected_cost
from ltf_market.record.decisions import write_csv
from ltflab.live.data_folder import DataFolder, Link
from ltflab.live.hosting import Host, hosted
from ltflab.live.project import find_own_apps
from ltflab.live.resuming import runs_in
from ltflab.live.trust import chosen_study
from otree_project.serving import count_seats

WATCH_SECONDS = 0.5
PROGRESS_SECONDS = 3.0
LINKS_SHOWN = 6


def serve(study: Path | None, data: Path, host: str, port: int, trust_code: bool = False) -> None:
    """Runs until Ctrl-C. Without a study, resumes the folder's session or starts the example."""
    folder = DataFolder(data)
    chosen = chosen_study(study, folder, trust_code=trust_code)
    beside = study.parent if study else None
    find_own_apps(chosen, beside or folder.server)
    check_keys(chosen)
    if chosen.model_seats():
        _say(f"The whole session makes {expected_cost(chosen)}")
    _say("Starting the server ...")
    if threading.current_thread() is threading.main_thread():
        # A shell starts background jobs with Ctrl-C ignored.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), hosted(chosen, folder, host, port, beside=beside) as session:
        _announce(session, folder)
        _watch(session, data)
    if isinstance(folder.database, Path):
        runs_in(folder)  # the last reader to close moves SQLite's log into db.sqlite3
    _say("Stopped. The same command resumes the session.")


def _say(text: str) -> None:
    print(text, flush=True)


def _announce(session: Host, folder: DataFolder) -> None:
    run, url, people = session.run, session.public_url, session.links
    kept_in = folder.database if isinstance(folder.database, Path) else "PostgreSQL (DATABASE_URL)"
    _say(f"\nSession {run.name} of {run.study.name!a} is open. Its data are in {kept_in}.")
    _say(f"Console:  {url}/console")
    _say(f"Log in as admin; {_password(session, folder)}")
    if people:
        _say(f"\nOne link for everybody:  {session.shared_link}")
        _say(f"Or a link for each person, also in {folder.path / 'links.csv'}:")
        shown = min(count_seats(run.study, "human"), LINKS_SHOWN)
        for link in people[:shown]:
            _say(f"  {link.url}")
        if len(people) > shown:
            _say(f"  and {len(people) - shown} more")
        if not run.study.session.intro:
            _say("Warning: with intro = false, people give no consent and are not told who takes part.")
    _say("\nCtrl-C stops the server and the bots.")
    try:
        write_csv(folder.path / "links.csv", Link._fields, people)
    except PermissionError:  # on Windows, while a spreadsheet has it open
        _say("links.csv is open in another program, so it was left as it is.")


def _password(session: Host, folder: DataFolder) -> str:
    if os.environ.get("OTREE_ADMIN_PASSWORD"):
        return "the password is your OTREE_ADMIN_PASSWORD."
    if sys.stdout.isatty():  # redirected output ends up in a log
        return f"the password is {session.secrets['OTREE_ADMIN_PASSWORD']} (kept in {folder.secrets_file})."
    return f"the password is in {folder.secrets_file}."


def _watch(session: Host, data: Path) -> None:
    """Says each piece of news once."""
    said: list[str] = []
    while True:
        news: list[str] = []
        for _ in range(round(PROGRESS_SECONDS / WATCH_SECONDS)):
            time.sleep(WATCH_SECONDS)
            news += _tell(session.revive(), [*said, *news])
        state = session.state()
        standing = [_progress(state, data), *state["alerts"], *state["notes"]] if state else [session.trouble]
        said = news + _tell(standing, said)


def _tell(lines: list[str], said: list[str]) -> list[str]:
    for line in lines:
        if line and line not in said:
            _say(f"{time.strftime('%H:%M:%S')}  {line}")
    return lines


def _progress(state: dict[str, Any], data: Path) -> str:
    markets, calls = state["markets"], state["calls"]
    spend = f" {calls['count']:,} model calls" if calls["count"] else ""
    spend += f", ${cost:.4f}." if (cost := calls["cost_usd"] + calls["unknown_usd"]) else "." if spend else ""
    if all(market["ended"] for market in markets) and not state["unasked"]:
        return (
            f"Every market has ended.{spend} When people have finished the questionnaire, run: "
            f'ltflab export --data "{data}" --out results/live'
        )
    if not any(market["period"] for market in markets):
        waiting = sum(person["attendance"] == "waiting" for person in state["people"])
        return f"Waiting for people to arrive and read the instructions: {waiting} so far."
    real = [market for market in markets if market["formed"] or not market["ended"]]
    played, periods = (sum(market[key] for market in real) for key in ("played", "periods"))
    return f"{played} of {periods} periods played in {len(real)} market{'s' * (len(real) > 1)}.{spend}"
