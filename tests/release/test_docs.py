"""The docs' commands and examples run as written, and print what the page shows.

Studies with people or models run on loopback, with a fake model and short markets, and so print otherwise.
"""

import os
import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from llm_bots.journal.calls import Call
from ltf_market.laws import economy_class, kinds
from ltf_market.record.decisions import CODEBOOK
from ltf_market.record.manifest import Manifest
from ltf_market.study.model import RunSettings, Study
from ltf_market.study.reading import study_from
from ltf_market.study.seats import SEAT_KINDS
from ltf_market.study.session import SessionSettings
from otree_project.database.payments import Payment
from otree_project.database.results import INTERVENTIONS_CODEBOOK, UNSETTLED_CODEBOOK, questionnaire_codebook
from tests.live.harness import PATH, Served, play
from tests.studies import design, people

ROOT = Path(__file__).parents[2]
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "analysis/README.md", *DOCS]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, *languages):
    """Each block's language and text, and the file name that the sentence before it gives, if any."""
    found = re.findall(
        r"(?:`([\w./-]+)`:\n\n)?^```(\w+)\n(.*?)^```$", text_of(page), re.DOTALL | re.MULTILINE
    )
    return [(language, text, name) for name, language, text in found if language in languages]


def for_a_test(study, url):
    study = re.sub(r"^(base_url|api_key_env|min_period_seconds|periods) =.*\n", "", study, flags=re.MULTILINE)
    return "periods = 12\n" + re.sub(
        r'^kind = "llm"', f'kind = "llm"\nbase_url = "{url}"', study, flags=re.MULTILINE
    )


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def serve(arguments, folder):
    study, data = folder / arguments[2], arguments[arguments.index("--data") + 1]
    with Served(folder, study, data=data) as served:
        play(served)
        assert served.interrupt() == 0


def words_of(output):
    return " ".join(re.sub(r"─|\.\.\.", "", output).split())


RUNNABLE = [page for page in DOCS if blocks(page, "sh", "python") and page.name != "benchmarks.md"]


@pytest.mark.slow
@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.stem)
def test_commands_and_examples(page, fake, tmp_path):
    shutil.copytree(ROOT / "otree_project", tmp_path / "otree_project", ignore=shutil.ignore_patterns("db.*"))
    folder, shortened, printed = tmp_path, set(), ""
    is_exact = not re.search(r'ltflab serve .*--data|"llm"|ask-the-model\.toml|will differ', text_of(page))
    for language, text, name in blocks(page, "sh", "python", "toml", "html", "markdown", "text"):
        if name:
            save(tmp_path / name, text)
        elif language == "text" and is_exact:
            assert [line for line in text.splitlines() if words_of(line) not in words_of(printed)] == []
        if language not in ("sh", "python") or name:
            continue
        for command in map(shlex.split, text.splitlines()) if language == "sh" else [["python", "-c", text]]:
            for study in () if is_exact else set(folder.glob("*.toml")) - shortened:
                study.write_text(for_a_test(text_of(study), fake.url))
                shortened.add(study)
            if command[0] == "cd":
                folder /= command[1]
            elif command[:2] == ["ltflab", "serve"]:
                serve(command, folder)
            else:
                result = subprocess.run(
                    command,
                    cwd=folder,
                    env=os.environ | PATH | {"COLUMNS": "110"},
                    capture_output=True,
                    text=True,
                )
                assert result.returncode == 0, (command, result.stderr)
                printed += result.stdout + result.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.stem)
def test_every_study_loads(page, tmp_path):
    """Blocks without a [market] are parts of a study, or wording, and must at least be TOML."""
    for _, text, name in blocks(page, "python", "toml", "html", "markdown"):
        if name:
            save(tmp_path / name, text)
    for tables in (tomllib.loads(text) for _, text, _ in blocks(page, "toml")):
        if "wording" in tables:
            save(tmp_path / tables["wording"] / "text.toml", "")
        assert "market" not in tables or study_from(tables, tmp_path).plans()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_named_source_files_exist(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "x", text_of(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
    for path in re.findall(r"`((?:ltf_market|llm_bots|otree_project|ltflab|tests)/[\w./-]+)`", text_of(page)):
        assert (ROOT / path).exists(), path


def named_in(*pages):
    return {
        name for page in pages for name in re.findall(r"`\[*(\w+)\]*`", text_of(ROOT / f"docs/{page}.md"))
    }


def test_the_references_name_every_key_and_column():
    tables = [Study, RunSettings, SessionSettings, *SEAT_KINDS.values(), *map(economy_class, kinds())]
    keys = {key for table in tables for key in table.model_fields} - {"persona_pool", "shock_series"}
    assert keys <= named_in("study-file", "live-data", "price-laws")
    columns = {
        *CODEBOOK,
        *Call._fields,
        *Manifest.model_fields,
        *Payment._fields,
        *INTERVENTIONS_CODEBOOK,
        *UNSETTLED_CODEBOOK,
    }
    columns |= {*questionnaire_codebook(study_from(design(people(2), disclosure="possible")))}
    assert columns <= named_in("data", "live-data", "journal") | {"forecasts"}
