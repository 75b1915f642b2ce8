"""The forecasters of a simulated experiment: assumed, or drawn from a pilot's estimates."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtr

from ltf_analysis.estimation.first_order import LARGEST_ERROR
from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.inference.groups import HUMAN_BETA
from ltf_analysis.reading.cells import Array, DataError, cells_of, counted
from ltf_analysis.reading.columns import Layout
from ltf_analysis.reading.formats import read_cells
from ltf_analysis.reading.numerals import read_numbers
from ltf_analysis.reading.tidy import UNKNOWN
from ltf_market.settlement import settle
from ltf_market.study.model import Plan, Treatment

COEFFICIENTS = ["alpha1_full", "alpha2_full", "beta_full", "intercept"]
PARAMETERS = [*COEFFICIENTS, "residual_sd_full"]
BETA_INDEX = PARAMETERS.index("beta_full")
FEWEST_PILOT_SEATS = 6
MIN_DEGREES_OF_FREEDOM = 2
"""For an estimate of a variance between markets or between seats."""

_REQUIRED = ("alpha1_full", "alpha2_full", "beta_full", "residual_sd")
_ERRORS = ["alpha1_full_se", "alpha2_full_se", "beta_full_se"]
_LABELS = ("market_kind", "variable", "market", "treatment", "seat", "seat_kind", "model", "standin")
_ALPHA1, _BETA_SD, _NOISE_SD = (0.4, 0.8), 0.2, 0.5
_ASSUMED_SEATS = 10_000

Pilot = str | os.PathLike[str] | pd.DataFrame


class BetaVariances(NamedTuple):
    """Of a pilot's estimates of beta_full. The mean of n seats has variance `market` + `seat` / n."""

    seat: float  # includes `error`
    market: float  # negative if market means vary less than those of independent seats
    error: float  # the mean squared standard error


class Moments(NamedTuple):
    """Of a measure, between the markets of one treatment."""

    mean: float
    sd: float


class Population(NamedTuple):
    """The distribution of the PARAMETERS of a market's seats."""

    seats: Array  # (forecasters, parameters)
    market_effects: Array  # (effects, parameters): one row is added to all seats of a market
    centring: Array  # (parameters,): the share removed from the sampling error of a market's mean
    assumption: str
    beta_variances: BetaVariances | None = None  # those of a pilot with the planned number of periods
    moments: Mapping[tuple[str, str], Moments] = {}  # by variable and measure, to which a pool is rescaled

    def draw_markets(self, rng: np.random.Generator, market_count: int, seat_count: int) -> Array:
        """Return parameters of shape (market_count, seat_count, parameters)."""
        seats = rng.choice(self.seats, (market_count, seat_count))
        sampling_error = seats.mean(axis=1) - self.seats.mean(axis=0)
        # Every effect is used equally often, so that the pool's variance is close to the population's.
        effect_indices = np.resize(rng.permutation(len(self.market_effects)), market_count)
        return seats + (self.market_effects[effect_indices] - self.centring * sampling_error)[:, None]


def choose_noise_sd(treatment: Treatment) -> float:
    """Return the assumed noise: a guess for prices near 60, and on another scale the sd of the shocks."""
    economy = treatment.economy
    is_standard_scale = economy.outline.is_one_price and 20 <= treatment.fundamentals["price"][0] <= 180
    return _NOISE_SD if is_standard_scale else economy.shock_sd or _NOISE_SD


def assume_population(treatment: Treatment) -> Population:
    noise_sd = choose_noise_sd(treatment)
    feedback = _feedback(treatment, 2 * noise_sd)
    rng, beta = np.random.default_rng(0), HUMAN_BETA[feedback]
    alpha1, betas = rng.uniform(*_ALPHA1, _ASSUMED_SEATS), rng.normal(beta, _BETA_SD, _ASSUMED_SEATS)
    return Population(
        np.column_stack(np.broadcast_arrays(alpha1, 1 - alpha1, betas, 0.0, noise_sd)),
        np.zeros((1, len(PARAMETERS))),
        np.zeros(len(PARAMETERS)),
        f"In {treatment.economy.kind} markets, beta has the published human mean under {feedback} feedback, "
        f"{beta:g}. The rest is a guess that --pilot replaces: beta has sd {_BETA_SD} across seats and no "
        f"part common to a market, alpha1 is uniform from {_ALPHA1[0]} to {_ALPHA1[1]}, alpha2 is "
        f"1 - alpha1, and forecasts have noise of sd {noise_sd:.3g}.",
    )


