"""The sentences, on data whose truth was planted."""

import json
import re
from itertools import product

import pandas as pd
import pytest

from ltf_analysis.results import analyse
from ltf_analysis.writing.display.groups import prices
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.findings.selection import by_topic, headline
from tests.analysis.markets import first_order, foreign, noisy, played, relabelled

FEEDBACKS = ["positive", "negative"]


def told(table, **options):
    """The results, the first screen's sentences, and all sentences by topic as one text each."""
    results = analyse(table, **options)
    names = Names(results)
    first, topics = headline(results, names), by_topic(results, names)
    assert 1 <= len(first) <= 5
    for sentence in [*first, *(each for own in topics.values() for each in own)]:
        assert not re.search(r"\bnan\b|None|-0\.0+\b|(?<![\d.,])1 (periods|markets|seats)|  |–\)", sentence)
    return results, first, {topic: " ".join(own) for topic, own in topics.items()}


def cell(seats, seed, kind="positive", replications=1, **factors):
    """Rule seats, dressed as one cell of a study of models. The label tells nothing."""
    table = played(*seats, kind=kind, seed=seed, tag=str(seed), replications=replications)
    table = relabelled(table, range(1, 7), "llm", factors.get("model", "m"))
    return table.assign(treatment=f"cell {seed}", factors=json.dumps({"market_kind": kind} | factors))


def test_the_first_finding_of_a_grid_is_the_planted_effect_of_memory():
    cells = product(FEEDBACKS, ["a", "b"], [1, 3, 5], [0.3, 0.7, 1.0])
    grid = [
        cell([first_order(0.4, 0.2, 0.1 * memory - 0.3)], seed, kind, model=m, memory=memory, temperature=t)
        for seed, (kind, m, memory, t) in enumerate(cells)
    ]
    _, first, _ = told(pd.concat(grid, ignore_index=True), keep_learning=True)
    assert first[0].startswith("Memory 5 rather than 1 raises trend following")
    sizes = re.findall(r"by ([\d.]+) \(95% interval [^)]*\) under (\w+) feedback", first[0])
    assert {kind: float(size) for size, kind in sizes} == pytest.approx(
        dict.fromkeys(FEEDBACKS, 0.4), abs=0.08
    )
    assert first[1].startswith("No average effect of model or temperature is shown on trend following")


def test_a_model_that_earns_at_the_others_expense_is_named():
    table = played(noisy("naive", 3, 0.2), noisy("naive", 3, 3), replications=6)
    table = relabelled(relabelled(table, [1, 2, 3], "llm", "sharp"), [4, 5, 6], "llm", "blunt")
    results, first, _ = told(table)
    points = results.treatments.set_index("forecasters")["earnings"]
    assert first[0].startswith("Earnings are higher for model sharp than for model blunt in the same markets")
    assert f"by {points['model sharp'] - points['model blunt']:.0f} points a period" in first[0]


def test_models_are_set_against_the_people_in_their_markets():
    table = played(first_order(0.5, 0.2, 0.7, count=3), first_order(0.5, 0.2, 0.1, count=3), replications=6)
    table = relabelled(relabelled(table, [1, 2, 3], "human"), [4, 5, 6], "llm", "m")
    _, first, _ = told(table, keep_learning=True)
    (size,) = re.findall(
        r"full\) is higher for people than for model m in the same markets, by (\S+)", " ".join(first)
    )
    assert float(size) == pytest.approx(0.6, abs=0.1)


def test_the_one_model_of_eight_with_a_bubble_is_named():
    rules = {f"m{n}": noisy("trend" if n == 5 else "fundamentalist") for n in range(8)}
    cells = [cell([rule], n, "bubble", 2, model=name) for n, (name, rule) in enumerate(rules.items())]
    table = pd.concat(cells, ignore_index=True).assign(treatment=lambda rows: "with " + rows["model"])
    _, first, _ = told(table)
    (bubbles,) = (sentence for sentence in first if sentence.startswith("A bubble"))
    assert re.fullmatch(
        rf"A bubble formed in 2 of 2 markets [^(]*m5\W* \(highest price {table['price'].max():.0f}\) "
        r"and in none of the other 14 markets\.",
        bubbles,
    )


def test_planted_heterogeneity_is_named():
    alike = [first_order(0.5, 0.2, 0.3)]
    varied = [first_order(0.1, 0.2, 0.0, count=3), first_order(0.9, 0.2, 0.6, count=3)]
    cells = [cell(alike, 1, replications=6, persona="none"), cell(varied, 2, replications=6, persona="drawn")]
    _, first, topics = told(pd.concat(cells, ignore_index=True), keep_learning=True)
    assert re.match(r"Persona “drawn” rather than “none” .*raises [\w ,]*heterogeneity", first[0])
    assert "raises heterogeneity (the spread of strategies) by" in topics["Effects of the settings"]


