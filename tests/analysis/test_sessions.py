"""ltflab's own results: settings as data, several variables, notices, and stored code that never runs."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ltflab
from ltf_analysis.reading.load import read
from ltf_analysis.reading.options import ReadOptions
from ltf_analysis.results import analyse
from ltf_market.record.decisions import FORMAT_1_COLUMNS
from ltf_market.record.manifest import facts_after, now, write_manifest
from ltf_market.study.reading import study_from
from tests.analysis.markets import first_order, noisy, played, relabelled
from tests.studies import design, people, rows_in, rules, run

SAMPLES = Path(__file__).parents[1] / "samples"


def folder_of(path, table, study, stopped=None):
    path.mkdir()
    table.to_csv(path / "decisions.csv", index=False)
    study, session = study_from(study), table["session"].iloc[0]
    facts = {"collection": facts_after([], study), "played": None, "stopped": stopped or {}}
    write_manifest(path, study, session=session, mode="headless", created=now(), **facts)
    return path


def chosen(source, **where):
    return read(source, ReadOptions.of(where=where))


@pytest.fixture(scope="module")
def crossed():
    seats = first_order(0.7, 0.3, [-0.5, 0.5], noise_sd=[0.05, 0.5])
    return played(seats, kind=["positive", "negative"], replications=2, periods=20)


def test_settings_come_from_data_whatever_the_labels_say(crossed):
    renamed = crossed.assign(treatment="x" + pd.Series(pd.factorize(crossed["treatment"])[0]).astype(str))
    for table in (crossed, renamed):
        data = read(table)
        assert data.settings.value_counts(["beta", "noise_sd"]).to_dict() == {
            (beta, noise): 2 for beta in (-0.5, 0.5) for noise in (0.05, 0.5)
        }
        assert data.designs.value_counts().tolist() == [2, 2, 2, 2]


def test_each_table_gets_a_column_for_each_setting(crossed, tmp_path):
    estimates = ltflab.analyze(crossed, out=tmp_path, report=False)
    assert set(estimates["setting_beta"]) == {-0.5, 0.5}
    for name in ("estimates.csv", "markets.csv", "treatments.csv"):
        assert {row["noise_sd"] for row in rows_in(tmp_path, name)} == {"0.05", "0.5"}
    assert {row["baseline"] for row in rows_in(tmp_path, "effects.csv")} == {"-0.5", "0.05"}
    assert (tmp_path / "comparisons.csv").read_text().startswith("comparison,measure,")


def test_format_1_has_its_settings_from_the_columns():
    table = played(market={"shock_sd": [0.5, 1]}, kind=["positive", "bubble"], replications=2, periods=5)
    table = relabelled(table, [1, 2], "llm", "m", memory=3)[list(FORMAT_1_COLUMNS)]
    table["temperature"] = table["replication"].map({1: 0.05, 2: 0.5}).where(table["seat"] <= 2)
    table["treatment_key"] += table["replication"].astype(str)
    table["treatment"] = "t" + table["treatment_key"]
    data = read(table)
    assert data.factors == ["temperature", "shock_sd"]
    assert data.settings.value_counts().tolist() == data.designs.value_counts().tolist() == [2, 2, 2, 2]
    assert set(data.decisions["variable"]) == {"price"}


def test_two_runs_that_differ_in_a_setting_are_two_treatments(tmp_path):
    folders = [
        folder_of(tmp_path / name, played(seats, session=name, periods=5), design(seats, periods=5))
        for name, seats in {"s1": noisy(noise_sd=0.1), "s2": noisy(noise_sd=0.2)}.items()
    ]
    assert read(folders).settings["noise_sd"].to_dict() == {
        f"positive, 6 switching rule, noise_sd={value}": value for value in (0.1, 0.2)
    }


def test_where_keeps_whole_markets_and_their_names(crossed):
    names = read(crossed).decisions.drop_duplicates("market").set_index("market")["market_name"].to_dict()
    data = chosen(crossed, noise_sd=".50", market_kind=["Positive", "negative"], replication=2)
    assert data.decisions.groupby("market", observed=True).size().tolist() == [120] * 4
    assert data.decisions.set_index("market")["market_name"].to_dict().items() <= names.items()
    assert data.factors == ["beta"]
    assert data.notices[0].endswith("were analysed: 4 of 16 markets.")
    mixed = relabelled(crossed, [1], "llm", "m", memory=3)
    assert len(chosen(mixed, memory=3).decisions) == len(mixed)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"noise_sd": 2}, "The values of noise_sd are: 0.05, 0.5"),
        ({"period": 3}, "cannot go by period"),
        ({"noise": 1}, "Choose from: .*noise_sd"),
        ({"market_kind": "positive", "market_name": "Market 9"}, "No market has"),
    ],
)
def test_where_says_what_can_be_chosen(crossed, where, message):
    with pytest.raises(ltflab.LtflabError, match=message):
        chosen(crossed, **where)


def test_an_unfinished_run_is_said_to_be_so_first(tmp_path):
    table, study = played(replications=3), design(noisy(), replications=3)
    assert read(folder_of(tmp_path / "whole", table, study)).notices == []
    stopped = {study_from(study).plans()[0].key: "the budget was reached"}
    cut = folder_of(tmp_path / "cut", table.query("period <= 21 and replication < 3"), study, stopped)
    first = run("analyze", cut, "--out", cut, "--no-report").stdout.splitlines()[0]
    assert first.startswith("Note: Unfinished run")
    assert "2 of 3 markets are incomplete" in first and "1 of 3 markets has no data" in first
    assert "Market 1 with 21 of 50 periods (the budget was reached)" in first
    with pytest.warns(UserWarning, match="Unfinished run"):
        ltflab.analyze(cut / "decisions.csv")


def test_sessions_with_different_rules_have_the_difference_named(tmp_path):
    def day(name, **rules):
        study = design(people(6), periods=5, session=rules)
        (plan,) = study_from(study).plans()
        table = played(session=name, periods=5, seed=int(name[1]))
        return folder_of(
            tmp_path / name,
            table.assign(market=f"{name}-{plan.key}", treatment_key=plan.treatment.key),
            study,
        )

    first, same = day("s1", timeout_seconds=60), day("s2", timeout_seconds=60, labels=list("abcdef"))
    other = day("s3", timeout_seconds=20, points_per_unit=1300)
    assert read([first, same]).notices == []
    (notice,) = read([first, same, other]).notices
    assert "timeout_seconds is 60 in s1, s2 and 20 in s3" in notice
    assert "points_per_unit is 2600 in s1, s2 and 1300 in s3" in notice
    manifest = json.loads((same / "manifest.json").read_text())
    (same / "manifest.json").write_text(json.dumps(manifest | {"wording_hash": "0" * 64}))
    assert "the hash of the wording is" in read([first, same]).notices[0]
    assert len(chosen([first, other], session="s1").notices) == 1


def test_wording_that_changed_during_a_session_is_a_notice(tmp_path):
    study = design(people(6), periods=5)
    (plan,) = study_from(study).plans()
    table = played(periods=5).assign(market=f"s1-{plan.key}", treatment_key=plan.treatment.key)
    path = folder_of(tmp_path / "s1", table, study) / "manifest.json"
    manifest = json.loads(path.read_text()) | {"mode": "live"}
    later = manifest["collection"][0] | {"since": "2031-02-03T10:00:00Z", "wording_hash": "0" * 64}
    path.write_text(json.dumps(manifest | {"collection": [*manifest["collection"], later]}))
    assert read(path.parent).notices == [
        "The built-in wording changed during session s1, when ltflab was upgraded on 2031-02-03."
    ]


def test_a_model_that_changes_during_a_study_is_a_notice():
    table = relabelled(played(periods=5), [1], "llm", "m", served_model="m-2026-01-01")
    assert read(table).notices == []
    table.loc[(table["seat"] == 1) & (table["period"] > 3), "served_model"] = "m-2026-02-02"
    assert "changed during the study" in read(table).notices[0]


@pytest.mark.parametrize(
    "market",
    [
        {"kind": "new_keynesian", "inflation_target": 0.5},
        {"kind": "cobweb"},
        {"kind": "bubble", "robots": True, "payoff": "hyperbolic"},
    ],
    ids=lambda market: market["kind"],
)
def test_every_economy_is_audited(market):
    table = played(market=market, periods=12)
    assert read(table).warnings == []
    last = (table["period"] == 12) & (table["variable"] == table["variable"].iloc[-1])
    edited = read(
        table.assign(price=table["price"] + 0.01 * last, points=table["points"] + (table.index == 0))
    )
    assert edited.warnings[0].startswith("Price mismatch in 1 period")
    assert "Points mismatch" in edited.warnings[1] and ": row 1 " in edited.warnings[1]


def test_variables_are_sorted_apart_with_their_ranges_and_series(tmp_path):
    ltflab.simulate(design(noisy(), kind="new_keynesian", periods=4), out=tmp_path)
    data = read(tmp_path)
    assert data.decisions["variable"].tolist() == ["inflation"] * 24 + ["output_gap"] * 24
    assert set(data.decisions["min_forecast"]) == {-100}
    assert data.series.groupby("series")["value"].count()["interest_rate"] == 4
    assert set(chosen(tmp_path, variable="output_gap").decisions["variable"]) == {"output_gap"}
    alone = pd.read_csv(tmp_path / "decisions.csv").query("variable == 'inflation'")
    assert "no rows of output_gap" in read(alone).warnings[0]
    assert read(played(periods=2)).decisions["max_forecast"].tolist()[:2] == [100, 1e6]


def test_stored_code_is_never_run(tmp_path):
    shutil.copy(Path(ltflab.__file__).parent / "examples/two_horizons.py", tmp_path / "own.py")
    study = design(noisy(), kind=str(tmp_path / "own.py"), periods=20)
    ltflab.simulate(study, out=tmp_path / "out")
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    manifest["study"]["treatments"][0]["economy"]["source"] = f"open({str(tmp_path / 'ran')!r}, 'w')"
    (tmp_path / "out/manifest.json").write_text(json.dumps(manifest))
    assert analyse(tmp_path / "out").estimates["variable"].nunique() == 2
    assert read(tmp_path / "out").warnings == []
    assert not (tmp_path / "ran").exists()


def test_a_law_that_was_added_to_a_checkout_in_format_1_needs_no_code(tmp_path):
    folder = SAMPLES / "own-law-1"
    then = pd.read_csv(folder / "estimates.csv")
    for source in (folder, shutil.copy(folder / "decisions.csv", tmp_path)):
        results = analyse(source)
        assert results.data.warnings == results.data.notices == []
        assert results.data.settings["reach"].tolist() == [20, 40]
        assert results.estimates["beta_full"].tolist() == pytest.approx(then["beta_full"].tolist())


def test_every_timeout_skip_and_handover_can_be_found(tmp_path):
    table = played(kind="new_keynesian", periods=12)
    for seat, period, status in ((2, 3, "timeout"), (2, 4, "timeout"), (5, 4, "skipped")):
        rows = (table["seat"] == seat) & (table["period"] == period)
        table.loc[rows, ["forecast", "status"]] = None, status
    table.loc[(table["seat"] == 2) & (table["period"] >= 5), "occupant"] = "rule-2-from-5"
    results = analyse(table)
    assert results.incidents[["period", "seat", "event"]].to_numpy().tolist() == [
        [3, 2, "timeout"],
        [4, 2, "timeout"],
        [4, 5, "skipped"],
        [5, 2, "handover"],
    ]
    assert results.quality[["timeout", "skipped", "handovers"]].to_numpy().tolist() == [[2, 1, 1]] * 2


@pytest.mark.parametrize("export", ["market.csv", "wide.csv"])
def test_otrees_own_exports_of_format_1_read_like_its_decisions(export):
    theirs, ours = (read(SAMPLES / "otree-1" / name) for name in (export, "decisions.csv"))
    same = [name for name in ours.decisions if name not in ("reasoning", "persona")]
    pd.testing.assert_frame_equal(theirs.decisions[same], ours.decisions[same], check_categorical=False)
    assert theirs.warnings == []


def test_treatments_keep_the_order_of_the_study(tmp_path):
    seats = rules(["trend", "naive", "adaptive"], noise_sd=0.4)
    folder = folder_of(tmp_path / "out", played(seats, periods=5), design(seats, periods=5))
    for source in (folder, played(seats, periods=5)):
        assert read(source).settings["rule"].tolist() == ["trend", "naive", "adaptive"]


def test_where_takes_a_setting_by_the_name_of_its_column(crossed):
    chosen = ltflab.analyze(crossed).query("setting_beta == 0.5")["market"]
    assert set(analyse(crossed, where={"setting_beta": 0.5}).markets["market"]) == set(chosen)
