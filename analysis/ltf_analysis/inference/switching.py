"""switching.csv and switching_shares.csv: does switching between heuristics explain the forecasts?"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ltf_analysis.estimation.fixed_rule import MIN_FORECASTS, fit_fixed_rule, predict_fixed_rule
from ltf_analysis.estimation.panel import Panel, first_rows
from ltf_analysis.estimation.switching import LEAST_GAIN, Histories, fit, histories, miss, steps
from ltf_analysis.inference.contrasts import MIN_MARKETS
from ltf_analysis.inference.groups import GROUP, t_margin
from ltf_analysis.inference.switching_columns import SWITCHING, SWITCHING_SHARES
from ltf_analysis.reading.cells import Array
from ltf_market.rules.switching import Parameters, names_of
from ltf_market.study.seats import Heuristics, RuleSeat

MODEL = "switching"
GROUP_RULE = "one fixed rule"
SEAT_RULES = "a fixed rule per seat"
MOST_FITTED_SEATS = 120

GAIN_CONFIDENCE = 0.9
"""Each end of the interval of `gain` is a one-sided test at 5%."""

_MAX_DECIMALS = 8

_RULE = RuleSeat(kind="rule")
FORMS = (
    Parameters(_RULE.heuristics, _RULE.intensity, _RULE.fitness_memory, _RULE.inertia),
    Parameters(Heuristics(adaptive=(0.75,), trend=(1.0,)), 1.5, 0.1, 0.1),
)
"""Each group gets the form that fits it better. A form's parameters are one start of the search."""

_Tables = tuple[pd.DataFrame, pd.DataFrame]


class Verdict(Enum):
    """How the switching model compares with fixed rules in the held-out periods."""

    BETTER = auto()
    WORSE = auto()
    INCONCLUSIVE = auto()
    TOO_FEW_MARKETS = auto()


def decide_verdict(rows: pd.DataFrame) -> tuple[Verdict, str]:
    """Return the verdict for one group's `rows` of switching.csv, and the `rule` that decides it.

    BETTER is an intersection-union test: the interval of `gain` must be above 0 for both fixed rules, since
    `GROUP_RULE` also loses to the model if seats follow different fixed rules. A model that reduces to one
    heuristic wins by the fixed rules' estimation error alone, so it must also save `LEAST_GAIN` of each fixed
    rule's held-out error, and of each heuristic's training or held-out error.
    """
    rivals = {row["rule"]: row for row in rows.to_dict("records")}
    model = rivals.pop(MODEL)
    fixed_rules = {rule: rivals.pop(rule) for rule in (GROUP_RULE, SEAT_RULES)}
    if model["markets"] < MIN_MARKETS:
        return Verdict.TOO_FEW_MARKETS, GROUP_RULE
    for rule, row in fixed_rules.items():
        if row["gain_high"] < 0:
            return Verdict.WORSE, rule
    for rule, row in fixed_rules.items():
        if row["gain_low"] <= 0 or row["gain"] < LEAST_GAIN:
            return Verdict.INCONCLUSIVE, rule
    for rule, row in rivals.items():
        if row["gain"] < LEAST_GAIN and model["fitted_error"] >= (1 - LEAST_GAIN) * row["fitted_error"]:
            return Verdict.INCONCLUSIVE, rule
    return Verdict.BETTER, GROUP_RULE