def _feedback(treatment: Treatment, step: float) -> str:
    """Whether higher forecasts of the first variable raise its outcome, starting from the fundamentals."""
    plan, variables = Plan(treatment, 1, 0), treatment.economy.outline.variables
    first, *others = (treatment.fundamentals[each.series][0] for each in variables)
    lower, higher = (
        settle(plan, [], [(forecast, *others)] * len(treatment.seats)).values[variables[0].series]
        for forecast in (first, first + step)
    )
    return "positive" if higher > lower else "negative"


def fit_population(pilot: pd.DataFrame, treatment: Treatment) -> Population:
    """Fit a random-effects model to the seats of `pilot`, from `read_pilot`, in this kind of market.

        estimate = mean of its treatment and forecaster + market effect + seat effect + estimation error

    The population has the pilot's overall mean, and its market and seat residuals scaled to the variances of
    the two effects. The simulation adds its own estimation error. A simulated seat has one rule for all
    variables, which is that of the first.
    """
    seats = _select_seats(pilot, treatment)
    residuals = _split_residuals(seats)
    error_variances = seats[_ERRORS].fillna(0).pow(2).mean().to_numpy()
    alphas, beta = (
        _compute_scales(residuals, error_variances, columns) for columns in ([0, 1], [BETA_INDEX])
    )
    # The errors of the alphas and the intercept offset each other, which only a common scale preserves.
    seat_scale, market_scale, centring = np.array([alphas, alphas, beta, alphas]).T
    coefficients = seats[COEFFICIENTS].mean().to_numpy() + residuals.seats * seat_scale
    market_effects = residuals.markets * market_scale
    within, between = (np.mean(part[:, BETA_INDEX] ** 2) for part in (residuals.seats, residuals.markets))
    has_market_variance = market_scale[BETA_INDEX] or centring[BETA_INDEX]
    market_variance = between - within / residuals.seats_per_market if has_market_variance else 0.0
    beta_variances = BetaVariances(within, market_variance, error_variances[BETA_INDEX])
    if residuals.market_df:
        between_markets = (
            f" and {market_effects[:, BETA_INDEX].std():.2f} between markets, from "
            f"{len(residuals.markets):,} markets. The fewer they are, the less certain is the power."
        )
    else:
        between_markets = (
            ". The pilot has no column market, or too few markets per treatment to show how markets differ, "
            "so seats are drawn independently. That overstates power if a market's seats resemble each other."
        )
    return Population(
        np.column_stack([coefficients, seats["residual_sd_full"]]),
        np.pad(market_effects, ((0, 0), (0, 1))),
        np.append(centring, 0),
        f"In {treatment.economy.kind} markets, coefficients, intercepts and noise follow the pilot's "
        f"{len(seats):,} estimated seats (mean beta_full {seats['beta_full'].mean():.2f}). Within treatments "
        f"and net of estimation error, beta has sd {coefficients[:, BETA_INDEX].std():.2f} between seats"
        f"{between_markets}",
        beta_variances if seats["forecasts"].max() == treatment.periods else None,
    )


def _select_seats(pilot: pd.DataFrame, treatment: Treatment) -> pd.DataFrame:
    kind, (first, *others) = treatment.economy.kind, treatment.economy.outline.variables
    is_selected = pilot["market_kind"].isin([kind.lower(), UNKNOWN])
    if others:
        is_selected &= pilot["variable"].isin([first.name.lower(), UNKNOWN])
    seats = pilot[is_selected].dropna(subset=PARAMETERS)
    if len(seats) < FEWEST_PILOT_SEATS:
        raise DataError(
            f"The pilot has estimates for {counted(len(seats), 'seat')} in {kind} markets, and it takes "
            f"{FEWEST_PILOT_SEATS}. Analyse it with --keep-learning, or leave out --pilot."
        )
    return seats


class _Residuals(NamedTuple):
    """The mean square of a column of `seats` or `markets` is an unbiased estimate of its variance."""

    seats: Array  # (seats, coefficients): a seat less the mean of its market
    markets: Array  # (markets, coefficients): a market's mean less the mean of its treatment
    seat_df: int
    market_df: int  # 0 if the pilot cannot show a variance between markets
    seats_per_market: float  # the harmonic mean


