"""A few real calls to each model of a study, to find a bad key, name or setting before it matters."""

import asyncio
from functools import partial
from typing import NamedTuple

from llm_bots.errors import ProviderError
from llm_bots.journal.calls import Call
from llm_bots.provider.client import Providers, check_keys
from llm_bots.seat.agent import verdict
from llm_bots.seat.prompt import Prompt, characters
from ltf_market.settlement import seat_views
from ltf_market.study.model import Plan, Study
from ltf_market.study.seats import LlmSeat

SEEDS = 4
_SHAPES_ONLY_THE_TEXT = {"memory", "memory_unit", "history_order", "persona", "persona_pool"}


class Probe(NamedTuple):
    seat: LlmSeat
    call: Call  # status ok or invalid; see its problem, forecasts, seconds and cost_usd
    variety: str = ""  # whether its replies vary as its temperature implies


def probe(study: Study) -> list[Probe]:
    """A model is called for each set of request settings. Raises if a provider cannot be used."""
    check_keys(study)
    return asyncio.run(_probe_each(study))


def probe_calls(study: Study) -> int:
    """How many calls `probe` makes if none fails."""
    return sum(SEEDS * len(_temperatures(seat)) if hottest else 1 for _, seat, hottest in _probed(study))


def probe_lines(study: Study) -> list[str]:
    """What `probe` found, in sentences."""
    lines = []
    for seat, call, variety in probe(study):
        said = f"gave no forecast ({call.problem})"
        said = f"forecast {', '.join(map(str, call.forecasts))}" if call.forecasts else said
        lines.append(f"{seat.model} answered in {call.seconds:.1f} s and {said}.")
        lines += [call.warning and f"Warning: {call.warning}", variety]
    return [line for line in dict.fromkeys(lines) if line]


def _probed(study: Study) -> list[tuple[Plan, LlmSeat, bool]]:
    """A seat for each set of request settings, and whether it has the highest temperature of its kind."""
    distinct: dict[str, tuple[Plan, LlmSeat]] = {}
    for treatment in study.treatments:
        plan = Plan(treatment, study.first_replication, study.seed)
        for seat in (*plan.seats, plan.standin):
            if isinstance(seat, LlmSeat):
                distinct.setdefault(seat.model_dump_json(exclude=_SHAPES_ONLY_THE_TEXT), (plan, seat))
    seats = distinct.values()

    def but_for_temperature(seat: LlmSeat) -> str:
        return seat.model_dump_json(exclude=_SHAPES_ONLY_THE_TEXT | {"temperature"})

    by_heat = sorted(
        (seat for _, seat in seats), key=lambda s: -1 if s.temperature == "default" else s.temperature
    )
    hottest = {but_for_temperature(seat): seat for seat in by_heat}.values()
    return [(plan, seat, seat in hottest) for plan, seat in seats]


def _temperatures(seat: LlmSeat) -> list[LlmSeat]:
    """The seat, and the same at temperature 0 for comparison."""
    return (
        [seat] if seat.temperature in ("default", 0) else [seat, seat.model_copy(update={"temperature": 0.0})]
    )


async def _probe_each(study: Study) -> list[Probe]:
    async with Providers(study.run.model_copy(update={"retries": min(study.run.retries, 2)})) as providers:
        return await asyncio.gather(*(_probe(providers, *each) for each in _probed(study)))


async def _probe(providers: Providers, plan: Plan, seat: LlmSeat, is_hottest: bool) -> Probe:
    if not is_hottest:
        return Probe(seat, await _first_forecast(providers, plan, seat, 0))
    seats = _temperatures(seat)
    calls = (_first_forecast(providers, plan, each, draw) for each in seats for draw in range(SEEDS))
    made = await asyncio.gather(*calls, return_exceptions=True)
    for place, each in enumerate(made):
        if isinstance(each, BaseException) and not (place >= SEEDS and isinstance(each, ProviderError)):
            raise each
    replies = [each.thinking + each.reply for each in made if isinstance(each, Call)]
    assert isinstance(made[0], Call)
    return Probe(seat, made[0], _variety(seat, replies[:SEEDS], replies[SEEDS:]))


async def _first_forecast(providers: Providers, plan: Plan, seat: LlmSeat, draw: int) -> Call:
    async def discard(call: Call) -> None:
        """A probe is not data."""

    prompt = Prompt(plan, seat)
    request = prompt.request(seat_views(plan, 1, (), ()), {}, (plan.seed + draw) % 2**31)
    call = Call("", "probe", 1, 1, 1, "", "", prompt_characters=characters(request), request=request)
    return await providers.ask(seat, call, partial(verdict, form=prompt.form, period=1), discard, [])


def _variety(seat: LlmSeat, own: list[str], at_zero: list[str]) -> str:
    """From the replies to one prompt at the seat's temperature, and at 0 if that was tried and accepted."""
    varied, cold = len(set(own)), len(set(at_zero))
    found = f"{seat.model} gave {varied} different of {SEEDS} replies at temperature {seat.temperature}"
    found += f", and {cold} of {len(at_zero)} at 0" if at_zero else ""
    if seat.temperature == 0:
        cold, at_zero = varied, own
    elif varied == 1:
        return f"Warning: {found}. Its seats may be copies of each other."
    if len(at_zero) < SEEDS:
        untested = "" if seat.temperature == "default" else " It refused 0, so it may heed no temperature."
        return f"{found}.{untested}"
    if cold == SEEDS or (cold >= varied and seat.temperature != 0):
        return f"Warning: {found}. If it ignores the temperature, varying that will show no effect."
    return f"{found}, as its temperature implies."
