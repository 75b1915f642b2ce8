"""`python -m ltflab.live.web`: oTree's production server, hosting one study.

It reads LTFLAB_STUDY, LTFLAB_DATA, LTFLAB_HOST, PORT and DATABASE_URL; see docs/hosting.md.
"""

import logging
import os
import sys
import time
from pathlib import Path
from typing import Any

from filelock import Timeout

from ltf_market.errors import LtflabError
from ltf_market.study.model import Study
from ltflab.live import child, project
from ltflab.live.child import HANDOVER_SECONDS, RESOLVED_STUDY
from ltflab.live.data_folder import DataFolder
from ltflab.live.resuming import runs_in
from ltflab.live.trust import chosen_study
from otree_project import passwords
from otree_project.database import stored
from otree_project.internals import server
from otree_project.serving import DATABASE_DOWN, LABELS_FILE, SERVING


def main() -> None:
    child.when_released(lambda: os._exit(0))  # safe at any moment: whatever was acknowledged is committed
    folder, port = child.data_folder(), child.port()
    _refuse_a_disk_that_vanishes(folder)
    folder.create()
    try:
        with folder.lock("web").acquire(HANDOVER_SECONDS):
            resuming, study = _holds_a_session(folder), _study(folder)
            stored.upgrade_before_start(folder.database)
            _enter_project(folder, study)
            _host(study, os.environ.get("LTFLAB_HOST") or "0.0.0.0", port, resuming=resuming)
    except Timeout:
        raise LtflabError(f"Another server is using {folder.path}. Stop it first.") from None


def _refuse_a_disk_that_vanishes(folder: DataFolder) -> None:
    if isinstance(folder.database, Path) and not os.environ.get(child.SUPERVISED):
        raise LtflabError(
            "DATABASE_URL is not set, and a Procfile host erases its disk at every restart. Attach a "
            "PostgreSQL database. On a machine that keeps its disk, run `ltflab serve` instead."
        )


def _holds_a_session(folder: DataFolder) -> bool:
    try:
        return bool(runs_in(folder))
    except LtflabError as error:
        if isinstance(folder.database, Path):
            raise
        print(f"ltflab: {error}", file=sys.stderr)
        sys.exit(DATABASE_DOWN)


def _study(folder: DataFolder) -> Study:
    if os.environ.get(child.SUPERVISED):
        return Study.model_validate_json((folder.server / RESOLVED_STUDY).read_bytes()).trusted()
    named = os.environ.get("LTFLAB_STUDY")
    study = chosen_study(Path(named) if named else None, folder, trust_code="--trust-code" in sys.argv)
    if named:
        project.install_own_apps(study, Path(named).parent, folder.server)
    project.find_own_apps(study, folder.server)
    return study


def _enter_project(folder: DataFolder, study: Study) -> None:
    project.install_project(folder.server)
    labels = folder.server / LABELS_FILE
    if study.session.labels:
        labels.write_text("\n".join(study.session.labels), encoding="utf-8")
    os.environ.update(OTREE_AUTH_LEVEL="STUDY", OTREE_PRODUCTION="1")
    passwords.lock_server(folder.secrets_file)
    settings = project.hosted_settings(study, folder.server, rehearsal=bool(os.environ.get(child.REHEARSAL)))
    os.environ[SERVING] = settings.model_dump_json()
    for unsafe in ("OTREE_IN_MEMORY", "OTREE_EPHEMERAL", "OTREE_SKIP_CSRF"):
        os.environ.pop(unsafe, None)
    if not os.environ.get("DATABASE_URL"):
        os.environ.pop("DATABASE_URL", None)  # oTree would take an empty one for an address
    # The folder we were started in may hold the user's own settings.py, project.py or market.py.
    started_in = Path.cwd()
    sys.path[:] = [str(folder.server), *(entry for entry in sys.path if not _is_users(entry, started_in))]
    os.chdir(folder.server)


def _is_users(entry: str, started_in: Path) -> bool:
    return Path(entry).resolve() == started_in and not (started_in / "otree_project").is_dir()


def _host(study: Study, host: str, port: int, *, resuming: bool) -> None:
    """`otree prodserver` without its timeout process, for which the market's own clock leaves no work."""
    engine = server.set_up()
    from otree_project.own_apps import running
    from otree_project.seating.sessions import open_session

    if engine.name == "postgresql":
        _be_the_only_server(engine)
    with server.start_up_session():
        running.prepare()
        running.match_database(resuming=resuming)
        open_session(study)
    logging.getLogger("uvicorn.access").disabled = True  # every line would hold a participant's private link
    server.listen(host, port)


def _be_the_only_server(engine: Any) -> None:
    """oTree's lock guards one process. With two, a period could be settled twice."""
    deadline = time.monotonic() + HANDOVER_SECONDS
    while not engine.execute(f"SELECT pg_try_advisory_lock({stored.POSTGRES_LOCK})").scalar():
        if time.monotonic() > deadline:
            raise LtflabError("Another server is using this database. Stop it, and run one web process only.")
        time.sleep(0.2)


if __name__ == "__main__":
    child.run(main)
