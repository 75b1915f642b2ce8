"""The ways in which a command can be handed a study."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ltf_market.errors import StudyError, UntrustedCode
from ltf_market.record.manifest import MANIFEST, read_manifest
from ltf_market.study.model import Study
from ltf_market.study.reading import load_study, study_from
from ltflab.starting import EXAMPLES, examples

StudySource = str | PathLike[str] | Mapping[str, Any]

STARTER = EXAMPLES / "starter.toml"


def resolve(source: StudySource, *, trust_code: bool = False) -> Study:
    """A study file, a dict with the same tables, or the manifest.json of an earlier run."""
    if isinstance(source, Mapping):
        return study_from(source)
    path = Path(source)
    if not path.exists() and path.stem in examples():
        raise StudyError(
            f"There is no {path}. To write the example of that name, run `ltflab init --example {path.stem}`."
        )
    return (
        trusted(read_manifest(path.parent).study, trust_code) if path.name == MANIFEST else load_study(path)
    )


def trusted(study: Study, trust_code: bool) -> Study:
    """A stored study, ready to be played. Code that came with it runs only on request."""
    if study.stored_code and not trust_code:
        raise UntrustedCode(
            f"This would run Python code that is stored with the data: {', '.join(study.stored_code)}. "
            "Read it (`source` in manifest.json, which `ltflab export` writes for a live session). If you "
            "trust it, add --trust-code or trust_code=True."
        )
    return study.trusted()
