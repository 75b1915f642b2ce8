"""The package of a session that was really served and exported."""

import shutil

import pytest

from ltflab.archive.package import archive
from ltflab.archive.verify import verify
from tests.live.harness import Served, live_study
from tests.live.test_own_apps import APPS, AROUND, take_part
from tests.studies import models, people, rows_in


@pytest.mark.slow
def test_own_apps_and_questions_reach_a_package_that_verifies_and_names_nobody(fake, tmp_path):
    shutil.copytree(APPS, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    fake.respond = lambda request: '{"reasoning": "", "predictedValue": 55, "answer": 6}'
    questions = [{"name": "sure", "text": "How sure were you?", "type": "scale", "ask": "both"}]
    seats = people(1), models(fake.url, 1, extra={"user": "our-account"})
    study = live_study(tmp_path, *seats, periods=3, questions=questions, session=AROUND | {"intro": True})
    with Served(tmp_path, study) as served:
        take_part(served)
        out = served.export()
    shutil.unpack_archive(archive(out), package := tmp_path / "package")

    assert "identical" in verify(package)
    data, (paid,) = package / "data", rows_in(out, "payments.csv")
    assert [row["choice"] for row in rows_in(data, "apps/risk.csv")] == ["riskant"] * 2
    assert "opinion" not in rows_in(data, "apps/survey.csv")[0]
    assert "sure" in rows_in(data, "questionnaire.csv")[0]
    assert [row["answer"] for row in rows_in(data, "model_answers.csv")] == ["6"]
    described = {(row["file"], row["column"]) for row in rows_in(data, "codebook.csv")}
    for name in {name for name, _ in described}:
        assert {(name, column) for column in rows_in(data, name)[0]} <= described
    everything = b"".join(path.read_bytes() for path in package.rglob("*") if path.is_file())
    for private in (paid["participant_code"], "our-account", fake.url, str(tmp_path)):
        assert private.encode() not in everything
