"""kill -9 at random moments loses nothing, doubles nothing and buys no journaled reply again."""

import asyncio
import json
import random
import time
from contextlib import suppress

import pytest
import requests

from ltflab.headless.replay import replay
from tests.live.facts import assert_accepted_forecasts_stand, assert_whole
from tests.live.harness import PATIENCE, Served, complete, end, live_study, play, take_part, wait_for
from tests.studies import models, people


def periods_played(served):
    with suppress(requests.RequestException):
        return sum(len(market["prices"]) for market in served.state()["markets"])
    return 0


@pytest.mark.parametrize("kills", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_a_mixed_session_survives_being_killed(fake, tmp_path, database_url, kills):
    luck, periods, journaled = random.Random(kills), 4 * kills, []
    victims = luck.sample((["web", "worker", "everything"] * kills)[:kills], kills)
    # Every reply is new, so a forecast that was bought twice could not pass for the first.
    fake.delay = 0.1
    fake.respond = lambda _: json.dumps({"reasoning": "", "predictedValue": random.uniform(50, 70)})
    study = live_study(
        tmp_path, people(3), models(fake.url, 3), kind=["positive", "negative"], periods=periods
    )

    async def decide(page):
        while page.period > 4 * (len(journaled) + 1) or (page.period == periods and len(journaled) < kills):
            await asyncio.sleep(0.02)  # the session must outlast the kills
        await asyncio.sleep(random.uniform(0, 0.15))
        return f"{random.uniform(50, 70):.2f}"

    def kill_now_and_then():
        for number, victim in enumerate(victims):
            if luck.random() < 0.8:  # otherwise the blow falls during the last one's restart
                wait_for(lambda least=2 * (4 * number + 1): periods_played(served) >= least, "the markets")
            time.sleep(luck.uniform(0, 0.4))
            served.kill() if victim == "everything" else end([served.child(victim)])
            journaled.append(({call["request"]["seed"] for call in served.calls()}, len(fake.requests)))
            if victim == "everything":
                served.start(wait=False)

    async def session():
        everybody = (take_part(link["url"], decide) for link in served.links)
        return await asyncio.gather(asyncio.to_thread(kill_now_and_then), *everybody)

    with Served(tmp_path, study, database_url=database_url) as served:
        _, *persons = complete(session(), PATIENCE + 15 * kills)
        rows, calls = served.decisions(), served.calls()
        assert "Every row" in replay(served.export())
    assert_whole(rows, markets=2, periods=periods)
    assert_accepted_forecasts_stand(rows, served, persons)
    assert not any(person.server_errors for person in persons)
    assert len(calls) == 6 * periods
    for seeds, sent_until_then in journaled:
        assert not seeds & {request["seed"] for request in fake.requests[sent_until_then:]}
    assert len(fake.requests) <= len(calls) + 6 * kills


@pytest.mark.slow
def test_a_restart_of_postgresql_is_survived(postgres, fake, tmp_path):
    restarted = []

    async def decide(page):
        if page.period == 3 and not restarted:
            restarted.append(await asyncio.to_thread(lambda: (postgres.stop(), postgres.start())))
        return "55"

    study = live_study(tmp_path, people(1), models(fake.url, 5), periods=6)
    with Served(tmp_path, study, database_url=postgres.new_database()) as served:
        persons = play(served, decide)
        rows = served.decisions()
    assert restarted
    assert_whole(rows, markets=1, periods=6)
    assert_accepted_forecasts_stand(rows, served, persons)
    assert len(fake.requests) == 30
