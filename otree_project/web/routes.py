"""Our addresses beside oTree's own, and the form that those for programs share."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from ltf_market.errors import LtflabError
from otree_project.internals.orm import NoResultFound
from otree_project.market.signals import transaction

PREFIX = "/ltflab/"

Work = Callable[..., Awaitable[object]]


def json_route(name: str, work: Work, allowed: Callable[[Request], bool]) -> Route:
    """The JSON body holds the arguments. A form on another site cannot send that content type."""

    async def endpoint(request: Request) -> Response:
        if not allowed(request) or request.headers.get("content-type") != "application/json":
            return PlainTextResponse("This needs the admin's login or OTREE_REST_KEY, and a JSON body.", 403)
        try:
            result = await work(**await request.json())
        except HTTPException, NoResultFound:
            return PlainTextResponse("That session no longer exists.", 404)
        except LtflabError as error:
            return PlainTextResponse(str(error), 409)
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            return PlainTextResponse(f"The server cannot use its database: {cause}.", 503)
        except ClientDisconnect:
            return Response(status_code=400)
        return Response(json.dumps(result), media_type=JSONResponse.media_type)

    return Route(PREFIX + name, endpoint, methods=["POST"])


def locked(work: Callable[..., object]) -> Work:
    async def in_transaction(**arguments: Any) -> object:
        async with transaction():
            return work(**arguments)

    return in_transaction
