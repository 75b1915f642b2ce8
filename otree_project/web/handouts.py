"""The addresses of the printable instructions: a participant's own, and any market's after login."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from otree_project import screens
from otree_project.console.login import needs_login
from otree_project.database.stored import latest_study, person_with_code, runs
from otree_project.market.signals import database, transaction
from otree_project.web.routes import PREFIX


async def _own_handout(request: Request) -> Response:
    code = request.path_params["code"]
    async with transaction():
        person = person_with_code(database(), code) if code.isalnum() else None
        if person is None or person.seat is None:
            return _not_found()
        return screens.handout(person.run.study, person.seat.market.plan).response()


@needs_login
async def _market_handout(request: Request) -> Response:
    async with transaction():
        markets = (market for run in runs(database()) for market in run.markets)
        market = next((each for each in markets if each.name == request.path_params["market"]), None)
        if market is None:
            return _not_found()
        return screens.handout(market.run.study, market.plan, market.number).response()


def _not_found() -> Response:
    return screens.notice(latest_study(database()), "not_found").response(status=404)


ROUTES = [
    Route(PREFIX + "instructions/{code}", _own_handout),
    Route(PREFIX + "handout/{market}", _market_handout),
]
