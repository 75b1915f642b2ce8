"""oTree's templates, for responses that are not an oTree page's."""

from collections.abc import Mapping
from importlib import metadata

from otree import templating
from starlette.responses import Response

_VERSION = metadata.version("ltflab")


def render(template: str, variables: Mapping[str, object]) -> Response:
    """`version` goes into the addresses of our scripts, so that no browser keeps them over an upgrade."""
    return templating.render(template, {**variables, "version": _VERSION})
