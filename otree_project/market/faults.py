"""The server's own faults, such as a full disk. While one lasts, nobody times out.

They are kept in memory, because the database may be what has failed.
"""

import time
from typing import Any, NamedTuple

from sqlalchemy import event, exc


class Fault(NamedTuple):
    text: str
    seconds_ago: float
    ongoing: bool  # until people have been given their time again


_latest: tuple[str, float] | None = None
_ongoing = False


def note(text: str, *, is_over: bool = False) -> None:
    global _latest, _ongoing
    _latest, _ongoing = (text, time.monotonic()), _ongoing or not is_over


def latest() -> Fault | None:
    return _latest and Fault(_latest[0], time.monotonic() - _latest[1], _ongoing)


def made_good() -> None:
    global _ongoing
    _ongoing = False


def watch(engine: Any) -> None:
    @event.listens_for(engine, "handle_error")
    def note_failure(context: Any) -> None:
        # Text that the database cannot take is a fault of the request, and must not stop the clock.
        if isinstance(context.sqlalchemy_exception, exc.OperationalError | exc.InternalError):
            cause = str(context.original_exception).strip().split("\n")[0]
            note(f"The database failed: {cause}. Check the server's disk space.")
