"""What of a live session and of a study's settings gets into a package."""

import json
import shutil

import pytest

import ltflab
from ltf_market.record.decisions import COLUMNS, cells_in, decision_lines, write_csv
from ltf_market.record.manifest import facts_after, now, read_manifest, write_manifest
from ltf_market.settlement import Answer, Market
from ltf_market.study.reading import load_study
from ltflab.archive.data import Contents, Included
from ltflab.archive.instruments import instruments
from ltflab.archive.package import archive
from ltflab.archive.readme import has_other_wording
from ltflab.archive.verify import verify
from ltflab.archive.withholding import NO_ADDRESS, public_address, public_extra
from otree_project.seating.draw import reshaped
from tests.studies import design, models, people, rows_in, write_study

PICTURE = b"\x89PNG\r\n\x1a\nnot much of a picture"
QUESTIONS = [
    {"name": "risk", "text": "How willing are you to take risks?", "type": "scale"},
    {"name": "q2", "text": "What is your monthly income?", "type": "number"},
    {"name": "why", "text": "Why did you come?"},
    {"name": "contact", "text": "Your e-mail, for the lottery"},
]
QUIZ = [{"name": "mean", "text": "Whose forecasts count?", "options": ["All", "Mine"], "answer": "All"}]
ANSWERS = {"age": 23, "gender": "Female", "field_of_study": "Law", "strategy": "Ask Bo", "quiz_mistakes": 1}
ANSWERS |= {"risk": 5, "q2": 812, "why": "For the money", "contact": "a@example.org", "added_by_hand": "Anna"}
APP = {"market": "key", "lottery": "choice", "payoff": "number", "remark": "text", "iban": "text"}


def lab_day(folder, name="s1", **session):
    """A results folder as `export` writes it."""
    (folder / "wording").mkdir(parents=True)
    (folder / "wording/positive.md").write_text("Forecast the price. ![The screen](screen.png)")
    (folder / "wording/screen.png").write_bytes(PICTURE)
    settings = {"periods": 4, "wording": "wording", "questions": QUESTIONS, "quiz": QUIZ, "session": session}
    study = load_study(write_study(folder / "study.toml", design(people(2), **settings)))
    (plan,) = study.plans()
    market = Market(
        plan, [[Answer((50.0 + t,), seconds=3.0), Answer((40.0,), seconds=2.0)] for t in range(4)]
    )
    facts = {"collection": facts_after([], study), "played": {plan.key: 4}, "stopped": {}}
    write_manifest(folder, study, session=name, mode="live", created=now(), **facts)
    write_csv(
        folder / "decisions.csv",
        COLUMNS,
        cells_in(decision_lines(name, plan, market.settlements, market.answers)),
    )
    where = {"session": name, "market": f"{name}-{plan.key}", "seat": 1}
    tables = {
        "questionnaire.csv": [where | {"occupant": "human-1"} | ANSWERS],
        "payments.csv": [where | {"label": "PC7"}],
        "interventions.csv": [
            where | {"period": 2, "action": "fault", "detail": "db.lab.example.org is down"}
        ],
        "apps/risk.csv": [dict.fromkeys([*APP, "participant_code"], "x")],
        "apps/codebook.csv": [
            {"file": "risk.csv", "column": c, "description": c, "type": APP[c]} for c in APP
        ],
    }
    (folder / "apps").mkdir()
    for file, rows in tables.items():
        write_csv(folder / file, list(rows[0]), (row.values() for row in rows))
    return folder


def copied(folder, **included):
    contents = Contents(Included(**included))
    contents.add(folder, read_manifest(folder), folder / "package")
    return contents, folder / "package"


@pytest.mark.parametrize(
    ("included", "answers", "of_the_app"),
    [
        ({}, set(), set()),
        ({"demographics": True}, {"age", "gender", "field_of_study", "q2"}, set()),
        ({"free_text": True}, {"strategy", "why"}, {"remark"}),
    ],
)
def test_private_answers_get_in_only_on_request(tmp_path, included, answers, of_the_app):
    contents, package = copied(lab_day(tmp_path), **included)
    (row,), (task,) = rows_in(package, "questionnaire.csv"), rows_in(package, "apps/risk.csv")
    assert set(row) == {"session", "market", "seat", "occupant", "quiz_mistakes", "risk"} | answers
    assert set(task) == {"market", "lottery", "payoff"} | of_the_app
    assert row["risk"] == "5"
    assert "take risks" in contents.codebook["questionnaire.csv", "risk"]
    assert "may identify a person: questionnaire.contact, risk.iban." in " ".join(contents.account())
    assert not (package / "payments.csv").exists()
    assert rows_in(package, "interventions.csv")[0]["detail"] == "withheld"


