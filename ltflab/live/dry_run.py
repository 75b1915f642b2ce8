"""Playing a user's own economy in memory, so that a fault in it shows before anybody is paid."""

from collections.abc import Callable, Iterator

from ltf_market.errors import EconomyError
from ltf_market.own_economy import OwnEconomy
from ltf_market.settlement import Answer, Market
from ltf_market.study.model import Plan, Study
from ltf_market.view import View

Forecaster = Callable[[View], float]

_EXTREMES: dict[str, Forecaster] = {
    "the lowest": lambda view: view.min_forecast,
    "the highest": lambda view: view.max_forecast,
}


def play_own_economies(study: Study) -> Iterator[str]:
    """A failure under ordinary forecasts is raised. One under extreme forecasts is a warning."""
    plans = [plan for plan in study.plans()[:: study.replications] if isinstance(plan.economy, OwnEconomy)]
    for plan in plans:
        _play(plan, _last_value)
    yield from dict.fromkeys(
        f"{plan.economy.kind} played every period without an error. {_fundamentals(plan)}" for plan in plans
    )
    for name, forecaster in _EXTREMES.items():
        try:
            for plan in plans:
                _play(plan, forecaster)
        except EconomyError as error:
            yield f"Warning: if everybody gives {name} allowed forecast, the market stops. {error}"


def _fundamentals(plan: Plan) -> str:
    first = ", ".join(f"{name} {values[0]:g}" for name, values in plan.treatment.fundamentals.items())
    return f"Its fundamental in period 1: {first}."


def _last_value(view: View) -> float:
    guess = view.prices[-1] if view.prices else (view.min_forecast + view.max_forecast) / 2
    return min(max(guess, view.min_forecast), view.max_forecast)


def _play(plan: Plan, forecaster: Forecaster) -> None:
    market = Market(plan)
    while not market.finished:
        market.settle([Answer(tuple(map(forecaster, views))) for views in market.views()])
