"""Putting the oTree project, with a study's own apps, into the folder in which the server runs.

oTree runs only inside its project and writes there, which must not be site-packages.
"""

import runpy
import shutil
import sys
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ltf_market.errors import StudyError
from ltf_market.study.model import Study
from otree_project.internals.app_names import APPS
from otree_project.serving import HostedSettings, longest_market

_SHARED = ("_static", "_templates")
_OWN_SETTINGS = "own_settings.py"
_TAKEN = (*APPS, "settings", "project", "own_settings", *sys.stdlib_module_names)


def own_apps(study: Study) -> tuple[str, ...]:
    return (*study.session.apps_before, *study.session.apps_after)


def find_own_apps(study: Study, beside: Path) -> list[Path]:
    """`beside` is the study file's folder. In a checkout, an app may also be in otree_project."""
    found = []
    for name in own_apps(study):
        folder = next((place / name for place in (beside, _project()) if _is_app(place / name)), None)
        if folder is None:
            raise StudyError(
                f"[session] names the app {name}, but {beside / name} is not a folder with an oTree app. Put "
                "the app, with its __init__.py and page_sequence, beside the study file."
            )
        if name in _TAKEN or _is_installed(name, folder):
            raise StudyError(f"The app {name} has the name of a Python module or of one of ours. Rename it.")
        found.append(folder)
    return found


def install_own_apps(study: Study, beside: Path, server: Path) -> None:
    """With what they may use of an oTree project around them: _static, _templates and settings.py."""
    if not own_apps(study):
        return
    for folder in (*find_own_apps(study, beside), *(beside / name for name in _SHARED)):
        if folder.is_dir():
            _copy_folder(folder, server / folder.name)
    settings = beside / "settings.py"
    if beside.resolve() != _project() and settings.is_file() and b"SESSION_CONFIG" in settings.read_bytes():
        shutil.copyfile(settings, server / _OWN_SETTINGS)
    else:
        (server / _OWN_SETTINGS).unlink(missing_ok=True)


def install_project(server: Path) -> None:
    for folder in _project().iterdir():
        if folder.name in _SHARED or _is_app(folder):
            _copy_folder(folder, server / folder.name)
    shutil.copyfile(_project() / "settings.py", server / "settings.py")


def hosted_settings(study: Study, server: Path, *, rehearsal: bool) -> HostedSettings:
    own = _own_settings(server) if own_apps(study) else {}
    return HostedSettings(
        periods=longest_market(study),
        language=study.treatments[0].language,
        currency=study.session.currency,
        apps_before=study.session.apps_before,
        apps_after=study.session.apps_after,
        participant_fields=own.get("PARTICIPANT_FIELDS", ()),
        session_fields=own.get("SESSION_FIELDS", ()),
        session_config=own.get("SESSION_CONFIG_DEFAULTS", {}),
        rehearsal=rehearsal,
    )


def _own_settings(server: Path) -> dict[str, Any]:
    if not (server / _OWN_SETTINGS).exists():
        return {}
    own = runpy.run_path(str(server / _OWN_SETTINGS))
    if own.get("USE_POINTS", True):
        raise StudyError(
            "The settings.py beside the study counts payoffs in points, as oTree does by default, but here "
            "an app's payoff is paid as money. Make the apps' payoffs money, and set USE_POINTS = False."
        )
    return own


def _project() -> Path:
    return Path(str(resources.files("otree_project"))).resolve()


def _is_app(folder: Path) -> bool:
    files = (folder / "__init__.py", folder / "pages.py")
    return files[0].is_file() and any(f.is_file() and b"page_sequence" in f.read_bytes() for f in files)


def _is_installed(name: str, folder: Path) -> bool:
    origin = spec.origin if (spec := find_spec(name)) else None
    return origin is not None and Path(origin).resolve().parent != folder.resolve()


def _copy_folder(source: Path, target: Path) -> None:
    """Unchanged files are left alone, which keeps their bytecode and browsers' caches valid."""
    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        copy = target / path.name
        if path.is_dir():
            if path.name != "__pycache__" and not path.name.startswith("."):
                _copy_folder(path, copy)
        elif not copy.exists() or copy.read_bytes() != path.read_bytes():
            shutil.copyfile(path, copy)
