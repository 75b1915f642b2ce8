"""The instructions and the payoff tables: read before the market, at hand during it, and printable."""

import math

from ltf_market.payoff import Payoff
from ltf_market.study.model import Plan, Study
from ltf_market.wording.catalogue import Catalogue
from ltf_market.wording.instructions import for_people
from otree_project.screens.screen import Screen, heading_of, markdown

_COLUMNS = 6


def instructions(study: Study, plan: Plan) -> Screen:
    return Screen("Instructions", plan.treatment.catalogue, _rules(study, plan), {"page": "instructions"})


def handout(study: Study, plan: Plan, market_number: int | None = None) -> Screen:
    text = plan.treatment.catalogue
    market = market_number and text("pages.market_number", number=market_number)
    return Screen("Handout", text, _rules(study, plan) | {"market": market}, {})


def _rules(study: Study, plan: Plan) -> dict[str, object]:
    tables = [
        {"heading": heading, "explanation": explanation, "columns": _in_columns(rows)}
        for heading, explanation, rows in payoff_tables(plan)
    ]
    return {
        "title": plan.treatment.catalogue("pages.instructions"),
        "instructions": markdown(for_people(plan, study.session), plan.treatment),
        "payoff_tables": tables,
    }


def payoff_tables(plan: Plan) -> list[tuple[str, str, list[tuple[str, str]]]]:
    """A heading, an explanation and the rows, for each payoff that the economy uses."""
    text, variables = plan.treatment.catalogue, plan.outline.variables
    explanation = text("pages.payoff_explained")
    if len(variables) > 1:
        explanation += " " + text("pages.payoff_adds_up")
    payoffs = list(dict.fromkeys(each.paid_by for each in variables))

    def heading(payoff: Payoff) -> str:
        names = [heading_of(each.name, text) for each in variables if each.paid_by == payoff]
        return (
            text("pages.payoff_table_of", label=", ".join(names))
            if payoffs[1:]
            else text("pages.payoff_table")
        )

    return [(heading(payoff), explanation, payoff_rows(payoff, text)) for payoff in payoffs]


def payoff_rows(payoff: Payoff, text: Catalogue) -> list[tuple[str, str]]:
    """Errors and their points, as the table and the quiz write them."""
    table = payoff.table()
    decimals = max(0, -math.floor(math.log10(table[1][0])))
    rows = [(text.number(error, decimals), text.number(points, 0)) for error, points in table]
    if table[-1][1] == 0:
        rows[-1] = (f"≥ {rows[-1][0]}", rows[-1][1])
    return rows


def _in_columns(rows: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    height = math.ceil(len(rows) / _COLUMNS)
    return [rows[start : start + height] for start in range(0, len(rows), height)]
