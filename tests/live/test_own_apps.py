"""A lab's own oTree apps, before and after the market."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ltflab.live.export import write_results
from ltflab.live.scripted import ScriptedPerson
from tests.live.browsing import look, open_page
from tests.live.harness import Served, complete, free_port, live_study
from tests.live.room import Room
from tests.studies import people, rows_in, rules, run

APPS = Path(__file__).with_name("apps")
AROUND = {"apps_before": ["risk"], "apps_after": ["survey"]}


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(APPS, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def refusal(folder, *arguments):
    result = run("serve", *arguments, "--port", free_port(), cwd=folder, timeout=120)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result
    return result.stderr


def take_part(served):
    """Returns the pages that were shown. In a thread, since Playwright's event loop may occupy this one."""
    forms, shown = {"Choice": {"choice": "riskant"}, "Survey": {"opinion": "gut"}}, []

    async def play():
        async with ScriptedPerson(served.links[0]["url"]) as person:
            while not person.page.is_last:
                shown.append(name := person.page.name)
                await (person.submit(**forms[name]) if name in forms else person.step())

    with ThreadPoolExecutor(1) as thread:
        thread.submit(complete, play()).result()
    return [name for name in shown if name in (*forms, "Forecast")]


@pytest.mark.slow
def test_a_german_session_with_two_apps_and_two_questions_survives_a_kill(browser, folder, database_url):
    questions = [
        {"name": "plan", "text": "Was war Ihr Plan?"},
        {"name": "trust", "text": "Wie sicher waren Sie?", "type": "scale"},
    ]
    session = AROUND | {"intro": True, "quiz": False, "show_up_fee": 4, "points_per_unit": 1000}
    seats = people(1), rules("fundamentalist", 5)
    study = live_study(folder, *seats, periods=2, language="de", questions=questions, session=session)
    with Served(folder, study, database_url=database_url) as served:
        page, shown = open_page(browser, served.links[0]["url"] + "?participant_label=5f3a9c1e"), []

        def on(name, selector):
            expect(page.locator(selector).first).to_be_visible()
            assert f"/{name}/" in page.url
            shown.append(name)
            look(page, f"own-apps-{len(shown)}-{name}")

        on("Consent", "[value=yes]")
        page.click("[value=yes]")
        for round_number, choice in ((1, "sicher"), (2, "riskant")):
            on("Choice", f"text=Lotterie {round_number}")
            assert page.evaluate("document.getElementById('urn').decode().then(() => true)")
            assert "3,25" in page.inner_text("body")
            assert page.inner_html(".powered-by-otree span") == "Erstellt mit oTree"
            if round_number == 2:
                served.kill()
                served.start()
            page.check(f"[value={choice}]")
            page.get_by_role("button", name="Weiter").click()
        on("Instructions", "[data-page=instructions]")
        page.locator("form .primary").click()
        for period in (1, 2):
            on("Forecast", f"[data-page=forecast][data-period='{period}']")
            page.locator("[name=forecast]").press_sequentially("60,5")
            page.keyboard.press("Enter")
        on("Result", "[data-page=result]")
        page.locator("form .primary").click()
        on("Survey", "text=Umfrage")
        page.fill("[name=opinion]", "=1+1")
        page.get_by_role("button", name="Weiter").click()
        on("Questionnaire", "text=Was war Ihr Plan?")
        page.fill("[name=plan]", "Nähe zum Preis")
        page.locator("[name=trust][value='6']").check(force=True)
        page.locator("form .primary").click()
        on("Payment", "#total")
        total, out = page.inner_text("#total"), served.export()

    assert (
        " ".join(shown)
        == "Consent Choice Choice Instructions Forecast Forecast Result Survey Questionnaire Payment"
    )
    assert page.troubles == []
    own = [row for row in rows_in(out) if row["seat_kind"] == "human"]
    (paid,), (asked,) = rows_in(out, "payments.csv"), rows_in(out, "questionnaire.csv")
    exact = sum(Decimal(row["points"]) for row in own) / 1000 + Decimal("4.25") + Decimal("1.5") + 4
    assert (paid["other_earnings"], [row["forecast"] for row in own]) == ("5.75", ["60.5"] * 2)
    assert 0 <= Decimal(paid["total"]) - exact < Decimal("0.01")
    assert paid["total"].replace(".", ",") in total
    assert (asked["plan"], asked["trust"]) == ("Nähe zum Preis", "6")

    keys = {name: own[0][name] for name in ("session", "market", "seat")} | {"place": "1"}
    played = keys | {"pages_submitted": "1", "subsession.prize": "3.25"}
    assert rows_in(out, "apps/risk.csv") == [
        played | {"round": "1", "payoff": "1.00", "choice": "sicher"},
        played | {"round": "2", "payoff": "3.25", "choice": "riskant"},
    ]
    assert rows_in(out, "apps/risk_draw.csv") == [keys | {"round": each, "won": "1"} for each in "12"]
    (survey,) = rows_in(out, "apps/survey.csv")
    assert (survey["opinion"], survey["outside_id"], paid["label"]) == ("'=1+1", "", "5f3a9c1e")
    described = {
        row["column"]: (row["type"], row["description"]) for row in rows_in(out, "apps/codebook.csv")
    }
    assert (described["choice"], described["opinion"]) == (("choice", "Ihre Wahl"), ("text", "Ihre Meinung"))


