"""oTree's database session and its lock."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from otree.database import NoResultFound, session_scope
from otree.middleware import lock2
from otree.models import Session

__all__ = ["NoResultFound", "Session"]


@asynccontextmanager
async def locked_session() -> AsyncIterator[None]:
    """What a page has: the lock that all requests share, and a session that commits at the end."""
    async with lock2:
        with session_scope():
            yield
