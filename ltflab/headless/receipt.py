"""A note that a folder's tables follow from its journal, which spares `archive` the time of a replay.

It guards against accidents, and never leaves its folder. `replay` and `verify` take no notice of it.
"""

from importlib import metadata
from pathlib import Path

from llm_bots.journal.calls import JOURNAL
from ltf_market.outputs import BOOKKEEPING, checksum
from ltf_market.record.manifest import MANIFEST
from ltflab.headless.tables import HEADERS

_RECEIPT = f"{BOOKKEEPING}/receipt.txt"


def write_receipt(folder: Path) -> None:
    """For a run that has just written its tables from its journal, and then its manifest."""
    (folder / _RECEIPT).write_bytes(_state(folder))


def is_as_written(folder: Path) -> bool:
    """Whether this version of ltflab wrote the tables, and none of the folder's data has changed since."""
    return (folder / _RECEIPT).is_file() and (folder / _RECEIPT).read_bytes() == _state(folder)


def _state(folder: Path) -> bytes:
    files = (folder / name for name in (MANIFEST, JOURNAL, *HEADERS))
    lines = (f"{path.name} {checksum(path)}\n" for path in files if path.exists())
    return f"ltflab {metadata.version('ltflab')}\n{''.join(lines)}".encode()
