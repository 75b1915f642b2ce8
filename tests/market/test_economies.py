"""Each built-in economy against its equations, solved here in another way."""

import json
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

import ltflab
from ltf_market.errors import StudyError
from ltf_market.payoff import Payoff
from ltf_market.rules.rule import Rule, play_rules
from ltf_market.settlement import Answer, Market, Settlement, seat_views, settle
from ltf_market.study.reading import study_from
from ltf_market.study.session import SessionSettings
from ltf_market.view import histories, total_points, views_of
from ltf_market.wording.instructions import for_model, for_people
from tests.studies import design, models, plan_of, rules

ECONOMIES = [
    {"kind": "bubble", "market": {"dividend": 2.2, "interest_rate": 0.1, "robots": True}},
    *({"kind": "cobweb", "market": {"steepness": each}} for each in (0.22, 0.5, 2)),
    {"kind": "new_keynesian"},
    {"kind": "new_keynesian", "market": {"inflation_target": 2, "phi_output": 0.5}},
]


def hundredths(low, high):
    return st.integers(round(100 * low), 100 * high).map(lambda number: number / 100)


@given(st.lists(hundredths(0.01, 1000), min_size=1, max_size=6), hundredths(0.01, 950))
def test_robots_pull_the_price_toward_the_fundamental(forecasts, last):
    plan = plan_of(
        kind="bubble", market={"dividend": 4, "interest_rate": 0.08, "robots": True, "shock_sd": 1}
    )
    earlier = [Settlement({"price": last}, 1, {"price": last})]
    for before, share in (([], 0), (earlier, 1 - math.exp(-abs(last - 50) / 200))):
        expected = np.average([np.mean(forecasts), 50], weights=[1 - share, share])
        exact = (expected + 4) / 1.08 + plan.shocks["price"][len(before)]
        price = settle(plan, before, [(each,) for each in forecasts]).values["price"]
        assert price == pytest.approx(max(exact, 0.01), abs=0.00501)


@given(st.lists(hundredths(0.01, 10), min_size=1, max_size=6), st.sampled_from([0.22, 0.5, 2]))
def test_the_cobweb_price_clears_the_market(forecasts, steepness):
    plan = plan_of(kind="cobweb", market={"steepness": steepness})
    supply = 6 * np.mean(np.tanh(steepness * (np.array(forecasts) - 6)) + 1)
    clearing = brentq(lambda price: 13.8 - 1.5 * price - supply, -50, 50)
    price = settle(plan, [], [(each,) for each in forecasts]).values["price"]
    assert price == pytest.approx(max(clearing + plan.shocks["price"][0], 0.01), abs=0.00501)


def test_the_cobwebs_published_steady_states():
    study = study_from(design(kind="cobweb", market={"steepness": [0.22, 0.5, 2]}))
    assert [round(each.fundamentals["price"][0], 2) for each in study.treatments] == [5.57, 5.73, 5.91]


@given(
    st.lists(st.tuples(hundredths(-8, 8), hundredths(-8, 8)), min_size=1, max_size=6),
    st.sampled_from([0, 0.5]),
)
def test_the_new_keynesian_equations_hold_together(forecasts, phi_output):
    plan = plan_of(kind="new_keynesian", market={"phi_output": phi_output})
    (m_pi, m_y), u, g = np.mean(forecasts, axis=0), plan.shocks["inflation"][0], plan.shocks["output_gap"][0]

    def given_output(y):
        pi = 0.3 * y + 0.99 * m_pi + u
        return pi, y, max(3.5 + 1.5 * (pi - 3.5) + phi_output * (y - 0.035 / 0.3), 0)

    solution = given_output(brentq(lambda y: m_y - (given_output(y)[2] - m_pi) + g - y, -1000, 1000))
    values = settle(plan, [], forecasts).values
    assert list(values) == ["inflation", "output_gap", "interest_rate"]
    assert list(values.values()) == pytest.approx(solution, abs=0.00501)


def test_the_interest_rate_stops_at_zero():
    plan = plan_of(kind="new_keynesian", market={"shock_sd": 0})
    assert settle(plan, [], [(-2.0, -1.0)]).values == {
        "inflation": -2.88,
        "output_gap": -3,
        "interest_rate": 0,
    }


@pytest.mark.parametrize("economy", ECONOMIES, ids=str)
def test_it_rests_at_its_steady_state(economy):
    plan = plan_of(kind=economy["kind"], market=economy.get("market", {}) | {"shock_sd": 0})
    steady = {name: values[0] for name, values in plan.treatment.fundamentals.items()}
    market = Market(plan, [[Answer(tuple(steady.values()))] * 6] * 5)
    for settlement in market.settlements:
        assert [settlement.values[name] for name in steady] == [round(value, 2) for value in steady.values()]