def _split_residuals(seats: pd.DataFrame) -> _Residuals:
    groups = seats.groupby(["treatment", "seat_kind", "model"]).ngroup()
    if len(seats) - groups.nunique() < MIN_DEGREES_OF_FREEDOM:
        groups *= 0
    residuals = seats[COEFFICIENTS] - seats[COEFFICIENTS].groupby(groups).transform("mean")
    by_market = residuals.groupby([seats["treatment"], seats["market"]])
    total_df = len(seats) - groups.nunique()
    market_df = by_market.ngroups - seats["treatment"].nunique()
    seat_df = total_df - market_df
    if min(market_df, seat_df) < MIN_DEGREES_OF_FREEDOM:
        no_effects = np.zeros((1, len(COEFFICIENTS)))
        return _Residuals(residuals.to_numpy() * np.sqrt(len(seats) / total_df), no_effects, total_df, 0, 1)
    within, between = (residuals - by_market.transform("mean")).to_numpy(), by_market.mean().to_numpy()
    return _Residuals(
        within * np.sqrt(len(within) / seat_df),
        (between - between.mean(axis=0)) * np.sqrt(len(between) / market_df),
        seat_df,
        market_df,
        1 / (1 / by_market.size()).mean(),
    )


def _compute_scales(
    residuals: _Residuals, error_variances: Array, columns: list[int]
) -> tuple[float, float, float]:
    """Return the scales of the seat and market residuals, and `Population.centring`, for these `columns`.

    With W and B the variances of the seat and market residuals, E the mean squared standard error (in
    `error_variances`, by coefficient) and n seats per market, all summed over `columns`:

        variance of seat effects = W - E
        variance of market effects = B - W / n

    Neither is below 0. If B is significantly below W / n, as when every market has the same mix of
    forecasters, centring lowers the variance of the simulated market means to B.
    """
    within = np.mean(residuals.seats[:, columns] ** 2, axis=0).sum()
    between = np.mean(residuals.markets[:, columns] ** 2, axis=0).sum()
    error, seat_count = error_variances[columns].sum(), residuals.seats_per_market
    seat_variance, market_variance = max(within - error, 0), between - within / seat_count
    seat_scale = np.sqrt(seat_variance / within) if seat_variance else 0.0
    if market_variance > 0:
        return seat_scale, np.sqrt(market_variance / between), 0.0
    f_ratio = seat_count * between / within if residuals.market_df and seat_variance else np.nan
    if fdtr(residuals.market_df, residuals.seat_df, f_ratio) < SIGNIFICANCE:
        return seat_scale, 0.0, 1 - np.sqrt(max(seat_count * between - error, 0) / seat_variance)
    return seat_scale, 0.0, 0.0


def read_pilot(pilot: Pilot) -> pd.DataFrame:
    """Return the identified seats, without stand-ins, of an estimates.csv, its directory or a DataFrame.

    The columns are PARAMETERS, standard errors, `forecasts`, and labels (UNKNOWN if `pilot` lacks them).
    """
    numbers = list(dict.fromkeys([*_REQUIRED, *PARAMETERS, *_ERRORS, "forecasts"]))
    layout = Layout({}, known=(*numbers, *_LABELS), required=_REQUIRED)
    if isinstance(pilot, pd.DataFrame):
        cells = cells_of("The pilot", pilot)
    else:
        path = Path(pilot, "estimates.csv") if Path(pilot).is_dir() else Path(pilot)
        if not path.exists():
            raise DataError(f"{path} does not exist. Give --pilot the estimates.csv of `ltflab analyze`.")
        cells = read_cells(path, layout)
    text = layout.select(cells)
    seats = pd.DataFrame(read_numbers(cells.source, text, cells.separator, numbers)).reindex(columns=numbers)
    seats = seats.fillna({"intercept": 0.0, "residual_sd_full": seats["residual_sd"]})
    for name in _LABELS:
        seats[name] = text[name].astype(str).str.strip().str.lower() if name in text else UNKNOWN
    is_standin = seats["standin"].isin(["true", "1", "1.0"])
    if "standin" not in text and {"market", "seat"} <= set(text):
        had_person = (
            (seats["seat_kind"] == "human").groupby([seats["market"], seats["seat"]]).transform("any")
        )
        is_standin = had_person & seats["seat_kind"].isin(["llm", "rule"])
    return seats[~is_standin & ~(seats[_ERRORS] > LARGEST_ERROR).any(axis=1)]
