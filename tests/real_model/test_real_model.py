import json

import pytest

import ltflab
from ltflab.headless.replay import replay
from tests.live.harness import Served, http, live_study, play
from tests.studies import calls_in, design, people, rows_in, rules

pytestmark = pytest.mark.slow


def assert_forecasts_are_the_models_own(folder, periods):
    rows = [row for row in rows_in(folder) if row["seat_kind"] == "llm"]
    calls = calls_in(folder)
    assert {row["period"] for row in rows} == {str(period + 1) for period in range(periods)}
    assert {(call["model"], call["warning"]) for call in calls} == {("smol", "")}
    assert all(call["prompt_tokens"] > 400 for call in calls)
    assert any(row["status"] == "ok" for row in rows)
    for row in rows:
        attempts = [
            call for call in calls if (str(call["seat"]), str(call["period"])) == (row["seat"], row["period"])
        ]
        if row["status"] == "ok":
            said = json.loads(attempts[-1]["response"])["choices"][0]["message"]["content"]
            assert float(row["forecast"]) == round(json.loads(said)["predictedValue"], 2)
        else:
            assert (row["status"], row["forecast"], len(attempts)) == ("invalid", "", 3)
    assert "Every row" in replay(folder)


def test_headless(real_model, tmp_path):
    ltflab.simulate(design(real_model | {"count": 2}, rules(count=4), periods=3), tmp_path)
    assert_forecasts_are_the_models_own(tmp_path, 3)


def test_live_beside_a_person(real_model, tmp_path):
    study = live_study(tmp_path, people(1), real_model | {"count": 2}, rules(count=3), periods=3)
    with Served(tmp_path, study) as served:
        play(served, seconds=600)
        assert_forecasts_are_the_models_own(served.export(), 3)


def test_no_forecast_counts_once_ollama_would_cut_the_prompt(real_model, tmp_path):
    short = real_model | {"model": "smol-short", "memory": 5, "token_limit": 100}
    with pytest.raises(ltflab.LtflabError, match="outgrown the server's context of 1,024 tokens"):
        ltflab.simulate(design(short, rules(count=5)), tmp_path)
    *used, refused = calls_in(tmp_path)
    assert (refused["status"], refused["forecast"]) == ("failed", None)
    assert {row["period"] for row in rows_in(tmp_path)} == {str(n) for n in range(1, refused["period"])}
    uncut = used[-1]["request"] | {"model": "smol", "max_tokens": 1}
    usage = http().post(f"{real_model['base_url']}/chat/completions", json=uncut).json()["usage"]
    assert usage["prompt_tokens"] == used[-1]["prompt_tokens"]
