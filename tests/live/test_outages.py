"""A provider's trouble stays with the bots that need it, and shows on the console alone."""

import asyncio
import threading

import pytest

from ltflab.headless.replay import replay
from ltflab.live.scripted import ScriptedPerson
from tests.billing import PRICES, Biller
from tests.fake_server import HANG, error
from tests.headless.test_budget import mix
from tests.headless.test_questions import QUESTIONS, answering
from tests.live.facts import assert_whole
from tests.live.harness import Served, complete, end, live_study, play, wait_for
from tests.studies import models, people, rows_in, rules


def problems(served):
    return " ".join(served.state()["worker"]["problems"])


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["slow", "down"])
def test_another_market_finishes_while_one_waits_for_its_model(fake, tmp_path, database_url, trouble):
    over = threading.Event()

    async def respond(request):
        while request["model"] == "troubled" and not over.is_set():
            if trouble == "down":
                return error(503, "Overloaded")
            await asyncio.sleep(0.05)
        return None

    def watch():
        wait_for(lambda: [market["played"] for market in served.state()["markets"]] == [0, 5], "the other")
        cause = "503: Overloaded" if trouble == "down" else "troubled has not answered for over 10 s"
        wait_for(lambda: cause in problems(served), "the console's alert")
        over.set()

    async def take_part(link):
        async with ScriptedPerson(link["url"]) as person:
            await person.play()
            assert not person.server_errors

    async def session():
        await asyncio.gather(asyncio.to_thread(watch), *map(take_part, served.links))

    fake.respond = respond
    seats = people(1), models(fake.url, 5, ["troubled", "well"])
    study = live_study(tmp_path, *seats, periods=5, run={"retries": 2}, session={"timeout_seconds": 20})
    with Served(tmp_path, study, database_url=database_url) as served:
        complete(session())
        rows, calls = served.decisions(), served.calls()
    assert_whole(rows, markets=2, periods=5)
    assert {row["status"] for row in rows} == {"ok"}
    assert {call["attempt"] for call in calls} == {1}
    assert len(calls) == len(fake.requests)


@pytest.mark.slow
def test_the_console_has_the_present_cause_and_never_the_key(fake, tmp_path):
    key = "sk-live-secret-0123456789"
    fake.respond = lambda request: error(500, f"Down for {key}")
    study = live_study(tmp_path, models(fake.url, 2, api_key_env="MY_KEY"), periods=2)
    with Served(tmp_path, study, env={"MY_KEY": key}) as served:
        wait_for(lambda: "Down for [key]" in problems(served), "the first cause")
        fake.respond = lambda request: error(401, f"Incorrect key {key}")
        wait_for(lambda: "MY_KEY" in (now := problems(served)) and "Down" not in now, "the second cause")
        fake.respond = None
        served.wait_until_ended()
        assert any("[key]" in call["response"] for call in served.calls())
        assert key not in str(served.state())
    assert fake.headers[0]["Authorization"] == f"Bearer {key}"
    assert [
        path for path in tmp_path.rglob("*") if path.is_file() and key.encode() in path.read_bytes()
    ] == []


def test_inadmissible_replies_leave_a_gap(fake, tmp_path):
    fake.respond = lambda request: "I cannot predict period 3." if request["model"] == "shy" else None
    seats = people(1), models(fake.url, 1, "shy"), models(fake.url, 1)
    with Served(tmp_path, live_study(tmp_path, *seats, periods=2)) as served:
        play(served)
        assert [row["status"] for row in served.decisions()] == ["ok", "invalid", "ok"] * 2
        assert served.state()["problems"] == [{"text": "The reply was not a single JSON object.", "count": 6}]


def test_a_skipped_models_late_reply_is_paid_but_never_waited_for_or_remembered(fake, tmp_path):
    late, last = threading.Event(), threading.Event()

    async def respond(request):
        gate = {1: late, 3: last}.get(len(fake.requests))
        while gate and not gate.is_set():
            await asyncio.sleep(0.02)
        return '{"reasoning": "Too late.", "predictedValue": 12}' if gate is late else None

    fake.respond = respond
    study = live_study(tmp_path, models(fake.url, 1, **PRICES), rules(count=1), periods=4)
    with Served(tmp_path, study) as served:
        wait_for(lambda: fake.requests, "the first call")
        served.intervene("skip", seat=1).raise_for_status()
        wait_for(lambda: len(fake.requests) == 3, "two more turns, while the first call is still out")
        late.set()
        wait_for(lambda: len(served.calls()) == 2, "the late reply")
        last.set()
        served.wait_until_ended()
        assert [row["status"] for row in served.decisions()[::2]] == ["skipped", "ok", "ok", "ok"]
        assert [call["cost_usd"] > 0 for call in served.calls()] == [True] * 4
        assert "Every row" in replay(served.export())
    assert "Too late" not in str(fake.requests)


