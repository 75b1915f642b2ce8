"""The columns of oTree's own tables that ours refer to. Importing this does not start oTree."""

from typing import Any

from sqlalchemy import Boolean, Column, Integer, String, Text
from sqlalchemy.ext.declarative import declarative_base

Table: Any = declarative_base()


class OtreeSession(Table):
    __tablename__ = "otree_session"

    id = Column(Integer, primary_key=True)
    code = Column(String)
    join_code = Column("_anonymous_code", String)


class Place(Table):
    """An oTree participant. oTree's own class for it takes several times as long to load and to change."""

    __tablename__ = "otree_participant"

    id = Column(Integer, primary_key=True)
    session_id = Column(Integer)
    session_code = Column("_session_code", String)
    number = Column("id_in_session", Integer)
    code = Column(String)
    label = Column(String)
    payoff = Column(Text)
    visited = Column(Boolean)
    page_index = Column("_index_in_pages", Integer)
    last_page_index = Column("_max_page_index", Integer)
    app_name = Column("_current_app_name", String)
    page_name = Column("_current_page_name", String)
    round_number = Column("_round_number", Integer)
    page_opened_at = Column("_last_page_timestamp", Integer)


def update_page_count(connection: Any, session_id: int, added: int) -> None:
    """For a migration that changes the sequence of pages."""
    connection.execute(
        f"UPDATE otree_participant SET _max_page_index = _max_page_index + {added:d} "
        f"WHERE session_id = {session_id:d}"
    )
