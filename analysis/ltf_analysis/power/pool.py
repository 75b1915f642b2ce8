"""A pool of simulated markets, played by the market's own settlement and measured as `analyze` measures."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.estimation.market_measures import price_measures
from ltf_analysis.estimation.occupants import seat_measures
from ltf_analysis.estimation.panel import Panel
from ltf_analysis.inference.doubts import Side, get_bias
from ltf_analysis.inference.measures import BETA, MEASURES, market_values
from ltf_analysis.power.family import SeatMask
from ltf_analysis.power.population import BETA_INDEX, BetaVariances, Population
from ltf_analysis.reading.cells import Array, DataError
from ltf_market.draws import seed_for
from ltf_market.rules.rule import Rule, play_rules
from ltf_market.settlement import Answer, Market
from ltf_market.study.model import Plan, Treatment
from ltf_market.study.seats import RuleSeat

POOL, SMALLEST_POOL = 800, 300

_POOL_FORECASTS = 3_000_000
_BATCH = 100
_PRECISION_TOLERANCE = 0.1  # relative difference in standard errors up to which a pool is like its pilot


class Measured(NamedTuple):
    """One measure of one group of seats. Each array has shape (markets,)."""

    values: Array  # NaN where the market has none
    estimated: Array  # the share of these seats that have an estimate
    bias: Array  # the tests' allowance for bias in `values`


def get_market_key(treatment: Treatment) -> tuple[object, ...]:
    """Return a key that is equal for treatments which can share a pool."""
    economy = treatment.economy
    return economy.kind, economy.model_dump_json(), treatment.periods, len(treatment.seats)


def get_pool_size(treatment: Treatment) -> int:
    forecast_count = len(treatment.seats) * treatment.periods * len(treatment.economy.outline.variables)
    return min(POOL, _POOL_FORECASTS // forecast_count)


def validate_market_size(treatment: Treatment) -> None:
    if get_pool_size(treatment) < min(POOL, SMALLEST_POOL):
        max_forecasts = _POOL_FORECASTS // SMALLEST_POOL
        raise DataError(f"power takes markets of up to {max_forecasts:,} forecasts. Lower periods or count.")


class Pool:
    """Markets of `treatment` with seats from `population`. `on_progress` receives counts of played markets.

    `beta_shifts` has shape (seats,) and is added to each seat's beta. Pools that differ only in it have the
    same seats, shocks and noise.
    """

    def __init__(
        self,
        treatment: Treatment,
        population: Population,
        beta_shifts: Array,
        seed: int,
        on_progress: Callable[[int], None],
    ) -> None:
        rng = np.random.default_rng(seed_for(seed, "power"))
        parameters = population.draw_markets(rng, get_pool_size(treatment), len(treatment.seats))
        parameters[:, :, BETA_INDEX] += beta_shifts
        seat_tables, price_tables = [], []
        variable_count = len(treatment.economy.outline.variables)
        for start in range(0, len(parameters), _BATCH):
            batch = parameters[start : start + _BATCH]
            markets = (
                play_market(Plan(treatment, n, seed), seats) for n, seats in enumerate(batch, start + 1)
            )
            seat_table, price_table = _measure_markets(treatment, list(map(_numbers, markets)))
            seat_tables.append(seat_table.assign(span=seat_table["span"] + start * variable_count))
            price_tables.append(price_table)
            on_progress(len(batch))
        self._seats = pd.concat(seat_tables, ignore_index=True)
        self._prices = pd.concat(price_tables, ignore_index=True)
        self._variables = [variable.name for variable in treatment.economy.outline.variables]
        self._moments, self._all_seats = population.moments, (True,) * len(treatment.seats)
        self._groups: dict[SeatMask, dict[tuple[str, str], Measured]] = {}

    def compute_beta_scales(self, pilot: BetaVariances) -> tuple[float, float]:
        """Return the arguments of `scale_beta` that give the first variable the variances of `pilot`.

        Standard errors only approximate the estimation error, so a fitted population misses the pilot's
        variances by a few percent. Both scales are 1 if the pool's estimates have another precision.
        """
        seats = self._seats[(self._seats["span"] % len(self._variables) == 0) & self._seats[BETA].notna()]
        error_sd = np.sqrt(seats["beta_full_se"].pow(2).mean())
        if not abs(error_sd - np.sqrt(pilot.error)) < _PRECISION_TOLERANCE * error_sd:
            return 1.0, 1.0
        by_market = seats.groupby("span")[BETA]
        expected = pilot.seat, max(pilot.market + pilot.seat * (1 / by_market.size()).mean(), 0)
        actual = by_market.var().mean(), by_market.mean().var()
        seat_scale, market_scale = (
            np.sqrt(a / b) if b > 0 else 1.0 for a, b in zip(expected, actual, strict=True)
        )
        return seat_scale, market_scale

    def scale_beta(self, seat_scale: float, market_scale: float) -> None:
        """Scale the residuals of the first variable's beta_full around the mean of each seat number."""
        beta = self._seats.loc[self._seats["span"] % len(self._variables) == 0, BETA]
        spans = self._seats.loc[beta.index, "span"]
        seat_means = beta.groupby(spans.groupby(spans).cumcount()).transform("mean")
        market_residuals = (beta - seat_means).groupby(spans).transform("mean")
        seat_residuals = beta - seat_means - market_residuals
        self._seats.loc[beta.index, BETA] = (
            seat_means + market_scale * market_residuals + seat_scale * seat_residuals
        )
        self._groups.clear()

    def measure_seats(self, seats: SeatMask, variable: str, measure: str) -> Measured:
        """Return `measure` for `seats`, rescaled so that whole markets have the population's moments."""
        measured = self._compute_measure(seats, variable, measure)
        if (moments := self._moments.get((variable, measure))) is None:
            return measured
        whole = pd.Series(self._compute_measure(self._all_seats, variable, measure).values)
        scale = moments.sd / whole.std() if whole.std() > 0 else 1.0
        return measured._replace(values=moments.mean + scale * (measured.values - whole.mean()))

    def _compute_measure(self, seats: SeatMask, variable: str, measure: str) -> Measured:
        if seats not in self._groups:
            table = market_values(self._seats[np.resize(seats, len(self._seats))], self._prices)
            self._groups[seats] = {
                (name, key): Measured(side.columns[key], share_estimated, get_bias(key, side))
                for index, name in enumerate(self._variables)
                for side in [Side.of(table.iloc[index :: len(self._variables)])]
                for share_estimated in [side.columns["estimated"] / side.columns["seats"]]
                for key in MEASURES
            }
        return self._groups[seats][variable, measure]


