"""The truth table: every economy, crossed with planted rules and with what happens in real data.

`python -m tests.analysis.truth` prints the table of the method page.
"""

import itertools
import random

import numpy as np
import pandas as pd

from ltf_analysis.inference.doubts import reach
from ltf_analysis.results import analyse
from ltf_market.record import decisions as record
from ltf_market.rules.rule import Rule
from ltf_market.settlement import Answer, Market
from ltf_market.study.reading import study_from
from ltf_market.study.seats import RuleSeat
from tests.analysis.markets import table_of
from tests.analysis.misspecified import BASE_RULES, DEVIATIONS, play_market
from tests.studies import design, rules

MARKETS, HANDOVER, TYPO = 6, 26, 30
PRINTED = 0.005
"""The headline is printed with two decimals."""

# The [market] table, the usual noise in forecasts, and a ceiling that binds.
ECONOMIES = {
    "positive": ({"kind": "positive"}, 0.4, 64),
    "negative": ({"kind": "negative"}, 0.4, 61),
    "linear, rising": ({"kind": "linear", "slope": 0.7}, 0.4, 61),
    "linear, falling": ({"kind": "linear", "slope": -0.5}, 0.4, 61),
    "bubble": ({"kind": "bubble"}, 0.4, 100),
    "bubble with robots": ({"kind": "bubble", "robots": True, "shock_sd": 0.5}, 0.4, 70),
    "cobweb": ({"kind": "cobweb", "steepness": 0.22}, 0.2, 6.5),
    "new_keynesian": ({"kind": "new_keynesian"}, 0.1, None),
}


def first_order(alpha1, alpha2, beta):
    return {"rule": "first_order", "alpha1": alpha1, "alpha2": alpha2, "beta": beta}


RULES = {
    **{name: [{"rule": name}] * 6 for name in ("fundamentalist", "naive", "obstinate", "adaptive", "trend")},
    "first order": [first_order(0.4, 0.4, 0.4)] * 6,
    "reversing": [first_order(0.5, 0.2, -0.3)] * 6,
    "mix": [{"rule": "naive"}] * 3 + [{"rule": "fundamentalist"}] + [first_order(0.7, 0.3, 0.7)] * 2,
}
STANDIN = RuleSeat(kind="rule", **first_order(0.5, 0.3, 0.2))

CONDITIONS = (
    "usual noise",
    "no noise",
    "five times the noise",
    "whole numbers",
    "a seat repeats itself",
    "a seat ignores the price",
    "one wild typo",
    "a ceiling that binds",
    "shifts",
    "a tenth is missing",
    "a handover",
)


def study_of(economy, rule, condition, seed):
    """None where the economy has no such setting."""
    market, noise, ceiling = ECONOMIES[economy]
    if condition in ("shifts", "an anchor that ignores shifts"):
        if market["kind"] != "linear":
            return None
        market = market | {"shifts": {"18": 45, "35": 62}}
    if condition == "a ceiling that binds":
        if ceiling is None:
            return None
        first = {} if economy == "cobweb" else {"max_first_forecast": ceiling}
        market = market | {"max_forecast": ceiling} | first
    noise *= {"no noise": 0, "five times the noise": 5}.get(condition, 1)
    settings = [first_order(*BASE_RULES[rule])] * 6 if condition in DEVIATIONS else RULES[rule]
    seats = [rules(count=1, noise_sd=noise, **seat) for seat in settings]
    return study_from(design(*seats, market=market, replications=MARKETS, seed=seed, tag=condition))


def disturbed(condition, number, view, forecast, plan, luck):
    """What the seat enters for one variable, when its rule says `forecast`."""
    period, variable = view.period, view.about
    fundamentals = plan.treatment.fundamentals[variable.series]
    if condition == "whole numbers":
        forecast = round(forecast)
    elif condition == "a seat repeats itself" and number == 1 and period > 1:
        forecast = view.forecasts[-1]
    elif condition == "a seat ignores the price" and number == 1:
        forecast = fundamentals[0] + luck.gauss(0, 10 * plan.seats[0].noise_sd)
    elif condition == "one wild typo" and (plan.replication, number, period) == (1, 1, TYPO):
        forecast *= 100
    elif condition == "shifts" and period > 1:
        # A rule knows the new fundamental at once. This seat learns of it a period later, as a person would.
        alpha1, alpha2, _ = plan.seats[number - 1].coefficients(variable.horizon)
        forecast -= (1 - alpha1 - alpha2) * (fundamentals[period - 1] - fundamentals[period - 2])
    return min(max(round(forecast, 2), variable.low), variable.highest(period))


