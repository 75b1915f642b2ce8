"""Each seat's rule, for the projector page: decisions.csv on standard input, JSON on standard output."""

import json
import sys
import warnings
from typing import Any

import pandas as pd

from ltf_market.errors import LtflabError
from ltflab.analyzing import analyze

_TERMS = ["beta", "alpha1", "alpha2"]
_SHOWN = ["variable", "seat_kind", "strategy", "note", *_TERMS]


def rules_by_market(decisions: pd.DataFrame) -> dict[str, Any]:
    """In the order of beta and without seat numbers, so that nobody can be recognised."""
    with warnings.catch_warnings(action="ignore"):
        estimates = analyze(decisions)
    # The published equation would show a seat that anchors elsewhere as a trend follower.
    for term in _TERMS:
        estimates[term] = estimates[f"{term}_full"].where(estimates["identified"])
    ordered = estimates.sort_values(_TERMS, ascending=False)
    return {
        str(market): json.loads(rules[_SHOWN].to_json(orient="records"))
        for market, rules in ordered.groupby("market")
    }


def main() -> None:
    decisions = pd.read_csv(sys.stdin.buffer, dtype=str, na_filter=False)
    try:
        found = {"rules": rules_by_market(decisions), "problem": ""}
    except LtflabError as error:
        found = {"rules": {}, "problem": f"No rules could be estimated. {error}"}
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
