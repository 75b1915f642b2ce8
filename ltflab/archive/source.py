"""The package's own copy of ltflab, so that it needs no later release."""

import importlib.resources
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

VERIFY_SCRIPT = "verify.py"

_PACKAGES = ("ltflab", "ltf_market", "llm_bots", "ltf_analysis", "otree_project")
_ANALYSIS = ("ltf_market", "ltf_analysis")
_SOURCE = re.compile(r".*\.(py|html|css|js|toml|md|txt)|LICENSE|VERSION")
_SCRIPT = '''"""Checks this package and rebuilds its results. See README.md.

This runs the authors' code: everything in code/, and any economy that is stored in a manifest.
"""

import sys
from pathlib import Path

package = Path(__file__).resolve().parent
sys.path.insert(0, str(package / "code"))
sys.argv = ["ltflab", "verify", str(package), "--trust-code"]

from ltflab.cli import main

main()
'''


def source_files() -> Iterator[tuple[str, bytes]]:
    """Each file's name in the package, and its content."""
    for package in _PACKAGES:
        for name, path in _files(_home(package)).items():
            yield f"code/{package}/{name}", path.read_bytes()
    distribution = metadata.distribution("ltflab")
    names = (re.split(r"[^\w-]", need)[0] for need in distribution.requires or () if "extra ==" not in need)
    # With this, the code knows its own version where ltflab is not installed.
    about = f"Metadata-Version: 2.1\nName: ltflab\nVersion: {distribution.version}\n"
    texts = {
        f"code/ltflab-{distribution.version}.dist-info/METADATA": about,
        "code/LICENSE": distribution.read_text("licenses/LICENSE") or "MIT",
        "requirements.txt": "".join(f"{name}=={metadata.version(name)}\n" for name in sorted(names)),
        VERIFY_SCRIPT: _SCRIPT,
    }
    yield from ((name, text.encode()) for name, text in texts.items())


def has_our_analysis(root: Path) -> bool:
    """Whether the package was analysed by the very code that is running. Version numbers need not differ."""
    return all(_lines(root / "code" / package) == _lines(_home(package)) for package in _ANALYSIS)


def _home(package: str) -> Path:
    return Path(str(importlib.resources.files(package)))


def _files(home: Path) -> dict[str, Path]:
    paths = (path for path in sorted(home.rglob("*")) if path.is_file() and _SOURCE.fullmatch(path.name))
    return {path.relative_to(home).as_posix(): path for path in paths}


def _lines(home: Path) -> dict[str, list[bytes]]:
    return {name: path.read_bytes().splitlines() for name, path in _files(home).items()}
