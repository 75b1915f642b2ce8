"""Moving a participant between pages, and pages that load no more than they need.

A page's index counts from 1, through every app and round of the session.
"""

import time
from functools import cache
from typing import Any

from otree import common2, constants
from otree.channels.utils import auto_advance_group, channel_layer, session_monitor_group_name
from otree.common import participant_start_url, random_chars_8
from otree.database import AnyModel, db
from otree.export import get_rows_for_monitor
from otree.lookup import get_min_idx_for_app, get_page_lookup, url_i_should_be_on
from otree.models import Participant
from otree.room import ROOM_DICT
from sqlalchemy import event
from sqlalchemy.orm.attributes import flag_modified
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from otree_project.internals.sockets import Message
from otree_project.internals.tables import Place, Table

new_code = random_chars_8


def database() -> Any:
    """The SQLAlchemy session of the request that is being answered."""
    return db._db


def create_tables_with_otrees() -> None:
    event.listen(AnyModel.metadata, "after_create", lambda _, bind, **__: Table.metadata.create_all(bind))


def session_in_room(name: str) -> int | None:
    session = ROOM_DICT[name].get_session()
    return session and session.id


@cache
def first_index_of(session_code: str, app: str) -> int:
    return get_min_idx_for_app(session_code, app)


def subsession_id(session_code: str, index: int) -> int:
    return get_page_lookup(session_code, index).subsession_id


def put_on_page(place: Place, index: int) -> None:
    """Without running any page's code, and without telling the browser."""
    page = get_page_lookup(place.session_code, index)
    place.visited, place.page_index, place.page_opened_at = True, index, int(time.time())
    place.app_name, place.round_number = page.app_name, page.round_number
    place.page_name = page.page_class.__name__
    # Rows are updated in one statement only if the same columns changed, whichever second it is.
    flag_modified(place, "page_opened_at")


def page_url(place: Place) -> str:
    if not place.page_index:
        return participant_start_url(place.code)
    return url_i_should_be_on(place.code, place.session_code, place.page_index)


def news_of_move(place: Place) -> list[Message]:
    """For a page of another app and for oTree's monitor, where they are open."""
    messages: list[Message] = []
    if channel_layer._subs.get(own := auto_advance_group(place.code)):
        messages.append((own, {"auto_advanced": True}))
    if channel_layer._subs.get(monitor := session_monitor_group_name(place.session_code)):
        messages.append((monitor, {"rows": get_rows_for_monitor([Participant.objects_get(id=place.id)])}))
    return messages


class LightPage:
    """Put before oTree's Page. It loads no player, starts no thread, and a visit writes nothing."""

    scope: Any
    receive: Any
    send: Any

    def place_of(self, code: str) -> Place | None:
        raise NotImplementedError

    def respond(self, form: Any) -> Response | None:
        """`form` is None unless one was sent. Returning None leads to the page that the place is now on."""
        raise NotImplementedError

    def not_found(self) -> Response:
        raise NotImplementedError

    async def dispatch(self) -> None:
        request = Request(self.scope, self.receive)
        form = await request.form() if request.method == "POST" else None
        place = self.place_of(request.path_params["participant_code"])
        response = self.not_found() if place is None else self._answer(place, form)
        await response(self.scope, self.receive, self.send)

    def _answer(self, place: Place, form: Any) -> Response:
        self._index_in_pages = place.page_index
        response = None
        if self.scope["path"] == page_url(place):
            self.round_number = get_page_lookup(place.session_code, place.page_index).round_number
            app = get_page_lookup(place.session_code, place.page_index).app_name
            response = self.respond(form)
            if form is not None and place.page_index != self._index_in_pages:
                self._record_time(place, app)
        return response or RedirectResponse(page_url(place), 302)

    def _record_time(self, place: Place, app: str) -> None:
        common2.make_page_completion_row(
            view=self,
            app_name=app,
            participant__id_in_session=place.number,
            participant__code=place.code,
            session_code=place.session_code,
            is_wait_page=0,
        )

    def get(self) -> Response:
        """oTree's advance button calls this and `post`. It moves nobody: only the market does."""
        return Response()

    post = get


def mark_as_wait_page(response: Response) -> Response:
    """`otree test` then waits here instead of submitting."""
    response.headers[constants.wait_page_http_header] = constants.get_param_truth_value
    return response
