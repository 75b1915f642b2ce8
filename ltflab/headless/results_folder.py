"""A results folder that is being written: locked, and resumed only by a study that leaves its data as is."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from llm_bots.journal.calls import JOURNAL
from llm_bots.journal.file import Journal
from ltf_market.errors import LtflabError
from ltf_market.record.decisions import DECISIONS
from ltf_market.record.manifest import (
    MANIFEST,
    Facts,
    Manifest,
    facts_after,
    new_session_id,
    now,
    read_manifest,
    write_manifest,
)
from ltf_market.study.changes import refusal
from ltf_market.study.model import Plan, Study


@dataclass(frozen=True)
class Folder:
    path: Path
    study: Study
    mode: str
    session: str
    created: str
    journal: Journal
    earlier: Manifest | None

    def write_manifest(self, stopped: dict[str, str], played: dict[str, int] | None = None) -> None:
        write_manifest(
            self.path,
            self.study,
            session=self.session,
            mode=self.mode,
            created=self.created,
            collection=self._collection,
            played=played,
            stopped=stopped,
        )

    def write_manifest_as_before(self) -> None:
        """For the start of a run: the new study, with as much played as the tables hold so far."""
        earlier, played = self.earlier, dict.fromkeys((plan.key for plan in self.study.plans()), 0)
        if earlier and earlier.periods is None:
            return self.write_manifest(earlier.stopped)
        if earlier and earlier.periods:
            played |= {key: periods.played for key, periods in earlier.periods.items()}
        return self.write_manifest(earlier.stopped if earlier else {}, played)

    @cached_property
    def _collection(self) -> list[Facts]:
        return facts_after(self.earlier.collection if self.earlier else [], self.study)


def default_path(study: Study, suffix: str = "") -> Path:
    return Path("results") / (re.sub(r"[^\w-]+", "-", study.name) + suffix)


def free_path(path: Path) -> Path:
    """The path, with a number added if it is taken."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The operating system holds the lock, so a killed run leaves none behind."""
    lock = FileLock(path / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise LtflabError(f"Another run is writing {path}. Wait for it, or choose another --out.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def opened(path: Path, study: Study, mode: str) -> Iterator[Folder]:
    """Nothing but the lock is written until the caller writes the manifest or opens the journal."""
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        earlier = read_manifest(path) if (path / MANIFEST).exists() else None
        if earlier is None and ((path / DECISIONS).exists() or (path / JOURNAL).exists()):
            raise LtflabError(f"{path} holds results but no {MANIFEST}. Restore it, or choose another --out.")
        if earlier and earlier.mode != mode:
            raise LtflabError(f"{path} holds the results of a {earlier.mode} run. Choose another --out.")
        session, created = (earlier.session, earlier.created) if earlier else (new_session_id(), now())
        journal = Journal(path / JOURNAL, study.model_seats())
        yield Folder(path, study, mode, session, created, journal, earlier)


def refuse_changes(folder: Folder, started: list[Plan]) -> None:
    """`started` are the markets of the folder's earlier study that have data."""
    earlier = folder.earlier
    change = earlier and refusal(earlier.study, folder.study, earlier.collection, live=False, started=started)
    if change:
        raise LtflabError(
            f"{folder.path} has data that this study would alter: {change}. Undo that, or choose another "
            "--out. Adding a value to a list or raising replications is always allowed."
        )
