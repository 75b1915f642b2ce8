"""Outlying prices, codes for a missing forecast, and wild forecasts."""

import re

import pandas as pd
import pytest

from ltf_analysis.results import analyse
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.findings.selection import headline
from tests.analysis import truth
from tests.analysis.markets import foreign


@pytest.fixture
def table():
    return foreign(markets=6, seats=6, periods=50)


def estimated(table, **options):
    return analyse(table, fundamental=60, **{"dated_by": "made"} | options)


def beta(results):
    return results.treatments.loc[0, "beta_full_market_mean"]


@pytest.mark.parametrize(
    ("periods", "mistype"),
    [
        ([21], lambda price: price * 10),
        ([21, 22], lambda price: price + 20),
        (range(21, 31), lambda price: -99),
        (range(5, 50, 5), lambda price: 0),
    ],
)
def test_an_outlying_price_stays_and_is_named_with_its_effect_on_the_headline(table, periods, mistype):
    rows = table["period"].isin(periods)
    results = estimated(
        table.assign(price=table["price"].mask(rows, mistype(table["price"]))), keep_learning=True
    )
    expected = beta(estimated(table.assign(price=table["price"].mask(rows)), keep_learning=True))
    assert results.decisions["price"].notna().all()
    (warning,) = (text for text in results.warnings if "outlying price" in text)
    assert warning.startswith(f"{6 * len(periods)} outlying prices")
    assert f"in market m1, period {periods[0]} (row {rows.idxmax() + 1})" in warning
    assert f"mean beta_full is {expected:.2f} rather than {beta(results):z.2f}." in warning
    assert f"mean beta_full is {expected:.2f}" in headline(results, Names(results))[0]


@pytest.mark.parametrize("economy", ["positive", "negative", "linear, falling", "bubble"])
def test_a_real_jump_in_the_price_is_no_outlier(economy):
    tables = [
        truth.table_of(truth.play(study.plans()[0], condition)[0]).assign(market=rule + condition)
        for rule in ("fundamentalist", "trend", "mix")
        for condition in ("one wild typo", "whole numbers", "shifts")
        if (study := truth.study_of(economy, rule, condition, 1))
    ]
    table = pd.concat(tables)[["market", "seat", "period", "forecast", "price", "fundamental"]]
    assert not [text for text in analyse(table, dated_by="made").warnings if "outlying price" in text]


def test_the_advice_on_zeros_works(table):
    rows = table.index.isin(table.sample(frac=0.03, random_state=1).index)
    zeros = table.assign(forecast=table["forecast"].mask(rows, 0))
    advice = re.search(r"--set (\S+)\.", " ".join(estimated(zeros).warnings))[1]
    blank = estimated(table.assign(forecast=table["forecast"].mask(rows)))
    assert beta(estimated(zeros, set=advice)) == pytest.approx(beta(blank))


def test_wild_forecasts_are_named_with_what_they_do_to_the_headline(table):
    assert estimated(table).warnings == []
    rows = (table["seat"] <= 3) & (table["period"] == 20 + table["seat"])
    results = estimated(table.assign(forecast=table["forecast"] + 10 * rows))
    without = beta(estimated(table.assign(forecast=table["forecast"].mask(rows))))
    sentence = headline(results, Names(results))[0]
    assert sentence.endswith(f"but without the outliers in the warnings, mean beta_full is {without:.2f}.")
    assert f"in market m1, seat 1, period 21 (row {rows.idxmax() + 1})" in results.warnings[0]


@pytest.mark.parametrize(("dated_by", "made"), [("made", 30), ("target", 29)])
def test_a_seat_lost_to_one_typo_says_where_it_is(table, dated_by, made):
    row = table.query("market == 'm2' and seat == 3 and period == 30").index[0]
    table.loc[row, "forecast"] *= 100
    results = estimated(table, dated_by=dated_by, set={"horizon": 2}, keep_learning=True)
    (note,) = results.estimates.query("not identified")["note"]
    assert note == f"a standard error above 1; 1 wild forecast (period {made})"
    assert f"seat 3, period {made} (row {row + 1})" in results.warnings[-1]


def test_an_outlying_price_is_a_caveat_on_every_test(table):
    table["treatment"] = (table["market"] > "m3").map({False: "a", True: "b"})
    assert set(estimated(table).effects["note"]) == {""}
    table.loc[(table["market"] == "m1") & (table["period"] == 30), "price"] *= 10
    results = estimated(table)
    assert pd.concat([results.effects, results.comparisons])["note"].str.contains("an outlying price").all()
    assert "an outlying price" in headline(results, Names(results))[0]
