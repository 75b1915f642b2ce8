"""oTree imports an app as `market`; our code imports it as `otree_project.market`. Here they become one.

settings.py imports this while oTree itself is half loaded, so oTree is imported only inside functions.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

APPS = ("intro", "market", "payment")
PACKAGE = "otree_project."


class _Aliases:
    """An import hook. Without it, an app would be loaded twice and define its tables twice."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name.partition(".")[0] not in APPS:
            return None
        # oTree looks for an app's static files beside its origin.
        return ModuleSpec(name, self, origin=f"{name}/__init__.py")  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        import_module(PACKAGE + "startup")
        sys.modules[placeholder.__name__] = import_module(PACKAGE + placeholder.__name__)


def alias_apps() -> None:
    sys.meta_path.insert(0, _Aliases())


def name_apps_by_folder() -> None:
    """oTree names tables and finds templates by the first part of a module's name."""
    from otree.database import AnyModel
    from otree.views import abstract

    abstract.get_app_label_from_import_path = _folder_of
    AnyModel.get_folder_name = classmethod(lambda model: _folder_of(model.__module__))


def _folder_of(module: str) -> str:
    return module.removeprefix(PACKAGE).partition(".")[0]
