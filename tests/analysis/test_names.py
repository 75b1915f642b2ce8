"""Levels, treatments and markets have the names that the user gave or saw."""

import json

import pandas as pd
import pytest

import ltflab
from ltf_analysis.reading.load import read
from ltf_analysis.reading.options import ReadOptions
from ltf_analysis.results import analyse
from ltf_analysis.writing.display.names import Names, kind_name
from ltf_analysis.writing.findings.selection import headline
from ltf_market.record.manifest import get_market_numbers
from ltf_market.study.reading import study_from
from ltflab.headless.replay import replay
from otree_project.seating.draw import reshaped
from tests.analysis.markets import first_order, noisy, played, relabelled
from tests.fake_server import FakeServer
from tests.studies import design, models, people, rules


def simulate_study(directory, *seats, **settings):
    ltflab.simulate(design(*seats, **{"periods": 4} | settings), directory, yes=True)
    return directory


def write_wording(directory, text):
    directory.mkdir(exist_ok=True)
    (directory / "positive.json").write_text(json.dumps([{"role": "system", "content": text}]))
    return str(directory)


def get_market_names(source, **where):
    decisions = read(source, ReadOptions.of(where=where)).decisions
    return dict(decisions[["market", "market_name"]].drop_duplicates().to_numpy())


def get_titles(results):
    return list(map(Names(results).treatment, results.data.settings.index))


@pytest.fixture(scope="module")
def url():
    with FakeServer(keep=False) as server:
        yield server.url


@pytest.fixture
def wordings(tmp_path):
    return [write_wording(tmp_path / name, f"Forecast the price, {name}.") for name in ("p1", "p2")]


def test_a_list_of_wordings_has_the_directory_names_as_levels(tmp_path, url, wordings):
    output = simulate_study(tmp_path / "out", models(url, 2), wording=wordings, kind="positive")
    for source in (output, pd.read_csv(output / "decisions.csv")):
        assert read(source).settings.to_dict("list") == {"wording": ["p1", "p2"]}
        assert list(get_market_names(source, wording="p2").values()) == ["Market 2"]
    assert get_titles(analyse(output)) == ["wording=p1", "wording=p2"]
    assert "Every row" in replay(output)


def test_wordings_of_separate_runs_keep_their_names_and_an_edited_one_is_distinct(tmp_path, url, wordings):
    outputs = [
        simulate_study(tmp_path / f"out{n}", models(url, 2), wording=path) for n, path in enumerate(wordings)
    ]
    assert read(outputs).settings["wording"].tolist() == ["p1", "p2"]
    edited = write_wording(tmp_path / "p2", "Another text.")
    outputs.append(simulate_study(tmp_path / "edited", models(url, 2), wording=edited))
    first, *versions = read(outputs).settings["wording"]
    assert (first, len(set(versions)), {level[:4] for level in versions}) == ("p1", 2, {"p2 ("})


@pytest.mark.parametrize(("is_named", "expected"), [(False, ["p1", "p2"]), (True, ["first", "second"])])
def test_a_manifest_that_stores_no_wording_name_gets_it_from_the_label(
    tmp_path, monkeypatch, url, wordings, is_named, expected
):
    monkeypatch.chdir(tmp_path)
    treatments = [{"name": "first", "wording": "p1"}, {"name": "second", "wording": "p2"}]
    settings = {"treatments": treatments} if is_named else {"wording": ["p1", "p2"]}
    path = simulate_study(tmp_path / "out", models(url, 2), **settings) / "manifest.json"
    manifest = json.loads(path.read_text())
    for treatment in manifest["study"]["treatments"]:
        treatment["factors"] = {"wording": json.dumps(treatment["wording"])[:40] + "... 0a1b2c"}
    path.write_text(json.dumps(manifest))
    assert read(path.parent).settings.to_dict("list") == {"wording": expected}


def test_shock_files_and_shifts_read_like_the_study_file(tmp_path):
    for name, shock in (("calm.csv", 0.1), ("wild.csv", 2)):
        (tmp_path / name).write_text("shock\n" + f"{shock}\n" * 4)
    files = [str(tmp_path / name) for name in ("calm.csv", "wild.csv")]
    market = {"slope": 0.9, "shocks_file": files, "shifts": [{"2": 41}, {"2": 41, "3": 62, "4": 30}]}
    output = simulate_study(tmp_path / "out", kind="linear", market=market)
    levels = {name: set(column) for name, column in read(output).settings.items()}
    assert levels == {
        "shifts": {"{ 2 = 41 }", "{ 2 = 41, 3 = 62, 4 = 30 }"},
        "shocks_file": {"calm.csv", "wild.csv"},
    }
    assert get_titles(analyse(output))[0] == "shifts={ 2 = 41 }, shocks_file=calm.csv"
    assert len(get_market_names(output, shifts="{ 2 = 41 }")) == 2


def build_named_treatments(**settings):
    return [
        {"name": name, "seats": [first_order(0.7, 0.3, beta, noise_sd=noise)]}
        for name, (beta, noise) in settings.items()
    ]