def test_each_series_has_shocks_of_its_own():
    plans = study_from(design(kind="new_keynesian", replications=100)).plans()
    shocks = np.array([list(plan.shocks.values()) for plan in plans]).transpose(1, 0, 2).reshape(2, -1)
    assert shocks.std(axis=1) == pytest.approx([0.1, 0.1], rel=0.05)
    assert abs(np.corrcoef(shocks)[0, 1]) < 0.05


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("economy", ECONOMIES, ids=str)
def test_the_instructions_give_nothing_away(economy, language):
    plan = plan_of(models(), language=language, **economy)
    text = for_people(plan, SessionSettings()) + " ".join(m.content for m in for_model(plan, plan.seats[0]))
    numbers = {float(each.replace(",", ".")) for each in re.findall(r"\d+(?:[.,]\d+)?", text)}
    assert not re.search(r"[{}]|fundamental|equilibrium|steady|trend|tanh", text)
    for values in plan.treatment.fundamentals.values():
        assert values[0] == 2 or round(values[0], 2) not in numbers  # 2 is also a period


def test_the_instructions_state_the_bubble_markets_own_numbers():
    text = for_people(plan_of(**ECONOMIES[0]), SessionSettings())
    assert "pays 10% interest" in text
    assert "dividend of 2.2 per" in text
    assert "automated funds" in text


def test_a_seat_knows_only_the_past_and_its_points_add_up_over_variables():
    plan = plan_of(kind="new_keynesian", periods=4)
    market = play_rules(plan, list(plan.seats))
    own = [answers[2].forecasts for answers in market.answers]
    views = seat_views(plan, 3, market.settlements[:3], own)
    assert views == Market(plan, market.answers[:3]).views()[2]
    assert views == views_of(plan.outline, **json.loads(json.dumps(histories(views))))
    assert {len(values) for view in views for values in (*view.series.values(), view.forecasts)} == {3}
    errors = [
        own[made][place] - market.settlements[made + 1].values[name]
        for made in (0, 1)
        for place, name in enumerate(["inflation", "output_gap"])
    ]
    assert total_points(views) == pytest.approx(sum(100 / (1 + abs(error)) for error in errors))


def test_a_forecast_of_zero_is_a_forecast():
    plan = plan_of(rules("obstinate"), kind="new_keynesian")
    market = Market(plan, [[Answer((0.0, 0.0))] * 6])
    assert Rule(plan, 1, plan.seats[0]).answer(market.views()[0]).forecasts == (0, 0)


def test_a_model_replies_with_a_key_for_each_variable_and_all_or_none_count(fake, tmp_path):
    replies = iter([{"inflation": 1}, {"inflation": -1.5, "output_gap": 101}])

    def respond(request):
        forecasts = next(replies, {"inflation": -1.5, "output_gap": 0})
        return json.dumps({"reasoning": "Why."} | forecasts)

    fake.respond = respond
    study = design(models(fake.url, 1), rules(count=1), kind="new_keynesian", periods=2)
    rows = ltflab.simulate(study, tmp_path).query("seat == 1")
    assert rows[["variable", "forecast"]].to_numpy().tolist() == [["inflation", -1.5], ["output_gap", 0]] * 2
    schema = fake.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["reasoning", "inflation", "output_gap"]
    assert (
        '"output_gap": The forecast must be between -100 and 100.'
        in fake.requests[2]["messages"][-1]["content"]
    )
    assert re.search(
        r"interest rate: \[[\d.]+\]; your predictions of inflation: \[-1.50\]", str(fake.requests[3])
    )


def test_a_custom_forecaster_is_asked_once_for_each_variable():
    def forecaster(view):
        return view.series["interest_rate"][-1] if view.variable == "inflation" and view.prices else -1

    study = design(rules("custom", 2, forecaster="f"), kind="new_keynesian", periods=2)
    assert (
        ltflab.simulate(study, forecasters={"f": forecaster})["forecast"].tolist() == [-1] * 4 + [0, -1] * 2
    )


@pytest.mark.parametrize("zero_at", [7, math.sqrt(5), 16.1, 0.3, 700, 71])
def test_a_quadratic_table_has_round_steps_and_ends_at_nothing(zero_at):
    errors, points = zip(*Payoff(zero_at=zero_at, max_points=500).table(), strict=True)
    assert 20 < len(errors) <= 72
    assert f"{errors[1]:.0e}"[0] in "125"
    assert points == pytest.approx([max(500 * (1 - (error / zero_at) ** 2), 0) for error in errors])
    assert (points[-1], points[-2] > 0) == (0, True)


def test_the_payoff_settings_reach_the_points_and_the_instructions():
    study = design(rules(count=2), periods=3, market={"payoff": "Hyperbolic", "max_points": 50})
    rows = ltflab.simulate(study)
    assert rows["points"].tolist() == pytest.approx(
        (50 / (1 + (rows["price"] - rows["forecast"]).abs())).tolist()
    )
    assert "50 / (1 + error)" in for_people(study_from(study).plans()[0], SessionSettings())


@pytest.mark.parametrize(
    ("kind", "market", "message"),
    [
        ("positive", {"payoff": "hyperbolic", "zero_at": 3}, "zero_at applies only"),
        ("bubble", {"dividend": 100}, "the fundamental, 2000, is above max_forecast"),
        ("bubble", {"interest_rate": 5}, "interest_rate = 5"),
    ],
)
def test_settings_that_cannot_be_meant(kind, market, message):
    with pytest.raises(StudyError, match=message):
        plan_of(kind=kind, market=market)
