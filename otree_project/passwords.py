"""A server's three secrets. Those that the environment lacks are generated once and kept in a file."""

import json
import os
import secrets
from pathlib import Path

from filelock import FileLock

from ltf_market.errors import LtflabError

NAMES = ("OTREE_ADMIN_PASSWORD", "OTREE_REST_KEY", "OTREE_SECRET_KEY")
FILE = Path("server", "secrets.json")
"""In a data folder, or in the project if oTree's own command runs it."""


def ensure(file: Path) -> dict[str, str]:
    given = {name: os.environ[name] for name in NAMES if os.environ.get(name)}
    if len(given) == len(NAMES):
        return given
    file.parent.mkdir(mode=0o700, exist_ok=True)
    file.with_name(".gitignore").write_text("*\n", encoding="utf-8")
    with FileLock(file.with_suffix(".lock")):
        stored = kept(file)
        if missing := [name for name in NAMES if name not in given | stored]:
            stored |= {name: secrets.token_hex(12) for name in missing}
            partial = file.with_suffix(".partial")
            partial.touch(mode=0o600)
            partial.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")
            partial.replace(file)
    return stored | given


def kept(file: Path) -> dict[str, str]:
    try:
        return {name: text for name, text in json.loads(file.read_bytes()).items() if text}
    except FileNotFoundError:
        return {}
    except ValueError, AttributeError:
        raise LtflabError(f"{file} is damaged. Delete it to get new secrets.") from None


def lock_server(file: Path) -> None:
    """Sets the environment, which oTree and its timeout process read."""
    if not os.environ.get("OTREE_ADMIN_PASSWORD"):
        print(f"OTREE_ADMIN_PASSWORD is not set. The admin's password is in {file.resolve()}", flush=True)
    os.environ.update(ensure(file))
    for name, safe in (("OTREE_AUTH_LEVEL", "STUDY"), ("OTREE_PRODUCTION", "1")):
        os.environ[name] = os.environ.get(name) or safe
