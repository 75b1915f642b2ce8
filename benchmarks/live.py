"""serve, export and check, with scripted people, beside a bare oTree app."""

import asyncio
import random
import re
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import psutil
from yarl import URL

from benchmarks.headless import timed
from benchmarks.measure import Row, fake_model, ltflab, scratch
from ltflab.live.scripted import ScriptedPerson
from tests.fake_server import HANG, FakeServer, error
from tests.live.harness import Served, await_server, free_port, http, live_study, running, wait_for
from tests.live.postgres import Cluster, find_binaries
from tests.studies import models, people, rules

BARE = "bare oTree app"

Thinking = tuple[float, float]  # the shortest and the longest, in seconds
Moments = list[tuple[float, float]]


class BarePerson(ScriptedPerson):
    async def _wait(self) -> None:
        """As oTree's own wait page does: a socket for each wait."""
        path = re.search(r'makeReconnectingWebSocket\("([^"]+)"', self.page.text)[1]
        async with self._http.ws_connect(self.page.url.join(URL(path))) as socket:
            await socket.receive()
        await self.load(self.page.url)


class Bare(NamedTuple):
    server: psutil.Process
    links: list[str]  # in the order of the markets
    start_seconds: float
    size: int  # of a market


@contextmanager
def bare_app(folder: Path, seats: int, size: int = 6, database_url: str = "") -> Iterator[Bare]:
    project, port = shutil.copytree(Path(__file__).with_name("bare_otree"), folder / "bare"), free_port()
    url, settings = f"http://127.0.0.1:{port}", {"DATABASE_URL": database_url} if database_url else {}
    settings |= {"OTREE_PRODUCTION": "1", "MARKET_SIZE": str(size)}
    start = time.perf_counter()
    with running(f"otree prodserver 127.0.0.1:{port}", project, **settings) as server:
        await_server(url)
        made = http().post(
            f"{url}/api/sessions", json={"session_config_name": "bare", "num_participants": seats}
        )
        listed = http().get(f"{url}/api/sessions/{made.json()['code']}", json={}).json()["participants"]
        links = [f"{url}/InitializeParticipant/{each['code']}" for each in listed]
        yield Bare(server, links, time.perf_counter() - start, size)


async def moments(person: ScriptedPerson, number: int, periods: int, thinking: Thinking) -> Moments:
    """For each period, when the person sent their forecast and when they had the next page."""
    luck, found = random.Random(number), []
    async with person:
        await person.play("Forecast")
        for _ in range(periods):
            await asyncio.sleep(luck.uniform(*thinking))
            sent = time.perf_counter()
            await person.forecast({"forecast": f"{luck.uniform(50, 70):.2f}"})
            await person.play("Forecast")
            found.append((sent, time.perf_counter()))
    assert not person.server_errors
    return found


def waits_in(markets: Iterable[object], played: list[Moments]) -> list[float]:
    """For each market and period, the seconds from its last forecast until everybody has the price."""
    by_market = defaultdict(list)
    for market, each in zip(markets, played, strict=True):
        by_market[market].append(each)
    periods = (period for people in by_market.values() for period in zip(*people, strict=True))
    return [max(seen for _, seen in period) - max(sent for sent, _ in period) for period in periods]


async def our_waits(
    served: Served, links: list[dict[str, str]], periods: int, thinking: Thinking
) -> list[float]:
    persons = [ScriptedPerson(link["url"]) for link in links]
    played = await asyncio.gather(*(moments(each, n, periods, thinking) for n, each in enumerate(persons)))
    market_of = {person["name"]: person["market"] for person in served.state()["people"]}
    return waits_in((market_of[link["person"]] for link in links), played)


