"""A results folder's way into the package. A file or a column gets in only by being named in a codebook."""

import csv
import json
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ltf_market.errors import LtflabError
from ltf_market.record import model_answers
from ltf_market.record.decisions import CODEBOOK, DECISIONS, SERIES, SERIES_CODEBOOK, write_csv
from ltf_market.record.manifest import MANIFEST, Manifest
from ltf_market.study.model import Study
from ltflab.archive.withholding import WITHHELD, public_manifest

APPS = "apps"
FREE_TEXT, DEMOGRAPHICS, IDENTITY = "--free-text", "--demographics", "never"

_IDENTITY = re.compile(
    r"\b(e ?mail\w*|(first|last|full|your) ?name|surname|iban|paypal|(tele)?phone|address|adresse|prolific"
    r"|(outside|student|subject|worker|participant) (id|number|label|code)|(vor|nach)name|telefon\w*"
    r"|matrikel\w*)\b|^name\b"
)
_DEMOGRAPHIC = re.compile(
    r"\b(age|how old|birth\w*|born|gender|sex|female|male|field of study|major|degree|education|semester"
    r"|nationality|citizen\w*|country|ethnic\w*|race|religio\w*|politic\w*|health|income|post ?code|zip"
    r"|alter|wie alt|geburt\w*|geschlecht|studien\w*|herkunft|staatsang\w*|einkommen|postleitzahl|plz)\b"
)


class Included(NamedTuple):
    """What the authors have asked to publish, beyond the default."""

    free_text: bool = False
    demographics: bool = False
    provider_details: bool = False


class Answered(NamedTuple):
    """A column that people filled in."""

    name: str
    description: str
    is_text: bool

    @property
    def needs(self) -> set[str]:
        """Judged by its name and wording, which is why `archive` lists what it let in."""
        words = re.sub(r"[\W_\d]+", " ", f"{self.name} {self.description}".lower())
        if _IDENTITY.search(words):
            return {IDENTITY}
        if self.name == "field_of_study":  # a few words, unlike other text
            return {DEMOGRAPHICS}
        return {*[DEMOGRAPHICS] * bool(_DEMOGRAPHIC.search(words)), *[FREE_TEXT] * self.is_text}


@dataclass
class Contents:
    """What the package holds of its results folders."""

    included: Included
    codebook: dict[tuple[str, str], str] = field(default_factory=dict)  # by file and column
    published: dict[str, None] = field(default_factory=dict)  # the columns that people filled in
    left_out: dict[str, str] = field(default_factory=dict)  # the others, with the options that would add them

    def add(self, folder: Path, manifest: Manifest, target: Path) -> None:
        """Everything but the journal."""
        target.mkdir(parents=True)
        if not (folder / DECISIONS).exists():
            raise LtflabError(
                f"{folder} has no {DECISIONS}. Write it with `ltflab replay` or `ltflab export`."
            )
        stored = json.loads((folder / MANIFEST).read_bytes())
        public = stored if self.included.provider_details else public_manifest(stored, manifest.study)
        (target / MANIFEST).write_bytes(json.dumps(public, indent=1, ensure_ascii=False).encode() + b"\n")
        self._copy(folder, DECISIONS, CODEBOOK, target)
        self._copy(folder, SERIES, SERIES_CODEBOOK, target)
        self._copy(folder, model_answers.MODEL_ANSWERS, model_answers.CODEBOOK, target)
        if manifest.mode == "live":
            self._add_session(folder, manifest.study, target)

    def account(self) -> Iterator[str]:
        """What became of people's answers, for the authors."""
        if self.published:
            yield f"People's answers in the package: {', '.join(self.published)}. Check that none is private."
        for needs in dict.fromkeys(self.left_out.values()):
            columns = ", ".join(column for column, each in self.left_out.items() if each == needs)
            reason = "since they may identify a person" if needs == IDENTITY else f"unless you give {needs}"
            yield f"Left out {reason}: {columns}."

    def _add_session(self, folder: Path, study: Study, target: Path) -> None:
        from otree_project import screens  # these bring in SQLAlchemy and Starlette
        from otree_project.database import results

        self._copy(folder, results.UNSETTLED, results.UNSETTLED_CODEBOOK, target)
        if rows := _rows(folder / results.INTERVENTIONS, ["action", "detail"]):
            for row in rows:  # a fault's text comes from the database, and may name its host or folder
                row["detail"] = WITHHELD if row["action"] == "fault" else row["detail"]
            self._write(results.INTERVENTIONS, rows, results.INTERVENTIONS_CODEBOOK, target)
        asked, texts = screens.questionnaire_codebook(study), screens.free_text_columns(study)
        keys = {
            name: text for name, text in results.questionnaire_codebook(study).items() if name not in asked
        }
        answered = [Answered(name, text, name in texts) for name, text in asked.items()]
        self._select(folder, results.QUESTIONNAIRE, keys, answered, target)
        for name, keys, answered in _apps(folder):
            self._select(folder, name, keys, answered, target)

    def _copy(self, folder: Path, name: str, codebook: Mapping[str, str], target: Path) -> None:
        if not (folder / name).exists():
            return
        with (folder / name).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            columns = next(csv.reader(file), [])
        if not columns or set(columns) - codebook.keys():  # an added column could hold anything
            raise _changed(folder / name)
        shutil.copyfile(folder / name, target / name)
        self.codebook |= {(name, column): codebook[column] for column in columns}

    def _select(
        self, folder: Path, name: str, keys: dict[str, str], answered: list[Answered], target: Path
    ) -> None:
        if not (rows := _rows(folder / name, list(keys))):
            return
        given = {*[FREE_TEXT] * self.included.free_text, *[DEMOGRAPHICS] * self.included.demographics}
        codebook = dict(keys)
        for column in (column for column in answered if column.name in rows[0]):
            place = f"{Path(name).stem}.{column.name}"
            if column.needs - given:
                self.left_out[place] = " ".join(sorted(column.needs))
            else:
                codebook[column.name], self.published[place] = column.description, None
        self._write(name, rows, codebook, target)

    def _write(
        self, name: str, rows: list[dict[str, str]], codebook: Mapping[str, str], target: Path
    ) -> None:
        (target / name).parent.mkdir(exist_ok=True)
        write_csv(target / name, list(codebook), ([row.get(column) for column in codebook] for row in rows))
        self.codebook |= {(name, column): text for column, text in codebook.items()}


def _apps(folder: Path) -> Iterator[tuple[str, dict[str, str], list[Answered]]]:
    """Each table of the lab's own apps, with its keys and its other columns."""
    columns = _rows(folder / APPS / "codebook.csv", ["file", "column", "description", "type"])
    for name in dict.fromkeys(each["file"] for each in columns):
        own = [each for each in columns if each["file"] == name]
        keys = {each["column"]: each["description"] for each in own if each["type"] == "key"}
        answered = [
            Answered(each["column"], each["description"], each["type"] not in ("number", "choice"))
            for each in own
            if each["type"] != "key"
        ]
        yield f"{APPS}/{Path(name).name}", keys, answered


def _rows(path: Path, required: list[str]) -> list[dict[str, str]]:
    if not path.exists():
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file)
            if set(required) <= set(rows.fieldnames or ()):
                return list(rows)
    except UnicodeDecodeError, csv.Error:
        pass
    raise _changed(path)


def _changed(path: Path) -> LtflabError:
    return LtflabError(
        f"{path} is not as ltflab wrote it; a spreadsheet may have saved it again. Move it elsewhere, and "
        "write it anew with `ltflab export` or `ltflab replay`."
    )