def test_pay_is_final_only_when_no_task_is_left_and_whatever_was_paid_has_its_row(folder, database_url):
    session = AROUND | {"seating": "arrival", "max_idle_seconds": 30}
    with Room(folder, live_study(folder, people(3), periods=1, session=session), database_url) as room:

        def pay():
            return {row["label"]: (row["other_earnings"], row["final"]) for row in room.paid().values()}

        early = room.visit(label="early")
        early.go("Choice")
        early.submit(choice="riskant")
        room.act_on(early, "dismiss").raise_for_status()
        players = keen, sent_on, idle = [room.visit(label=label) for label in ("keen", "sent_on", "idle")]
        for person in players:
            person.go("Choice")
            person.submit(choice="sicher")
            person.submit(choice="sicher")
        for person in players:
            person.go()
        for person in players:
            person.go()
            person.forecast(50)
        assert keen.go("Survey").name == sent_on.go("Survey").name == "Survey"
        assert pay() == {"early": ("3.25", "1")} | dict.fromkeys(("keen", "sent_on", "idle"), ("2.00", "0"))
        with room.stored() as stored:
            assert "Do not upload it yet" in write_results(stored, folder / "early")
        assert (folder / "early/bonus.csv").read_text() == "early,3.25\n"
        keen.submit(opinion="gut")
        room.act_on(sent_on, "end_tasks").raise_for_status()
        assert pay()["idle"] == ("2.00", "0")
        room.wait(36, step=3)
        assert sent_on.submit(opinion="zu spät").name == idle.load().name == "Questionnaire"
        assert [pay()[label] for label in ("keen", "sent_on", "idle")] == [
            ("3.50", "1"),
            *[("2.00", "1")] * 2,
        ]
        unseated = [row for row in room.table("apps/risk.csv") if not row["seat"]]
    assert [(row["pages_submitted"], float(row["payoff"])) for row in unseated] == [("1", 3.25), ("0", 0)]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "risk/__init__.py",
            "page_sequence = [Choice]",
            "from otree.api import WaitPage\nclass Gather(WaitPage): pass\npage_sequence = [Choice, Gather]",
            "Gather is a wait page",
        ),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in (
                ("risk/__init__.py", "GROUP = None", "GROUP = 2", "PLAYERS_PER_GROUP is 2"),
                ("risk/__init__.py", 'URL = "risk"', 'URL = "market"', "also has NAME_IN_URL"),
                (
                    "risk/__init__.py",
                    "def before_next_page",
                    "def app_after_this_page",
                    "pass their market by",
                ),
                ("risk/__init__.py", "NUM_ROUNDS = 2", "NUM_ROUNDS = two", "NameError: name 'two'"),
                ("survey/Survey.html", "{{ formfields }}", "{{ if }}", "template of Survey cannot be read"),
            )
        ),
        ("survey/__init__.py", "page_sequence", "pages", "is not a folder with an oTree app"),
    ],
)
def test_an_app_that_cannot_work_is_refused_before_the_session_starts(folder, file, old, new, message):
    edit(folder / file, old, new)
    assert message in refusal(folder, live_study(folder, people(1), rules(count=1), session=AROUND))
    assert not (folder / "data/links.csv").exists()


