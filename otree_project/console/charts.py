"""A market's series, as the console and the projector page draw them."""

from collections.abc import Sequence
from typing import Any

from ltf_market.settlement import Settlement
from ltf_market.study.model import Plan


def charts(plan: Plan, known: Sequence[Settlement]) -> list[dict[str, Any]]:
    """One for each series that is forecast. The fundamental is given no further than play has got."""
    return [
        {
            "title": series.replace("_", " ").capitalize(),
            "periods": plan.periods,
            "prices": [each.values[series] for each in known],
            "fundamentals": plan.treatment.fundamentals[series][: len(known)],
        }
        for series in plan.outline.forecast_series
    ]
