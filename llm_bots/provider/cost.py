"""What a study's calls are expected to cost, worked out from its own prompts before any is sent."""

from collections.abc import Iterable
from typing import NamedTuple

from llm_bots.provider.budget import LONG_REPLY
from llm_bots.provider.keys import is_local
from llm_bots.seat.prompt import Prompt
from ltf_market.record.model_answers import put_to_models
from ltf_market.record.tariffs import Usage, tariff_of
from ltf_market.study.model import Plan, RunSettings, Study
from ltf_market.study.seats import LlmSeat
from ltf_market.view import views_of

_REPLY = '{"reasoning": "' + "The price. " * 26 + '", "predictedValue": 60.25}'
_REPLY_TOKENS = 80


class Estimate(NamedTuple):
    calls: int
    usd: float  # for the models whose price is known
    unknown: tuple[str, ...]  # the models whose price is not
    unknown_are_local: bool = True
    long_replies: tuple[float, ...] = ()  # the cost of one, for each seat without token_limit
    warning: str = ""

    def under(self, run: RunSettings) -> Estimate:
        """With a warning if the budget will make calls wait for each other."""
        dearest = max(self.long_replies, default=0.0)
        if run.budget_usd is None or not dearest:
            return self
        at_once = max(int(run.budget_usd / dearest), 1)
        if at_once >= min(run.concurrency, len(self.long_replies)):
            return self
        return self._replace(
            warning=f" Without token_limit, each call holds up to ${dearest:.2f} of the budget, so calls may "
            f"go out only {at_once:,} at a time. A token_limit or a higher budget_usd is quicker."
        )

    def __str__(self) -> str:
        text = f"{self.calls:,} model calls"
        if self.usd or not self.unknown:
            text += f", about ${self.usd:.4f}" if 0 < self.usd < 0.01 else f", about ${self.usd:,.2f}"
            text += " (a model that reasons at length can cost three times that)" if self.usd else ""
        if self.unknown:
            text += (
                f". The price of {', '.join(self.unknown)} is unknown and not counted; "
                "input_price and output_price can supply it"
            )
        return f"{text}.{self.warning}"


def expected_cost(study: Study) -> Estimate:
    return cost_of(
        (plan, seat, 1, plan.periods + len(put_to_models(study.questions)))
        for plan in study.plans()
        for seat in plan.seats
        if isinstance(seat, LlmSeat)
    ).under(study.run)


def cost_of(work: Iterable[tuple[Plan, LlmSeat, int, int]]) -> Estimate:
    """Each item is a seat with its first and last period to play. A question counts as a period."""
    calls, usd, unknown, local = 0, 0.0, set(), True
    long_replies = []
    tokens: dict[tuple[str, int, str, int], float] = {}
    for plan, seat, first, last in work:
        if first > last:
            continue
        calls += last - first + 1
        if (tariff := tariff_of(seat)) is None:
            unknown.add(seat.model)
            local &= is_local(seat)
            continue
        if not seat.token_limit:
            long_replies.append(LONG_REPLY * tariff.completion)
        # Prompts grow by the same amount every period, so the middle period is the average one.
        key = (plan.treatment.key, seat.memory, seat.persona, (first + last) // 2)
        if key not in tokens:
            tokens[key] = _prompt_tokens(plan, seat, key[-1])
        usd += (last - first + 1) * tariff.cost(Usage(round(tokens[key]), _REPLY_TOKENS))
    return Estimate(calls, usd, tuple(sorted(unknown)), local, tuple(long_replies))


def _prompt_tokens(plan: Plan, seat: LlmSeat, period: int) -> float:
    history = [60.25] * period
    outline = plan.outline
    views = views_of(
        outline, dict.fromkeys(outline.series, history), [history] * len(outline.variables), period
    )
    messages = Prompt(plan, seat).request(views, dict.fromkeys(range(1, period), _REPLY), 0)["messages"]
    text = "".join(message["content"] for message in messages)
    # "60.25, " takes five tokens; the prose around the numbers takes one for about 4.6 characters.
    numbers = text.count("60.25")
    return 5 * numbers + (len(text) - 7 * numbers) / 4.6 + 4 * len(messages)
