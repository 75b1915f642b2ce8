import re
from pathlib import Path

import pytest

import ltflab
from ltf_market.errors import EconomyError, UntrustedCode
from ltf_market.laws import economy_from_columns, law_column
from ltf_market.rules.rule import play_rules
from ltf_market.settlement import Answer, Market, seat_views
from ltf_market.study.model import Study
from ltf_market.study.reading import load_study, study_from
from ltflab.starting import EXAMPLES
from tests.studies import calls_in, design, models, rules

GUIDE = (Path(__file__).parents[2] / "docs/economies.md").read_text(encoding="utf-8")
COBWEB, SATURATING = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)


def study_with(folder, source, *seats, name="Mine.py", **settings):
    (folder / name).write_text(source)
    return study_from(design(*seats, kind=name, **settings), folder)


def prices(plan, answers):
    return [each.values["price"] for each in Market(plan, answers).settlements]


@pytest.mark.parametrize("steepness", [0.22, 0.5, 2])
def test_the_guides_cobweb_is_short_and_gives_the_built_in_prices(tmp_path, steepness):
    market = {"steepness": steepness, "shocks": "shared", "shock_sd": 0.7}
    (own,) = study_with(tmp_path, COBWEB, market=market).plans()
    (built_in,) = study_from(design(rules(noise_sd=1), kind="cobweb", market=market)).plans()
    answers = play_rules(built_in, list(built_in.seats)).answers
    assert len(COBWEB.splitlines()) < 30
    assert prices(own, answers) == prices(built_in, answers)
    assert own.treatment.fundamentals["price"] == pytest.approx(
        built_in.treatment.fundamentals["price"], abs=2e-6
    )


def test_the_steady_state_is_that_of_the_markets_own_number_of_seats(tmp_path):
    total = COBWEB.replace("6 * sum(supplies) / len(supplies)", "sum(supplies)")
    assert study_with(tmp_path, total).treatments[0].fundamentals["price"][0] == pytest.approx(
        5.91, abs=0.005
    )


def test_a_starting_value_for_a_lag_is_no_shift(tmp_path):
    lagged = COBWEB.replace('shocks["price"]', '0.1 * (past["price"][-2] if len(past["price"]) > 1 else 9)')
    assert len(set(study_with(tmp_path, lagged).treatments[0].fundamentals["price"])) == 1


def test_without_a_ceiling_rules_start_near_the_fundamental(tmp_path):
    linear = COBWEB.replace(", high=10", "").replace("max(price, 0.01)", '5 + 0.9 * forecasts["price"].mean')
    (plan,) = study_with(tmp_path, linear, periods=3).plans()
    assert plan.outline.variables[0].guessing_range == (0.01, 100)
    assert max(prices(plan, play_rules(plan, list(plan.seats)).answers)) < 100
    assert prices(plan, [[Answer(None, "timeout")] * 6]) == [50]


def test_a_near_miss_names_the_remedy(tmp_path):
    (tmp_path / "housing.py").write_text(COBWEB)
    with pytest.raises(ltflab.LtflabError, match="Choose from: .*housing.py"):
        study_from(design(kind="housing"), tmp_path)
    with pytest.raises(ltflab.LtflabError, match="no key 'periods'. Move it to the top"):
        study_from(design(run={"periods": 12}))


def test_the_first_releases_law_runs_unchanged(tmp_path):
    (tmp_path / "saturating.py").write_text(SATURATING)
    rows = ltflab.simulate(design(rules(noise_sd=0.4), kind=tmp_path / "saturating.py", market={"reach": 5}))
    assert rows["price"].between(53, 67).all()
    assert set(rows["market_kind"]) == {"saturating.py"}


def test_the_key_follows_the_text_and_the_settings_but_not_the_folder(tmp_path):
    def key(source, folder, **market):
        (tmp_path / folder).mkdir(exist_ok=True)
        return study_with(tmp_path / folder, source, market=market).treatments[0].key

    assert key(COBWEB, "a") == key(COBWEB, "b") == key(COBWEB.replace("\n", "\r\n"), "c", steepness=2)
    assert (
        len({key(COBWEB, "a"), key(COBWEB.replace("13.8", "13.9"), "a"), key(COBWEB, "a", steepness=1)}) == 3
    )


