import asyncio
import random

import pytest

from tests.live.facts import assert_accepted_forecasts_stand, assert_whole
from tests.live.harness import Served, live_study, play
from tests.live.room import Room
from tests.studies import models, people


def test_a_page_makes_as_many_queries_late_as_early(tmp_path, database_url):
    def statements(request):
        room.statements()
        request()
        # oTree saves its page times in batches, whenever enough have come together.
        return [each for each in room.statements() if "otree_pagetimebatch" not in each]

    with Room(tmp_path, live_study(tmp_path, people(2), periods=51), database_url) as room:
        early, late = room.people(2)
        made = {
            period: [statements(each) for each in (early.load, early.step, late.step)]
            for period in range(1, 51)
        }
        assert late.page.period == 51
    assert [len(each) for each in made[50]] == [len(each) for each in made[2]]
    assert all(each.startswith("SELECT") for visit, *_ in made.values() for each in visit)


@pytest.mark.slow
def test_three_hundred_seats_finish(fake, tmp_path, database_url):
    async def decide(page):
        await asyncio.sleep(random.uniform(0, 2))
        return f"{random.uniform(50, 70):.2f}"

    seats = people(4), models(fake.url, 2)
    study = live_study(
        tmp_path, *seats, kind=["positive", "negative"], replications=25, periods=20, session={"intro": True}
    )
    with Served(tmp_path, study, database_url=database_url) as served:
        persons, rows = play(served, decide, seconds=1800), served.decisions()
        assert "Traceback" not in served.log("server") + served.log("worker")
    assert not any(person.server_errors for person in persons)
    assert_whole(rows, markets=50, periods=20)
    assert_accepted_forecasts_stand(rows, served, persons)