def test_models_answer_the_questions_after_the_last_period(fake, tmp_path):
    fake.respond = answering
    seats = people(1), models(fake.url, 2), rules(count=1)
    with Served(tmp_path, live_study(tmp_path, *seats, periods=2, questions=QUESTIONS)) as served:
        play(served)
        wait_for(lambda: not served.state()["unasked"], "the answers")
        answers = rows_in(served.export(), "model_answers.csv")
        assert [(row["seat"], row["answer"]) for row in answers[3:5]] == [("2", "5"), ("3", "'=I guessed.")]
        assert "model_answers.csv" in replay(served.export())
    assert len(fake.requests) == 2 * 2 + 8


@pytest.mark.slow
def test_the_budget_pauses_the_bots_until_it_is_raised(fake, tmp_path, database_url):
    def study(budget):
        seats = models(fake.url, 2, input_price=1, output_price=1, token_limit=100)
        return live_study(tmp_path, seats, periods=10, run={"budget_usd": budget})

    with Served(tmp_path, study(0.012), database_url=database_url) as served:
        wait_for(lambda: "Raise budget_usd" in problems(served), "the budget to run out")
        assert 0.006 < served.state()["calls"]["cost_usd"] <= 0.012
        served.interrupt()
        study(1)
        served.start().wait_until_ended()
        assert_whole(served.decisions(), markets=1, periods=10, seats=2)
        assert [call["status"] for call in served.calls()] == ["ok"] * 20
    assert len(fake.requests) == 20


@pytest.mark.slow
def test_ctrl_c_stores_the_replies_under_way(fake, tmp_path):
    fake.delay = 0.5
    with Served(tmp_path, live_study(tmp_path, models(fake.url), periods=50)) as served:
        wait_for(lambda: fake.in_flight == 6, "a period's calls")
        served.interrupt()
        assert len(served.calls()) == len(fake.requests)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_bill_stays_within_the_budget_through_kills(fake, tmp_path, seed):
    biller, settings = mix(seed)
    run = {"budget_usd": settings.pop("budget"), "concurrency": settings.pop("concurrency")}
    replications = min(settings.pop("replications"), 30)
    seats = models(fake.url, **PRICES, **settings)
    study = live_study(tmp_path, seats, replications=replications, run=run | {"call_timeout_seconds": 1.5})
    fake.respond, fake.keep = biller, False
    with Served(tmp_path, study) as served:
        for calls in (5, 25):
            wait_for(lambda n=calls: biller.calls >= n or "budget" in problems(served), "some calls")
            end([served.child("worker")])
        wait_for(lambda: "Raise budget_usd" in problems(served) and not fake.in_flight, "the budget")
        served.interrupt()
        counted = sum(call["cost_usd"] or 0 for call in served.calls())
    assert biller.bill <= min(counted + 1e-6, run["budget_usd"] * (1 if "token_limit" in settings else 1.05))


@pytest.mark.slow
def test_calls_that_a_killed_worker_had_sent_count_against_the_budget(fake, tmp_path):
    biller = Biller()

    async def bill_then_hang(request):
        await biller(request)
        return HANG

    fake.respond = bill_then_hang
    seats = models(fake.url, **PRICES, reasoning_effort="high", token_limit=4000)
    with Served(tmp_path, live_study(tmp_path, seats, run={"budget_usd": 0.2})) as served:
        wait_for(lambda: biller.calls == 4, "the first calls")
        end([served.child("worker")])
        wait_for(lambda: "Raise budget_usd" in problems(served), "the new worker to find the budget used")
        assert [(call["status"], call["cost_known"]) for call in served.calls()] == [("failed", False)] * 4
    assert biller.calls == 4
