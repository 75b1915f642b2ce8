"""What `export` does to a folder, and the amounts in it. The database is a frozen sample."""

import shutil
from decimal import Decimal

import pytest

from ltf_market.errors import LtflabError, StudyError
from ltf_market.study.reading import study_from
from ltflab.live.export import export
from otree_project.database import stored
from otree_project.database.payments import payment_of
from tests.release.test_stored_database import load_dump
from tests.studies import design, people, rows_in


@pytest.fixture
def sample(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    return load_dump(tmp_path, None)


def test_exporting_again_replaces_only_its_own_unchanged_files(tmp_path, sample):
    out = tmp_path / "out"
    export(tmp_path / "data", out)
    (out / "notes.txt").write_text("mine")
    export(tmp_path / "data", out)
    with (out / "payments.csv").open("a") as file:
        file.write("paid in cash\n")
    before = {path: path.read_bytes() for path in out.glob("*.*") if path.is_file()}
    with pytest.raises(LtflabError, match=r"payments\.csv was changed"):
        export(tmp_path / "data", out)
    assert before == {path: path.read_bytes() for path in before}
    assert before[out / "notes.txt"] == b"mine"


def test_an_export_of_format_1_is_moved_aside_and_not_destroyed(tmp_path, sample):
    out = tmp_path / "out"
    export(tmp_path / "data", out)
    shutil.rmtree(out / ".ltflab")
    (out / "interventions.csv").unlink()
    manifest = (out / "manifest.json").read_text(encoding="utf-8")
    (out / "manifest.json").write_text(manifest.replace('"format_version": 2', '"format_version": 1', 1))
    for name in ("decisions.csv", "payments.csv", "questionnaire.csv"):
        shutil.copyfile(sample[1] / name, out / name)
    export(tmp_path / "data", out)
    assert (out / "earlier-files/payments.csv").read_bytes() == (sample[1] / "payments.csv").read_bytes()
    assert "bonus" in rows_in(out, "payments.csv")[0]


@pytest.mark.parametrize(("other", "total"), [("2.25", "8.75"), ("-1", "5.50"), ("-40", "5.00")])
def test_other_apps_add_to_the_pay_and_never_take_from_the_fee(sample, other, total):
    with stored.opened(sample[0]) as db:
        person = stored.runs(db)[0].markets[0].seats[0].person
        assert payment_of(person).total == Decimal("6.50")
        person.place.payoff = str(Decimal(person.place.payoff) + Decimal(other))
        owed = payment_of(person)
    assert owed.total == owed.earnings + owed.other_earnings + owed.show_up_fee == Decimal(total)
    assert owed.bonus == owed.total - 5


@pytest.mark.parametrize(
    ("session", "message"),
    [
        ({"drop_after_timeouts": 3}, "needs timeout_seconds"),
        ({"labels": ["A", "B"], "places": 4}, "labels or places"),
        ({"released_url": "javascript:alert(1)"}, "https://"),
        ({"apps_before": ["../risk"]}, "folder beside the study"),
        ({"places": 10**6}, "2000"),
    ],
)
def test_a_session_that_cannot_work_is_refused_with_the_remedy(session, message):
    with pytest.raises(StudyError, match=message):
        study_from(design(people(2), session=session))
