"""What `check` says of its own calls."""

from tests.billing import PRICES, Biller
from tests.live.harness import live_study
from tests.studies import models, people, run


def test_check_counts_its_calls_beforehand_and_stops_on_the_budget(fake, tmp_path):
    fake.respond = Biller(more_thinking=4000)
    seats = people(1), models(fake.url, 3, **PRICES, token_limit=5000)
    result = run("check", live_study(tmp_path, *seats, run={"budget_usd": 0.1}), timeout=120)
    assert "makes 8 real calls to try the models, and a rehearsal of 9 model calls" in result.stdout
    assert (result.returncode, "own calls have reached budget_usd" in result.stderr) == (1, True)
    assert 0 < fake.respond.bill <= 0.1
