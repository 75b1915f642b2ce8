"""Code that came with data is run only on request. A study file's own code needs none."""

from pathlib import Path

from ltf_market.errors import UntrustedCode
from ltf_market.record.manifest import MANIFEST
from ltf_market.study.model import Study
from ltflab.live.data_folder import DataFolder
from ltflab.live.project import own_apps
from ltflab.live.resuming import study_to_host
from ltflab.studies import resolve


def study_at(path: Path, *, trust_code: bool) -> Study:
    """A study file, or the manifest.json of an earlier run."""
    study = resolve(path, trust_code=trust_code)
    if path.name == MANIFEST:
        _refuse_stored_apps(study, path, trust_code=trust_code)
    return study


def chosen_study(path: Path | None, folder: DataFolder, *, trust_code: bool) -> Study:
    """Without a path, the study of the folder's session."""
    study = study_to_host(folder, study_at(path, trust_code=trust_code) if path else None, trust_code)
    if not path:
        _refuse_stored_apps(study, folder.path, trust_code=trust_code)
    return study


def _refuse_stored_apps(study: Study, place: Path, *, trust_code: bool) -> None:
    if own_apps(study) and not trust_code:
        raise UntrustedCode(
            f"The study stored in {place} would run the code of its own apps ({', '.join(own_apps(study))}). "
            "Name its study file instead or, if you trust that code, add --trust-code."
        )
