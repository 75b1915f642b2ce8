"""Creating an oTree session, and opening a room for it."""

from otree.models import Session
from otree.room import ROOM_DICT
from otree.session import create_session

__all__ = ["create_session"]


def open_room(name: str, session: Session) -> None:
    ROOM_DICT[name].set_session(session)