def test_a_column_added_to_the_decisions_is_not_published(tmp_path):
    rows = [row | {"name": "Anna"} for row in rows_in(lab_day(tmp_path))]
    write_csv(tmp_path / "decisions.csv", list(rows[0]), (row.values() for row in rows))
    with pytest.raises(ltflab.LtflabError, match="not as ltflab wrote it"):
        copied(tmp_path)


def test_the_instruments_hold_the_studys_own_items_and_images(tmp_path):
    files = {name.rpartition("/")[2]: text for name, text in instruments([read_manifest(lab_day(tmp_path))])}
    assert files["screen.png"] == PICTURE
    assert b"(screen.png)" in files["instructions.md"]
    assert b"Whose forecasts count?" in files["quiz.md"]
    assert b"take risks" in files["questionnaire.md"]


@pytest.mark.slow
def test_lab_days_with_different_rules_are_said_to_have_them_and_name_nobody(tmp_path):
    private = {"labels": ["PC7", "PC8"], "completion_url": "https://example.org/paid"}
    days = [lab_day(tmp_path / f"s{day}", f"s{day}", timeout_seconds=30 * day, **private) for day in (1, 2)]
    shutil.unpack_archive(archive(days), tmp_path / "package")
    top = (tmp_path / "package/README.md").read_text(encoding="utf-8").partition("Paper and authors")[0]
    assert "timeout_seconds is 30 in s1 and 60 in s2" in top
    texts = (
        path
        for path in (tmp_path / "package").rglob("*.*")
        if path.suffix in (".csv", ".json", ".md", ".html")
    )
    everything = "".join(path.read_text(encoding="utf-8") for path in texts if "code" not in path.parts)
    for secret in (",PC7", '"PC7"', "example.org", "Ask Bo", "For the money", ",Female,"):
        assert secret not in everything
    assert "identical" in verify(tmp_path / "package")


@pytest.mark.parametrize(
    ("address", "is_public"),
    [
        ("https://api.openai.com/v1", True),
        ("https://generativelanguage.googleapis.com/v1beta/openai", True),
        ("https://openrouter.ai/api/v1", True),
        ("https://api.openai.com.example.org/v1", False),
        ("https://api.openai.com/accounts/4711/v1", False),
        ("https://our-lab.openai.azure.com/openai/v1", False),
        ("http://127.0.0.1:11434/v1", False),
    ],
)
def test_only_a_providers_common_address_is_public(address, is_public):
    assert public_address(address) == (address if is_public else NO_ADDRESS)


def test_extra_keeps_what_shapes_a_reply():
    kept = {"top_p": 0.9, "stop": ["\n"], "reasoning": {"effort": "low"}, "provider": {"order": ["a"]}}
    private = {"user": 4711, "metadata": {"run": "anna"}, "safety_identifier": "anna", "new_field": "anna"}
    assert public_extra(kept | private) == kept | dict.fromkeys(private, "withheld")


def test_an_address_from_the_environment_is_a_fact_of_collection_and_withheld(fake, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    ltflab.simulate(design({"kind": "llm", "model": "gpt-6-luna", "count": 2}, periods=1), tmp_path)
    (facts,) = json.loads((copied(tmp_path)[1] / "manifest.json").read_bytes())["collection"]
    assert facts["addresses"] == {"gpt-6-luna": [NO_ADDRESS]}


def test_a_private_value_that_names_a_treatment_is_refused(fake, tmp_path):
    ltflab.simulate(
        design(models(fake.url, 2, extra=[{"user": "anna"}, {"user": "bo"}]), periods=1), tmp_path
    )
    with pytest.raises(ltflab.LtflabError, match="--provider-details"):
        copied(tmp_path)


def test_the_wording_counts_as_changed_if_its_hash_is_but_not_for_a_short_market(tmp_path):
    manifest = read_manifest(lab_day(tmp_path))
    short = reshaped(manifest.study.plans()[0], 1, bots=False).treatment
    study = manifest.study.model_copy(update={"treatments": (*manifest.study.treatments, short)})
    assert not has_other_wording(manifest.model_copy(update={"study": study}))
    for change in ({"wording_hash": "0"}, {"format_version": 1}):
        collection = [manifest.collection[0].model_copy(update=change)]
        assert has_other_wording(manifest.model_copy(update={"collection": collection}))
