"""The link for everybody and the lab's room: from a browser, a label or an outside ID to a person.

Opening the link takes no place, since chat programs open links to preview them. A click does.
"""

import re
import secrets
from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from otree_project import screens
from otree_project.database import log
from otree_project.database.stored import latest_study
from otree_project.database.tables import Person, Run
from otree_project.internals import access, places
from otree_project.internals.tables import OtreeSession, Place
from otree_project.market import presence, signals
from otree_project.seating import people
from otree_project.serving import ROOM

COOKIE = "ltflab_browser"
_MAX_FORM_BYTES = 10_000
_COOKIE_SECONDS = 7 * 24 * 3600

# oTree's admin pages print a label as HTML, and anybody can put one in a link.
LABEL = re.compile(r"(?:\w[\w.@ -]{0,99})?")


def move(person: Person, browser: str) -> None:
    """A new code, so that whoever holds the old one, in an open page or a personal link, sees nothing."""
    person.place.code = places.new_code()
    person.browser, person.wanted_by = browser, None


def _join(run: Run, browser: str, label: str, *, clicked: bool) -> Response:
    if run.study.session.labels:
        return _join_at_computer(run, browser, label, clicked=clicked)
    if not LABEL.fullmatch(label):
        return screens.notice(run.study, "bad_label").response(status=400)
    person = _first(run, Place.label == label) if label else None
    if person is None:
        # One browser, with and without its ID, is one person. With two IDs it is two, who share a computer.
        same = Person.browser == browser
        person = _first(run, same & Place.label.is_(None) if label else same)
    if person is None:
        person = _first(run, ~Place.visited & Place.label.is_(None)) if people.admits_people(run) else None
        if person is None:
            return _too_late(run)
    if person.browser != browser and not clicked:
        return screens.join(run.study).response()
    person.place.label = person.label or label or None
    return _enter(person, browser)


def _recognise(run: Run, request: Request, browser: str) -> None:
    """In a session that began in format 1, people joined with oTree's cookie and not with ours."""
    code = access.place_in_cookie(request, run.session_code)
    if code and (person := _first(run, (Place.code == code) & Person.browser.is_(None))):
        person.browser = browser


def _join_at_computer(run: Run, browser: str, label: str, *, clicked: bool) -> Response:
    known = {each.lower(): each for each in run.study.session.labels}
    spelled = label if label in run.study.session.labels else known.get(label.lower())
    if label and not spelled:
        return screens.join(run.study, True, label, "unknown_label").response(status=404)
    person = _first(run, Place.label == spelled if spelled else Person.browser == browser)
    if spelled and person is None:
        return _too_late(run)
    if person is None or (person.browser != browser and not clicked):
        return screens.join(run.study, True, label).response()
    return _enter(person, browser)


def _enter(person: Person, browser: str) -> Response:
    if person.browser != browser:
        if not _may_move(person):
            person.wanted_by = browser
            return screens.notice(person.run.study, "label_in_use").response(status=409)
        if person.consent and person.browser:
            log.record(person.seat or person.run, "allow_move", "the same ID came from another browser")
        move(person, browser)
    person.place.visited = True
    return RedirectResponse(places.page_url(person.place), 303)


def _may_move(person: Person) -> bool:
    """Anybody can type a neighbour's label. An outside ID is hard to guess, and nobody is there to ask."""
    settings = person.run.study.session
    if presence.has_open_page(person.code):
        return False
    return person.consent is None or person.browser is None or (settings.unattended and not settings.labels)


def _first(run: Run, condition: object) -> Person | None:
    """From the last place on, because personal links are handed out from the first."""
    query = signals.database().query(Person).join(Person.place).filter(Person.run_id == run.id, condition)
    return query.order_by(Person.number.desc()).first()


def _too_late(run: Run) -> Response:
    return screens.end(run.study, "too_late", None, run.study.session.too_late_url).response()


def _route(path: str, session_id: Callable[[Request], int | None], otherwise: str) -> Route:
    async def endpoint(request: Request) -> Response:
        is_small = 0 < int(request.headers.get("content-length", 0)) <= _MAX_FORM_BYTES
        given = {**request.query_params, **(await request.form() if is_small else {})}
        label = str(given.get("participant_label") or given.get("PROLIFIC_PID", "")).strip()
        browser = request.cookies.get(COOKIE, "")
        if not re.fullmatch(r"[0-9a-f]{32}", browser):
            browser = secrets.token_hex(16)
        async with signals.transaction():
            run = signals.database().query(Run).filter_by(session_id=session_id(request)).first()
            if run is None:
                return screens.notice(latest_study(signals.database()), otherwise).response(status=404)
            _recognise(run, request, browser)
            own_link = bool(run.study.session.labels and given.get("welcome_page_ok"))
            response = _join(run, browser, label, clicked=request.method == "POST" or own_link)
        response.set_cookie(COOKIE, browser, max_age=_COOKIE_SECONDS, httponly=True)
        return response

    return Route(path, endpoint, methods=["GET", "POST"])


def _session_of_link(request: Request) -> int | None:
    code = request.path_params["code"]
    return (
        signals.database().query(OtreeSession.id).filter_by(join_code=code).scalar()
        if code.isalnum()
        else None
    )


ROUTES = [
    _route("/join/{code}", _session_of_link, "not_found"),
    _route(f"/room/{ROOM}", lambda _: places.session_in_room(ROOM), "not_open"),
]
