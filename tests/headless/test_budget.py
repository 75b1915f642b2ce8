"""The budget against a provider that keeps its own bill."""

import random

import pytest

import ltflab
from llm_bots.provider.budget import FEW
from ltf_market.study.reading import study_from
from ltflab.headless.simulate import run_study
from tests.billing import PRICES, Biller
from tests.fake_server import HANG, error
from tests.headless.test_command import started
from tests.studies import calls_in, design, models, rules, write_study


def endless(url, budget=1, concurrency=256, replications=40, timeout=1.5, **seat):
    """A study that costs far more than its budget."""
    run = {"budget_usd": budget, "concurrency": concurrency, "call_timeout_seconds": timeout, "retries": 100}
    return design(models(url, **PRICES, **seat), replications=replications, run=run)


def spend(study, folder):
    with pytest.raises(ltflab.LtflabError, match=r"budget of .* is reached"):
        run_study(study_from(study), folder)
    return sum(call["cost_usd"] or 0 for call in calls_in(folder))


def mix(seed):
    luck = random.Random(seed)
    habits = {name: luck.choice([0, 0.03, 0.3]) for name in ("no_usage", "broken_off", "cache_writes")}
    biller = Biller(seed, luck.random() < 0.5, timeouts=luck.choice([0, 0.02, 0.2]), **habits)
    efforts = luck.choice([["none"], ["high"], ["none", "high"], ["none", "low", "high"]])
    settings = {"reasoning_effort": efforts, "concurrency": luck.choice([8, 256, 1000])}
    settings |= {"budget": luck.choice([1, 3, 10]), "replications": 170 // len(efforts)}
    return biller, settings | ({"token_limit": luck.choice([300, 5000])} if seed % 2 else {})


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 14))])
def test_the_bill_stays_within_the_budget(fake, tmp_path, seed):
    fake.respond, settings = mix(seed)
    fake.keep = False
    for _ in range(2):  # a resumed run knows nothing of the length of replies
        counted = spend(endless(fake.url, **settings), tmp_path)
    assert fake.respond.bill <= settings["budget"] * (1 if "token_limit" in settings else 1.05)
    assert fake.respond.bill <= counted + 1e-6


@pytest.mark.parametrize(
    "seat", [{}, {"reasoning_effort": ["none", "high"]}, {"reasoning_effort": "high", "token_limit": 6000}]
)
def test_with_honest_usage_nine_tenths_can_be_spent(fake, tmp_path, seat):
    fake.respond = Biller(hidden_thinking=True)
    counted = spend(endless(fake.url, 2, timeout=60, **seat), tmp_path)
    assert counted == pytest.approx(fake.respond.bill)
    assert 1.8 <= counted <= 2


@pytest.mark.parametrize("habit", [{"no_usage": 1}, {"timeouts": 1}, {"broken_off": 1}], ids=str)
def test_calls_of_unknown_cost_use_the_budget_up(fake, tmp_path, habit):
    fake.respond = Biller(**habit)
    study = endless(fake.url, 0.2, timeout=0.3, reasoning_effort="high", token_limit=4000)
    with pytest.raises(ltflab.LtflabError, match=r"is reached.*unknown cost"):
        run_study(study_from(study), tmp_path)
    assert 0 < fake.respond.bill <= 0.2


def test_calls_that_a_kill_cut_off_count_against_the_budget(fake, tmp_path):
    biller = Biller()

    async def bill_then_hang(request):
        is_early, response = len(fake.requests) <= FEW, await biller(request)
        return response if is_early else HANG

    study = endless(fake.url, 1, timeout=60, reasoning_effort="high", token_limit=4000)
    fake.respond = bill_then_hang
    with started(write_study(tmp_path / "study.toml", study), tmp_path / "out", fake, FEW + 5) as process:
        process.kill()
    fake.respond = biller
    assert biller.bill <= spend(study, tmp_path / "out") <= 1
    assert len(calls_in(tmp_path / "out")) >= biller.calls
    assert not (tmp_path / "out/calls.in-flight.jsonl").exists()


def test_few_calls_go_out_before_the_first_reply_and_then_all(fake, tmp_path):
    fake.respond, before = lambda request: before.append(fake.in_flight), []
    fake.delay = 0.3
    run_study(study_from(endless(fake.url, 100, replications=10, timeout=60) | {"periods": 1}), tmp_path)
    assert before[:FEW] == list(range(1, FEW + 1))
    assert before[FEW] <= FEW < 30 < fake.most_in_flight


def test_refused_calls_cost_nothing(fake, tmp_path):
    refusals = iter([error(status) for status in (429, 500, 503, 529) * 2])
    fake.respond = lambda request: next(refusals, None)
    study = design(models(fake.url, 1, **PRICES), rules(count=1), periods=1, run={"budget_usd": 0.05})
    run_study(study_from(study), tmp_path)
    assert [call["cost_usd"] is None for call in calls_in(tmp_path)] == [True] * 8 + [False]


@pytest.mark.parametrize("thinking", [8000, 30_000])
def test_a_model_that_starts_to_think_does_not_overrun_the_budget(fake, tmp_path, thinking):
    biller = Biller()

    async def short_then_long(request):
        biller.more_thinking = thinking if biller.calls >= 100 else 0
        return await biller(request)

    fake.respond = short_then_long
    assert spend(endless(fake.url, 3, replications=10, timeout=60), tmp_path) == pytest.approx(biller.bill)
    assert biller.calls > 100 and biller.bill <= 3 * 1.05


def test_a_single_call_that_passes_the_budget_is_reported_with_the_remedy(fake, tmp_path, capsys):
    fake.respond = Biller(more_thinking=30_000)
    assert spend(endless(fake.url, 0.1, timeout=60), tmp_path) > 0.3
    assert fake.respond.calls == 1
    assert (
        "past the budget of $0.1. To rule that out, give the seats a token_limit" in capsys.readouterr().err
    )


def test_missing_usage_is_named_and_not_counted_past_the_budget(fake, tmp_path):
    fake.respond = Biller(no_usage=1)
    for _ in range(2):
        with pytest.raises(ltflab.LtflabError, match=r"\$0.0000 is spent.*report no usage.*token_limit"):
            run_study(study_from(endless(fake.url, 0.8, timeout=60)), tmp_path)
    assert 0.6 < sum(call["cost_usd"] for call in calls_in(tmp_path)) <= 0.8


def test_an_outage_that_uses_the_budget_up_is_named(fake, tmp_path):
    fake.respond = lambda request: error(502)
    for _ in range(2):
        with pytest.raises(ltflab.LtflabError, match=r"failed to answer \(HTTP 502.*Raise budget_usd"):
            run_study(study_from(endless(fake.url, 0.8, timeout=60)), tmp_path)


@pytest.mark.parametrize(("seat", "is_told"), [({}, True), ({"token_limit": 300}, False)])
def test_a_budget_that_holds_calls_back_says_so(fake, tmp_path, capsys, seat, is_told):
    run_study(study_from(endless(fake.url, replications=1, timeout=60, **seat) | {"periods": 1}), tmp_path)
    assert ("only 3 at a time" in capsys.readouterr().err) == is_told
