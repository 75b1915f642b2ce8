"""Where things lie in a replication package."""

import hashlib
from pathlib import Path

CHECKSUMS = "SHA256SUMS"
README = "README.md"
DATA, OUTPUT = "data", "output"


def data_names(count: int) -> list[str]:
    """The package's results folders. They are numbered, since a folder's own name may be private."""
    return [DATA] if count == 1 else [f"{DATA}/{number}" for number in range(1, count + 1)]


def data_folders(root: Path) -> list[Path]:
    numbered = [path for path in (root / DATA).glob("*/") if path.name.isdecimal()]
    return [root / name for name in data_names(len(numbered) or 1)]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
