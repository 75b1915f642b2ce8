"""A New Keynesian economy (Hommes, Massaro and Weber 2019). Seats forecast the next period, in percent.

output gap  y  = mean forecast of y - (i - mean forecast of pi) + shock
inflation   pi = 0.3 y + 0.99 mean forecast of pi + shock
interest    i  = max(target + phi_inflation (pi - target) + phi_output (y - y*), 0),  y* = 0.01 target / 0.3
"""

from collections.abc import Mapping

from pydantic import Field

from ltf_market.economy import Economy, Past, Poll, Story
from ltf_market.limits import MAX_PRICE
from ltf_market.payoff import Form, MaxPoints
from ltf_market.variable import Variable

SLOPE, DISCOUNT = 0.3, 0.99
INSTITUTE = Story("{stories.institute.client}", "{stories.institute.role}", "{stories.institute.market}")


class NewKeynesian(Economy):
    inflation_target: float = Field(3.5, ge=0, le=50)
    phi_inflation: float = Field(1.5, gt=0, le=100)
    phi_output: float = Field(0.0, ge=0, le=100)
    shock_sd: float = Field(0.1, ge=0, le=MAX_PRICE)
    payoff: Form = "hyperbolic"
    max_points: MaxPoints = 100.0

    def variables(self) -> list[Variable]:
        return [
            Variable("inflation", horizon=2, low=-100, high=100, first_guesses=(0, 6)),
            Variable("output_gap", horizon=2, low=-100, high=100, first_guesses=(-2, 2)),
        ]

    def outcome(
        self, forecasts: Mapping[str, Poll], past: Past, shocks: Mapping[str, float]
    ) -> dict[str, float]:
        expected_inflation = forecasts["inflation"].mean
        demand = forecasts["output_gap"].mean + expected_inflation + shocks["output_gap"]
        cost_push = DISCOUNT * expected_inflation + shocks["inflation"]
        # With y = demand - i and pi = SLOPE y + cost_push, the rule is linear in i. A higher i lowers what
        # the rule asks for, so the bound binds exactly where the unbounded solution is negative.
        target, steady_gap = self.inflation_target, self.fundamentals(past.period)["output_gap"]
        asked_at_zero = (
            target
            + self.phi_inflation * (SLOPE * demand + cost_push - target)
            + self.phi_output * (demand - steady_gap)
        )
        interest = max(asked_at_zero / (1 + self.phi_inflation * SLOPE + self.phi_output), 0.0)
        gap = demand - interest
        return {"inflation": SLOPE * gap + cost_push, "output_gap": gap, "interest_rate": interest}

    def story(self) -> Story:
        rule = " {stories.institute.both}" if self.phi_output else " {stories.institute.inflation}"
        return INSTITUTE._replace(market=INSTITUTE.market + rule)

    def fundamentals(self, period: int) -> dict[str, float]:
        target = self.inflation_target
        return {"inflation": target, "output_gap": round((1 - DISCOUNT) * target / SLOPE, 9)}
