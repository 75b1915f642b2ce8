"""Saying what a run will cost, and asking first if that is much."""

import sys

from llm_bots.provider.cost import Estimate
from ltf_market.errors import LtflabError
from ltf_market.study.model import RunSettings

ASK_ABOVE_USD = 1.0


def confirm_cost(estimate: Estimate, run: RunSettings, yes: bool) -> None:
    if not estimate.calls:
        return
    budget = "" if run.budget_usd is None else f" The budget is ${run.budget_usd:g}."
    print(f"To do: {estimate.under(run)}{budget}", file=sys.stderr)
    if yes or budget or (estimate.usd <= ASK_ABOVE_USD and estimate.unknown_are_local):
        return
    try:
        agreed = input("Go on? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError, OSError, NotImplementedError:  # nobody is there to ask
        agreed = False
    if not agreed:
        raise LtflabError(
            f"Nothing was spent. A run that may cost more than ${ASK_ABOVE_USD:g} needs --yes (in Python, "
            "yes=True) or budget_usd in [run]."
        )