def test_stored_code_runs_only_once_it_is_trusted(tmp_path):
    trace = tmp_path / "ran"
    source = f"{COBWEB}\nopen({str(trace)!r}, 'a').close()\n"
    original = study_with(tmp_path, source, market={"steepness": 0.5})
    stored = Study.model_validate_json(
        original.model_dump_json().replace("import math", "import math  # moved")
    )
    trace.unlink()
    (plan,) = stored.plans()
    assert (
        economy_from_columns("Mine.py", law_column(plan.economy)).outline.variables == plan.outline.variables
    )
    with pytest.raises(UntrustedCode, match="--trust-code"):
        play_rules(plan, list(plan.seats))
    assert not trace.exists()
    (plan,) = Study.model_validate_json(original.model_dump_json()).trusted().plans()
    assert plan.key == original.plans()[0].key
    assert (
        play_rules(plan, list(plan.seats)).answers
        == play_rules(original.plans()[0], list(plan.seats)).answers
    )
    stored.trusted()
    assert trace.exists()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / (past.period - 3)", "Mine.py, line 14, failed in period 3: ZeroDivisionError"),
        ("(math.nan if past.period == 3 else 0)", "Mine.py, line 12, failed in period 3: .*no finite number"),
        ("(math.inf if past.period == 3 else 0)", "Mine.py, line 12, failed in period 3: .*no finite number"),
        ("(exit() if past.period == 3 else 0)", "Mine.py, line 14, failed in period 3: SystemExit"),
    ],
)
def test_a_failure_names_its_line_and_leaves_the_market_as_it_was(tmp_path, fault, message):
    source = COBWEB.replace('shocks["price"]', fault).replace("exit()", "__import__('sys').exit()")
    source += '\n    def fundamentals(self, period):\n        return {"price": 6}\n'
    market = Market(study_with(tmp_path, source).plans()[0], [[Answer((5.0,))] * 6] * 2)
    before = market.views()
    with pytest.raises(EconomyError, match=message):
        market.settle([Answer((5.0,))] * 6)
    assert (market.views(), len(market.answers)) == (before, 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def story(self):", "def story(self)", "Mine.py, line 17, failed: SyntaxError"),
        ("import math", "import maths", "Mine.py, line 1, failed: ModuleNotFoundError"),
        ("def story", "def tale", r"lacks story\(\)"),
        ("(Economy)", "", "must define one subclass"),
        ("high=10", "high=-10", "Mine.py, line 10, failed: .*low < first_high"),
        ("high=10", "hi=10", "Mine.py, line 10, failed"),
        ('{"price": max(price, 0.01)}', "price", "Mine.py, line 12, failed: .*must return a dict"),
        ('{"price": max', '{"prize": max', "the series price, which outcome"),
        ('{"price": max(price, 0.01)}', '{"price": forecasts["price"].mean + 1}', "add fundamentals"),
        ("max(price, 0.01)", 'forecasts["price"].mean', "several steady states"),
        ("max(price, 0.01)", '5 + 2 * math.tanh(forecasts["price"].mean - 5)', "several steady states"),
        ("steepness: float =", "steepness =", "steepness = 2.0 needs a type"),
        ("they supply.", "they supply, {much}.", "The story of Mine has the placeholder {much}"),
        ("high=10", "low=7, high=10", "the fundamental of price, 5.91027, cannot be forecast"),
        (
            'shocks["price"]',
            "0 / (past.period - 40)",
            "line 14, failed before the start, when tried for period 40",
        ),
        ("    def story", "    def new(self, seat, past): ...\n    def story", r"Did you mean news\(\)"),
        ("+ shocks", "+ __import__('random').random() + shocks", "take all chance from `shocks`"),
    ],
)
def test_a_faulty_file_is_refused_before_anything_starts(tmp_path, old, new, message):
    with pytest.raises(ltflab.LtflabError, match=message):
        study_with(tmp_path, COBWEB.replace(old, new))


def test_the_class_itself_can_be_the_kind():
    class Half(ltflab.Law):
        share: float = 0.5

        def equation(self, mean, fundamental):
            return fundamental + self.share * (mean - fundamental)

        def story(self):
            return ltflab.Story("trader", "You advise.", "Prices follow forecasts.")

    study = design(
        rules("custom", forecaster="f"), kind=Half, periods=1, market={"share": [0.5, 0.25], "shock_sd": 0}
    )
    assert ltflab.simulate(study, forecasters={"f": lambda view: 20})["price"].unique().tolist() == [40, 50]


def test_news_reaches_its_own_seat_in_its_own_period(fake, tmp_path):
    study = design(models(fake.url, 3, memory=0), kind=EXAMPLES / "private_news.py", periods=6)
    study["market"] |= {"insiders": 1, "rise_in": 5}
    ltflab.simulate(study, tmp_path)
    told = [
        (call["seat"], call["period"]) for call in calls_in(tmp_path) if "new buyer" in str(call["request"])
    ]
    assert sorted(told) == [(1, 2), (1, 3), (1, 4), (1, 5)]


def test_live_and_headless_views_hold_the_same_news():
    plan = load_study(EXAMPLES / "private-news.toml").plans()[0]
    market = play_rules(plan, list(plan.seats))
    for known in (0, 23, 50):
        for seat, views in enumerate(Market(plan, market.answers[:known]).views(), 1):
            own = [answers[seat - 1].forecasts for answers in market.answers]
            assert views == seat_views(plan, seat, market.settlements[:known], own)
            assert bool(views[0].news) == (seat <= 2 and known == 23)
