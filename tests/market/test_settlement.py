import csv
import io
import statistics
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltf_market.laws import economy_from_columns, kinds, law_column
from ltf_market.payoff import Payoff
from ltf_market.record.decisions import COLUMNS, Occupant, cells_in, decision_lines, neutralise
from ltf_market.settlement import Answer, Market, Settlement, settle, stop_reason
from ltf_market.study.reading import study_from
from tests.analysis.markets import table_of
from tests.studies import design, people, plan_of, rules

cents = st.integers(1, 100_000_000)
EQUATIONS = {
    "positive": lambda mean: Fraction(20, 21) * (mean + 3),
    "negative": lambda mean: Fraction(20, 21) * (123 - mean),
    "bubble": lambda mean: (mean + 3) / Fraction(105, 100),
    "linear": lambda mean: 45 - Fraction(1, 2) * (mean - 45),
}
PLANS = {
    kind: plan_of(kind=kind, market={"slope": -0.5, "fundamental": 45} if kind == "linear" else {})
    for kind in EQUATIONS
}
MISSING = Answer(None, "timeout")


def table(market, handovers=()):
    lines = decision_lines("s1", market.plan, market.settlements, market.answers, handovers)
    return table_of(lines).astype(object).replace({float("nan"): None}).to_dict("records")


@given(st.sampled_from(list(EQUATIONS)), st.lists(cents, min_size=1, max_size=100), st.integers(1, 50))
def test_the_price_is_the_equation_floored_and_rounded(kind, forecasts, period):
    plan = PLANS[kind]
    earlier = [Settlement({"price": 50.0}, 1, {"price": 50.0})] * (period - 1)
    settlement = settle(plan, earlier, [None, *((cent / 100,) for cent in forecasts)])
    shock, price = plan.shocks["price"][period - 1], settlement.values["price"]
    exact = EQUATIONS[kind](Fraction(sum(forecasts), 100 * len(forecasts))) + Fraction(shock)
    assert abs(price - max(exact, 0.01)) <= 0.005 + 1e-9
    assert price == round(price, 2)
    assert settlement.n_forecasts == len(forecasts)
    assert settle(plan, earlier, [(cent / 100,) for cent in reversed(forecasts)]) == settlement


@pytest.mark.parametrize("kind", EQUATIONS)
def test_the_fundamental_is_a_fixed_point_of_the_law_rebuilt_from_the_table(kind):
    law = economy_from_columns(kind, law_column(PLANS[kind].economy))
    fundamental = law.fundamental_in(1)
    assert kind in kinds()
    assert law == PLANS[kind].economy
    assert law.price(fundamental, fundamental, 0) == fundamental


@pytest.mark.parametrize(("error", "points"), [(0, 1300), (3.5, 975), (-3.5, 975), (7, 0), (90, 0)])
def test_points(error, points):
    assert Payoff().points(60 + error, 60) == pytest.approx(points)


def test_shocks_have_variance_one_quarter_and_differ_between_markets():
    plans = study_from(design(replications=200)).plans()
    shocks = [shock for plan in plans for shock in plan.shocks["price"]]
    assert statistics.fmean(shocks) == pytest.approx(0, abs=0.02)
    assert statistics.variance(shocks) == pytest.approx(0.25, rel=0.05)
    assert len({plan.shocks["price"] for plan in plans}) == 200


def test_shared_shocks_are_one_series():
    study = study_from(design(kind=["positive", "negative"], replications=2, market={"shocks": "shared"}))
    assert len({plan.shocks["price"] for plan in study.plans()}) == 1


def test_an_empty_period_uses_the_last_mean_and_three_stop_the_market():
    market = Market(plan_of(people(2)))
    assert market.settle([MISSING, MISSING]).means["price"] == 50
    assert market.settle([Answer((70.0,)), MISSING]).means["price"] == 70
    for _ in range(3):
        assert not market.finished
        assert market.settle([MISSING, MISSING]).means["price"] == 70
    assert market.finished
    assert "3 periods in a row" in stop_reason(market.settlements)
    assert {(row["forecast"], row["points"]) for row in table(market) if row["status"] != "ok"} == {(None, 0)}


def test_a_bubble_forecast_is_scored_on_the_next_price_and_only_once_that_is_known():
    market = Market(plan_of(people(2), kind="bubble", periods=3))
    market.settle([Answer((62.0,))] * 2)
    view = market.views()[0][0]
    assert (view.period, view.target_period, view.prices, view.total_points) == (2, 3, (61.9,), 0)
    market.settle([Answer((63.15,))] * 2)
    assert market.views()[0][0].total_points == pytest.approx(1300 * 48 / 49)  # 62 against 63
    market.settle([Answer((63.15,))] * 2)
    first, _, last = table(market)[::2]
    assert (first["target_period"], first["price"]) == (2, 61.9)
    assert first["points"] == pytest.approx(1300 * 48 / 49)
    assert last["points"] is None


def test_the_fundamental_shifts_on_schedule():
    plan = plan_of(kind="linear", market={"slope": 0.5, "shock_sd": 0, "shifts": {"3": 40, "5": 80}})
    market = Market(plan, [[Answer((60,))] * 6] * 5)
    assert [each.values["price"] for each in market.settlements] == [60, 60, 50, 50, 70]


def test_a_handover_changes_the_occupant_from_its_period_on():
    plan = plan_of(people(), rules(count=1), disclosure="possible")
    market = Market(plan, [[Answer((50.0,))] * 2] * 3)
    seat = table(market, [Occupant(1, plan.standin, 2)])[::2]
    assert [(row["occupant"], row["seat_kind"]) for row in seat] == [
        ("human-1", "human"),
        ("rule-1-from-2", "rule"),
        ("rule-1-from-2", "rule"),
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "a;=1", "a\n=1"])
def test_no_cell_can_start_a_formula(text):
    cells = neutralise(text).replace("\n", ";").replace("\t", ";").split(";")
    assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


def test_ordinary_text_is_left_alone():
    assert neutralise("Prices rose; p = 60 - 1, so +2.") == "Prices rose; p = 60 - 1, so +2."


@given(st.text(), st.text(), st.sampled_from(["positive", "new_keynesian"]))
def test_lines_are_written_as_the_csv_module_writes_the_rows(reasoning, thinking, kind):
    plan = plan_of(people(2), kind=kind, periods=[2, 3])
    said = Answer((1.5, 2.0)[: len(plan.outline.variables)], "ok", 0.5, reasoning, "a,b", thinking, 0)
    market = Market(plan, [[said, MISSING]] * 2)
    lines, expected = (
        list(decision_lines("s", plan, market.settlements, market.answers)),
        io.StringIO(newline=""),
    )
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in cells_in(lines)]
    csv.writer(expected).writerows(row.values() for row in rows)
    assert "".join(lines) == expected.getvalue()
    names = ("forecast", "seconds", "reasoning", "served_model", "thinking", "reasoning_tokens")
    assert [rows[0][name] for name in names] == [
        "1.5",
        "0.5",
        neutralise(reasoning),
        "a,b",
        neutralise(thinking),
        "0",
    ]
    assert {rows[-1][name] for name in names} == {""}
