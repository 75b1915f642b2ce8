"""Looking into an oTree app."""

from collections.abc import Callable
from typing import Any, NamedTuple

from otree import checks, common, settings
from otree.api import Page
from otree.database import AnyModel, OTreeColumn
from otree.pypage import get_pypage_path
from otree.templating.errors import TemplateError
from otree.templating.loader import ibis_loader
from sqlalchemy import String


class Field(NamedTuple):
    model: str
    name: str
    description: str
    type: str


def sequences() -> list[list[str]]:
    return [list(config["app_sequence"]) for config in settings.SESSION_CONFIGS]


def pages_of(app: str) -> list[Any]:
    return common.get_pages_module(app).page_sequence


def constant(app: str, name: str) -> Any:
    return common.get_builtin_constant(app, name.lower())


def tables_of(app: str) -> list[Any]:
    return [model.__table__ for model in _models_of(app)]


def fields_of(app: str) -> list[Field]:
    """Those that the app declares, the player's first."""
    return [
        Field(
            model.__name__.lower(),
            column.name,
            str(column.form_props.get("label") or ""),
            _type_of(app, column),
        )
        for model in sorted(_models_of(app), key=lambda model: model.__name__ != "Player")
        for column in model.__table__.columns
        if isinstance(column, OTreeColumn)
    ]


def page_count(session: Any) -> int:
    """As it was when the session was created."""
    return session.pp_set.first()._max_page_index


def _type_of(app: str, column: Any) -> str:
    if not isinstance(column.type, String):
        return "number"
    has_choices = column.form_props.get("choices") or hasattr(
        common.get_models_module(app), f"{column.name}_choices"
    )
    return "choice" if has_choices else "text"


def _models_of(app: str) -> list[Any]:
    return [model for model in dict.fromkeys(_all_models(AnyModel)) if model.get_folder_name() == app]


def _all_models(base: Any) -> list[Any]:
    below = [model for child in base.__subclasses__() for model in _all_models(child)]
    return [base, *below] if hasattr(base, "__table__") else below


def errors_in(app: str) -> list[str]:
    """What oTree's devserver would report."""
    return [error.title for error in checks.get_checks_output([app])[0]]


def template_error(app: str, page_class: Any) -> str | None:
    if get_pypage_path(app, page_class.__name__):
        return None
    page = page_class.instantiate_without_request()
    try:
        ibis_loader.load(page.get_template_name(), template_type=page._template_type)
    except TemplateError as error:
        return str(error)
    return None


def replace_footer(page_class: Any, footer: Callable[[str], str]) -> None:
    """`footer` gets the participant's code. oTree's own is in English, with a link out of the study."""

    def context(page: Any, **given: Any) -> dict[str, Any]:
        return Page.get_context_data(page, **given) | {"powered_by_otree": footer(page.participant.code)}

    page_class.get_context_data = context


def when_submitted(page_class: Any, note: Callable[[Any], None]) -> None:
    """Call `note` with the page each time that a participant completes it."""

    def record(page: Any) -> None:
        Page._record_page_completion_time(page)
        note(page)

    page_class._record_page_completion_time = record
