import numpy as np
import pytest

from ltf_market.rules.rule import Rule, play_rules
from ltf_market.study.reading import study_from
from ltf_market.view import views_of
from tests.studies import design, plan_of, rules


def played(plan):
    return play_rules(plan, list(plan.seats))


@pytest.mark.parametrize(
    ("seat", "expected"),
    [
        (rules("naive"), 54),
        (rules("fundamentalist"), 60),
        (rules("obstinate"), 48),
        (rules("adaptive"), 51.9),
        (rules("trend"), 58),
        (rules("first_order", alpha1=0.5, alpha2=0.25, beta=-0.5), 60 - 3 - 3 - 2),
    ],
)
def test_named_rules(seat, expected):
    plan = plan_of(seat)
    views = views_of(plan.outline, {"price": [50.0, 54.0]}, [[40.0, 48.0]], 3)
    assert Rule(plan, 1, plan.seats[0]).answer(views).forecasts == (expected,)


@pytest.mark.parametrize("kind", ["positive", "negative", "bubble"])
def test_switching_matches_its_equations(kind):
    market = played(plan_of(kind=kind))
    prices = [settlement.values["price"] for settlement in market.settlements]
    own = [answers[0].forecasts[0] for answers in market.answers]
    fitness, weights, about = np.zeros(4), np.full(4, 0.25), {}
    for t in range(1, 50):
        p, d = prices[t - 1], prices[t - 1] - prices[max(t - 2, 0)]
        if t in about:
            fitness = 0.7 * fitness - (p - about[t]) ** 2
            odds = np.exp(0.4 * (fitness - fitness.max()))
            weights = 0.9 * weights + 0.1 * odds / odds.sum()
        each = np.array(
            [0.65 * p + 0.35 * own[t - 1], p + 0.4 * d, p + 1.3 * d, (np.mean(prices[:t]) + p) / 2 + d]
        )
        about[t + market.plan.economy.horizon] = each
        assert own[t] == pytest.approx(max(weights @ each, 0.01), abs=0.00501)


def test_a_rule_that_joins_late_forecasts_as_if_it_had_been_there():
    plan = plan_of(rules(noise_sd=0.4))
    market = played(plan)
    prices = [settlement.values["price"] for settlement in market.settlements[:30]]
    views = views_of(
        plan.outline, {"price": prices}, [[answers[2].forecasts[0] for answers in market.answers]], 31
    )
    assert Rule(plan, 3, plan.seats[2]).answer(views) == market.answers[30][2]


def test_trend_followers_make_a_bubble_and_fundamentalists_do_not():
    def peaks(rule):
        plans = study_from(design(rules(rule, noise_sd=0.4), kind="bubble", replications=20)).plans()
        return [max(settlement.values["price"] for settlement in played(plan).settlements) for plan in plans]

    assert min(peaks("trend")) > 5 * 60
    assert max(peaks("fundamentalist")) < 61


def test_rules_stay_within_the_admissible_range():
    market = played(plan_of(rules("first_order", alpha1=1, alpha2=0, beta=3), kind="bubble"))
    forecasts = [answer.forecasts[0] for answers in market.answers for answer in answers]
    assert (min(forecasts), max(forecasts)) == (0.01, 1000)


@pytest.mark.parametrize("size", [2, 120])
def test_any_group_size(size):
    assert {s.n_forecasts for s in played(plan_of(rules(count=size))).settlements} == {size}


def test_switching_takes_its_heuristics_and_parameters_from_the_study():
    settings = {"intensity": 1.5, "fitness_memory": 0.1, "inertia": 0.2}
    market = played(plan_of(rules(heuristics={"adaptive": 0.75, "trend": 1}, **settings)))
    prices = [settlement.values["price"] for settlement in market.settlements]
    own = [answers[0].forecasts[0] for answers in market.answers]
    fitness, weights, each = np.zeros(2), np.full(2, 0.5), None
    for t in range(1, 50):
        p = prices[t - 1]
        if each is not None:
            fitness = 0.1 * fitness - (p - each) ** 2
            odds = np.exp(1.5 * (fitness - fitness.max()))
            weights = 0.2 * weights + 0.8 * odds / odds.sum()
        each = np.array([0.75 * p + 0.25 * own[t - 1], 2 * p - prices[max(t - 2, 0)]])
        assert own[t] == pytest.approx(max(weights @ each, 0.01), abs=0.00501)
