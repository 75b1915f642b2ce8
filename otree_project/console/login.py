"""Logging in and out. oTree's cookie stays good for ever; ours names its login, and logging out ends that."""

import re
import secrets
from collections.abc import Awaitable, Callable
from functools import wraps
from urllib.parse import urlencode

from otree.api import ExtraModel, models
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from otree_project.internals import access
from otree_project.market.signals import transaction
from otree_project.serving import is_hosted

Endpoint = Callable[[Request], Awaitable[Response]]

_LOGIN = "login"
_OWN_PATH = re.compile(r"(?:/[\w.-]+)+")
_ended: set[str] = set()


class Logout(ExtraModel):
    """Stored, so that a restart does not bring the login back."""

    login = models.StringField()


class LoginCookie(SessionMiddleware):
    def __init__(self, app: ASGIApp, secret_key: str = access.COOKIE_KEY) -> None:
        async def unless_ended(scope: Scope, receive: Receive, send: Send) -> None:
            cookie = scope.get("session", {})
            if _LOGIN not in cookie or cookie[_LOGIN] in _ended:
                access.revoke(cookie)
            await app(scope, receive, send)

        super().__init__(unless_ended, secret_key)


def install() -> None:
    access.replace_login(LoginCookie, _log_in)


def recall_logouts() -> None:
    _ended.update(row.login for row in Logout.filter())


def home() -> str:
    return "/console" if is_hosted() else "/demo"


def needs_login(endpoint: Endpoint) -> Endpoint:
    """After the login, the experimenter comes back to the page that they asked for."""

    @wraps(endpoint)
    async def guarded(request: Request) -> Response:
        if access.is_experimenter(request):
            return await endpoint(request)
        return RedirectResponse("/login?" + urlencode({"next": request.url.path}), 302)

    return guarded


def _log_in(request: Request) -> Response:
    request.session[_LOGIN] = secrets.token_hex(16)
    access.grant(request.session)
    asked_for = request.query_params.get("next", "")
    return RedirectResponse(asked_for if _OWN_PATH.fullmatch(asked_for) else home(), 302)


async def _log_out(request: Request) -> Response:
    if (login := request.session.get(_LOGIN)) and login not in _ended:
        _ended.add(login)
        async with transaction():
            Logout.create(login=login)
    request.session.clear()
    return RedirectResponse("/login", 302)


ROUTES = [Route("/logout", _log_out)]
