"""Learning-to-forecast markets of people, language models and rules.

import ltflab
decisions = ltflab.simulate("study.toml", out="results/pilot")
estimates = ltflab.analyze(decisions)
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ltf_market.economy import Economy, Past, Poll, Story
    from ltf_market.errors import LtflabError
    from ltf_market.law import Law
    from ltf_market.payoff import Payoff
    from ltf_market.variable import Variable
    from ltf_market.view import View
    from ltflab.analyzing import analyze
    from ltflab.headless.simulate import simulate
    from ltflab.planning import power
    from ltflab.shadowing.shadow import shadow

__all__ = [
    "Economy",
    "Law",
    "LtflabError",
    "Past",
    "Payoff",
    "Poll",
    "Story",
    "Variable",
    "View",
    "analyze",
    "power",
    "shadow",
    "simulate",
]

_HOMES = {
    "Economy": "ltf_market.economy",
    "Law": "ltf_market.law",
    "Past": "ltf_market.economy",
    "Poll": "ltf_market.economy",
    "Payoff": "ltf_market.payoff",
    "Story": "ltf_market.economy",
    "Variable": "ltf_market.variable",
    "LtflabError": "ltf_market.errors",
    "View": "ltf_market.view",
    "analyze": "ltflab.analyzing",
    "power": "ltflab.planning",
    "shadow": "ltflab.shadowing.shadow",
    "simulate": "ltflab.headless.simulate",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `ltflab --help` does not wait for pandas."""
    if name not in _HOMES:
        raise AttributeError(f"module 'ltflab' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
