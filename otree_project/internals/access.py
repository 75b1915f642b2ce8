"""oTree's login and REST key."""

from collections.abc import Callable, MutableMapping
from typing import Any

from otree import middleware, settings
from otree.common import _SECRET, AUTH_COOKIE_NAME, AUTH_COOKIE_VALUE
from otree.views import admin
from otree.views.cbv import validate_rest_key
from starlette.requests import Request
from starlette.responses import Response

COOKIE_KEY = _SECRET


def is_experimenter(request: Request) -> bool:
    return not settings.AUTH_LEVEL or request.session.get(AUTH_COOKIE_NAME) == AUTH_COOKIE_VALUE


def has_key(request: Request) -> bool:
    return validate_rest_key(request) is None


def place_in_cookie(request: Request, session_code: str) -> str | None:
    """The code of the participant that oTree's own link for everybody gave this browser."""
    return request.session.get(f"session_{session_code}_participant")


def grant(cookie: MutableMapping[str, Any]) -> None:
    cookie[AUTH_COOKIE_NAME] = AUTH_COOKIE_VALUE


def revoke(cookie: MutableMapping[str, Any]) -> None:
    cookie.pop(AUTH_COOKIE_NAME, None)


def replace_login(cookie_layer: type, after_password: Callable[[Request], Response]) -> None:
    """oTree's form still checks the password."""
    middleware.SessionMiddleware = cookie_layer
    admin.Login.form_valid = lambda page, _: after_password(page.request)
