"""The draw itself, which needs no server."""

import itertools
import random
from collections import Counter

import pytest
from scipy.stats import chi2_contingency

from ltf_market.study.model import Study
from ltf_market.study.reading import study_from
from ltf_market.wording.disclosure import disclosure
from otree_project.seating import draw
from tests.studies import design, people, plan_of, rules


def test_as_many_people_are_seated_as_any_choice_of_markets_could_seat():
    luck = random.Random(1)
    for _ in range(300):
        sizes, came = [luck.randint(1, 8) for _ in range(luck.randint(0, 7))], luck.randint(0, 30)
        choices = [each for count in range(8) for each in itertools.combinations(range(len(sizes)), count)]
        seated = {choice: sum(sizes[index] for index in choice) for choice in choices}
        most = max(total for total in seated.values() if total <= came)
        assert tuple(draw.fullest(sizes, came)) == min(each for each in choices if seated[each] == most)


def test_markets_are_taken_round_the_treatments_in_an_order_from_the_seed():
    study = study_from(design(people(6), kind=["positive", "negative", "bubble"], replications=4))
    plans, firsts = study.plans(), Counter()
    for seed in range(90):
        order = [plans[number - 1] for number in draw.market_order(study.model_copy(update={"seed": seed}))]
        assert [plan.replication for plan in order] == [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4]
        assert len({plan.key for plan in order}) == 12
        firsts[order[0].treatment.key] += 1
    assert min(firsts.values()) > 18


@pytest.mark.parametrize("came", [18, 21, 24])
def test_a_persons_treatment_is_independent_of_when_they_consented(came):
    study = study_from(design(people(6), kind=["positive", "negative"], replications=2))
    counts = [Counter() for _ in range(came)]
    for seed in range(600):
        seeded = study.model_copy(update={"seed": seed})
        plans = [seeded.plans()[number - 1] for number in draw.market_order(seeded)]
        seats = [plans[index].economy.kind for index in draw.fullest([6] * 4, came) for _ in range(6)]
        for rank, kind in itertools.zip_longest(draw.drawn(range(came), seeded), seats, fillvalue="released"):
            counts[rank][kind] += 1
    table = [[own[kind] for kind in counts[0]] for own in counts]
    assert chi2_contingency(table).pvalue > 0.01


@pytest.mark.parametrize(
    ("bots", "kinds", "told"),
    [
        (False, "hhr", "Of these 3, 2 are people"),
        (True, "hhrrr", "2 are people taking part in this experiment and 3"),
    ],
)
def test_a_market_with_fewer_people_is_a_treatment_of_its_own_and_says_what_it_is(bots, kinds, told):
    planned = plan_of(people(4), rules(count=1), standin={"kind": "rule", "rule": "naive"})
    plan = draw.reshaped(planned, 2, bots=bots)
    assert "".join(seat.kind[0] for seat in plan.seats) == kinds
    assert told in disclosure(plan)
    assert "2 of 4 people" in plan.treatment.label
    alike = plan_of(people(2), rules(count=1), standin={"kind": "rule", "rule": "naive"})
    assert plan.treatment.key not in (planned.treatment.key, alike.treatment.key)
    stored = Study(treatments=(planned.treatment, plan.treatment)).model_dump_json()
    assert Study.model_validate_json(stored).plans()[1].key == plan.key


def test_no_market_is_completed_with_bots_that_people_were_not_told_of_nor_cut_to_one_seat():
    exact, possible = plan_of(people(3)), plan_of(people(3), disclosure="possible")
    assert [draw.can_be_reshaped(exact, missing, bots=True) for missing in range(4)] == [False] * 4
    assert [draw.can_be_reshaped(possible, missing, bots=True) for missing in range(4)] == [
        False,
        True,
        True,
        False,
    ]
    assert [draw.can_be_reshaped(exact, missing, bots=False) for missing in range(4)] == [
        False,
        True,
        False,
        False,
    ]
