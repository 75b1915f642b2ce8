"""The addresses of the console and the projector page, and of what their scripts ask for."""

from typing import Any

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from otree_project.console import projector
from otree_project.console.login import Endpoint, needs_login
from otree_project.console.state import state
from otree_project.database import stored
from otree_project.internals.access import has_key, is_experimenter
from otree_project.internals.pages import render
from otree_project.market.signals import database, transaction
from otree_project.seating import interventions
from otree_project.web.routes import json_route, locked


def _has_key_or_login(request: Request) -> bool:
    return has_key(request) or is_experimenter(request)


def _intervene(run_name: str, action: str, click: str = "", **target: Any) -> None:
    interventions.intervene(stored.run_named(database(), run_name), action, click=click, **target)


def _page(template: str) -> Endpoint:
    @needs_login
    async def show(request: Request) -> Response:
        """Of the session that the address names, or else of the latest."""
        async with transaction():
            runs = [
                run for run in stored.runs(database()) if request.path_params.get("run") in (None, run.name)
            ]
            if not runs:
                return RedirectResponse("/", 302)
            return render(template, {"run_name": runs[-1].name, "session_code": runs[-1].session_code})

    return show


ROUTES = [
    json_route("console", locked(state), _has_key_or_login),
    json_route("intervene", locked(_intervene), _has_key_or_login),
    json_route("projector", projector.slides, _has_key_or_login),
    Route("/console", _page("console/Console.html")),
    Route("/console/{run}", _page("console/Console.html")),
    Route("/projector", _page("console/Projector.html")),
    Route("/projector/{run}", _page("console/Projector.html")),
]
