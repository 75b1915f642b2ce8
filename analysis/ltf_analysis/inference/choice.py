"""choice.csv: which bot is most like the recorded seats, chosen on some markets and checked on the others.

A bot is a distribution of forecasts, so it is judged by the continuous ranked probability score. The mean
distance would favour the bot with the least noise; this score is lowest, in expectation, for the bot
whose spread is that of the recorded seats (Gneiting and Raftery 2007).
"""

import numpy as np
import pandas as pd

from ltf_analysis.inference.groups import t_margin
from ltf_analysis.inference.likeness import BASELINES, BOT, RECORDED
from ltf_analysis.reading.cells import Array
from ltf_market.draws import shuffled

FEWEST_DRAWS = 2
UNRANKED = f"not ranked: fewer than {FEWEST_DRAWS} answers for most histories"

_HISTORY = ["market", "seat", "period"]
_QUANTILES = (np.arange(50) + 0.5) / 50
_COLUMNS = [
    *RECORDED,
    *BOT,
    *("rank", "chosen", "histories", "choosing_markets", "choosing_score"),
    *("held_out_markets", "held_out_score"),
    *("beyond_chosen", "beyond_chosen_low", "beyond_chosen_high", "note"),
]


def choice_table(shadowed: pd.DataFrame, seed: int) -> pd.DataFrame:
    """For each recorded treatment, seat kind and variable: a row for each bot, best first, then the rules."""
    groups = shadowed.groupby(RECORDED, sort=False, observed=True)
    tables = [_choice(rows, seed).assign(**rows[RECORDED].iloc[0]) for _, rows in groups]
    table = pd.concat(tables, ignore_index=True).reindex(columns=_COLUMNS)
    counts = dict.fromkeys(("rank", "histories", "choosing_markets", "held_out_markets"), "Int64")
    return table.astype(counts).assign(chosen=table["rank"] == 1, note=table["note"].fillna(""))


def fair_score(draws: Array, recorded: Array) -> Array:
    """By row, mean |draw - recorded| less half the mean distance between two different draws.

    Its expectation does not depend on the number of draws (Ferro 2014). NaN is no draw, and it takes two.
    """
    count = np.isfinite(draws).sum(axis=1)
    enough = np.where(count >= FEWEST_DRAWS, count, np.nan)
    # Among m sorted draws, the i-th is the larger of i - 1 pairs and the smaller of m - i.
    balance = 2 * np.arange(1, draws.shape[1] + 1) - count[:, None] - 1
    between = np.nansum(balance * np.sort(draws, axis=1), axis=1)
    distances = np.abs(draws - recorded[:, None])
    return np.nansum(distances, axis=1) / enough - between / (enough * (enough - 1))


def _choice(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    recorded = rows.drop_duplicates(_HISTORY).set_index(_HISTORY)
    scores = pd.DataFrame({bot: _scores(own, recorded) for bot, own in rows.groupby(BOT, sort=False)})
    scores.columns.names = BOT
    answering = scores.notna().mean() >= 0.5
    unranked = scores.columns[~answering].to_frame(index=False).assign(note=UNRANKED)
    # The same histories for all, so that no bot gains by refusing the hard ones.
    common = scores.loc[:, answering].dropna()
    if common.empty:
        return scores.columns.to_frame(index=False).assign(note=UNRANKED)
    return pd.concat([_ranked(common, recorded.loc[common.index], seed), unranked])


def _scores(rows: pd.DataFrame, recorded: pd.DataFrame) -> pd.Series:
    draws = rows.pivot(index=_HISTORY, columns="draw", values="shadow_forecast").reindex(recorded.index)
    return pd.Series(fair_score(draws.to_numpy(), recorded["forecast"].to_numpy()), recorded.index)


def _ranked(scores: pd.DataFrame, recorded: pd.DataFrame, seed: int) -> pd.DataFrame:
    market = scores.index.get_level_values("market")
    names = market.unique()
    choosing = names[shuffled(len(names), seed, "choosing markets")[::2]]
    means = scores.groupby(market).mean()
    bots = means.loc[choosing].mean().sort_values(kind="stable").index
    rules = {
        (f"{rule} rule with its own errors", ""): _rule_scores(recorded, rule, market.isin(choosing))
        for rule in BASELINES
    }
    means = pd.concat([means[bots], pd.DataFrame(rules).groupby(market).mean()], axis=1)
    held_out = means.drop(index=choosing)
    beyond = held_out.sub(held_out[bots[0]], axis=0)
    margin = t_margin(beyond)
    columns = {
        "rank": pd.Series(range(1, len(bots) + 1), bots),
        "histories": len(scores),
        "choosing_markets": len(choosing),
        "choosing_score": means.loc[choosing].mean(),
        "held_out_markets": len(held_out),
        "held_out_score": held_out.mean(),
        "beyond_chosen": beyond.mean(),
        "beyond_chosen_low": beyond.mean() - margin,
        "beyond_chosen_high": beyond.mean() + margin,
    }
    return pd.DataFrame(columns, index=means.columns).rename_axis(BOT).reset_index()


def _rule_scores(recorded: pd.DataFrame, rule: str, choosing: Array) -> pd.Series:
    """A noiseless rule would be easy to beat, so it gets the errors that it made in the choosing markets."""
    errors = (recorded["forecast"] - recorded[f"{rule}_forecast"]).to_numpy()
    noise = np.quantile(errors[choosing], _QUANTILES)
    between = np.subtract.outer(noise, noise)
    spread = np.abs(between).mean()
    return pd.Series(np.abs(errors[:, None] - noise).mean(axis=1) - spread / 2, recorded.index)