def switching_tables(panel: Panel, seats: pd.DataFrame, forms: Sequence[Parameters] = FORMS) -> _Tables:
    """`seats` has a row for each occupant. Groups with too few forecasts to fit and judge are left out."""
    seen = histories(panel)
    ahead = (panel.table["target_period"] - panel.table["period"]).to_numpy()[first_rows(panel.occupant)]
    seats = seats[[*GROUP, "market_kind", "market"]].assign(
        group=seats.groupby(GROUP, sort=False).ngroup(),
        column=range(len(seats)),
        horizon=ahead + 1,
        fitted=np.isfinite(seen.fitted).sum(axis=0),
        held_out=np.isfinite(seen.held_out).sum(axis=0),
    )
    counts = seats.groupby("group")[["fitted", "held_out"]].transform("sum")
    seats = seats[counts.min(axis=1) >= MIN_FORECASTS].sort_values("group", kind="stable")
    labels = seats.groupby("group")[[*GROUP, "market_kind"]].first()
    horizons = seats.groupby("group")["horizon"].transform("first")
    parts = [part for _, alike in seats.groupby(horizons) for part in _by_form(seen, alike, forms)]
    errors, shares = (
        pd.concat([part[place] for part in parts])
        .sort_values("group", kind="stable")
        .join(labels, on="group")[list(columns)]
        .reset_index(drop=True)
        if parts
        else pd.DataFrame(columns=list(columns))
        for place, columns in enumerate((SWITCHING, SWITCHING_SHARES))
    )
    return errors, shares


def _by_form(seen: Histories, seats: pd.DataFrame, forms: Sequence[Parameters]) -> Iterator[_Tables]:
    horizon, sample = int(seats["horizon"].iloc[0]), _evenly_spread(seats[seats["fitted"] > 0])
    number, groups = pd.factorize(sample["group"])
    training = seen.of(sample["column"].to_numpy())
    fits = [fit(training, number, form, horizon) for form in forms]
    coefficients = pd.DataFrame(fit_fixed_rule(training, number), groups)
    best = np.argmin([error for _, error in fits], axis=0)
    rivals = _all_heuristics(forms)
    for place in np.unique(best):
        values = pd.DataFrame(fits[place][0], groups, list(Parameters._fields[1:]))[best == place]
        chosen = seats[seats["group"].isin(values.index)]
        parameters = Parameters(forms[place].heuristics, *values.loc[chosen["group"]].to_numpy().T)
        subset = seen.of(chosen["column"].to_numpy())
        fixed_forecasts = _predict_fixed_rules(subset, coefficients.loc[chosen["group"]].to_numpy())
        errors, shares = _judged(subset, chosen, parameters, fixed_forecasts, rivals, horizon)
        yield errors.merge(values.reset_index(names="group").assign(rule=MODEL), how="left"), shares


def _predict_fixed_rules(histories: Histories, group_coefficients: Array) -> Array:
    """Return the forecasts of `GROUP_RULE` and `SEAT_RULES`, with shape (2, periods, occupants).

    `group_coefficients` has a row per occupant. It also serves as the rule of an occupant with fewer than
    `MIN_FORECASTS` training forecasts.
    """
    has_own_rule = np.isfinite(histories.fitted).sum(axis=0) >= MIN_FORECASTS
    own_coefficients = fit_fixed_rule(histories, np.arange(len(has_own_rule)))
    seat_coefficients = np.where(has_own_rule[:, None], own_coefficients, group_coefficients)
    return predict_fixed_rule(histories, np.stack([group_coefficients, seat_coefficients]))


def _all_heuristics(forms: Sequence[Parameters]) -> Heuristics:
    """A form can imitate a heuristic that it lacks, so the model has to face those of every form."""
    kinds = {
        kind: {x for form in forms for x in getattr(form.heuristics, kind)}
        for kind in Heuristics.model_fields
    }
    return Heuristics.model_validate({kind: sorted(numbers) for kind, numbers in kinds.items()})


def _evenly_spread(seats: pd.DataFrame) -> pd.DataFrame:
    """Three parameters need no more seats than these, and the search is what takes the time."""
    groups = seats.groupby("group")
    place, size = groups.cumcount(), groups["group"].transform("size")
    return seats[place * MOST_FITTED_SEATS % size < MOST_FITTED_SEATS]


