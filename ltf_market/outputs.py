"""Writing into a folder that may also hold the user's own files.

ltflab replaces or removes a file only if it wrote that file and nobody has changed it since. To know this,
it keeps the checksum of everything that it writes in the folder's `.ltflab/written.json`.

    outputs = Outputs(folder, ["estimates.csv", "figures/beta.*"])
    outputs.check()  # before any work
    with outputs.writing() as draft:
        (draft / "estimates.csv").write_text(...)
"""

import itertools
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from ltf_market.disk import replacing
from ltf_market.errors import LtflabError

BOOKKEEPING = ".ltflab"
EARLIER_FILES = "earlier-files"

MATPLOTLIB = {
    "pdf": rb"%PDF-1\.4\n%\xac\xdc \xab\xba",
    "svg": rb"<\?xml.*Matplotlib v",
    "png": rb"\x89PNG.*Matplotlib version",
}
"""How the figures of format 1 begin, for `Outputs.unrecorded`."""

_Checksums = dict[str, list[str]]
"""By file name. While a file is being replaced, both its old and its new content are ltflab's."""


class FolderTaken(LtflabError):
    """Going on would destroy a file that is not ltflab's to destroy."""


@dataclass
class Outputs:
    """The files of one command in one folder. Names are glob patterns within the folder."""

    folder: Path
    names: Sequence[str]
    """What the command may write."""
    stale: Sequence[str] = ()
    """What it removes unless it writes it again, so that no old file is taken for a current one."""
    unrecorded: Mapping[str, bytes] = field(default_factory=dict)
    """For files of format 1, which have no checksum: a regular expression that their first bytes match.

    Such a file may have been edited, so it is moved to a folder `earlier-files` and never destroyed.
    """
    elsewhere: str = "Choose another folder with --out"
    """How the user can have the command write elsewhere; "" if it cannot."""
    note: str = field(default="", init=False)
    """After `writing`, a sentence for the user if files were moved."""

    def check(self) -> None:
        """Refuses the folder if one of `names` is taken by somebody else's file. Writes nothing."""
        self._refuse_others(self._present(self.names), self._recorded())

    def holds_unrecorded(self, name: str) -> bool:
        return self._is_unrecorded(name, self._recorded())

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """An empty folder to write into. Its files take their places only if the block ends well."""
        draft = self.folder / BOOKKEEPING / "draft"
        draft.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(draft.with_name("lock")):
            shutil.rmtree(draft, ignore_errors=True)  # a killed command leaves its draft behind
            draft.mkdir()
            try:
                yield draft
                self._publish(draft)
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def _publish(self, draft: Path) -> None:
        files = (path for path in sorted(draft.rglob("*")) if path.is_file())
        new = {path.relative_to(draft).as_posix(): _flushed(path) for path in files}
        recorded = self._recorded()
        self._refuse_others(new, recorded)
        stale = [name for name in self._present(self.stale) if name not in new]
        self._move_aside(
            name
            for name in (*new, *stale)
            if self._is_unrecorded(name, recorded) and checksum(self.folder / name) != new.get(name)
        )
        removed = [name for name in stale if self._is_unchanged(name, recorded)]
        self._record(recorded | {name: [*recorded.get(name, ()), new[name]] for name in new})
        for name in removed:
            (self.folder / name).unlink()
            del recorded[name]
        for name in new:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(self.folder / name)
        self._record(recorded | {name: [new[name]] for name in new})

    def _refuse_others(self, names: Iterable[str], recorded: _Checksums) -> None:
        taken = [
            name
            for name in names
            if os.path.lexists(self.folder / name)
            and not (self._is_unchanged(name, recorded) or self._is_unrecorded(name, recorded))
        ]
        if taken:
            cause = "was changed after ltflab wrote it" if taken[0] in recorded else "is not ltflab's file"
            others = f" The same goes for {', '.join(taken[1:])}." if taken[1:] else ""
            move = f"{self.elsewhere}, or move" if self.elsewhere else "Move"
            raise FolderTaken(
                f"{self.folder / taken[0]} {cause}, and would be replaced.{others} Nothing was replaced. "
                f"{move} or rename {'them' if others else 'the file'}."
            )

    def _is_unchanged(self, name: str, recorded: _Checksums) -> bool:
        path = self.folder / name
        return name in recorded and _is_plain_file(path) and checksum(path) in recorded[name]

    def _is_unrecorded(self, name: str, recorded: _Checksums) -> bool:
        path = self.folder / name
        starts = [start for pattern, start in self.unrecorded.items() if Path(name).match(pattern)]
        if name in recorded or not starts or not _is_plain_file(path):
            return False
        with path.open("rb") as file:
            head = file.read(4096)
        return any(re.match(start, head, re.DOTALL) for start in starts)

    def _move_aside(self, names: Iterable[str]) -> None:
        if not (names := list(names)):
            return
        places = (self.folder / f"{EARLIER_FILES}{f'-{n}' if n > 1 else ''}" for n in itertools.count(1))
        place = next(
            place
            for place in places
            if not place.is_file() and not any(os.path.lexists(place / name) for name in names)
        )
        for name in names:
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).rename(place / name)
        self.note = f"An earlier version's files were moved to {place}. Delete it unless you edited them."

    def _present(self, patterns: Iterable[str]) -> list[str]:
        paths = (path for pattern in patterns for path in self.folder.glob(pattern))
        return sorted({path.relative_to(self.folder).as_posix() for path in paths})

    def _recorded(self) -> _Checksums:
        """Without a readable record, no file counts as ltflab's."""
        try:
            stored = json.loads((self.folder / BOOKKEEPING / "written.json").read_bytes())
            return {name: list(checksums) for name, checksums in stored.items()}
        except FileNotFoundError, NotADirectoryError, ValueError, TypeError, AttributeError:
            return {}

    def _record(self, checksums: _Checksums) -> None:
        with replacing(self.folder / BOOKKEEPING / "written.json") as file:
            json.dump(checksums, file, indent=1, sort_keys=True)


def checksum(path: Path) -> str:
    """The size and CRC, which tell an edited file at a sixth of the time of a cryptographic hash."""
    crc = 0
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
        return f"{file.tell()}:{crc:08x}"


def _flushed(path: Path) -> str:
    """The checksum of a file that has reached the disk, so that a power cut cannot leave it half written."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    return checksum(path)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