def play_market(plan: Plan, parameters: Array) -> Market:
    """Play `plan` with first-order rules. `parameters` has shape (seats, len(PARAMETERS)).

    A rule seat has no intercept, so it is added to the rule's forecast of the first variable from period 2.
    """
    seats = [
        RuleSeat(
            kind="rule", rule="first_order", alpha1=alpha1, alpha2=alpha2, beta=beta, noise_sd=abs(noise)
        )
        for (alpha1, alpha2, beta), noise in zip(
            parameters[:, :3].clip(-10, 10).tolist(), parameters[:, 4].tolist(), strict=True
        )
    ]
    intercepts = parameters[:, 3].tolist()
    if not any(intercepts):
        return play_rules(plan, seats)
    market, variable = Market(plan), plan.outline.variables[0]
    low, high, decimals = variable.low, variable.high, variable.decimals
    rules = [Rule(plan, number, seat) for number, seat in enumerate(seats, 1)]

    def add_intercept(answer: Answer, intercept: float) -> Answer:
        first, *others = answer.forecasts or ()
        return Answer((min(max(round(first + intercept, decimals), low), high), *others))

    while not market.finished:
        answers = map(Rule.answer, rules, market.views(), strict=True)
        if market.answers:
            answers = map(add_intercept, answers, intercepts, strict=True)
        market.settle(list(answers))
    return market


def _numbers(market: Market) -> tuple[Array, Array, Array]:
    """The forecasts by period, seat and variable, and the outcomes and shocks by variable and period."""
    series = [variable.series for variable in market.plan.outline.variables]
    forecasts = [each for period in market.answers for answer in period for each in answer.forecasts or ()]
    return (
        np.reshape(forecasts, (len(market.answers), -1, len(series))),
        np.array([[settled.values[name] for settled in market.settlements] for name in series]),
        np.array([market.plan.shocks[name] for name in series]),
    )


def _measure_markets(
    treatment: Treatment, markets: Sequence[tuple[Array, Array, Array]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the measures by market, variable and seat, and the price measures by market and variable."""
    panel = Panel.of(_decisions(treatment, *map(np.array, zip(*markets, strict=True))))
    panel.table["points"] = _points(treatment, panel)
    spans = panel.markets()
    return seat_measures(panel, spans, keep_learning=False), price_measures(panel, spans)


def _decisions(treatment: Treatment, forecasts: Array, outcomes: Array, shocks: Array) -> pd.DataFrame:
    count, periods, seats, _ = forecasts.shape
    variables = treatment.economy.outline.variables
    market, place, seat, period = np.indices((count, len(variables), seats, periods)).reshape(4, -1)
    fundamentals = np.array([treatment.fundamentals[each.series] for each in variables])
    highest = np.array([[each.highest(1), each.high] for each in variables])
    table = {
        "market": pd.Categorical.from_codes(market, pd.RangeIndex(count)),
        "variable": pd.Categorical.from_codes(place, pd.Index([variable.name for variable in variables])),
        "seat": seat,
        "occupant": pd.Categorical.from_codes(seat, pd.RangeIndex(seats)),
        "period": period + 1,
        "target_period": period + np.array([each.horizon for each in variables])[place],
        "forecast": forecasts[market, period, seat, place],
        "price": outcomes[market, place, period],
        "shock": shocks[market, place, period],
        "fundamental": fundamentals[place, period],
        "min_forecast": np.array([float(each.low) for each in variables])[place],
        "max_forecast": highest[place, period.clip(max=1)],
    }
    return pd.DataFrame(table)


def _points(treatment: Treatment, panel: Panel) -> Array:
    payoffs = [variable.paid_by for variable in treatment.economy.outline.variables]
    columns = (panel.table["variable"].cat.codes, panel.table["forecast"], panel.target_price)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    points = [payoffs[place].points(forecast, actual) for place, forecast, actual in rows]
    return np.where(np.isnan(panel.target_price), np.nan, points)