def _judged(
    seen: Histories,
    seats: pd.DataFrame,
    parameters: Parameters,
    fixed_forecasts: Array,
    rivals: Heuristics,
    horizon: int,
) -> _Tables:
    """Return the errors of the model, of `fixed_forecasts` and of each heuristic, and the model's shares."""
    own, rules = names_of(parameters.heuristics), [MODEL, GROUP_RULE, SEAT_RULES, *names_of(rivals)]
    misses = np.zeros((2, len(rules), len(seats)))
    weights = np.full((len(own), *seen.price.shape), np.nan)
    both = (steps(seen, each, horizon) for each in (parameters, parameters._replace(heuristics=rivals)))
    for (row, model), (_, single) in zip(*both, strict=True):
        suggested = np.array([model.forecast(), *fixed_forecasts[:, row], *single.suggestions[-1]])
        misses += [np.fmax(miss(seen, suggested, part[row]), 0) for part in (seen.fitted, seen.held_out)]
        weights[:, row] = np.reshape(model.weights, (len(own), -1))
    shares = _shares(seen, seats["group"].to_numpy(), weights, own)
    fitted, held_out = (
        _market_means(pd.DataFrame(sums.T, seats.index, pd.Index(rules, name="rule")), seats, count)
        for sums, count in zip(misses, ("fitted", "held_out"), strict=True)
    )
    beyond = held_out.drop(columns=MODEL).sub(held_out[MODEL], axis=0).groupby("group")
    resolution = pd.Series(_detect_resolution(seen.held_out), seats.index).groupby(seats["group"]).min()
    gains = _compute_gains(held_out, resolution).groupby("group")
    gain_margin = stdtrit(gains.count() - 1, (1 + GAIN_CONFIDENCE) / 2) * gains.sem()
    columns = {
        "markets": held_out.groupby("group").count(),
        "fitted_error": fitted.groupby("group").mean(),
        "error": held_out.groupby("group").mean(),
        "beyond_switching": beyond.mean(),
        "low": beyond.mean() - t_margin(beyond),
        "high": beyond.mean() + t_margin(beyond),
        "gain": gains.mean(),
        "gain_low": (gains.mean() - gain_margin).clip(lower=-1),
        "gain_high": (gains.mean() + gain_margin).clip(upper=1),
    }
    stacked = {name: table.reindex(columns=fitted.columns).stack() for name, table in columns.items()}
    errors = pd.DataFrame(stacked).join(shares.groupby(["group", "rule"])["share"].mean())
    return errors.reset_index(), shares


def _detect_resolution(forecasts: Array) -> Array:
    """Return the unit of the last decimal place for each column of `forecasts` (periods, occupants)."""
    values = np.nan_to_num(forecasts)
    decimal_count = sum((values.round(decimals) != values).any(axis=0) for decimals in range(_MAX_DECIMALS))
    return np.power(0.1, decimal_count)


def _compute_gains(errors: pd.DataFrame, resolution: pd.Series) -> pd.DataFrame:
    """Return (rival - model) / max(rival, model), from `errors` with a row per (group, market).

    Absolute differences are dominated by the most volatile market, which costs the t test its power. Errors
    are raised to half the group's `resolution`, since rounding alone explains smaller ones.
    """
    min_error = resolution.reindex(errors.index, level="group") / 2
    errors = errors.clip(lower=min_error, axis=0)
    model, rivals = errors[MODEL], errors.drop(columns=MODEL)
    return rivals.sub(model, axis=0) / rivals.clip(lower=model, axis=0)


def _market_means(sums: pd.DataFrame, seats: pd.DataFrame, count: str) -> pd.DataFrame:
    keys = [seats["group"], seats["market"]]
    return sums.groupby(keys).sum().div(seats[count].groupby(keys).sum(), axis=0)


def _shares(seen: Histories, group: Array, weights: Array, rules: list[str]) -> pd.DataFrame:
    """The mean weights behind the forecasts that were judged."""
    row, column = np.nonzero(np.isfinite(seen.fitted) | np.isfinite(seen.held_out))
    table = pd.DataFrame(weights[:, row, column].T, columns=pd.Index(rules, name="rule"))
    means = table.groupby([group[column], seen.period[row, column].astype(np.int64)]).mean()
    return means.rename_axis(["group", "period"]).stack().reset_index().rename(columns={0: "share"})
