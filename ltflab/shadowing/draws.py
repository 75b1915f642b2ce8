"""A bot behind a recorded seat, and shadow.csv, which sets their forecasts side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import pandas as pd

from ltf_analysis.inference.likeness import BASELINES
from ltf_market.draws import seed_for
from ltf_market.rules.rule import Rule
from ltf_market.settlement import Answer
from ltf_market.study.model import Plan, Study
from ltf_market.study.seats import Bot, LlmSeat, RuleSeat
from ltf_market.view import Views, as_of
from ltflab.shadowing.bots import misfits, shadowers
from ltflab.shadowing.histories import History, last_views, recorded_variables

_RECORDED = ["market", "treatment", "seat", "occupant", "seat_kind", "period", "target_period", "forecast"]
_ADDED = [
    *("shadow", "shadow_key", "shadow_forecast", "shadow_status"),
    *(f"{rule}_forecast" for rule in BASELINES),
    *("persona", "reasoning", "variable", "draw", "served_model"),
]


class Pairing:
    """What all draws of one bot behind one recorded seat share."""

    def __init__(self, history: History, plan: Plan) -> None:
        self.history, self.plan, self.last = history, plan, last_views(history, plan)
        rows = history.rows
        places = map(recorded_variables(history, plan).index, rows["variable"].tolist())
        # Each forecast's row in the data, its period, and its variable's place in the economy.
        self.rows = list(zip(rows.index.tolist(), rows["period"].tolist(), places, strict=True))
        self.periods = sorted({period for _, period, _ in self.rows})

    @cached_property
    def baselines(self) -> dict[int, list[Answer]]:
        rules = [Rule(self.plan, self.history.number, RuleSeat(kind="rule", rule=rule)) for rule in BASELINES]
        views = ((period, as_of(self.last, period)) for period in self.periods)
        return {period: [rule.answer(then) for rule in rules] for period, then in views}


class Draw:
    """One pass of a bot over a recorded seat's periods. Each has its own API seeds, noise and persona."""

    def __init__(self, pairing: Pairing, number: int) -> None:
        self.pairing, self.number = pairing, number
        self.history, self.periods, first = pairing.history, pairing.periods, pairing.plan
        market, is_first = self.history.market, number == 1
        self.plan = first if is_first else Plan(first.treatment, seed_for(market, number), first.seed)
        self.seat: Bot = self.plan.with_persona(first.treatment.seats[0], self.history.number - 1)
        # It stands for the market in the journal.
        self.name = f"{market}{'' if is_first else f'/draw {number}'}/{first.treatment.key}"
        self.answers: dict[int, Answer] = {}

    def views(self, period: int) -> Views:
        return as_of(self.pairing.last, period)

    def unanswered(self) -> list[int]:
        return [period for period in self.periods if period not in self.answers]


def draws_of(history: History, bots: Study) -> Iterator[Draw]:
    """The `replications` of `bots` is the number of draws."""
    for treatment in shadowers(history, bots):
        pairing = Pairing(history, Plan(treatment, seed_for(history.market), bots.seed))
        yield from (Draw(pairing, number) for number in range(1, bots.replications + 1))


def doubts_about(asked: Sequence[Draw], bots: Study, decisions: pd.DataFrame) -> Iterator[str]:
    rows: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for each in (each for each in asked if each.number == 1):
        for row, _, place in each.pairing.rows:
            rows[each.plan.treatment.key][place].append(row)
    for treatment in bots.treatments:
        if treatment.key not in rows:
            kind = treatment.economy.kind
            yield f"{treatment.label} was not used in a {kind} market: no recorded market has its settings."
            continue
        variables = enumerate(treatment.economy.outline.variables)
        by_variable = {each.name: decisions.loc[rows[treatment.key][place]] for place, each in variables}
        yield from misfits(treatment, by_variable)


def shadow_table(asked: Sequence[Draw], decisions: pd.DataFrame) -> pd.DataFrame:
    added = pd.DataFrame([row for each in asked for row in _rows(each)], columns=["row", *_ADDED])
    recorded = decisions.loc[added.pop("row"), _RECORDED].reset_index(drop=True)
    texts = dict.fromkeys(recorded.select_dtypes("category"), str)
    return pd.concat([recorded.astype(texts), added.astype({"shadow_forecast": float})], axis=1)


def _rows(draw: Draw) -> Iterator[tuple[object, ...]]:
    bot, variables = draw.plan.treatment, draw.plan.outline.variables
    persona = draw.seat.persona if isinstance(draw.seat, LlmSeat) else ""
    for row, period, place in draw.pairing.rows:
        answer = draw.answers[period]
        answers = (answer, *draw.pairing.baselines[period])
        own, *rules = (each.forecasts[place] if each.forecasts else None for each in answers)
        details = (persona, answer.reasoning, variables[place].name, draw.number, answer.served_model)
        yield (row, bot.label, bot.key, own, answer.status, *rules, *details)
