"""How close a shadowing bot's forecasts come to the recorded ones, beside two rules on the same periods."""

from typing import Literal

import pandas as pd

from ltf_analysis.inference.groups import t_margin

BASELINES: tuple[Literal["naive"], Literal["switching"]] = ("naive", "switching")

RECORDED = ["treatment", "seat_kind", "variable"]
BOT = ["shadow", "shadow_key"]

_GROUP = [*RECORDED, *BOT]


def likeness_table(shadowed: pd.DataFrame) -> pd.DataFrame:
    """Distances are means of |forecast - recorded forecast| over the draws that the bot answered.

    `beyond_RULE` is the bot's distance less the rule's, as a mean of market means with its 95% t interval:
    below 0, the bot is the closer of the two.
    """
    answered = shadowed["shadow_forecast"].notna()
    distances = shadowed[[*_GROUP, "market"]].assign(
        **{
            name: (shadowed[f"{name}_forecast"] - shadowed["forecast"]).abs().where(answered)
            for name in BASELINES
        },
        distance=(shadowed["shadow_forecast"] - shadowed["forecast"]).abs(),
    )
    groups = distances.groupby(_GROUP, sort=False, observed=True)
    markets = distances.groupby([*_GROUP, "market"], sort=False, observed=True).mean()
    table = pd.DataFrame({"forecasts": groups["distance"].count(), "distance": groups["distance"].mean()})
    table.insert(1, "unanswered", groups.size() - table["forecasts"])
    table["median_distance"] = groups["distance"].median()
    for rule in BASELINES:
        beyond = (markets["distance"] - markets[rule]).groupby(_GROUP, sort=False, observed=True)
        margin = t_margin(beyond)
        table["markets"] = beyond.count()
        table[f"{rule}_distance"] = groups[rule].mean()
        table[f"beyond_{rule}"] = beyond.mean()
        table[f"beyond_{rule}_low"] = beyond.mean() - margin
        table[f"beyond_{rule}_high"] = beyond.mean() + margin
    table = table.reset_index()
    return table[[*table.columns.drop("variable"), "variable"]]
