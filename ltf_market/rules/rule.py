"""A rule seat. Its forecasts follow from its views alone, so it can join or resume in any period."""

import operator
import random
from collections.abc import Callable, Sequence

from ltf_market.draws import normal_draws, purposes, seed_for
from ltf_market.rules.switching import Switching
from ltf_market.settlement import Answer, Market
from ltf_market.study.model import Plan
from ltf_market.study.seats import RuleSeat
from ltf_market.variable import Variable
from ltf_market.view import View, Views

Heuristic = Callable[[View], float]


def first_order(fundamentals: Sequence[float], alpha1: float, alpha2: float, beta: float) -> Heuristic:
    """forecast = f + alpha1 (last price - f) + alpha2 (own last forecast - f) + beta (last price change)."""

    def heuristic(view: View) -> float:
        prices, own = view.prices, view.forecasts[-1]
        f, price = fundamentals[len(prices)], prices[-1]
        change = price - prices[-2] if len(prices) > 1 else 0.0
        return f + alpha1 * (price - f) + alpha2 * ((price if own is None else own) - f) + beta * change

    return heuristic


class Rule:
    """A heuristic plus seeded noise, bounded to the admissible range, for each variable."""

    def __init__(self, plan: Plan, number: int, seat: RuleSeat) -> None:
        variables = plan.outline.variables
        self._forecasters = [
            _forecaster(plan, seat, variable, purpose)
            for variable, purpose in zip(
                variables, purposes(len(variables), plan.seed, plan.key, number), strict=True
            )
        ]

    def answer(self, views: Views) -> Answer:
        return Answer(tuple(map(operator.call, self._forecasters, views, strict=True)))


def _forecaster(plan: Plan, seat: RuleSeat, variable: Variable, purpose: tuple[object, ...]) -> Heuristic:
    fundamentals = plan.treatment.fundamentals[variable.series]
    noise = normal_draws(plan.periods, seat.noise_sd, *purpose, "noise")
    heuristic: Heuristic = (
        Switching(seat)
        if seat.rule == "switching"
        else first_order(fundamentals, *seat.coefficients(variable.horizon))
    )
    low, high, first_high, decimals = variable.low, variable.high, variable.highest(1), variable.decimals
    start, end = variable.guessing_range
    drawn = start + random.Random(seed_for(*purpose, "first guess")).random() * (end - start)
    first_guess = fundamentals[0] if seat.rule == "fundamentalist" else drawn

    def forecast(view: View) -> float:
        known = len(view.prices)
        value = round((heuristic(view) if known else first_guess) + noise[known], decimals) + 0.0
        ceiling = high if known else first_high
        return low if value < low else value if value < ceiling else ceiling

    return forecast


def play_rules(plan: Plan, seats: list[RuleSeat]) -> Market:
    """A whole market with these rules in the plan's seats."""
    market = Market(plan)
    rules = [Rule(plan, number, seat) for number, seat in enumerate(seats, 1)]
    while not market.finished:
        market.settle(list(map(Rule.answer, rules, market.views(), strict=True)))
    return market
