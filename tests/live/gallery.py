"""Every participant page of a study, in every state, without a server.

oTree's templates need a project as the working folder, so `pages_of` renders them in a process of their own.
"""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import otree_project
from ltf_market.settlement import seat_views, settle
from ltf_market.study.reading import load_study
from otree_project import screens

PROJECT = Path(otree_project.__file__).parent
NEWS_ECONOMY = """
from ltflab import Economy, Story, Variable


class Informed(Economy):
    def variables(self):
        return [
            Variable("short_run", series="price", first_high=100),
            Variable("long_run", series="price", horizon=4, first_high=100),
        ]

    def outcome(self, forecasts, past, shocks):
        return {"price": 60 + 20 / 21 * (forecasts["short_run"].mean - 60) + shocks["price"]}

    def story(self):
        return Story("fund", "You advise a fund.", "Demand rises with the forecasts.")

    def news(self, seat, past):
        return "Your analyst says <> " + str(7000 + 100 * seat + past.period)
"""


def played(plan, periods, missed=()):
    """The views of seat 1 after so many periods, in which everybody forecast a little off the last value."""
    settlements, own = [], []
    for period in range(1, periods + 1):
        views = seat_views(plan, 1, settlements, own)
        starts = [
            sum(view.about.first_guesses or (view.min_forecast, view.max_forecast)) / 2.5 for view in views
        ]
        lasts = [view.prices[-1] if view.prices else start for view, start in zip(views, starts, strict=True)]
        forecasts = tuple(round(last + (period * 7 % 5 - 2) / 8, 2) for last in lasts)
        own.append(None if period in missed else forecasts)
        settlements.append(settle(plan, settlements, [own[-1], *[forecasts] * (len(plan.seats) - 1)]))
    return seat_views(plan, 1, settlements, own)


def every_screen(study):
    plan = study.plans()[0]
    text, last = plan.treatment.catalogue, plan.periods

    def cases(group):
        names = (name.rpartition(".")[2] for name in text.entries(f"pages.{group}."))
        return [name for name in names if not name.endswith("_title")]

    yield "join", screens.join(study)
    for problem in cases("join_problem"):
        yield f"join-{problem}", screens.join(study, True, "1 2", problem)
    for reason in cases("notice"):
        yield f"notice-{reason}", screens.notice(study, reason)
    yield "consent", screens.consent(study, study.plans())
    yield "lobby", screens.lobby(study, seated=False, seconds_left=600)
    yield "ready", screens.lobby(study, seated=True, paused=True)
    yield "instructions", screens.instructions(study, plan)
    yield "handout", screens.handout(study, plan, 3)
    yield "quiz", screens.quiz(study, plan)
    yield "quiz-open", screens.quiz(study, plan, {})
    yield "quiz-wrong", screens.quiz(study, plan, dict.fromkeys(screens.right_answers(study, plan), "9"))

    first, views = played(plan, 0), played(plan, last - 1)
    fields = ["forecast", *(f"forecast_{view.variable}" for view in views)]
    yield "first", screens.forecast(study, plan, first, {})
    yield "last", screens.forecast(study, plan, views, {}, 45)
    for number, typed in enumerate(["", "?", "1.2345678", "-99999"]):
        yield f"refused-{number}", screens.forecast(study, plan, views, {}, form=dict.fromkeys(fields, typed))
    for paused in cases("paused"):
        yield f"paused-{paused}", screens.forecast(study, plan, views, {}, paused=paused)
    yield "waiting", screens.waiting(study, plan, views, {}, tuple(view.prices[-1] for view in views))
    for name, reasons in {
        "one": ["timeout", "skipped"],
        "several": ["skipped"] * 2 + ["timeout"] * 2,
    }.items():
        missed = dict(enumerate(reasons, last - len(reasons)))
        views = played(plan, last - 1, missed)
        yield f"missed-{name}", screens.forecast(study, plan, views, missed, 45)
    yield "waiting-missed", screens.waiting(study, plan, views, missed | {last: "timeout"}, None)
    for ending in cases("ending"):
        yield f"result-{ending}", screens.result(study, plan, played(plan, last), {}, ending)

    yield "questionnaire", screens.questionnaire(study, plan)
    for number, typed in enumerate(["", "?", "1.5", "-1", "999", "\0"]):
        form = dict.fromkeys(screens.questionnaire_codebook(study), typed)
        yield f"questionnaire-{number}", screens.questionnaire(study, plan, form)
    paid = screens.Receipt("17", 12345.6, Decimal("5"), Decimal(4), Decimal("11.5"), Decimal("2.5"), True)
    fee_only = screens.Receipt("17", 0.0, Decimal(0), Decimal(4), Decimal(4))
    for count in range(3):
        debriefing = screens.debriefing(study, plan, count)
        yield f"paid-{count}", screens.end(study, "finished", paid, "/0" if count else None, debriefing)
    for outcome in cases("end"):
        yield f"end-{outcome}", screens.end(study, outcome, fee_only, "/0" if outcome == "released" else None)


def pages_of(folder, *studies):
    """For each study file, {name of the page: HTML}."""
    project = folder / "project"
    project.mkdir()
    (project / "settings.py").write_text(
        "SESSION_CONFIGS = []\nSESSION_CONFIG_DEFAULTS = {}\nSECRET_KEY = '-'\nLANGUAGE_CODE = 'en'\n"
    )
    for name in ("_templates", "_static"):
        (project / name).symlink_to(PROJECT / name)
    done = subprocess.run(
        [sys.executable, __file__, *map(str, studies)], cwd=project, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


if __name__ == "__main__":
    sys.path.insert(0, "")
    rendered = [
        {name: screen.response().body.decode() for name, screen in every_screen(load_study(Path(path)))}
        for path in sys.argv[1:]
    ]
    print(json.dumps(rendered))
