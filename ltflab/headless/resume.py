"""Taking a results folder up where it stopped."""

import sys
from collections import Counter

from llm_bots.journal.calls import JOURNAL
from ltf_market.errors import LtflabError
from ltf_market.record.decisions import DECISIONS, market_id, read_decisions
from ltf_market.study.model import Plan
from ltflab.headless.playing import Played, needs_journal, recall, recallers
from ltflab.headless.results_folder import Folder, free_path, refuse_changes


def resumed_markets(folder: Folder) -> list[Played]:
    """The study's journaled markets, each as far as the journal takes it."""
    journal, is_written = folder.journal, (folder.path / DECISIONS).exists()
    earlier = folder.earlier.study.plans() if folder.earlier else []
    plans = {market_id(folder.session, plan): plan for plan in folder.study.plans() if needs_journal(plan)}
    written: Counter[str] = Counter()  # each market's last period with a forecast
    for row in read_decisions(folder.path) if is_written and any(map(needs_journal, earlier)) else ():
        if row["forecast"] and row["period"].isdecimal():
            written[row["market"]] = int(row["period"])

    def has_data(plan: Plan) -> bool:
        if not needs_journal(plan):
            return is_written
        name = market_id(folder.session, plan)
        calls = [journal.earlier(name, number + 1) for number in range(len(plan.seats))]
        if name in plans:
            return any(calls) or name in written
        # A market in which no forecast has counted may be dropped, so that a wrong setting can be put right.
        return name in written or any(call.period > 1 and call.forecasts for each in calls for call in each)

    refuse_changes(folder, list(filter(has_data, earlier)))
    markets = {
        name: recall(plan, recallers(plan, name, journal.earlier, strict=not journal.has_gaps))
        for name, plan in plans.items()
    }
    _refuse_lost_journal(
        folder, [written[name] - len(market.settlements) for name, market in markets.items()]
    )
    return list(markets.values())


def keep_what_damage_would_cost(folder: Folder) -> None:
    """A market goes on from its damaged line, and may take another course than the one in the table."""
    if folder.journal.damaged and (folder.path / DECISIONS).exists():
        kept = (folder.path / DECISIONS).rename(free_path(folder.path / "decisions.before-repair.csv"))
        print(f"The table from before the journal's repair is kept as {kept}.", file=sys.stderr)


def _refuse_lost_journal(folder: Folder, periods_lost: list[int]) -> None:
    """A damaged line sets one market back, and a torn last line by one period. More means lost lines."""
    unexplained = sorted(lost for lost in periods_lost if lost > 0)[: -folder.journal.holes or None]
    if sum(unexplained) > 1:
        raise LtflabError(
            f"{folder.path / DECISIONS} holds forecasts that {JOURNAL} has lost. Restore the journal from a "
            f"backup, or move {DECISIONS} elsewhere to pay for those calls again."
        )
