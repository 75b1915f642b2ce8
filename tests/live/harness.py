"""`ltflab serve` on a free loopback port, as a user would start it, for tests and benchmarks.

with Served(folder, live_study(folder, people(1), models(fake.url, 5), periods=3)) as served:
    play(served)
    rows = served.decisions()
"""

import asyncio
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from ltflab.live.data_folder import DataFolder
from ltflab.live.export import write_results
from ltflab.live.resuming import runs_in
from ltflab.live.scripted import ScriptedPerson, last_price
from otree_project.database.stored import opened, runs
from otree_project.serving import count_seats
from tests.studies import calls_in, design, rows_in, write_study

PATIENCE = 120  # seconds; reached only when something is broken
PATH = {"PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]}


def live_study(folder, *seats, session=None, **settings):
    """A study file in `folder`. The intro is off unless `session` turns it on."""
    study = design(*seats, session={"intro": False} | (session or {}), **settings)
    return write_study(Path(folder) / "study.toml", study)


def free_port():
    """Above the ports that browsers refuse, and below those that a client may take during a restart."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 20  # each has ports of its own
    while True:
        port = 12_000 + 1000 * worker + int.from_bytes(os.urandom(2)) % 1000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def wait_for(condition, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return result


def http():
    session = requests.Session()
    session.trust_env = False
    return session


def end(processes):
    """kill -9, and wait until they are gone."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(is_alive, processes)), "killed processes to end")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def running(line, folder, **env):
    folder.mkdir(exist_ok=True)
    with (folder / "output.log").open("ab") as log:
        process = psutil.Popen(
            shlex.split(line), cwd=folder, env=os.environ | PATH | env, stdout=log, stderr=log
        )
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            end([process, *process.children(recursive=True)])
        process.wait()


def await_server(url, process=None):
    def answers():
        assert process is None or process.poll() is None, "The server has stopped"
        with suppress(requests.ConnectionError):
            return http().get(f"{url}/login").ok
        return False

    wait_for(answers, "the server")


class Site:
    """A running server, however it was started."""

    def __init__(self, url, data, database_url="", secrets=None):
        self.url, self.data = url, DataFolder(Path(data), database_url or "")
        self._secrets = secrets

    @property
    def secrets(self):
        return self._secrets or self.data.kept_secrets()

    @property
    def run(self):
        return runs_in(self.data)[-1]

    def ask(self, route, **arguments):
        key = {"otree-rest-key": self.secrets.get("OTREE_REST_KEY", "")}
        with http() as client:
            return client.post(f"{self.url}/ltflab/{route}", json=arguments, headers=key, timeout=PATIENCE)

    def state(self):
        """What the console shows."""
        self._name = getattr(self, "_name", None) or self.run.name
        response = self.ask("console", run_name=self._name)
        response.raise_for_status()
        return response.json()

    def market(self, index=0):
        return self.state()["markets"][index]

    def act(self, action, **arguments):
        """A click in the console."""
        arguments = {"click": os.urandom(8).hex()} | arguments
        return self.ask("intervene", run_name=self.run.name, action=action, **arguments)

    def intervene(self, action, seat=None, index=0):
        with self.stored() as run:
            name, period = run.markets[index].name, run.markets[index].period
        return self.act(action, market=name, seat=seat, period=period)

    @contextmanager
    def stored(self):
        """The run as the database holds it now."""
        with opened(self.data.database) as db:
            yield runs(db)[-1]

    def seat_of(self, link):
        """Where the person of this link was seated: `market` and `seat` as in decisions.csv, and `index`."""
        with self.stored() as run:
            seat = next(person.seat for person in run.people if person.name == link["person"])
            return seat and {
                "market": seat.market.name,
                "seat": str(seat.number),
                "index": seat.market.number - 1,
            }

    def wait_until_ended(self, seconds=PATIENCE):
        wait_for(
            lambda: all(each["ended"] for each in self.state()["markets"]), "the markets to end", seconds
        )

    def admin(self):
        """A logged-in HTTP session; `.token` is its CSRF token."""
        client = http()
        client.token = re.search(r'name="csrftoken" value="(\d+)"', client.get(f"{self.url}/login").text)[1]
        form = {
            "username": "admin",
            "password": self.secrets["OTREE_ADMIN_PASSWORD"],
            "csrftoken": client.token,
        }
        assert "/login" not in client.post(f"{self.url}/login", form).url
        client.headers["otree-rest-key"] = self.secrets["OTREE_REST_KEY"]
        return client

    def export(self):
        out = self.data.path.parent / "exported"
        with opened(self.data.database) as db:
            write_results(runs(db)[-1], out)
        return out

    def decisions(self):
        return rows_in(self.export())

    def calls(self):
        return calls_in(self.export())


class Served(Site):
    """Runs in `folder`. `command` stands for `ltflab`."""

    def __init__(
        self, folder, study=None, *, data="data", database_url=None, env=None, command=None, python_path=None
    ):
        self.folder, self.study, self.port = Path(folder), study, free_port()
        super().__init__(f"http://127.0.0.1:{self.port}", self.folder / data, database_url)
        self.env = os.environ | {"DATABASE_URL": database_url or ""} | (env or {})
        if python_path:  # a folder with a sitecustomize.py
            self.env["PYTHONPATH"] = os.pathsep.join(
                filter(None, [str(python_path), os.getenv("PYTHONPATH")])
            )
        self.command = command or [sys.executable, "-P", "-m", "ltflab"]
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()

    def arguments(self):
        study = [str(self.study)] if self.study else []
        return [*self.command, "serve", *study, "--data", self.data.path.name, "--port", str(self.port)]

    def start(self, wait=True):
        (self.data.path / "links.csv").unlink(missing_ok=True)
        with (self.folder / "serve.log").open("wb") as log:
            self.process = psutil.Popen(
                self.arguments(),
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if wait:
            wait_for(
                lambda: (self.data.path / "links.csv").exists() or self.process.poll() is not None, "serve"
            )
            assert self.process.poll() is None, self.output + self.log("server")
            links = rows_in(self.data.path, "links.csv")
            seats = count_seats(self.run.study, "human")
            self.links, self.spare_links = links[:seats], links[seats:]  # `links` fills every market
        return self

    @property
    def output(self):
        return (self.folder / "serve.log").read_text(encoding="utf-8")

    def log(self, name):
        path = self.data.path / f"{name}.log"
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def child(self, module):
        """The process of ltflab.live.web or ltflab.live.worker."""

        def find():
            for process in self.process.children():
                with suppress(psutil.Error):
                    if f"ltflab.live.{module}" in process.cmdline():
                        return process
            return None

        return wait_for(find, f"the {module} process")

    def kill(self):
        """kill -9 of everything."""
        if self.process and self.process.poll() is None:
            self.process.suspend()  # so that it starts no child between the listing and the kill
            end([self.process, *self.process.children(recursive=True)])
            self.process.wait()

    def interrupt(self):
        """Ctrl-C. Returns the exit code."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE)


def complete(coroutine, seconds=PATIENCE):
    return asyncio.run(asyncio.wait_for(coroutine, seconds))


async def take_part(link, decide=last_price):
    async with ScriptedPerson(link, decide) as person:
        await person.play()
    return person


def play(served, decide=last_price, seconds=PATIENCE):
    """Every person plays to the payment page. `decide(page)` is async and returns the text to type."""

    async def everybody():
        return await asyncio.gather(*(take_part(link["url"], decide) for link in served.links))

    persons = complete(everybody(), seconds)
    served.wait_until_ended(seconds)
    return persons
