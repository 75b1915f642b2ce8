"""What the projector page shows: each market's outcome and, once it has ended, the rules of its seats.

The rules are estimated in a process of their own, since the server must keep answering and the analysis is no
part of this project.
"""

import asyncio
import json
import subprocess
import sys
from typing import Any

from otree_project.console.charts import charts
from otree_project.database import history, results, stored
from otree_project.database.tables import LiveMarket
from otree_project.market.signals import database, transaction

ESTIMATOR = [sys.executable, "-P", "-m", "ltflab.live.estimating"]
ESTIMATOR_SECONDS = 120

_rules: dict[str, dict[str, Any] | None] = {}  # by the name of an ended market; None while it is estimated
_estimating: set[asyncio.Task[None]] = set()


async def slides(run_name: str, running: bool = False) -> dict[str, Any]:
    """A market that is running is left out altogether unless `running` asks for it."""
    async with transaction():
        run = stored.run_named(database(), run_name)
        started = [market for market in run.markets if market.period]
        if new := [market for market in started if market.ended and market.name not in _rules]:
            _start_estimating([market.name for market in new], "".join(results.decisions(new)))
        shown = [_slide(market) for market in started if market.ended or running]
        return {"markets": shown}


def _slide(market: LiveMarket) -> dict[str, Any]:
    return {
        "number": market.number,
        "treatment": market.plan.treatment.label,
        "ended": market.ended,
        "charts": charts(market.plan, history.settlements(market)),
        "estimates": _rules.get(market.name),
    }


def _start_estimating(markets: list[str], decisions: str) -> None:
    async def estimate() -> None:
        found = await asyncio.to_thread(_estimated, decisions)
        _rules.update(
            {name: {"rules": found["rules"].get(name, []), "problem": found["problem"]} for name in markets}
        )

    _rules.update(dict.fromkeys(markets))
    _estimating.add(task := asyncio.create_task(estimate()))
    task.add_done_callback(_estimating.discard)


def _estimated(decisions: str) -> dict[str, Any]:
    try:
        done = subprocess.run(
            ESTIMATOR,
            input=decisions.encode(),
            stdout=subprocess.PIPE,
            timeout=ESTIMATOR_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        return {"rules": {}, "problem": "The estimation failed. The server's log has the cause."}
    return json.loads(done.stdout)
