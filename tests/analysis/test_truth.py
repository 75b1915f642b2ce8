"""In every cell of the truth table the headline covers the truth, or says why it may not."""

import re
from pathlib import Path

import pytest
from scipy import stats

from tests.analysis import truth


def check(table):
    told = table[table["outcome"] != "cannot tell"]
    missed = told[told["outcome"] == "missed"]
    # A 95% interval misses one time in twenty, by chance, and then narrowly.
    assert len(missed) <= stats.binom.ppf(0.99, len(told), 0.05), missed["treatment"]
    assert (missed["beta_full"] - missed["truth"]).abs().le(0.25).all()
    assert len(told) >= 0.7 * len(table)
    assert table.loc[table["outcome"] == "cannot tell", "cannot_tell"].str.contains(r"\(\w.+\)").all()
    disagreeing = told[(told["beta"] - told["beta_full"]).abs() > 0.05]
    assert disagreeing["note"].str.contains("dropping terms|an anchor other than").all()


def compare_with_method_page(table):
    page = (Path(__file__).parents[2] / "docs" / "method.md").read_text(encoding="utf-8")
    for line in truth.summary(table).splitlines():
        name, *figures = line.strip("| ").split(" | ")
        shown = re.search(rf"^\| {name} \| (.*) \|$", page, re.MULTILINE)[1].split(" | ")
        assert list(map(float, shown)) == pytest.approx(list(map(float, figures)), abs=0.011), name


def test_with_the_usual_noise():
    table = truth.cells(["usual noise"])
    check(table)
    told = table[table["outcome"] != "cannot tell"]
    assert (told["misfit"] != "").mean() <= 0.07
    counts = told.groupby(["economy", "variable"]).size()
    assert len(counts) == len(truth.ECONOMIES) + 1
    assert counts.min() >= 4


@pytest.mark.slow
def test_rules_that_the_equation_contains():
    table = truth.cells(truth.CONDITIONS)
    check(table)
    assert (table["outcome"] == "cannot tell").sum() <= 147
    compare_with_method_page(table)


@pytest.mark.slow
def test_rules_that_the_equation_does_not_contain():
    table = truth.cells(truth.DEVIATIONS)
    check(table)
    flagged = table[table["outcome"] == "flagged"]
    assert flagged["caveat"].str.contains("the true beta may lie outside the interval").all()
    compare_with_method_page(table)
