"""treatments.csv: each group's means, with the market as the unit of independence, and what to doubt."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ltf_analysis.estimation.strategies import STRATEGIES
from ltf_analysis.inference.doubts import join_notes, reach
from ltf_analysis.inference.groups import GROUP, HUMAN_BETA, in_reading_order, mostly_estimated, t_margin
from ltf_analysis.inference.measures import BETA, MEASURES
from ltf_analysis.inference.misfit import MAX_DISAGREEMENT, describe_misfits, detect_mistaken_anchor
from ltf_analysis.reading.cells import counted
from ltf_analysis.tables import TREATMENTS

_MANY_AT_EDGE = 0.05
_MAX_FIT_ERROR = 0.15
_MATERIAL = 0.1
"""A change in mean beta that is worth a note, however wide the interval."""


def treatment_table(seats: pd.DataFrame, values: pd.DataFrame, keys: list[str] = GROUP) -> pd.DataFrame:
    """`seats` is the seat table `with_forecasters`, and `values` are its `market_values` by `keys`."""
    parts = [_over_seats(seats, keys), _over_markets(values, keys), _strategy_shares(seats, keys)]
    table = pd.concat(parts, axis=1).join(_reasons(seats, keys))
    table = table.assign(misfit=describe_misfits(seats, keys), anchor_mistaken=detect_mistaken_anchor(table))
    groups = table.to_dict("records")
    caveats = [join_notes(_list_caveats(group)) if mostly_estimated(group) else "" for group in groups]
    table = table.assign(
        human_beta=table["market_kind"].map(HUMAN_BETA).astype(float),
        cannot_tell=[_cannot_tell(group) for group in groups],
        caveat=caveats,
        note=[
            join_notes([text, _describe_shrinkage(row)]) for text, row in zip(caveats, groups, strict=True)
        ],
    )
    return in_reading_order(table.reset_index()[list(dict.fromkeys([*TREATMENTS, *keys]))])


def _over_seats(seats: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    groups = seats.groupby(keys)
    coefficients, phases = ["alpha1", "alpha2", "beta", BETA], ["learning_removed", "learning_kept"]
    by_phase = [f"beta_{phase}" for phase in phases]
    parts = [
        groups[["market_kind", "seat_kind", "standin"]].first(),
        groups[[*coefficients, *by_phase, "beta_no_intercept", "mean_absolute_error", "points"]].mean(),
        groups[[*coefficients, "anchor"]].median().add_suffix("_median"),
        groups[by_phase].count().set_axis([f"estimated_{phase}" for phase in phases], axis=1),
        groups[["at_edge", "at_shift", "forecasts"]].sum(),
        groups[BETA].agg(lowest="min", highest="max", estimated="count", seats="size"),
    ]
    by_market = seats.groupby([*keys, "span"])
    variances = seats["beta_full_se"].where(seats["identified"]) ** 2
    return pd.concat(parts, axis=1).assign(
        beta_sd=groups["beta"].std(),
        fit_variance=variances.groupby([seats[key] for key in keys]).sum() / groups[BETA].count() ** 2,
        without_outliers=by_market["beta_full_without_outliers"].mean().groupby(keys).mean(),
    )


def _over_markets(values: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    periods = values["periods_to_convergence"].astype(float)
    markets = values.assign(periods_taken=periods.where(periods > 0), always_near=periods == 0).groupby(keys)
    columns = {
        "markets": markets.size(),
        "markets_estimated": markets["beta"].count(),
        "beta_full_bias": markets["beta_full_bias"].mean(),
        "highest_price": markets["highest_price"].max(),
        "price_sd": markets["price_sd"].mean(),
        "converged": markets["periods_taken"].count(),
        "near_from_start": markets["always_near"].sum(),
        "periods_to_convergence": markets["periods_taken"].median(),
        "bubbles": markets["bubble"].sum(min_count=1),
    }
    for name, bias in (("beta", 0.0), (BETA, markets["beta_full_bias"].mean())):
        centre, margin = markets[name].mean(), t_margin(markets[name], bias)
        columns |= {
            f"{name}_market_mean": centre,
            f"{name}_low": centre - margin,
            f"{name}_high": centre + margin,
        }
    return markets[[measure for measure in MEASURES if measure != BETA]].mean().assign(**columns)


def _strategy_shares(seats: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    shares = {f"share_{name.replace(' ', '_')}": seats["strategy"] == name for name in STRATEGIES}
    estimated = pd.DataFrame(shares, dtype=float).where(seats["identified"], axis=0)
    return estimated.groupby([seats[name] for name in keys]).mean()


def _reasons(seats: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Why a group's seats were left out: the one reason, or each with its count."""
    left_out = seats.loc[~seats["identified"], [*keys, "note"]]
    counts = (
        left_out.assign(note=left_out["note"].str.replace("; .*", "", regex=True))
        .value_counts()
        .reset_index()
    )
    counts = counts.sort_values(["count", "note"], ascending=[False, True])
    several = counts.duplicated(keys, keep=False)
    reasons = counts["note"].mask(several, counts["note"] + " for " + counts["count"].astype(str))
    return reasons.groupby([counts[key] for key in keys]).agg(", ".join).rename("reason")


