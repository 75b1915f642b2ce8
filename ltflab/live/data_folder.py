"""The data folder of a live session.

links.csv        one link for each person
server.log       and worker.log
server/          oTree's working directory: a copy of the project and of own apps, db.sqlite3 and secrets.json
"""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple

from filelock import FileLock

from ltf_market.errors import LtflabError
from otree_project import passwords

_SQLITE = "db.sqlite3"


class Link(NamedTuple):
    """A row of links.csv."""

    market: str  # empty, like the seat, until the person is seated
    seat: int | None
    label: str
    url: str
    person: str  # as the console names them


@dataclass(frozen=True)
class DataFolder:
    path: Path
    database_url: str = field(default_factory=lambda: os.environ.get("DATABASE_URL", ""), repr=False)

    @property
    def server(self) -> Path:
        return self.path / "server"

    @property
    def secrets_file(self) -> Path:
        return self.path / passwords.FILE

    @property
    def database(self) -> Path | str:
        """An SQLite file, which may not exist yet, or the address of PostgreSQL."""
        if url := self.database_url:
            if not url.startswith(("postgresql", "postgres://")):
                raise LtflabError(
                    "DATABASE_URL must start with postgresql://. Unset it to keep the data in SQLite."
                )
            return url
        refuse_network_drive(self.path.resolve())
        # oTree's own commands keep the database in the project folder.
        own = (self.path / _SQLITE).is_file() and (self.path / "market").is_dir()
        return (self.path if own else self.server) / _SQLITE

    def create(self) -> None:
        """Never over a folder called `server` that is somebody else's."""
        marker = self.server / ".ltflab"
        if self.database == self.path / _SQLITE:
            raise LtflabError(f"{self.path} is an oTree project. Give another folder with --data.")
        self.server.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(self.server.iterdir()) and not marker.exists():
            raise LtflabError(f"{self.server} holds files that are not ltflab's. Give another --data folder.")
        marker.touch()
        (self.server / ".gitignore").write_text("*\n", encoding="utf-8")

    def lock(self, holder: str) -> FileLock:
        return FileLock(self.server / f"{holder}.lock")

    def secrets(self) -> dict[str, str]:
        return passwords.ensure(self.secrets_file)

    def kept_secrets(self) -> dict[str, str]:
        return passwords.kept(self.secrets_file)


def refuse_network_drive(path: PurePath) -> None:
    """SQLite's locks and its log do not work there. Windows resolves a mapped letter to such a drive too."""
    if path.drive.startswith("\\\\"):
        raise LtflabError(
            f"{path} is on a network drive, where SQLite cannot keep data safely. Give a --data folder on "
            "this computer's own disk, and copy it to the network afterwards."
        )
