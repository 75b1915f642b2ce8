"""Simulated experiments, judged by the tests and the correction of `analyze`.

An experiment draws each treatment's markets from a pool, with replacement. A difference in beta is played
out in a second pool, so it moves the other measures too. Any other measure follows from the seats' rules in
many ways, so a difference in it is made by scaling the pool's values.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.inference.contrasts import MIN_MARKETS, NO_VARIATION, against_zero, satterthwaite, t_test
from ltf_analysis.inference.groups import mostly_estimated
from ltf_analysis.inference.measures import BETA, DEVIATION, FROM_ESTIMATES, RELATIVE_DEVIATION
from ltf_analysis.power.designs import WITHIN, Design
from ltf_analysis.power.family import FamilyTest, SeatMask, Term
from ltf_analysis.power.pool import Measured, Pool, get_market_key, get_pool_size
from ltf_analysis.power.population import Population
from ltf_analysis.reading.cells import Array, DataError
from ltf_market.draws import seed_for
from ltf_market.study.model import Treatment

TARGET = 0.8
MOST_MARKETS = 100
USUAL_DIFFERENCE = 0.2
"""In beta; in any other measure it is this share of the mean, but at most one standard deviation."""

_PoolKey = tuple[tuple[object, ...], SeatMask | None]
_Measurer = Callable[[FamilyTest], list[Measured]]
"""Returns the pool's markets for each term of a test."""


class Simulation:
    """The pools that `designs` need, and their rows of power.csv. `difference` is None for the default."""

    def __init__(
        self,
        designs: Sequence[Design],
        get_population: Callable[[Treatment], Population],
        difference: float | None,
        seed: int,
    ) -> None:
        self._difference, self._seed = difference, seed
        self._beta_difference = USUAL_DIFFERENCE if difference is None else difference
        self._treatments: dict[_PoolKey, Treatment] = {}
        for design in designs:
            for lowered in ({}, design.lowered) if design.target.measure == BETA else ({},):
                for key, treatment in zip(
                    _list_pool_keys(design, lowered), design.family.treatments, strict=True
                ):
                    self._treatments.setdefault(key, treatment)
        self.populations = {key: get_population(treatment) for key, treatment in self._treatments.items()}
        self.pool_sizes = list(map(get_pool_size, self._treatments.values()))
        self._pools: dict[_PoolKey, Pool] = {}

    def play_pools(self, on_progress: Callable[[int], None]) -> None:
        beta_scales: dict[tuple[object, ...], tuple[float, float]] = {}
        for key in self._treatments:
            market_key, lowered = key
            # A treatment's key seeds its shocks and noise, which must not change with beta.
            treatment, population = self._treatments[market_key, None], self.populations[key]
            beta_shifts = -self._beta_difference * np.array(lowered or False)
            pool = self._pools[key] = Pool(treatment, population, beta_shifts, self._seed, on_progress)
            if population.beta_variances:
                if lowered is None:  # this pool precedes its lowered versions
                    beta_scales[market_key] = pool.compute_beta_scales(population.beta_variances)
                pool.scale_beta(*beta_scales[market_key])

    def compute_curve(self, design: Design, sizes: Sequence[int], experiment_count: int) -> pd.DataFrame:
        """Return a row of power.csv, without costs, for each number of markets per treatment in `sizes`."""
        target = design.target
        measure_null = self._build_measurer(design, {})
        at_level = [
            part for term, part in zip(target.terms, measure_null(target), strict=True) if term.weight > 0
        ]
        values = pd.DataFrame([part.values for part in at_level]).T
        mean, sd = values.mean().mean(), np.sqrt(values.var().mean())
        if target.measure == BETA:
            difference, measure_planted = self._beta_difference, self._build_measurer(design, design.lowered)
        else:
            difference = min(USUAL_DIFFERENCE * mean, sd) if self._difference is None else self._difference
            measure_planted = partial(
                _scale_lowered, measure_null, design, _get_scale(design, mean, difference)
            )

        # The target's true value is 0 without the difference, so the pools' own contrast is subtracted.
        offset = _compute_pool_contrast(target, measure_null(target))
        draw_markets = cache(partial(self._draw_markets, design, experiment_count))
        null, planted = (
            Experiments(design, measurer, draw_markets, offset)
            for measurer in (measure_null, measure_planted)
        )
        get_rates = cache(planted.compute_rejection_rates)
        candidates = range(MIN_MARKETS, MOST_MARKETS + 1)
        index = bisect_left(candidates, True, key=lambda size: get_rates(size).corrected >= TARGET)
        estimated = [part.estimated.mean() for part in (*measure_null(target), *measure_planted(target))]
        columns = {
            "design": design.name,
            "test": design.test,
            "difference": difference,
            "markets": sizes,
            "power": [get_rates(size).corrected for size in sizes],
            "false_positives": [null.compute_rejection_rates(size).corrected for size in sizes],
            "markets_needed": pd.array([[*candidates, None][index]] * len(sizes), dtype="Int64"),
            "share_estimated": np.mean(estimated),
            "measure": target.measure,
            "variable": target.variable,
            "mean": mean,
            "sd": sd,
            "factor": target.factor,
            "level": target.level,
            "baseline": target.baseline,
            "treatment": design.family.treatments[target.level_indices[0]].label * (design.test == WITHIN),
            "markets_at_level": [size * len(at_level) for size in sizes],
            "family_size": planted.family_size,
            "power_uncorrected": [get_rates(size).uncorrected for size in sizes],
        }
        return pd.DataFrame(columns)

    def _build_measurer(self, design: Design, lowered: Mapping[int, SeatMask]) -> _Measurer:
        pools = [self._pools[key] for key in _list_pool_keys(design, lowered)]
        return lambda test: [
            pools[term.treatment_index].measure_seats(term.seats, test.variable, test.measure)
            for term in test.terms
        ]

    def _draw_markets(self, design: Design, experiment_count: int, treatment_index: int) -> Array:
        """Return indices into the treatment's pool, of shape (experiment_count, MOST_MARKETS)."""
        rng = np.random.default_rng(seed_for(self._seed, "experiments", treatment_index))
        pool_size = get_pool_size(design.family.treatments[treatment_index])
        return rng.integers(pool_size, size=(experiment_count, MOST_MARKETS), dtype=np.int16)


