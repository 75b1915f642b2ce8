"""Markets of seats whose rule the first-order equation does not contain, for the truth table."""

import math
import random
from statistics import fmean

from ltf_market.record.decisions import decision_lines
from ltf_market.rules.switching import Switching
from ltf_market.settlement import Answer, Market
from ltf_market.study.seats import RuleSeat

BASE_RULES = {"no trend": (0.5, 0.2, 0.0), "first order": (0.4, 0.4, 0.4)}
"""The (alpha1, alpha2, beta) that each deviation modifies."""

SWITCHING_FORMS = {
    "no trend": RuleSeat(kind="rule"),
    "first order": RuleSeat(
        kind="rule", heuristics={"adaptive": 0.75, "trend": 1}, intensity=1.5, fitness_memory=0.1, inertia=0.1
    ),
}

# In standard deviations of the noise: with noise 0.4 and a fundamental of 60, 12.5 is an anchor of 65.
ANCHOR_OFFSETS = {
    "an anchor far above": [12.5] * 6,
    "an anchor just above": [3] * 6,
    "an anchor below": [-12.5] * 6,
    "an anchor for each seat": [-10, -5, 0, 10, 15, 20],
}
DEVIATIONS = (
    *ANCHOR_OFFSETS,
    "an anchor that ignores shifts",
    "a running-mean anchor",
    "a drifting anchor",
    "autocorrelated noise",
    "heavy-tailed noise",
    "a second lag",
    "a drifting beta",
    "stronger upward trends",
    "inattentive seats",
    "switching seats",
)


class Forecaster:
    """One seat's forecasts of one variable. `betas` holds its true beta in each period from the second."""

    def __init__(self, deviation, rule, noise_sd, seat_index, fundamentals, rng, first_guesses=None):
        self.deviation, self.rule, self.noise_sd = deviation, BASE_RULES[rule], noise_sd
        self.seat_index, self.fundamentals, self.rng = seat_index, fundamentals, rng
        self.form, self.first_guesses = SWITCHING_FORMS[rule], first_guesses
        self.switching, self.noise, self.betas = Switching(self.form), 0.0, []

    def make_forecast(self, view):
        if view.prices:
            forecast = self.apply_rule(view) + self.draw_noise()
        else:
            forecast = self.rng.uniform(*self.first_guesses or view.about.guessing_range)
        return min(max(round(forecast, 2), view.min_forecast), view.max_forecast)

    def apply_rule(self, view):
        if self.deviation == "switching seats":
            forecast, heuristics = self.switching(view), self.form.heuristics
            betas = [0] * len(heuristics.adaptive) + [*heuristics.trend, *heuristics.anchor]
            self.betas.append(math.sumprod(self.switching.weights, betas))
            return forecast
        (alpha1, alpha2, beta), anchor = self.rule, self.get_anchor(view)
        before_that, before_last, last = (view.prices[:1] * 2 + view.prices)[-3:]
        if self.deviation == "a drifting beta":
            beta += 0.6 * (view.period / len(self.fundamentals) - 0.5)
        elif self.deviation == "stronger upward trends":
            beta += math.copysign(0.3, last - before_last)
        elif self.deviation == "inattentive seats" and self.rng.random() < 0.3:
            alpha1, alpha2, beta = 0, 1, 0
        self.betas.append(beta)
        second_lag = 0.3 * (before_last - before_that) if self.deviation == "a second lag" else 0
        level = anchor + alpha1 * (last - anchor) + alpha2 * (view.forecasts[-1] - anchor)
        return level + beta * (last - before_last) + second_lag

    def get_anchor(self, view):
        fundamental = self.fundamentals[view.period - 1]
        if self.deviation in ANCHOR_OFFSETS:
            return fundamental + self.noise_sd * ANCHOR_OFFSETS[self.deviation][self.seat_index]
        if self.deviation == "a drifting anchor":
            return fundamental + self.noise_sd * view.period / 2
        if self.deviation == "a running-mean anchor":
            return fmean(view.prices)
        return self.fundamentals[0] if self.deviation == "an anchor that ignores shifts" else fundamental

    def draw_noise(self):
        innovation = self.rng.gauss(0, self.noise_sd)
        if self.deviation == "heavy-tailed noise":
            innovation /= math.sqrt(self.rng.gammavariate(1.5, 2 / 3))  # Student's t with 3 df
        self.noise = innovation + 0.5 * self.noise * (self.deviation == "autocorrelated noise")
        return self.noise


def play_market(plan, deviation, rule, first_guesses=None):
    """Return the lines of decisions.csv, and each seat's true beta averaged over periods and variables."""
    market, rng = Market(plan), random.Random(f"{plan.seed} {plan.key}")
    fundamentals = [plan.treatment.fundamentals[variable.series] for variable in plan.outline.variables]
    seats = [
        [Forecaster(deviation, rule, seat.noise_sd, index, path, rng, first_guesses) for path in fundamentals]
        for index, seat in enumerate(plan.seats)
    ]
    while not market.finished:
        market.settle(
            [
                Answer(tuple(map(Forecaster.make_forecast, forecasters, views, strict=True)))
                for forecasters, views in zip(seats, market.views(), strict=True)
            ]
        )
    betas = [fmean(fmean(forecaster.betas[1:]) for forecaster in forecasters) for forecasters in seats]
    return list(decision_lines("truth", plan, market.settlements, market.answers)), betas
