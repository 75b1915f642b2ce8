"""Live and headless are the same market."""

import json
import random

import pytest

import ltflab
from ltf_analysis.reading.load import read
from ltflab.headless.replay import replay
from ltflab.starting import write_example
from tests.live.facts import LAWS, assert_whole
from tests.live.harness import Served, live_study, play
from tests.live.room import Room
from tests.studies import comparable, design, models, people, rows_in, rules, write_study

KINDS = ["positive", "negative", "bubble", "cobweb", "new_keynesian"]


def plausible_reply(request):
    """Within the range of every economy's variables."""
    keys, draw = (
        request["response_format"]["json_schema"]["schema"]["properties"],
        random.Random(request["seed"]),
    )
    return json.dumps({key: round(draw.uniform(3, 9), 2) for key in keys} | {"reasoning": "A guess."})


def test_each_economy_gives_the_same_tables_live_and_headless(fake, tmp_path, database_url):
    fake.respond = plausible_reply
    for example in ("two-horizons", "private-news"):
        write_example(example, tmp_path / f"{example}.toml")
    kinds = [*KINDS, *(path.name for path in sorted(tmp_path.glob("*.py")))]
    study = live_study(tmp_path, models(fake.url, 2), rules(count=2, noise_sd=0.4), kind=kinds, periods=6)
    ltflab.simulate(study, headless := tmp_path / "headless")
    bought = len(fake.requests)
    with Served(tmp_path, study, database_url=database_url) as served:
        served.wait_until_ended()
        live = served.export()
    assert served.links == served.spare_links == []
    assert comparable(live) == comparable(headless)
    assert {row["status"] for row in rows_in(live)} == {"ok"}
    assert "Every row" in replay(live, trust_code=True)
    assert sorted(map(str, fake.requests[:bought])) == sorted(map(str, fake.requests[bought:]))
    assert len({row["market_kind"] for row in rows_in(live)}) == len(KINDS) + 2
    series = [[[*row.values()][1:] for row in rows_in(each, "series.csv")] for each in (live, headless)]
    assert series[0] == series[1] != []
    assert_whole([row for row in rows_in(live) if row["market_kind"] in LAWS], markets=3, periods=6, seats=4)


def test_otrees_own_export_of_the_market_holds_the_decisions_and_can_be_analysed(tmp_path):
    study = live_study(tmp_path, people(2), rules(count=1), kind="bubble", periods=4, disclosure="possible")
    with Room(tmp_path, study) as room:
        ann, bob = room.people(2)
        ann.forecast(61)
        room.act_on(ann, "hand_over").raise_for_status()
        room.play_out([bob])
        with room.admin() as admin:
            exported = admin.get(f"{room.url}/api/export_app?app=market&format=csv")
        (tmp_path / "market.csv").write_bytes(exported.content)
        rows = room.decisions()
    played = [row for row in rows_in(tmp_path, "market.csv") if row["player.status"]]
    played.sort(key=lambda row: (row["subsession.round_number"], row["player.seat"]))
    for own, copy in zip(rows, played, strict=True):
        shared = {name.partition(".")[2]: copy[name] for name in copy if name.partition(".")[2] in own}
        assert shared == {name: own[name] for name in shared}
        assert len(shared) == 20
    table = read([tmp_path / "market.csv"]).decisions
    assert sorted(table["forecast"]) == sorted(float(row["forecast"]) for row in rows)


@pytest.mark.parametrize("kind", [pytest.param("negative", marks=pytest.mark.slow), "bubble"])
def test_a_persons_forecasts_give_the_prices_and_points_of_a_headless_run(fake, tmp_path, kind):
    seen = {}

    async def decide(page):
        seen[page.period] = page.prices
        return f"{40 + page.period * 1.37:.2f}"

    settings = {"kind": kind, "periods": 10, "market": {"shock_sd": 0.5, "shocks": "shared"}}
    with Served(tmp_path, live_study(tmp_path, people(1), models(fake.url, 5), **settings)) as served:
        play(served, decide)
        live = served.decisions()
    given = {(int(row["seat"]), int(row["period"])): float(row["forecast"]) for row in live}
    functions = {f"seat{n}": lambda view, n=n: given[n, view.period] for n in range(1, 7)}
    study = design(*(rules("custom", 1, forecaster=name) for name in functions), **settings)
    ltflab.simulate(write_study(tmp_path / "again.toml", study), tmp_path / "again", forecasters=functions)

    def outcomes(rows):
        return [(row["forecast"], row["target_period"], row["price"], row["points"]) for row in rows]

    assert outcomes(live) == outcomes(rows_in(tmp_path / "again"))
    prices = [float(row["price"]) for row in live if row["seat"] == "1"]
    assert seen == {period: prices[: period - 1] for period in range(1, 11)}


@pytest.mark.parametrize("size", [pytest.param(2, marks=pytest.mark.slow), 120])
def test_a_linear_market_with_shifts_runs_at_any_size(tmp_path, size):
    market = {"slope": -0.5, "fundamental": 30, "shifts": {"3": 45}, "shock_sd": 0}
    seats = people(1), rules("naive", size - 1)
    with Served(tmp_path, live_study(tmp_path, *seats, kind="linear", market=market, periods=4)) as served:
        play(served)
        rows = served.decisions()
    for period, fundamental in {1: 30, 2: 30, 3: 45, 4: 45}.items():
        given = [row for row in rows if row["period"] == str(period)]
        mean = sum(float(row["forecast"]) for row in given) / size
        assert float(given[0]["price"]) == pytest.approx(fundamental - (mean - fundamental) / 2, abs=0.00501)