def _list_pool_keys(design: Design, lowered: Mapping[int, SeatMask]) -> list[_PoolKey]:
    treatments = enumerate(design.family.treatments)
    return [(get_market_key(treatment), lowered.get(index)) for index, treatment in treatments]


def _get_scale(design: Design, mean: float, difference: float) -> float:
    """Return the factor that lowers `mean` by `difference`. These measures are never negative."""
    measure, location = design.target.measure, f"{design.name} ({design.target.variable})"
    if np.isnan(mean) and measure == RELATIVE_DEVIATION:
        raise DataError(f"In {location}, the fundamental can be 0. Give --measure {DEVIATION}.")
    if difference > mean:
        raise DataError(
            f"In {location}, {measure} is {mean:.3g} on average, so it cannot be lower by {difference:g}. "
            "Give a smaller --difference, or a negative one for a rise."
        )
    return 1 - difference / mean if mean else 1


def _scale_lowered(measure_null: _Measurer, design: Design, scale: float, test: FamilyTest) -> list[Measured]:
    """Multiply the target's measure by `scale` in each term of `test` whose seats are all lowered."""
    is_target_measure = (test.measure, test.variable) == (design.target.measure, design.target.variable)

    def is_lowered(term: Term) -> bool:
        lowered_seats = design.lowered.get(term.treatment_index, False)
        return is_target_measure and bool(np.less_equal(term.seats, lowered_seats).all())

    return [
        part._replace(values=part.values * scale) if is_lowered(term) else part
        for term, part in zip(test.terms, measure_null(test), strict=True)
    ]


class RejectionRates(NamedTuple):
    """The shares of experiments in which the target has p_holm, or p, below SIGNIFICANCE."""

    corrected: float
    uncorrected: float


class Experiments:
    """Repetitions of a study, with `offset` subtracted from the estimate of the design's target.

    `draw_markets` returns for a treatment's index its pool indices, of shape (experiments, MOST_MARKETS).
    """

    def __init__(
        self, design: Design, measurer: _Measurer, draw_markets: Callable[[int], Array], offset: float
    ) -> None:
        self._target, self._measurer, self._draw_markets = design.target, measurer, draw_markets
        self._offset, self._is_tested = offset, design.target in design.family.tests
        others = [
            test
            for test in design.family.tests
            if test != design.target and _is_testable(test, measurer(test))
        ]
        self.family_size = self._is_tested + len(others)
        # A true null hypothesis counts in the correction, but is rejected too seldom to need simulating.
        self._non_null = [
            test for test in others if abs(_compute_pool_contrast(test, measurer(test))) > 1e-12
        ]

    def compute_rejection_rates(self, market_count: int) -> RejectionRates:
        """An experiment in which `analyze` would not test the target counts as no rejection."""
        if not self._is_tested:
            return RejectionRates(0.0, 0.0)
        p = self._run_test(self._target, slice(None), market_count, self._offset)
        is_rejected = p < SIGNIFICANCE / self.family_size
        undecided = np.flatnonzero(~is_rejected & (p < SIGNIFICANCE))
        if len(undecided) and self._non_null:
            others = np.column_stack(
                [self._run_test(test, undecided, market_count) for test in self._non_null]
            )
            is_rejected[undecided] = apply_holm(p[undecided], others, self.family_size)
        return RejectionRates(float(is_rejected.mean()), float((p < SIGNIFICANCE).mean()))

    def _run_test(
        self, test: FamilyTest, experiments: Array | slice, market_count: int, offset: float = 0
    ) -> Array:
        samples = [
            Measured(*(column[indices] for column in part))
            for term, part in zip(test.terms, self._measurer(test), strict=True)
            for indices in [self._draw_markets(term.treatment_index)[experiments, :market_count]]
        ]
        return compute_p_values(test, samples, offset)


