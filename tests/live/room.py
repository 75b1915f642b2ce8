"""A session whose time stands still, and people who act one request at a time. Nothing depends on luck.

with Room(folder, study) as room:
    ann, bob = room.people(2, until="Forecast")
    bob.connected = False
    room.wait(30)
"""

import re
import sys
from contextlib import ExitStack

from yarl import URL

from ltflab.live.links import links, shared_link
from ltflab.live.scripted import WAIT_PAGES, Page
from tests.live.harness import Site, await_server, free_port, http, running
from tests.studies import rows_in

SECRETS = dict.fromkeys(("OTREE_ADMIN_PASSWORD", "OTREE_REST_KEY", "OTREE_SECRET_KEY"), "a-long-test-secret")
LINKS = {
    f"{way}_url": f"https://example.org/done?cc={way.upper()}"
    for way in ("completion", "no_consent", "released", "dropped", "too_late")
}


def links_on(person):
    return [key for key, url in LINKS.items() if url in person.page.text]


class Visitor:
    """One browser."""

    def __init__(self, room, link):
        self.room, self.link, self.http = room, link, http()
        self.connected, self.sent, self.page = True, {}, None  # `sent` has the forecasts by period
        self.load(link)

    def load(self, url=None, form=None):
        """By default, the page that the person is now on. A failed request leaves the page as it was."""
        response = self.http.request("GET" if form is None else "POST", url or self.page.url, data=form)
        self.status = response.status_code
        if self.status < 500:
            self.page = Page(URL(response.url), response.text)
        return self.page

    def submit(self, **form):
        return self.load(form=form)

    def forecast(self, number):
        self.sent.setdefault(self.page.period, []).append(number)
        return self.submit(period=self.page.period, **dict.fromkeys(self.page.fields, f"{number:.2f}"))

    def step(self, number=55.0):
        """What the page asks for. On a wait page, a look at whether it is over."""
        if self.page.name in WAIT_PAGES or self.page.is_last:
            return self.load()
        if self.page.name == "Forecast":
            return self.forecast(number)
        if self.page.name == "Quiz":
            return self._answer_quiz()
        return self.submit(consent="yes")

    def go(self, until=None):
        """On to that page, or to the first where the person must wait or forecast."""
        self.load()
        while not (self.page.name in (until, "Forecast", *WAIT_PAGES) or self.page.is_last):
            self.step()
        return self.page

    def _answer_quiz(self):
        tries = dict.fromkeys(re.findall(r'type="radio" name="(\w+)"', self.page.text), 0)
        while self.submit(**tries).name == "Quiz" and self.status < 500:
            for wrong in re.findall(r'data-question="(\w+)"', self.page.text):
                tries[wrong] += 1
        return self.page

    @property
    def outcome(self):
        return self.page.attribute("data-outcome")


class Room(Site):
    def __init__(self, folder, study, database_url=None):
        self.folder, self.study, self.port = folder, study, free_port()
        super().__init__(f"http://127.0.0.1:{self.port}", folder / "data", database_url, SECRETS)
        self.visitors, self.seconds, self._server = [], 0.0, ExitStack()

    def __enter__(self):
        self.restart()
        self._run = super().run
        self.link = shared_link(self.run, self.url)
        self.links = [link.url for link in links(self.data, self.run, self.url)]
        return self

    def __exit__(self, failure, *_):
        self._server.close()
        log = (self.folder / "output.log").read_text(encoding="utf-8")
        print(log[-4000:])
        assert failure or "disk" in log or "Traceback" not in log

    @property
    def run(self):
        return self._run

    def restart(self):
        """kill -9, and start again."""
        self._server.close()
        env = SECRETS | {"LTFLAB_STUDY": str(self.study), "DATABASE_URL": self.data.database_url}
        env |= {"PORT": str(self.port), "LTFLAB_HOST": "127.0.0.1", "PUPPET_SECONDS": str(self.seconds)}
        env["PYTHONPATH"] = str(__file__).removesuffix("room.py") + "../.."
        self.process = self._server.enter_context(
            running(f"{sys.executable} -P -m tests.live.puppet", self.folder, **env)
        )
        try:
            await_server(self.url, self.process)
        except BaseException:
            self._server.close()
            print((self.folder / "output.log").read_text(encoding="utf-8"))
            raise

    def visit(self, link=None, label=None):
        self.visitors.append(Visitor(self, (link or self.link) + f"?participant_label={label}" * bool(label)))
        return self.visitors[-1]

    def people(self, count, until=None):
        """Each comes by the link for everybody, and all go as far as they can."""
        people = [self.visit() for _ in range(count)]
        for person in people * 3:
            person.go(until)
        return people

    def wait(self, seconds, step=1.0):
        codes = [each.page.code for each in self.visitors if each.connected and each.page.code]
        steps = [step] * round(seconds / step)
        self.seconds += sum(steps)
        self.ask("socket/wait", steps=steps, connected=codes).raise_for_status()

    def play_bots(self):
        return self.ask("socket/bots")

    def fail_write(self, after):
        return self.ask("socket/fail_write", after=after).json()

    def statements(self):
        return self.ask("socket/statements").json()

    def play_out(self, people):
        """Until each of them is on an end page."""
        for _ in range(200):
            self.play_bots()
            if all(person.page.is_last for person in people):
                return
            for person in people:
                person.go()
                person.step()
        raise AssertionError(f"Stuck on {[person.page.name for person in people]}")

    def place_of(self, person):
        """`market`, `seat` and `index`, as from `seat_of`, and the person's `number`."""
        with self.stored() as run:
            own = next(each for each in run.people if each.code == person.page.code)
            return {"number": own.number} | (self.seat_of({"person": own.name}) or {})

    def act_on(self, person, action):
        place = self.place_of(person)
        if action in ("skip", "hand_over", "dismiss"):
            return self.intervene(action, int(place["seat"]), place["index"])
        return self.act(action, person=place["number"])

    def table(self, name):
        return rows_in(self.export(), name)

    def paid(self):
        """The rows of payments.csv by participant code."""
        return {row["participant_code"]: row for row in self.table("payments.csv")}
