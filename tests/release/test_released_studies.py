"""A published run stays repeatable: the studies of the first release give the same markets and requests.

The hashes in tests/samples/studies-1 were taken at commit f68f2b9. They must never be taken again.
"""

import hashlib
import json
import re
import shutil
import zlib
from pathlib import Path

import pytest

import ltflab
from llm_bots.seat.prompt import Prompt
from ltf_market.study.reading import load_study
from ltf_market.view import views_of
from tests.studies import rows_in

STUDIES = Path(__file__).parents[1] / "samples/studies-1"
FROZEN = json.loads((STUDIES / "hashes.json").read_text())
HEADLESS = [path.stem for path in sorted(STUDIES.glob("*.toml")) if path.stem != "mixed-lab"]


def digest(items):
    return hashlib.sha256("\n".join(sorted(map(json.dumps, items))).encode()).hexdigest()


def reply(request):
    """One reply in twenty is out of range, so that the requests of second attempts are covered."""
    number = zlib.crc32(json.dumps([request["messages"], request.get("seed")]).encode())
    return json.dumps(
        {"reasoning": "Why not.", "predictedValue": 40 + number % 3001 / 100 if number % 20 else -1}
    )


def hashes(name, fake, folder):
    shutil.copy(STUDIES / "personas.txt", folder)
    text = re.sub(
        r"^(base_url|api_key_env|concurrency) =.*\n", "", (STUDIES / f"{name}.toml").read_text(), flags=re.M
    )
    text = re.sub(r'^kind = "llm"', f'kind = "llm"\nbase_url = "{fake.url}"', text, flags=re.M)
    (folder / "study.toml").write_text(
        text.replace('{ kind = "llm"', f'{{ base_url = "{fake.url}", kind = "llm"')
    )
    fake.respond = reply
    ltflab.simulate(folder / "study.toml", folder / "out", yes=True)
    rows = rows_in(folder / "out")

    def columns(*names):
        return digest(
            [row[name] for name in ("treatment_key", "replication", "period", *names)] for row in rows
        )

    return {
        "keys": columns(),
        "shocks": columns("shock"),
        "forecasts": columns("seat", "forecast", "price", "points", "fundamental", "target_period"),
        "requests": digest(fake.requests),
    }


def lab_hashes():
    plans = load_study(STUDIES / "mixed-lab.toml").plans()
    requests = [
        Prompt(plan, seat).request(
            views_of(plan.outline, {"price": [50.0, 51.5]}, [[49.0, None]], 3), {1: "{}"}, 5
        )
        for plan in plans
        for seat in plan.seats
        if seat.kind == "llm"
    ]
    return {
        "markets": digest([plan.key, plan.shocks["price"]] for plan in plans),
        "requests": digest(requests),
    }


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=pytest.mark.slow) if n in ("paper-grid", "personas") else n for n in HEADLESS],
)
def test_keys_shocks_forecasts_and_requests(name, fake, tmp_path):
    assert hashes(name, fake, tmp_path) == FROZEN[name]


def test_the_lab_day():
    assert lab_hashes() == FROZEN["mixed-lab"]
