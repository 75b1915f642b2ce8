"""Data for the analysis tests: markets played by rules, and tables made without ltflab."""

import io

import numpy as np
import pandas as pd

from ltf_analysis.reading.columns import NUMBERS
from ltf_market.record import decisions as record
from ltf_market.rules.rule import play_rules
from ltf_market.study.reading import study_from
from tests.studies import design, rules


def noisy(rule="switching", count=6, noise_sd=0.4, **settings):
    return rules(rule, count, noise_sd=noise_sd, **settings)


def first_order(alpha1, alpha2, beta, **settings):
    return noisy("first_order", alpha1=alpha1, alpha2=alpha2, beta=beta, **settings)


def played(*seats, session="s1", **settings):
    """decisions.csv of a study of rule seats, as a DataFrame."""
    rows = []
    for plan in study_from(design(*seats or [noisy()], **settings)).plans():
        market = play_rules(plan, list(plan.seats))
        rows += record.decision_lines(session, plan, market.settlements, market.answers)
    return table_of(rows)


def table_of(lines):
    texts = {name: object for name in record.COLUMNS if name not in (*NUMBERS, "seat")}
    empty = {"keep_default_na": False, "na_values": dict.fromkeys(NUMBERS, [""])}
    text = io.StringIO("".join(lines))
    return pd.read_csv(text, names=record.COLUMNS, dtype=texts, **empty)


def relabelled(table, seats, seat_kind, model="", **columns):
    """Rule seats dressed as people or a model, to exercise what depends on the label."""
    table = table.astype({"temperature": float, "memory": float})
    chosen = table["seat"].isin(seats)
    for name, value in {"seat_kind": seat_kind, "model": model, **columns}.items():
        table.loc[chosen, name] = value
    return table


def foreign(markets=3, seats=4, periods=20, seed=0):
    """A plain long table with the five required columns."""
    random = np.random.default_rng(seed)
    rows = []
    for market in range(1, markets + 1):
        prices, own = [55.0, 57.0], np.full(seats, 56.0)
        for period in range(1, periods + 1):
            trend = 0.6 * (prices[-1] - prices[-2])
            own = (0.6 * prices[-1] + 0.4 * own + trend + random.normal(0, 0.5, seats)).round(2)
            prices.append(round(20 / 21 * (own.mean() + 3) + random.normal(0, 0.5), 2))
            rows += [(f"m{market}", seat + 1, period, own[seat], prices[-1]) for seat in range(seats)]
    return pd.DataFrame(rows, columns=["market", "seat", "period", "forecast", "price"])
