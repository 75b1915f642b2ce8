"""Which markets form from the people who came, and who sits in them. Nothing here touches the database."""

from collections.abc import Sequence
from itertools import groupby

from ltf_market.draws import shuffled
from ltf_market.limits import MIN_SEATS
from ltf_market.study.factors import ATTENDANCE
from ltf_market.study.model import Block, Plan, Study


def people_in(plan: Plan) -> int:
    return sum(block.count for block in plan.treatment.blocks if block.seat.kind == "human")


def count_places(study: Study) -> int:
    """A lab overbooks a little. Online, many who open the link never play."""
    settings, people = study.session, sum(map(people_in, study.plans()))
    if not people:
        return 0
    spare = 2 * people + 10 if settings.unattended else max(people // 4, 6)
    return len(settings.labels) or settings.places or people + spare


def market_order(study: Study) -> list[int]:
    """The numbers of the study's markets, going round the treatments, each round in an order of its own."""
    return [
        treatment * study.replications + turn + 1
        for turn in range(study.replications)
        for treatment in shuffled(len(study.treatments), study.seed, study.first_replication + turn, "order")
    ]


def fullest(sizes: Sequence[int], people: int) -> list[int]:
    """The indices of the markets that seat the most people. Among equal choices, earlier markets win."""
    seatable = [{0}]  # the numbers of people that the last market can seat, the last two, and so on
    for size in reversed(sizes):
        seatable.append(seatable[-1] | {total + size for total in seatable[-1] if total + size <= people})
    chosen, left = [], max(seatable.pop())
    for index, size in enumerate(sizes):
        if left - size in seatable.pop():
            chosen.append(index)
            left -= size
    return chosen


def drawn[Item](people: Sequence[Item], study: Study) -> list[Item]:
    """The people in the order in which they are seated."""
    return [people[index] for index in shuffled(len(people), study.seed, study.first_replication, "seating")]


def can_be_reshaped(plan: Plan, missing: int, *, bots: bool) -> bool:
    """Whether the market can do with fewer people: with bots in their seats, or without those seats."""
    if not 0 < missing < people_in(plan):
        return False
    return plan.standin is not None if bots else len(plan.seats) - missing >= MIN_SEATS


def reshaped(plan: Plan, missing: int, *, bots: bool) -> Plan:
    """The market with fewer people. It is a treatment of its own, never pooled with the planned one."""
    if not missing:
        return plan
    planned = plan.treatment
    humans = [index for index, seat in enumerate(planned.seats) if seat.kind == "human"]
    seats = list(planned.seats)
    for index in reversed(humans[-missing:]):
        seats[index : index + 1] = [plan.standin] if bots and plan.standin else []
    how = f"{'completed with bots' if bots else 'short'}: {len(humans) - missing} of {len(humans)} people"
    changes = {
        "label": f"{planned.label} ({how})",
        "recorded_key": None,
        "tag": f"{planned.key} {how}",
        "blocks": tuple(Block(count=len(list(same)), seat=seat) for seat, same in groupby(seats)),
        "factors": planned.factors | {ATTENDANCE: how},
    }
    return Plan(planned.model_copy(update=changes), plan.replication, plan.seed)