def _cannot_tell(group: Mapping[Hashable, Any]) -> str:
    if mostly_estimated(group):
        return ""
    if group["seats"] == 1:
        return f"its one seat could not be estimated ({group['reason']})"
    some = f"only {group['estimated']}" if group["estimated"] else "none"
    return f"{some} of {counted(group['seats'], 'seat')} could be estimated ({group['reason']})"


def _describe_shrinkage(group: Mapping[Hashable, Any]) -> str:
    disagrees = abs(group["beta"] - group[BETA]) > MAX_DISAGREEMENT and not group["anchor_mistaken"]
    if not (disagrees and mostly_estimated(group)):
        return ""
    return f"dropping terms moves beta from {group[BETA]:z.2f} to {group['beta']:z.2f}"


def _list_caveats(group: Mapping[Hashable, Any]) -> Iterator[str]:
    if group["anchor_mistaken"]:
        anchor = "an anchor other than the fundamental"
        is_inflated = group["beta"] > max(group[BETA], MAX_DISAGREEMENT)
        fault = f"mistakes {anchor} for trend following" if is_inflated else f"is biased by {anchor}"
        yield f"the published equation {fault}, and gives a beta of {group['beta']:z.2f}"
    if group["misfit"]:
        yield f"the forecasts show {group['misfit']}, so the true beta may lie outside the interval"
    if group["markets_estimated"] == 1 and (error := group["fit_variance"] ** 0.5) > _MAX_FIT_ERROR:
        yield f"one market gives no interval, and the seats' fits alone leave a standard error of {error:.2f}"
    mean, count, left_out = group[BETA], group["estimated"], group["seats"] - group["estimated"]
    down, up = reach(mean, left_out / group["seats"])
    margin = (group["beta_full_high"] - group["beta_full_low"]) / 2
    if max(down, up) > np.fmin(_MATERIAL, margin):
        span = f"{mean - down:z.2f} to {mean + up:z.2f}"
        yield f"counting the {counted(left_out, 'seat')} left out, mean beta could lie anywhere from {span}"
    extreme = max(group["lowest"], group["highest"], key=lambda beta: abs(beta - mean))
    if count > 2 and abs(extreme - mean) / (count - 1) > _MATERIAL:
        rest = (count * mean - extreme) / (count - 1)
        yield f"without one seat at {extreme:z.2f}, mean beta_full is {rest:z.2f}"
    pull = abs(group["without_outliers"] - group["beta_full_market_mean"])
    if pull > _MATERIAL / 2 or pull > max(margin, _MATERIAL / 10):
        yield f"without the outliers in the warnings, mean beta_full is {group['without_outliers']:z.2f}"
    if (share := group["at_edge"] / group["forecasts"]) > _MANY_AT_EDGE:
        yield f"{share:.0%} of the forecasts were at the edge of the range, and the estimate is from the rest"