def test_the_two_feedbacks_are_contrasted_with_the_tables_numbers():
    rule = noisy(heuristics={"adaptive": 0.75, "trend": 1}, intensity=1.5, fitness_memory=0.1, inertia=0.1)
    results, first, topics = told(played(rule, kind=FEEDBACKS, replications=6))
    groups = results.treatments.set_index("market_kind")
    for kind, group in groups.iterrows():
        assert (
            f"{group['beta_full_market_mean']:.2f} (95% interval {group['beta_full_low']:.2f} to "
            f"{group['beta_full_high']:.2f}, median {group['beta_full_median']:.2f}) under {kind} feedback"
        ) in first[0]
        assert f"in {group['converged']} of 6 markets under {kind} feedback" in first[2]
    assert "is higher under positive feedback than under negative feedback" in first[1]
    assert re.search(
        r"positive feedback.*most weight to “trend 1”.*“adaptive 0.75”", topics["Heuristic switching"]
    )


def test_a_failed_check_is_on_the_first_screen():
    _, first, _ = told(played(first_order(0.5, 0.2, -0.2), replications=4))
    assert re.search(
        r"2 fail; the failures are trend following \(β\) \(-0\.\d\d .*people: 0\.67\)", first[-1]
    )


def test_with_shifts_convergence_goes_by_segment():
    market = {"slope": -0.95, "fundamental": 56, "shifts": {"21": 41, "44": 62}, "shock_sd": 0.3}
    table = played(noisy("adaptive"), kind="linear", market=market, periods=65, replications=3)
    results, first, topics = told(table)
    took = results.segments.query("periods_to_convergence > 0")["periods_to_convergence"]
    assert f"{took.count()} of 9 segments between shifts (after a median of {took.median():g} p" in " ".join(
        first
    )
    for topic in ("Trend following", "Market outcomes"):
        assert re.findall(r"in periods (\d+–\d+)", topics[topic]) == ["1–20", "21–43", "44–65"]


def test_each_variable_has_its_own_numbers():
    results, first, _ = told(played(kind="new_keynesian", replications=3))
    for _, group in results.treatments.iterrows():
        assert (
            f"median {group['beta_full_median']:.2f}) for {group['variable'].replace('_', ' ')}" in first[0]
        )
    assert re.match("Inflation did not converge .*; output gap did not converge", first[1])


def test_what_cannot_be_told_is_said_with_its_reason():
    _, first, _ = told(played(noisy("naive", noise_sd=25), kind="negative", periods=12))
    assert "cannot be told from these data, because none of 6 seats could be estimated" in first[0]
    assert re.search(r"--keep-learning .* risk that different first guesses pass for an effect\.$", first[0])


def test_seats_left_out_that_could_change_the_finding_are_mentioned():
    table = foreign(markets=6, seats=5)
    table = table[(table["seat"] <= 3) | (table["period"] <= 4)]
    _, first, _ = told(table, fundamental=60, dated_by="made", keep_learning=True)
    assert "but counting the 12 seats left out" in first[0]


def test_a_setting_without_a_test_is_said_to_be_untested():
    cells = [cell([noisy()], memory, memory=memory) for memory in (1, 3)]
    _, first, _ = told(pd.concat(cells, ignore_index=True))
    assert first[0].startswith("The effect of memory cannot be told")


def test_forecasters_of_one_treatment_in_different_markets_are_compared():
    tables = [
        played(first_order(0.6, 0.3, beta), replications=4).assign(model=name)
        for name, beta in (("a", 0.5), ("b", 0.1))
    ]
    table = pd.concat(tables)[["market", "seat", "period", "forecast", "price", "model"]]
    results = analyse(table.assign(market=table["model"] + table["market"]), fundamental=60, dated_by="made")
    (test,) = results.comparisons.query("measure == 'beta_full'").to_dict("records")
    assert (test["markets_a"], test["markets_b"]) == (4, 4)
    assert test["low"] < 0.4 < test["high"]
    assert results.untested.empty
    assert prices(results, Names(results)).rows["markets"].tolist() == [4, 4]
    assert "is higher for model a than for model b, by 0." in headline(results, Names(results))[0]


def test_a_gap_between_forecasters_in_the_same_markets_opens_the_headline():
    table = played(first_order(0.6, 0.3, 0.6, count=3), first_order(0.6, 0.3, -0.3, count=3), replications=4)
    results = analyse(relabelled(relabelled(table, [1, 2, 3], "llm", "up"), [4, 5, 6], "llm", "down"))
    first = headline(results, Names(results))[0]
    gap = re.search(r"higher for model up than for model down in the same markets, by (\S+)", first)[1]
    assert float(gap) == pytest.approx(0.9, abs=0.08)


def test_a_key_keeps_its_spelling_and_a_corrected_test_says_so():
    results = analyse(played(replications=3, market={"kind": "positive", "shock_sd": [0.25, 0.5]}))
    results.effects["p_holm"] = 0.2
    assert (results.effects["low"] > 0).any()
    sentence = headline(results, Names(results))[0]
    assert sentence.startswith("No effect of shock_sd is shown")
    assert "after the correction for several tests" in sentence


def test_every_reason_for_no_estimate_is_counted_and_its_group_is_named():
    table = foreign(markets=2).assign(treatment=lambda rows: rows["market"])
    table.loc[(table["period"] > 5) & ((table["market"] == "m2") | (table["seat"] > 1)), "forecast"] = None
    table.loc[table["market"] == "m1", "price"] = 60
    _, first, _ = told(table, fundamental=60, dated_by="made", keep_learning=True)
    reasons = "(fewer than 8 usable periods for 3, the price never moves for 1) in “m1”, for example"
    assert reasons in " ".join(first)
