import pytest

import ltflab
from llm_bots.provider.cost import expected_cost
from ltf_market.study.reading import study_from
from tests.studies import calls_in, design, models

DEAR = {"input_price": 100, "output_price": 400}


def spent(folder):
    return sum(call["cost_usd"] for call in calls_in(folder))


def test_the_estimate_is_near_the_bill_and_the_bill_follows_the_tokens(fake, tmp_path):
    study = design(models(fake.url, 2))
    ltflab.simulate(study, tmp_path)
    # The fake counts four characters to a token, which is too few tokens for lists of numbers.
    assert spent(tmp_path) < expected_cost(study_from(study)).usd < 1.6 * spent(tmp_path)
    priced = design(models(fake.url, 2, **DEAR), periods=1)
    ltflab.simulate(priced, tmp_path / "dear")
    call = calls_in(tmp_path / "dear")[0]
    assert call["cost_usd"] == pytest.approx((100 * call["prompt_tokens"] + 400 * 60) / 1e6)


def test_more_than_a_dollar_needs_consent(fake, tmp_path, monkeypatch):
    study = design(models(fake.url, **DEAR), periods=3)
    monkeypatch.setattr("builtins.input", lambda prompt: "")
    with pytest.raises(ltflab.LtflabError, match="--yes"):
        ltflab.simulate(study, tmp_path / "no")
    assert not fake.requests
    assert len(ltflab.simulate(study, tmp_path / "flag", yes=True)) == 18
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    assert len(ltflab.simulate(study, tmp_path / "asked")) == 18


def test_the_budget_counts_calls_in_flight_and_earlier_runs(fake, tmp_path):
    fake.delay = 0.01

    def study(budget):
        return design(models(fake.url, **DEAR), periods=3, replications=5, run={"budget_usd": budget})

    for budget in (3, 3, 6):
        with pytest.raises(ltflab.LtflabError, match=f"budget of \\${budget} is reached"):
            ltflab.simulate(study(budget), tmp_path)
        assert 0.9 * budget <= spent(tmp_path) <= budget
    assert len(ltflab.simulate(study(50), tmp_path)) == len(fake.requests) == 90


def test_an_unknown_price_is_said_to_be_unknown(fake, tmp_path, capsys):
    ltflab.simulate(design(models(fake.url, 2, "home-made"), periods=1), tmp_path)
    assert "price of home-made is unknown" in capsys.readouterr().err
    assert calls_in(tmp_path)[0]["cost_usd"] is None
    with pytest.raises(ltflab.LtflabError, match="input_price"):
        ltflab.simulate(design(models(fake.url, 2, "home-made"), run={"budget_usd": 1}), tmp_path / "b")