def test_an_app_with_the_name_of_a_module_is_refused(folder):
    (folder / "risk").rename(folder / "random")
    study = live_study(folder, people(1), rules(count=1), session={"apps_after": ["random"]})
    result = run("check", study, timeout=120)
    assert "has the name of a Python module" in result.stderr


@pytest.mark.slow
def test_an_app_may_change_until_its_session_exists_and_is_resumed_only_on_trust(folder, database_url):
    study = live_study(folder, people(1), rules(count=1), periods=1, session=AROUND)
    survey, environment = folder / "survey/__init__.py", {"DATABASE_URL": database_url or ""}

    def refused(*arguments):
        return run(
            "serve", *arguments, "--port", free_port(), cwd=folder, env=environment, timeout=120
        ).stderr

    edit(survey, "GROUP = None", "GROUP = 2")
    assert "PLAYERS_PER_GROUP" in refused(study)
    edit(survey, "GROUP = 2", "GROUP = None")
    edit(survey, "    outside_id = ", "    added = models.IntegerField()\n    outside_id = ")
    with Served(folder, study, database_url=database_url):
        pass
    for old, new, message in (
        ("    added = ", "    renamed = ", "fields of survey_player have changed"),
        ("NUM_ROUNDS = 1", "NUM_ROUNDS = 3", "number of pages or rounds"),
    ):
        edit(survey, old, new)
        assert message in refused(study)
        edit(survey, new, old)
    with Served(folder, study, database_url=database_url):
        pass
    assert "risk, survey" in refused()
    with Served(folder, "--trust-code", database_url=database_url) as resumed:
        assert take_part(resumed) == ["Choice", "Choice", "Forecast", "Survey"]


@pytest.mark.slow
def test_apps_keep_the_settings_and_static_files_of_the_project_around_them(folder):
    edit(
        folder / "risk/__init__.py",
        "        Draw.create",
        "        player.participant.bold = True\n        Draw.create",
    )
    edit(folder / "survey/__init__.py", "= 1.5", "= player.session.config['gift'] * player.participant.bold")
    (folder / "risk/static").rename(folder / "_static")
    settings = "SESSION_CONFIG_DEFAULTS = {'gift': -20}\nPARTICIPANT_FIELDS = ['bold']\n"
    (folder / "settings.py").write_text(settings)
    study = live_study(folder, people(1), rules(count=1), periods=1, session=AROUND | {"show_up_fee": 3})
    assert "counts payoffs in points" in refusal(folder, study)
    (folder / "settings.py").write_text(settings + "USE_POINTS = False\n")
    assert "Own apps (risk, survey) are loaded" in run("check", study, timeout=120, check=True).stdout
    with Served(folder, study) as served:
        take_part(served)
        (paid,) = rows_in(served.export(), "payments.csv")
    assert (paid["other_earnings"], paid["total"]) == ("-13.50", "3.00")


@pytest.mark.slow
def test_an_app_that_is_added_to_a_checkout_is_shown_and_paid(tmp_path):
    checkout = tmp_path / "checkout"
    project = checkout / "otree_project"
    shutil.copytree(
        APPS.parents[2] / "otree_project", project, ignore=shutil.ignore_patterns("db.*", "server")
    )
    shutil.copytree(APPS / "risk", project / "risk")
    environment = {"PYTHONPATH": os.pathsep.join([str(checkout), os.environ.get("PYTHONPATH", "")])}
    study = live_study(tmp_path, people(1), rules(count=1), periods=1)
    edit(project / "settings.py", '["intro", "market",', '["risk", "intro", "market",')
    result = run("serve", study, "--port", free_port(), cwd=tmp_path, env=environment, timeout=120)
    assert "must start with intro" in result.stderr
    edit(project / "settings.py", '["risk", "intro",', '["intro", "risk",')
    with Served(tmp_path, study, env=environment) as served:
        assert take_part(served) == ["Choice", "Choice", "Forecast"]
        assert rows_in(out := served.export(), "payments.csv")[0]["other_earnings"] == "6.50"
    assert len(rows_in(out, "apps/risk.csv")) == 2
