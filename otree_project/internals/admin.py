"""Changing what oTree's admin pages show."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from otree import export
from otree.models import Session
from otree.templating.loader import ibis_loader
from otree.views import admin
from starlette.types import ASGIApp


def filter_exported_text(clean: Callable[[str], str]) -> None:
    other = export.sanitize_for_csv
    export.sanitize_for_csv = lambda value: clean(value) if isinstance(value, str) else other(value)


def replace_start_links(links: Callable[[Session, Any], list[Any]]) -> None:
    admin.mk_participant_code_urls = links


def replace_payments(variables: Callable[[Any], dict[str, object]]) -> None:
    admin.SessionPayments.vars_for_template = variables


def close_views(keep: Collection[str], refusal: ASGIApp) -> None:
    """Answer with `refusal` in place of every view of oTree's whose class is not named in `keep`.

    The routes stay, because oTree's templates look up their addresses.
    """
    from otree.urls import routes

    views = [route for route in routes if hasattr(route, "endpoint")]
    if unknown := set(keep) - {route.endpoint.__name__ for route in views}:
        raise SystemExit(f"This version of oTree has no view {', '.join(sorted(unknown))}. Reinstall ltflab.")
    for route in views:
        if route.endpoint.__name__ not in keep and not route.path.startswith("/p/"):
            route.app = refusal


def prefer_templates(folder: Path) -> None:
    ibis_loader.dirs = [folder, *ibis_loader.dirs]
