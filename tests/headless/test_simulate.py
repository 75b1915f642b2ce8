import asyncio
import json

import pytest

import ltflab
from tests.fake_server import completion, forecast_for
from tests.studies import calls_in, design, models, people, rows_in, rules

DESIGN_COLUMNS = (
    "session market treatment market_kind period seat occupant seat_kind model temperature memory persona "
    "forecast target_period status price fundamental shock n_forecasts points seconds reasoning"
)


def test_models_and_rules_share_a_market_and_one_table(fake, tmp_path):
    study = design(models(fake.url, 4, persona="You are cautious."), rules(count=2), periods=6)
    table = ltflab.simulate(study, tmp_path)
    assert list(table.columns[:22]) == DESIGN_COLUMNS.split()
    assert list(table.seat_kind[:6]) == ["llm"] * 4 + ["rule"] * 2
    assert set(table.persona.dropna()) == {"You are cautious."}
    for _, period in table.groupby("period"):
        price = 20 / 21 * (period.forecast.mean() + 3) + period.shock.iloc[0]
        assert period.price.tolist() == pytest.approx([price] * 6, abs=0.00501)
    calls = {(call["period"], call["seat"]): call for call in calls_in(tmp_path)}
    assert len(calls) == len(fake.requests) == 24
    for row in table[table.seat_kind == "llm"].itertuples():
        call = calls[row.period, row.seat]
        assert call["request"] in fake.requests
        assert (call["market"], call["model"]) == (row.market, "gpt-6-luna-2027-01-01")
        assert row.forecast == forecast_for(call["request"])


def test_six_equal_prompts_get_six_draws(fake, tmp_path):
    table = ltflab.simulate(design(models(fake.url), periods=1), tmp_path)
    assert len({json.dumps(request["messages"]) for request in fake.requests}) == 1
    assert len({request["seed"] for request in fake.requests}) == table.forecast.nunique() == 6


GOOD = '{"reasoning": "", "predictedValue": 61}'
REFUSAL = [{"finish_reason": "stop", "message": {"content": None, "refusal": "Not 3."}}]


@pytest.mark.parametrize(
    "bad",
    [
        lambda request: "I cannot predict the price for period 3.",
        lambda request: GOOD.replace("61", "NaN"),
        lambda request: GOOD.replace("61", "-3"),
        lambda request: completion(request, GOOD, finish_reason="length"),
        lambda request: completion(request, choices=REFUSAL),
    ],
    ids=["prose", "nan", "negative", "cut off", "refusal"],
)
def test_three_bad_replies_leave_a_gap_and_no_forecast(fake, tmp_path, bad):
    fake.respond = lambda request: (
        bad(request) if "period 2." in request["messages"][-1]["content"][:20] else None
    )
    table = ltflab.simulate(design(models(fake.url, 1), rules(count=1), periods=3), tmp_path)
    gap, other = table[table.period == 2].itertuples()
    assert (gap.status, gap.points, gap.n_forecasts) == ("invalid", 0, 1)
    assert table.forecast.isna().tolist() == [False, False, True, False, False, False]
    assert gap.price == pytest.approx(20 / 21 * (other.forecast + 3) + gap.shock, abs=0.00501)
    tried = [call for call in calls_in(tmp_path) if call["period"] == 2]
    assert [(call["attempt"], call["status"]) for call in tried] == [(n, "invalid") for n in (1, 2, 3)]
    assert len({call["request"]["seed"] for call in tried}) == 3
    assert tried[0]["problem"] in tried[1]["request"]["messages"][-1]["content"]


def test_a_market_without_forecasts_stops_and_says_why(fake, tmp_path):
    fake.respond = lambda request: "No."
    for _ in range(2):
        with pytest.raises(ltflab.LtflabError, match="no seat gave a forecast in 3 periods"):
            ltflab.simulate(design(models(fake.url, 2)), tmp_path)
    assert len(rows_in(tmp_path)) == 6
    assert len(fake.requests) == 18


def test_reasoning_is_text_in_the_table_and_exact_in_the_journal(fake, tmp_path):
    fake.respond = lambda request: '{"reasoning": "=1+1 \\ud83d", "predictedValue": 61}'
    ltflab.simulate(design(models(fake.url, 2), periods=1), tmp_path)
    assert rows_in(tmp_path)[0]["reasoning"] == "'=1+1 ?"
    assert json.loads(calls_in(tmp_path)[0]["reply"])["reasoning"] == "=1+1 \ud83d"


def test_markets_do_not_wait_for_each_other(fake, tmp_path):
    async def hold_the_slow_model(request):
        while request["model"] == "slow" and sum(r["model"] == "quick" for r in fake.requests) < 10:
            await asyncio.sleep(0.01)

    fake.respond = hold_the_slow_model
    ltflab.simulate(design(models(fake.url, 2, ["slow", "quick"]), periods=5), tmp_path)
    assert [request["model"] for request in fake.requests[-8:]] == ["slow"] * 8


def test_a_users_function_takes_a_seat_inside_a_running_event_loop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = design(rules("custom", 1, forecaster="mine"), rules(count=5), periods=4)

    def mine(view):
        return -1 if view.period == 3 else view.prices[-1] + 1 if view.prices else 50

    async def notebook_cell():
        return ltflab.simulate(study, forecasters={"mine": mine})

    seat = asyncio.run(notebook_cell()).query("seat == 1")
    assert set(seat.model) == {"mine"}
    assert seat.status.tolist() == ["ok", "ok", "invalid", "ok"]
    assert seat.forecast.iloc[3] == pytest.approx(seat.price.iloc[2] + 1)
    assert not list(tmp_path.iterdir())
    with pytest.raises(ltflab.LtflabError, match="forecasters="):
        ltflab.simulate(study)
    with pytest.raises(ZeroDivisionError):
        ltflab.simulate(study, forecasters={"mine": lambda view: 1 / 0})


def test_people_cannot_be_simulated(tmp_path):
    with pytest.raises(ltflab.LtflabError, match="ltflab serve"):
        ltflab.simulate(design(people(6)), tmp_path)
