"""What an app may do beside our seating. Anything else is refused before the server starts.

An oTree session has a participant for every bot and every spare place. They never open an own app, so
whatever waits for others, or is shared with them, cannot work.
"""

from collections.abc import Iterator

from otree.api import WaitPage

from ltf_market.errors import StudyError
from otree_project.internals import apps
from otree_project.internals.app_names import APPS


def own_apps() -> list[str]:
    return list(dict.fromkeys(app for sequence in apps.sequences() for app in sequence if app not in APPS))


def refuse_what_cannot_work() -> None:
    for sequence in apps.sequences():
        if (sequence[0], sequence[-1]) != ("intro", "payment") or sequence.count("market") != 1:
            raise StudyError(
                f"The apps in settings.py are {', '.join(sequence)}. They must start with intro, which asks "
                "for consent, and end with payment, which is the last page. Put your own between them."
            )
        for app in (app for app in sequence if app not in APPS):
            for problem in _problems(app, before_market=sequence.index(app) < sequence.index("market")):
                raise StudyError(f"The app {app} cannot run beside the market: {problem}")


def _problems(app: str, *, before_market: bool) -> Iterator[str]:
    yield from apps.errors_in(app)
    if (size := apps.constant(app, "PLAYERS_PER_GROUP")) is not None:
        yield f"PLAYERS_PER_GROUP is {size}, and its groups would hold bots and empty places. Set it to None."
    address = apps.constant(app, "NAME_IN_URL")
    if any(address == apps.constant(other, "NAME_IN_URL") for other in (*APPS, *own_apps()) if other != app):
        yield f"another app also has NAME_IN_URL = {address!r}. Change it."
    for page in apps.pages_of(app):
        if issubclass(page, WaitPage):
            yield (
                f"{page.__name__} is a wait page, which would wait for ever for bots and empty places. "
                "Remove it, and compute each person's payoff in before_next_page."
            )
        elif before_market and hasattr(page, "app_after_this_page"):
            yield (
                f"{page.__name__} has app_after_this_page, with which a person could pass their market by. "
                "Use is_displayed to leave pages out."
            )
        elif error := apps.template_error(app, page):
            yield f"the template of {page.__name__} cannot be read. {error}"