async def bare_waits(bare: Bare, periods: int, thinking: Thinking) -> list[float]:
    persons = [BarePerson(link) for link in bare.links]
    played = await asyncio.gather(*(moments(each, n, periods, thinking) for n, each in enumerate(persons)))
    return waits_in((number // bare.size for number in range(len(persons))), played)


def p95_ms(seconds: list[float]) -> float:
    return 1000 * statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def resident_mb(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))


def bot_period() -> Iterator[Row]:
    for markets in (1, 10):
        with scratch() as folder, fake_model(0.5) as url:
            study = live_study(folder, models(url), periods=22, replications=markets)
            with Served(folder, study) as served:
                time.sleep(10)  # asking the console all the time would slow the server
                served.wait_until_ended()
                sent = {call["period"]: datetime.fromisoformat(call["time"]) for call in served.calls()}
                period, memory = (sent[22] - sent[2]).total_seconds() / 20, resident_mb(served.process)
            yield Row(
                f"`serve`, period of {6 * markets} models, delay 0.5 s", period, "s", 0.5, "the delay", memory
            )


def _cpu_ms(server: psutil.Process, playing: Coroutine[None, None, object]) -> float:
    before = cpu_seconds(server)
    asyncio.run(playing)
    return 1000 * (cpu_seconds(server) - before)


def server_load() -> Iterator[Row]:
    for seats in (6, 60):
        with scratch() as folder:
            start, forecasts = time.perf_counter(), 49 * seats
            with Served(folder, live_study(folder, people(6), replications=seats // 6)) as served:
                ready = time.perf_counter() - start
                ours = _cpu_ms(served.process, our_waits(served, served.links, 49, (0, 0))) / forecasts
                memory = resident_mb(served.process)
                with served.admin() as admin:
                    stall = admin.get(f"{served.url}/session_data/{served.run.session_code}").elapsed
            with bare_app(folder, seats) as bare:
                theirs = _cpu_ms(bare.server, bare_waits(bare, 49, (0, 0))) / forecasts
            yield Row(f"`serve`, start with {seats} seats", ready, "s", bare.start_seconds, BARE)
            yield Row(f"`serve`, CPU for a forecast, {seats} people", ours, "ms", theirs, BARE, memory)
            yield Row(f"`serve`, pause while oTree's Data tab loads, {seats} seats", stall.total_seconds())
            yield timed(
                f"`export`, {seats} seats",
                ltflab("export", "--data", folder / "data", "--out", folder / "out"),
            )


def experimenter() -> Iterator[Row]:
    for markets in (4, 40):
        with (
            scratch() as folder,
            Served(folder, live_study(folder, rules(noise_sd=0.4), replications=markets)) as served,
        ):
            served.wait_until_ended(600)
            name = served.run.name
            refreshes = [served.ask("console", run_name=name).elapsed.total_seconds() for _ in range(11)]
            start = time.perf_counter()
            while not all(
                each["estimates"] for each in served.ask("projector", run_name=name).json()["markets"]
            ):
                time.sleep(0.2)
            estimated = time.perf_counter() - start
        yield Row(f"Console, one refresh, {markets} markets", 1000 * statistics.median(refreshes), "ms")
        yield Row(f"Projector, until the rules of {markets} markets show", estimated)


def _lab_day(name: str, ours_url: str, bare_url: str) -> Row:
    async def later() -> list[float]:
        await asyncio.sleep(0.5)  # equal thinking times would make the two servers work at the same moments
        return await bare_waits(bare, 10, (1, 20))

    async def both() -> list[list[float]]:
        return await asyncio.gather(our_waits(served, served.links, 10, (1, 20)), later())

    with (
        scratch() as folder,
        Served(folder, live_study(folder, people(6), replications=10), database_url=ours_url) as served,
        bare_app(folder, 60, database_url=bare_url) as bare,
    ):
        ours, theirs = map(p95_ms, asyncio.run(both()))
        what = f"`serve`, p95 wait for the price, 60 people, {name}"
        return Row(what, ours, "ms", theirs, BARE, resident_mb(served.process))


def large_market() -> Iterator[Row]:
    """One server after the other: each is busy for seconds when a period ends."""
    for name, new_database in _databases():
        with scratch() as folder:
            with Served(folder, live_study(folder, people(100)), database_url=new_database()) as served:
                ours = p95_ms(asyncio.run(our_waits(served, served.links, 6, (0, 3))))
                memory = resident_mb(served.process)
            with bare_app(folder, 100, 100, new_database()) as bare:
                theirs = p95_ms(asyncio.run(bare_waits(bare, 6, (0, 3))))
        yield Row(
            f"`serve`, p95 wait for the price, one market of 100, {name}", ours, "ms", theirs, BARE, memory
        )


def _databases() -> Iterator[tuple[str, Callable[[], str]]]:
    """Each kind's name, and a function that gives the DATABASE_URL of a new one."""
    yield "SQLite", str
    if binaries := find_binaries():
        with Cluster(binaries) as cluster:
            yield "PostgreSQL", cluster.new_database


def lab_day() -> Iterator[Row]:
    for database, new_database in _databases():
        yield _lab_day(database, new_database(), new_database())


def outage() -> Iterator[Row]:
    medians = {}
    for name, response in {
        "well": lambda _: None,
        "hangs": lambda _: HANG,
        "gives 503": lambda _: error(503),
    }.items():
        with scratch() as folder, FakeServer(respond=response) as fake:
            mixes = {"people": [people(6)], "models": [models(fake.url)]}
            study = live_study(folder, treatments=[{"name": mix, "seats": mixes[mix]} for mix in mixes])
            with Served(folder, study) as served:
                if name == "well":
                    wait_for(lambda: served.market(1)["ended"], "the models' market to end")
                medians[name] = 1000 * statistics.median(
                    asyncio.run(our_waits(served, served.links, 30, (0, 0.4)))
                )
    for name in ("hangs", "gives 503"):
        what = f"`serve`, median wait while another market's model {name}"
        yield Row(what, medians[name], "ms", medians["well"], "no outage")


def check() -> Iterator[Row]:
    for name, memories in (("1 treatment", [1]), ("10 treatments", list(range(10)))):
        with scratch() as folder, fake_model(0.5) as url:
            study = live_study(folder, people(3), models(url, 3, memory=memories), session={"intro": True})
            yield timed(f"`check`, {name}, model delay 0.5 s", ltflab("check", study), 2, "4 delays")


BENCHMARKS = {
    each.__name__: each
    for each in (bot_period, server_load, lab_day, large_market, experimenter, outage, check)
}
