"""Reading the small text files of a study, and replacing a file without risking it."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ltf_market.errors import StudyError
from ltf_market.limits import MAX_FILE_BYTES


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise StudyError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes. Check the path.")
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except OSError as error:
        raise StudyError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None


@contextmanager
def replacement(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if the block ends without an error."""
    partial = path.with_name(f".{path.name}.ltflab.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    with replacement(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
