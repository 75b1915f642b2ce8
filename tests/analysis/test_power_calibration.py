"""The power that `power` claims, against the share of studies in which `analyze` reports the planted effect.

The reference markets come from the loop in this file, which shares no code or seed with `power`. They are
estimated once. Each study resamples their rows of estimates.csv and markets.csv, and `Results` tests it.

`python -m tests.analysis.test_power_calibration` prints the table of docs/power.md, which has more cases.
"""

import copy
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ltflab
from ltf_analysis.inference import pairs, permutation
from ltf_analysis.results import analyse
from tests.analysis.markets import first_order, played, relabelled
from tests.studies import design, people

MARKET_COUNT, SEAT_COUNT, PERIOD_COUNT = 1000, 6, 50
TOLERANCE = 0.07


class Forecasters(NamedTuple):
    """By default, the seats that `power` assumes under positive feedback."""

    beta: float = 0.67
    seat_sd: float = 0.2
    market_sd: float = 0.0
    anchor_weight: float = 0.0
    anchor: float = 60.0


ASSUMED = Forecasters()
CLUSTERED = Forecasters(beta=0.5, seat_sd=0.1, market_sd=0.15)
ANCHORED = Forecasters(beta=0.4, seat_sd=0.1, market_sd=0.05, anchor_weight=0.2, anchor=65.0)

POPULATIONS = {"no pilot": ASSUMED, "clustered pilot": CLUSTERED, "anchored pilot": ANCHORED}

# The rules' settings only label the treatments. The difference is planted at noise_sd=0.2.
SEATS = {
    "two treatments": first_order(0.5, 0.4, 0.1, noise_sd=[0.1, 0.2]),
    "six levels": first_order(0.5, 0.4, 0.1, noise_sd=[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]),
    "2 by 3": first_order(0.5, 0.4, [0.1, 0.2], noise_sd=[0.1, 0.2, 0.3]),
    "mixed": first_order(0.5, 0.4, 0.1),
}


@cache
def estimate_markets(forecasters, lowered_count=0, difference=0.0, seed=1):
    """Play and estimate markets in which the last `lowered_count` seats' beta is lower by `difference`."""
    rng, shape = np.random.default_rng(seed), (MARKET_COUNT, SEAT_COUNT)
    market_effects = stats.norm.ppf((np.arange(MARKET_COUNT) + 0.5) / MARKET_COUNT) * forecasters.market_sd
    beta = rng.normal(forecasters.beta, forecasters.seat_sd, shape) + market_effects[:, None]
    beta[:, SEAT_COUNT - lowered_count :] -= difference
    alpha1, weight = rng.uniform(0.4, 0.8, shape), forecasters.anchor_weight
    forecasts, prices = [], []
    for period in range(PERIOD_COUNT):
        if period:
            level = alpha1 * prices[-1] + (1 - alpha1) * forecasts[-1]
            change = prices[-1] - prices[max(period - 2, 0)]
            forecast = (1 - weight) * level + weight * forecasters.anchor + beta * change
        else:
            forecast = rng.uniform(0, 100, shape)
        forecasts.append((forecast + rng.normal(0, 0.5, shape)).round(2).clip(0, 1000))
        shocks = rng.normal(0, 0.5, (MARKET_COUNT, 1))
        prices.append((20 / 21 * (forecasts[-1].mean(axis=1, keepdims=True) + 3) + shocks).round(2))
    forecasts, prices = np.array(forecasts), np.broadcast_to(prices, (PERIOD_COUNT, *shape))
    period, market, seat = np.indices(forecasts.shape).reshape(3, -1) + 1
    columns = {"market": market, "seat": seat, "period": period, "forecast": forecasts.ravel()}
    points = np.maximum(1300 - 1300 / 49 * (forecasts - prices) ** 2, 0).ravel()
    table = pd.DataFrame(columns | {"price": prices.ravel(), "points": points, "market_kind": "positive"})
    return analyse(table, dated_by="made", fundamental=60)


