"""Starting oTree's production server inside our own process. oTree is imported only once it may start."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def set_up() -> Any:
    """Loads the project in the working directory and creates its tables. Returns the database engine."""
    from otree.main import setup

    setup()
    from otree.database import engine

    return engine


@contextmanager
def start_up_session() -> Iterator[None]:
    """A database session for work before the first request."""
    from otree.database import session_scope

    with session_scope():
        yield


def listen(host: str, port: int) -> None:
    from otree.cli.prodserver1of2 import run_asgi_server

    run_asgi_server(host, port)
