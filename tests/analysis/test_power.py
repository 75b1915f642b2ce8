import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import ltflab
from ltf_analysis.inference.compare import HEADLINE_MEASURES
from ltf_analysis.inference.doubts import Side, get_bias
from ltf_analysis.inference.measures import MEASURES, market_values
from ltf_analysis.power import designs, pool, population, simulation
from ltf_analysis.power.family import derive_family
from ltf_analysis.results import analyse
from ltf_market.draws import seed_for
from ltf_market.record.decisions import decision_lines
from ltf_market.study.model import Plan
from ltf_market.study.reading import study_from
from ltflab.starting import EXAMPLES
from tests.analysis.markets import first_order, noisy, played, table_of
from tests.studies import design, models, people, rows_in, run, write_study


@pytest.fixture
def small_pool(monkeypatch):
    monkeypatch.setattr(pool, "POOL", 200)


@pytest.mark.slow
def test_power_rises_with_markets_and_comes_with_its_cost(fake, tmp_path):
    study = design(people(3), models(fake.url, 3), periods=30, session={"show_up_fee": 5})
    result = run("power", write_study(tmp_path / "plan.toml", study), "--markets", "3,6,12,24", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "markets per treatment detect a difference of 0.2" in result.stdout
    out = tmp_path / "results/plan-power"
    assert "published human mean" in (out / "power-assumptions.txt").read_text()
    assert (out / "power.png").exists()
    for test in (designs.BETWEEN, designs.WITHIN):
        rows = [row for row in rows_in(out, "power.csv") if row["test"] == test]
        power = [float(row["power"]) for row in rows]
        assert power == sorted(power)
        assert power[0] < 0.5 < 0.9 < power[-1]
        assert all(float(row["false_positives"]) < 0.07 for row in rows)
        assert [rows[1][name] for name in ("people", "payments_at_most", "model_calls")] == [
            "18",
            "360",
            "540",
        ]
        assert 0.01 < float(rows[1]["api_usd"]) < 1
    assert fake.requests == []


@pytest.mark.slow
def test_with_no_difference_power_is_the_size_of_the_test(small_pool):
    table = ltflab.power(design(people(6), kind=["positive", "negative"]), difference=0, experiments=4000)
    assert table["power_uncorrected"].between(0.02, 0.06).all()
    assert (table["power"] < 0.01).all()
    assert table["markets_needed"].isna().all()


@pytest.mark.parametrize(
    ("study", "test_count"),
    [
        (design(first_order(0.5, 0.4, [0.1, 0.3], noise_sd=[0.2, 0.4, 0.6])), 25),
        (design(first_order(0.5, 0.3, [0.0, 0.2]), kind=["positive", "negative"]), 12),
        (design(first_order(0.5, 0.4, 0.2, count=3), noisy("naive", count=3)), 3),
        (
            design(
                treatments=[
                    {"name": "base", "seats": [first_order(0.5, 0.4, 0.1)]},
                    {"name": "trend", "seats": [first_order(0.5, 0.4, 0.3)]},
                    {"name": "noisy", "seats": [first_order(0.5, 0.4, 0.1, noise_sd=0.8)]},
                ]
            ),
            10,
        ),
    ],
    ids=["2 by 3", "two kinds", "two rules", "named"],
)
def test_the_family_has_the_tests_and_p_values_of_analyze(tmp_path, study, test_count):
    study = study | {"replications": 5, "periods": 30}
    ltflab.simulate(study, tmp_path / "run")
    results = analyse(tmp_path / "run", keep_learning=True)
    is_in_family = [
        row.measure in HEADLINE_MEASURES.get(row.comparison, ()) for row in results.comparisons.itertuples()
    ]
    expected = [*results.effects.dropna(subset="p_holm")["p"], *results.comparisons["p"][is_in_family]]
    family = derive_family(study_from(study).treatments)

    def measure_term(test, term):
        seats = results.seats[results.seats["treatment"] == family.treatments[term.treatment_index].label]
        markets = Side.of(market_values(seats[np.resize(term.seats, len(seats))], results.markets))
        columns = markets.columns[test.measure], np.ones(5), get_bias(test.measure, markets)
        return pool.Measured(*(column[None] for column in columns))

    p_values = [
        simulation.compute_p_values(test, [measure_term(test, term) for term in test.terms])[0]
        for test in family.tests
    ]
    assert len(p_values) == test_count
    np.testing.assert_allclose(sorted(p_values), sorted(expected), rtol=1e-6)


def test_holm_agrees_with_statsmodels():
    p = np.random.default_rng(1).uniform(0, 0.02, (300, 4))
    expected = [multipletests([*row, 1, 1], method="holm")[0][0] for row in p[:15]]
    assert simulation.apply_holm(p[:, 0], p[:, 1:], family_size=6)[:15].tolist() == expected
    assert set(expected) == {True, False}


def test_each_factor_has_a_curve_that_pools_the_other_factors(small_pool, fake):
    study = design(models(fake.url, memory=[1, 3, 5], temperature=[0.3, 1.0]), periods=20)
    table = ltflab.power(study, markets=[6]).set_index("factor")
    assert table.loc["memory", ["level", "baseline", "markets_at_level"]].tolist() == ["3", "1", 12]
    assert table.loc["temperature", ["level", "baseline", "markets_at_level"]].tolist() == ["1", "0.3", 18]
    assert table.loc["memory", "power"] < table.loc["temperature", "power"]
    assert table["family_size"].tolist() == [25, 25]
    assert fake.requests == []


def test_a_second_treatment_is_assumed_only_for_a_market_kind_with_one(small_pool):
    treatments = [
        {"name": "asset", "market": {"kind": "bubble"}, "seats": [people(6)]},
        {"name": "people", "seats": [people(6)]},
        {"name": "rules", "seats": [noisy()]},
    ]
    table = ltflab.power(design(treatments=treatments, periods=20), markets=[6])
    assert table["factor"].tolist() == [designs.ASSUMED_FACTOR, "treatment"]
    assert any("a second like it is assumed" in text for text in table.attrs["assumptions"])


def test_treatments_of_different_lengths_are_simulated_over_their_common_periods(small_pool):
    table = ltflab.power(design(people(6), periods=[20, 40]), markets=[6])
    assert table[["design", "factor"]].to_numpy().tolist() == [["positive, 20 periods, 6 seats", "periods"]]


def test_a_difference_between_the_economies_does_not_count_as_the_planted_one(small_pool):
    study = design(people(6), market={"shock_sd": [0.25, 1.0]}, periods=20)
    table = ltflab.power(study, measure="price_change_sd", difference=0, markets=[12])
    assert table["power"].iloc[0] < 0.07


def test_markets_too_short_for_estimates_have_no_power(small_pool):
    table = ltflab.power(design(people(6), periods=6))
    assert (table["power"] == 0).all()
    assert table["markets_needed"].isna().all()


@pytest.mark.parametrize("kind", ["bubble", "new_keynesian"])
def test_every_measure_of_a_simulated_market_is_the_one_that_analyze_gives(monkeypatch, kind):
    monkeypatch.setattr(pool, "POOL", 3)
    (treatment,) = study_from(design(people(4), kind=kind)).treatments
    seats = population.assume_population(treatment)
    rows = []
    for number, drawn in enumerate(seats.draw_markets(np.random.default_rng(seed_for(1, "power")), 3, 4), 1):
        market = pool.play_market(Plan(treatment, number, 1), drawn)
        rows += decision_lines("s", market.plan, market.settlements, market.answers)
    markets = pool.Pool(treatment, seats, np.zeros(4), 1, lambda _: None)
    for variable, expected in analyse(table_of(rows)).values.groupby("variable"):
        for measure in MEASURES:
            actual = markets.measure_seats((True,) * 4, variable, measure).values
            np.testing.assert_allclose(actual, expected[measure], 1e-9)


def test_seats_with_an_intercept_settle_at_their_anchor():
    (treatment,) = study_from(design(people(6), market={"shock_sd": 0})).treatments
    market = pool.play_market(Plan(treatment, 1, 1), np.tile([0, 0, 0, 5.0, 0], (6, 1)))
    assert market.answers[-1][0].forecasts == (65,)


def test_power_for_another_measure_is_that_of_the_t_test_on_its_spread(small_pool):
    study = design(people(3), first_order(1, 0, 0, count=3), kind="negative", periods=30)
    table = ltflab.power(study, measure="price_change_sd", markets=[12, 40], experiments=2000)
    assert set(table["test"]) == {designs.BETWEEN}  # people and bots in one market share its price
    row = table.iloc[1]
    assert row["difference"] == pytest.approx(row["mean"] / 5)
    error = row["sd"] * np.sqrt((1 + 0.8**2) / 40)
    assert row["power_uncorrected"] == pytest.approx(
        stats.nct.sf(stats.t.isf(0.025, 78), 78, row["difference"] / error), abs=0.06
    )
    assert table["false_positives"].between(0.002, 0.02).all()
    with pytest.raises(ltflab.LtflabError, match="cannot be lower by 1000"):
        ltflab.power(study, measure="price_change_sd", difference=1000)


def test_any_economy_gets_a_curve_for_each_variable(small_pool, tmp_path):
    study = design(people(2), first_order(1, 0, 0, count=2), kind="new_keynesian", periods=15)
    table = ltflab.power(study, tmp_path, measure="earnings", difference=5, markets=[3, 12])
    assert (
        table.groupby(["test", "variable"])["power"].apply(lambda power: power.diff().iloc[1] >= 0).sum() == 4
    )
    assert (tmp_path / "power.png").exists()
    with pytest.raises(ltflab.LtflabError, match="Give --measure mean_absolute_deviation"):
        ltflab.power(study, measure="relative_absolute_deviation")
    (tmp_path / "power.csv").write_text("my notes")
    with pytest.raises(ltflab.LtflabError, match="was changed"):
        ltflab.power(study, tmp_path)


@pytest.mark.parametrize(
    ("kind", "feedback"),
    [("cobweb", "negative"), ("new_keynesian", "positive"), (str(EXAMPLES / "private_news.py"), "positive")],
)
def test_the_assumed_beta_follows_the_economys_feedback(kind, feedback):
    (treatment,) = study_from(design(people(6), kind=kind)).treatments
    assert f"under {feedback} feedback" in population.assume_population(treatment).assumption


def test_a_pilots_unidentified_seats_are_not_drawn():
    pilot = ltflab.analyze(played(first_order(0.7, 0.3, 0.4), replications=2))
    pilot.loc[0, ["alpha1_full", "alpha1_full_se"]] = 449, 200
    assert population.read_pilot(pilot)["alpha1_full"].max() < 2


def make_pilot(market_sd=0.15, seat_sd=0.1, error_sd=0.15, market_count=400):
    """Return an estimates.csv with only the columns of the first release, and known variances of beta."""
    rng, shape = np.random.default_rng(0), (market_count, 6)
    beta = rng.normal(0.5, market_sd, (market_count, 1)) + rng.normal(0, np.hypot(seat_sd, error_sd), shape)
    market, seat = np.indices(shape).reshape(2, -1) + 1
    labels = {"market": market, "seat": seat, "seat_kind": "human", "market_kind": "positive"}
    constants = {"alpha1_full": 0.6, "alpha2_full": 0.3, "beta_full_se": error_sd, "residual_sd": 0.5}
    return pd.DataFrame(labels | constants | {"beta_full": beta.ravel()})


def fit_pilot(pilot):
    """Return the sd of the true beta within and between simulated markets of six, and the assumption."""
    (treatment,) = study_from(design(people(6))).treatments
    seats = population.fit_population(population.read_pilot(pilot), treatment)
    beta = seats.draw_markets(np.random.default_rng(1), 5000, 6)[:, :, population.BETA_INDEX]
    return np.sqrt(beta.var(axis=1, ddof=1).mean()), beta.mean(axis=1).std(), seats.assumption


@pytest.mark.parametrize("treatment_effect", [0, 0.5])
def test_a_pilots_variances_exclude_estimation_error_and_treatment_effects(treatment_effect):
    pilot = make_pilot().assign(treatment=lambda seats: seats["market"] % 2)
    pilot["beta_full"] += treatment_effect * pilot["treatment"]
    within, between, assumption = fit_pilot(pilot)
    assert within == pytest.approx(0.1, abs=0.01)
    assert between == pytest.approx(np.sqrt(0.15**2 + 0.1**2 / 6), abs=0.01)
    assert "from 400 markets" in assumption


def test_a_fixed_mix_of_rules_varies_between_seats_but_not_between_markets():
    pilot = make_pilot(market_sd=0, seat_sd=0)
    pilot["beta_full"] += 0.6 * (pilot["seat"] > 3)
    within, between, _ = fit_pilot(pilot)
    assert within > 0.3
    assert between < 0.03


@pytest.mark.parametrize(
    "pilot",
    [
        make_pilot().drop(columns="market"),
        make_pilot().assign(treatment=lambda seats: seats["market"]),
        make_pilot().query("seat == 1"),
        make_pilot(market_count=2),
    ],
    ids=["no column", "one market per treatment", "one seat per market", "two markets"],
)
def test_seats_are_independent_if_the_pilot_cannot_show_how_markets_differ(pilot):
    within, between, assumption = fit_pilot(pilot)
    assert between == pytest.approx(within / np.sqrt(6), rel=0.05)
    assert "drawn independently" in assumption


@pytest.mark.parametrize("has_standin_column", [True, False])
def test_a_pilots_standins_are_not_drawn(has_standin_column):
    people_only = make_pilot(market_count=3)
    pilot = pd.concat([people_only, people_only.head(2).assign(seat_kind="rule", beta_full=3.0)])
    if has_standin_column:
        pilot["standin"] = pilot["seat_kind"] == "rule"
    assert len(population.read_pilot(pilot)) == 18


def test_the_sd_between_markets_is_the_pilots_unless_the_study_is_more_precise(small_pool):
    pilot = ltflab.analyze(played(first_order(0.5, 0.3, 0.4), replications=30, periods=30))
    by_market = pilot[pilot["identified"]].groupby("market")["beta_full"]
    expected = max(by_market.mean().std(), np.sqrt(by_market.var().mean() / 6))
    same, longer = (ltflab.power(design(people(6), periods=n), pilot=pilot)["sd"][0] for n in (30, 90))
    assert same == pytest.approx(expected, rel=0.02)
    assert longer < 0.8 * expected


def test_a_pilot_with_more_varied_markets_needs_more_markets(small_pool, tmp_path):
    make_pilot(market_count=20).to_csv(tmp_path / "estimates.csv", sep=";", decimal=",")
    pilots = make_pilot(market_sd=0, market_count=20), tmp_path
    few, many = (ltflab.power(design(people(6)), pilot=pilot) for pilot in pilots)
    assert 2 * few["markets_needed"][0] < many["markets_needed"][0]
    assert "pilot's 120 estimated seats" in many.attrs["assumptions"][0]
    with pytest.raises(ltflab.LtflabError, match="0 seats in negative markets"):
        ltflab.power(design(people(6), kind="negative"), pilot=tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"markets": [2]}, "from 3 to 100"),
        ({"difference": float("nan")}, "between -2 and 2"),
        ({"measure": "price_sd"}, r"price_change_sd \(volatility\)"),
        ({"measure": "earnings", "difference": float("inf")}, "finite"),
        ({"experiments": 10**9}, "20,000"),
        ({"pilot": "nowhere"}, "estimates.csv"),
        ({"pilot": played(periods=2)}, "no column alpha1_full"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ltflab.LtflabError, match=message):
        ltflab.power(design(people(6)), **options)


def test_a_measure_other_than_beta_has_the_mean_and_sd_of_the_pilots_markets(small_pool, tmp_path):
    table = played(kind="negative", replications=8)
    estimates, expected = ltflab.analyze(table, out=tmp_path, report=False), analyse(table).markets
    study, options = design(people(6), kind="negative"), {"measure": "price_change_sd", "markets": [4]}
    row = ltflab.power(study, pilot=tmp_path, experiments=100, **options).iloc[0]
    assert [row["mean"], row["sd"]] == pytest.approx(
        expected["price_change_sd"].agg(["mean", "std"]).tolist()
    )
    without_markets = ltflab.power(study, pilot=estimates, experiments=100, **options)
    assert "follows from the simulated rules" in without_markets.attrs["assumptions"][0]