def resample_study(template, reference, is_lowered, rng):
    """Return `template` with the numbers of random markets of `reference` (usual, then lowered)."""
    indices = rng.integers(MARKET_COUNT, size=len(is_lowered)) + MARKET_COUNT * is_lowered
    seat_indices = (indices[:, None] * SEAT_COUNT + np.arange(SEAT_COUNT)).ravel()
    study = copy.copy(template)
    for name, rows in (("seats", seat_indices), ("markets", indices)):
        numbers = reference[name].iloc[rows].reset_index(drop=True)
        setattr(study, name, numbers.join(getattr(template, name).drop(columns=numbers.columns)))
    return study


def measure_detection_rate(table, forecasters, claim, study_count):
    """Return the share of studies shaped like `table` whose row for `claim` has p_holm < 0.05."""
    template, is_mixed = analyse(table), claim["test"] == "people against bots"
    lowered_count = SEAT_COUNT // 2 if is_mixed else SEAT_COUNT
    pools = estimate_markets(forecasters), estimate_markets(forecasters, lowered_count, claim["difference"])
    reference = {
        name: pd.concat([getattr(pool, name) for pool in pools]).select_dtypes([float, bool])
        for name in ("seats", "markets")
    }
    is_lowered = template.markets["treatment"].str.contains("" if is_mixed else "noise_sd=0.2").to_numpy()
    rng, detections = np.random.default_rng(2), []
    for _ in range(study_count):
        study = resample_study(template, reference, is_lowered, rng)
        if is_mixed:
            rows = study.comparisons
        else:
            rows = study.effects.query("effect_type == 'main' and factor == 'noise_sd' and level == '0.2'")
        detections.append((rows.loc[rows["measure"] == "beta_full", "p_holm"] < 0.05).any())
    return np.mean(detections)


def skip_tests_outside_family(monkeypatch):
    """These take most of the time and do not enter p_holm of the planted row."""
    for name in ("exchanged", "flipped", "run_mann_whitney_test", "run_wilcoxon_test"):
        monkeypatch.setattr(permutation, name, lambda *_: np.nan)
    monkeypatch.setattr(pairs, "_related", lambda *_: ())


def compare_power(design_name, population_name, study_count):
    """Return the row of power.csv whose power is nearest to 60%, and the realized rate at that size."""
    forecasters, seats, is_mixed = POPULATIONS[population_name], SEATS[design_name], design_name == "mixed"
    pilot = None if forecasters is ASSUMED else estimate_markets(forecasters, seed=3).estimates
    study = design(people(3), seats | {"count": 3}) if is_mixed else design(seats)
    difference = 0.2 if forecasters is CLUSTERED and not is_mixed else 0.15
    curves = ltflab.power(study, difference=difference, markets=range(3, 25), pilot=pilot)
    curve = curves[curves["factor"] == ("forecasters" if is_mixed else "noise_sd")]
    claim = curve.iloc[(curve["power"] - 0.6).abs().argmin()]
    table = played(seats, replications=int(claim["markets"]), periods=12)
    table = relabelled(table, [1, 2, 3], "human") if is_mixed else table
    return claim, measure_detection_rate(table, forecasters, claim, study_count)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design_name", "population_name"),
    [
        ("two treatments", "clustered pilot"),
        ("six levels", "no pilot"),
        ("2 by 3", "anchored pilot"),
        ("mixed", "no pilot"),
    ],
)
def test_claimed_power_is_the_detection_rate_of_analyze(monkeypatch, design_name, population_name):
    skip_tests_outside_family(monkeypatch)
    claim, detection_rate = compare_power(design_name, population_name, study_count=220)
    assert 0.4 < claim["power"] < 0.85
    assert claim["power"] == pytest.approx(detection_rate, abs=TOLERANCE)


if __name__ == "__main__":
    skip_tests_outside_family(pytest.MonkeyPatch())
    for case in product(SEATS, POPULATIONS):
        claim, detection_rate = compare_power(*case, study_count=600)
        print(
            *case, claim["markets"], f"{claim['power']:.1%}", f"{detection_rate:.1%}", sep=" | ", flush=True
        )
