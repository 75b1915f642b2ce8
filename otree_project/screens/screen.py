"""A page, ready to be rendered. oTree's templates escape nothing, so every text is escaped here."""

import html
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ltf_market.study.model import Study, Treatment
from ltf_market.wording.catalogue import Catalogue

if TYPE_CHECKING:
    from starlette.responses import Response

Form = Mapping[str, Any]


class Html(str):
    """Markup of our own making, which is not escaped again."""


class Screen(NamedTuple):
    template: str
    text: Catalogue
    variables: Mapping[str, object]
    attributes: Mapping[str, object]  # the data-* of <main>, for the scripts; None is left out

    def response(self, code: str | None = None, status: int = 200) -> Response:
        """`code` is the participant's, if there is one yet."""
        # The export and the archive read this package's questions and texts without a running oTree.
        from otree_project.internals.pages import render

        attributes = {**self.attributes, "listen": code and f"/ltflab/socket/{code}"}
        shared = {
            "code": code,
            "language": self.text.language,
            "attributes": [(name, value) for name, value in attributes.items() if value is not None],
            "time_left": self.text("pages.time_left", time="{time}"),
        }
        variables = _escaped({**shared, **self.variables}) | {"t": _Entries(self.text)}
        response = render(f"screens/{self.template}.html", variables)
        response.status_code = status
        return response


class _Entries:
    """In a template, {{ t.submit }} is the entry "pages.submit"."""

    def __init__(self, text: Catalogue) -> None:
        self._text = text

    def __getitem__(self, name: str) -> str:
        return html.escape(self._text(f"pages.{name}"))


def _escaped(value: Any) -> Any:
    if isinstance(value, Html | bool | None):
        return value
    if isinstance(value, dict):
        return {name: _escaped(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_escaped(each) for each in value]
    return html.escape(str(value))


def before_seating(study: Study) -> Treatment:
    """The treatment in whose language and wording a person is addressed until they have a market."""
    return next((each for each in study.treatments if each.has_people), study.treatments[0])


def heading_of(name: str, text: Catalogue) -> str:
    """What a series or a variable is called at the start of a line."""
    words = text.name_of(name)
    return words[:1].upper() + words[1:]


def seconds(left: float | None) -> str | None:
    return None if left is None else f"{max(left, 0):.1f}"


def markdown(source: str, treatment: Treatment) -> Html:
    return _markdown(source, tuple(treatment.wording.images.items()))


@lru_cache(maxsize=64)
def _markdown(source: str, images: tuple[tuple[str, str], ...]) -> Html:
    from otree_project.screens.markup import MARKDOWN  # slow to import, and an export renders nothing

    return Html(MARKDOWN.render(source, {"images": dict(images)}))