def play(plan, condition):
    """The lines of decisions.csv, and the true beta of each occupant."""
    market, luck = Market(plan), random.Random(f"{plan.seed} {plan.key}")
    seats, handovers = list(plan.seats), []
    bots = [Rule(plan, number, seat) for number, seat in enumerate(seats, 1)]
    while not market.finished:
        period = len(market.settlements) + 1
        if condition == "a handover" and period == HANDOVER:
            seats.append(STANDIN.model_copy(update={"noise_sd": seats[0].noise_sd}))
            bots[0], handovers = Rule(plan, 1, seats[-1]), [record.Occupant(1, seats[-1], period)]
        answers = []
        for number, (bot, views) in enumerate(zip(bots, market.views(), strict=True), 1):
            said = zip(views, bot.answer(views).forecasts, strict=True)
            entered = tuple(disturbed(condition, number, view, value, plan, luck) for view, value in said)
            absent = condition == "a tenth is missing" and luck.random() < 0.1
            answers.append(Answer(None, "timeout") if absent else Answer(entered))
        market.settle(answers)
    betas = [seat.coefficients(plan.outline.variables[0].horizon)[2] for seat in seats]
    if condition in ("a seat repeats itself", "a seat ignores the price"):
        betas[0] = 0
    return list(record.decision_lines("truth", plan, market.settlements, market.answers, handovers)), betas


def simulate_condition(condition, seed):
    """Return the decisions of all cells of `condition`, and a table of each cell's true mean beta."""
    tables, cell_rows = [], []
    for economy, rule in itertools.product(ECONOMIES, BASE_RULES if condition in DEVIATIONS else RULES):
        if study := study_of(economy, rule, condition, seed):
            markets = [
                play_market(plan, condition, rule) if condition in DEVIATIONS else play(plan, condition)
                for plan in study.plans()
            ]
            lines, betas = zip(*markets, strict=True)
            tables.append(table_of(itertools.chain(*lines)).assign(treatment=f"{economy}: {rule}"))
            cell_rows.append((f"{economy}: {rule}", economy, rule, condition, np.mean(betas)))
    columns = ["treatment", "economy", "rule", "condition", "truth"]
    return pd.concat(tables), pd.DataFrame(cell_rows, columns=columns)


def cells(conditions=CONDITIONS, seed=1):
    """A row of treatments.csv for each cell and variable, with `truth` and the `outcome` of the headline."""
    tables = []
    for condition in conditions:
        decisions, truth = simulate_condition(condition, seed)
        groups = analyse(decisions).treatments
        tables.append(truth.merge(groups, on="treatment", validate="1:m"))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(outcome=[outcome(cell) for cell in table.itertuples()])


def outcome(cell):
    if cell.cannot_tell:
        return "cannot tell"
    low, high = cell.beta_full_low, cell.beta_full_high
    if "left out, mean beta" in cell.note:
        down, up = reach(cell.beta_full, 1 - cell.estimated / cell.seats)
        low, high = min(low, cell.beta_full - down), max(high, cell.beta_full + up)
    if low - PRINTED <= cell.truth <= high + PRINTED:
        return "covered"
    return "flagged" if cell.misfit else "missed"


def summary(table):
    """In Markdown, by condition."""
    told = table[table["outcome"] != "cannot tell"]
    error = (told["beta_full"] - told["truth"]).abs().groupby(told["condition"])
    misfits = (told["misfit"] != "").groupby(told["condition"]).sum()
    counts = pd.crosstab(table["condition"], table["outcome"])
    counts = counts.reindex(columns=["covered", "flagged", "cannot tell", "missed"], fill_value=0)
    lines = []
    for name in table["condition"].unique():
        rule = "no trend" if name in DEVIATIONS else "first order"
        planted = told[(told["condition"] == name) & (told["rule"] == rule)]
        means = planted[["truth", "beta_full", "beta"]].mean()
        figures = [*counts.loc[name], misfits[name], *(f"{x:z.2f}" for x in (error.max()[name], *means))]
        lines.append(f"| {name.capitalize()} | {' | '.join(map(str, figures))} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(summary(cells(CONDITIONS)), summary(cells(DEVIATIONS)), sep="\n\n")