def apply_holm(p: Array, others: Array, family_size: int) -> Array:
    """Return by experiment whether Holm's procedure rejects the test with p-value `p` (experiments,).

    `others` (experiments, tests) holds further p-values of the family. The rest, and any NaN, count as 1.
    """
    ordered = np.sort(np.column_stack([p, others]), axis=1)
    thresholds = SIGNIFICANCE / (family_size - np.arange(ordered.shape[1]))
    return ~((ordered <= p[:, None]) & (ordered >= thresholds)).any(axis=1)


@np.errstate(divide="ignore", invalid="ignore")
def compute_p_values(test: FamilyTest, samples: Sequence[Measured], offset: float = 0) -> Array:
    """Return the p-value of `test` in each experiment, or NaN where `analyze` would have none.

    This is `LinearModel.test_contrast` for a saturated model with equal cells, for all experiments at once.
    With w, m, s and n the weight, mean, standard deviation and market count of a term,

        t = (sum(w m) - offset) / sqrt(sum(w^2 s^2 / n))

    with Satterthwaite's degrees of freedom for the two sides. `samples` has, for each term, arrays of shape
    (experiments, markets).
    """
    values, estimated, bias = map(np.array, zip(*samples, strict=True))  # (terms, experiments, markets)
    weights, is_known = np.array([term.weight for term in test.terms]), ~np.isnan(values)
    if test.is_paired:
        is_known &= is_known.all(axis=0)
    counts = is_known.sum(axis=2)
    total_bias = weights @ (np.sum(bias, axis=2, where=is_known) / counts)
    if test.is_paired:
        p = against_zero(values[0] - values[1] - offset, total_bias).p
    else:
        means = np.sum(values, axis=2, where=is_known) / counts
        variances = np.sum((values - means[..., None]) ** 2, axis=2, where=is_known) / (counts - 1)
        sides = np.array([weights > 0, weights < 0], dtype=float)
        parts, side_df = sides @ (weights[:, None] ** 2 * variances / counts), sides @ (counts - 1)
        has_variation = np.sqrt(parts.sum(axis=0)) > NO_VARIATION * np.maximum(
            np.abs(means).max(axis=0), 1e-3
        )
        variance = np.where(has_variation, parts.sum(axis=0), np.nan)
        p = t_test(weights @ means - offset, (variance, satterthwaite(parts, side_df)), bias=total_bias).p
    return np.where(_has_enough_estimates(test, estimated.mean(axis=2)), p, np.nan)


def _has_enough_estimates(test: FamilyTest, shares: Array) -> Array:
    """`shares` has the share of estimated seats, with the terms of `test` on its first axis."""
    is_positive = np.array([term.weight > 0 for term in test.terms])
    lowest_share = np.minimum(shares[is_positive].mean(axis=0), shares[~is_positive].mean(axis=0))
    return mostly_estimated({"estimated": lowest_share, "seats": 1}) | (test.measure not in FROM_ESTIMATES)


def _is_testable(test: FamilyTest, parts: Sequence[Measured]) -> bool:
    """Return whether a typical experiment has this test."""
    return bool(_has_enough_estimates(test, np.array([part.estimated.mean() for part in parts])))


@np.errstate(invalid="ignore")
def _compute_pool_contrast(test: FamilyTest, parts: Sequence[Measured]) -> float:
    """Return the value that `test` estimates: its contrast over all markets of the pools."""
    means = [np.nansum(part.values) / np.isfinite(part.values).sum() for part in parts]
    return float(np.dot([term.weight for term in test.terms], means))