def test_named_treatments_that_differ_in_several_settings_go_by_their_names(tmp_path):
    treatments = build_named_treatments(timid=(0.1, 0.3), bold=(0.7, 0.5))
    results = analyse(simulate_study(tmp_path, treatments=treatments, periods=30, replications=4))
    assert set(results.effects[["factor", "level", "baseline"]].itertuples(index=False)) == {
        ("treatment", "bold", "timid")
    }
    assert get_titles(results) == ["timid", "bold"]
    text = " ".join(headline(results, Names(results)))
    assert "“bold” rather than “timid” raises trend following" in text
    assert "noise_sd" not in text
    assert set(results.data.with_settings(results.markets)["noise_sd"]) == {0.3, 0.5}
    assert (
        len(get_market_names(tmp_path, treatment="bold"))
        == len(get_market_names(tmp_path, noise_sd=0.5))
        == 4
    )


def test_named_treatments_that_form_a_full_factorial_keep_their_settings_as_factors(tmp_path):
    treatments = build_named_treatments(a=(0.1, 0.3), b=(0.1, 0.5), c=(0.7, 0.3), d=(0.7, 0.5))
    assert read(simulate_study(tmp_path, treatments=treatments)).factors == ["beta", "noise_sd"]


def test_a_list_within_named_treatments_is_a_factor_beside_their_names(tmp_path):
    treatments = build_named_treatments(timid=(0.1, 0.3), bold=(0.7, 0.5))
    settings = {"market": {"shock_sd": [0.5, 1]}, "kind": ["positive", "negative"]}
    results = analyse(simulate_study(tmp_path / "out", treatments=treatments, **settings))
    assert results.data.factors == ["treatment", "shock_sd"]
    assert get_titles(results)[0] == "positive, timid, shock_sd=0.5"
    assert results.data.designs.value_counts().tolist() == [2, 2, 2, 2]
    ltflab.analyze(tmp_path / "out", out=tmp_path / "report")
    assert "timid, shock_sd 0.5" in (tmp_path / "report/figures/grid.svg").read_text()


@pytest.mark.parametrize("other", ["rule", "llm"])
def test_a_models_number_of_seats_is_one_numeric_factor(tmp_path, url, other):
    def build_treatment(count):
        others = noisy(count=6 - count) if other == "rule" else models(url, 6 - count, "a")
        blocks = [models(url, count, "b"), others]
        return {"name": f"{count} llm", "seats": [block for block in blocks if block["count"]]}

    results = analyse(
        simulate_study(tmp_path, treatments=list(map(build_treatment, (0, 1, 3, 6))), periods=2)
    )
    assert results.data.settings.to_dict("list") == {"seats of b": [0, 1, 3, 6]}
    assert get_titles(results) == ["0 llm", "1 llm", "3 llm", "6 llm"]
    assert list(get_market_names(tmp_path, seats_of_b=3).values()) == ["Market 3"]


def test_a_treatment_named_people_is_called_that():
    treatments = [{"name": "people", "seats": [noisy(count=4)]}, {"name": "large", "seats": [noisy(count=8)]}]
    table = pd.concat(
        played(seats, treatments=[treatment], periods=4).assign(factors=json.dumps({"seating": seating}))
        for treatment, seating in zip(treatments, ("4 human", "8 human"), strict=True)
        for seats in treatment["seats"]
    )
    results = analyse(relabelled(table.reset_index(drop=True), range(1, 9), "human"))
    assert results.data.settings.to_dict("list") == {"treatment": ["people", "large"]}
    assert get_titles(results) == ["people", "large"]
    assert Names(results).in_treatment("positive, people") == " in “people”"


def test_a_market_keeps_its_number_when_other_directories_are_added(tmp_path):
    first = simulate_study(
        tmp_path / "a", noisy(["trend", "naive"]), kind=["positive", "negative"], replications=2
    )
    second = simulate_study(tmp_path / "b", noisy("adaptive"))
    table = pd.read_csv(first / "decisions.csv")
    expected = {market: f"Market {number}" for number, market in enumerate(table["market"].unique(), 1)}
    assert get_market_names(first) == get_market_names(table) == expected
    session = table["session"][0]
    qualified = {market: f"{name} ({session})" for market, name in expected.items()}
    assert qualified.items() < get_market_names([second, first]).items()


def test_a_table_whose_numbers_are_unknown_keeps_its_market_ids():
    table = played(replications=2, periods=3)
    for source in (table.sort_values(["seat", "period"]), relabelled(table, [1], "human")):
        assert list(get_market_names(source).values()) == table["market"].unique().tolist()


def test_a_market_that_started_short_has_the_number_of_the_planned_one():
    study = study_from(design(people(3), rules(count=1), kind=["positive", "negative"], replications=2))
    short = reshaped(study.plans()[2], 1, bots=False)
    numbers = get_market_numbers(
        study.model_copy(update={"treatments": (*study.treatments, short.treatment)})
    )
    assert numbers[short.key] == 3
    assert [numbers[plan.key] for plan in study.plans()] == [1, 2, 3, 4]


def test_economies_keep_their_spelling():
    assert [kind_name("new_keynesian"), kind_name("my_law.py")] == [
        "New Keynesian markets",
        "my_law.py markets",
    ]
