"""`ltflab init`: the files from which a researcher starts."""

import re
from pathlib import Path

from ltf_market.errors import LtflabError
from ltf_market.wording.catalogue import files_of, languages

EXAMPLES = Path(__file__).with_name("examples")

_WORDING_HEAD = """\
# Every text that people and models see. Change what you like; what you delete stays as it is built in.
# A word in {braces} is filled in. Any entry may also use {periods}, {seats}, {currency}, {points_per_unit},
# {show_up_fee} and the numbers of [market].
"""


def examples() -> dict[str, str]:
    """What each example is, by name."""
    studies = sorted(EXAMPLES.glob("*.toml"))
    return {path.stem: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for path in studies}


def write_example(name: str, path: Path) -> list[Path]:
    """The study as `path`, and beside it the files that it names."""
    if name not in examples():
        raise LtflabError(f"There is no example {name!r}. Choose from: {', '.join(examples())}.")
    study = (EXAMPLES / f"{name}.toml").read_text(encoding="utf-8")
    named = [each for each in EXAMPLES.iterdir() if f'"{each.name}"' in study]
    beside = {path.parent / each.name: each.read_text(encoding="utf-8") for each in named}
    if path.exists():
        raise LtflabError(f"{path} already exists. Give another name, such as `ltflab init pilot.toml`.")
    return _write({path: study} | beside)


def write_wording(folder: Path, language: str) -> list[Path]:
    """The whole catalogue as one text.toml."""
    if language not in languages():
        raise LtflabError(
            f"{language!r} is not built in. Start from one of {', '.join(languages())}, and translate."
        )
    parts = [_WORDING_HEAD]
    for path in files_of(language):
        entries = re.sub(r"^\[(?=[\w.]+\]$)", f"[{path.stem}.", path.read_text(encoding="utf-8"), flags=re.M)
        parts.append(f"[{path.stem}]\n{entries}")
    return _write({folder / "text.toml": "\n".join(parts)})


def _write(files: dict[Path, str]) -> list[Path]:
    """All or none, and never over a file with other contents."""
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text.encode():
            raise LtflabError(f"{path} already exists. Move it, or start in another folder.")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return list(files)
