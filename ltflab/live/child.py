"""What the server's and the worker's processes share, under `serve` and under a Procfile."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from ltf_market.errors import LtflabError
from ltflab.garbage import rare_collections
from ltflab.live.data_folder import DataFolder

SUPERVISED = "LTFLAB_SUPERVISED"
REHEARSAL = "LTFLAB_REHEARSAL"

RESOLVED_STUDY = "study.json"
HANDOVER_SECONDS = 30.0
_OPEN_FILES = 10_000


def data_folder() -> DataFolder:
    return DataFolder(Path(os.environ.get("LTFLAB_DATA") or "data").resolve())


def port() -> int:
    text = os.environ.get("PORT") or "8000"
    if not (text.isdecimal() and 0 < int(text) < 65536):
        raise LtflabError(f"PORT is {text!r}. Set it to a number from 1 to 65535.")
    return int(text)


def when_released(stop: Callable[[], object]) -> None:
    """`serve` holds our standard input open. It closes when `serve` ends, even by kill -9, on any system."""

    def watch() -> None:
        while os.read(pipe, 1):
            pass
        stop()

    if os.environ.get(SUPERVISED):
        # On Windows, a read that waits on standard input can block a library that is being loaded.
        pipe = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        threading.Thread(target=watch, daemon=True).start()


def _allow_many_connections() -> None:
    """Each browser holds a few, and the usual limit is 256 on macOS and 1,024 on Linux."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@rare_collections()
def run(main: Callable[[], None]) -> None:
    _allow_many_connections()
    try:
        main()
    except LtflabError as error:
        sys.exit(f"ltflab: {error}")
    except KeyboardInterrupt:
        pass
