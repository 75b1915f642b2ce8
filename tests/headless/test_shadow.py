import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ltflab
from ltflab.starting import EXAMPLES
from tests.fake_server import error
from tests.studies import calls_in, design, models, rows_in, rules, run, write_study

KINDS = ["positive", "negative", "bubble"]
SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.mark.parametrize("rule", ["switching", "adaptive", "trend"])
def test_a_noiseless_rule_shadows_itself_without_error(tmp_path, rule):
    study = design(rules(rule), kind=KINDS, periods=20, replications=2)
    table = ltflab.shadow(ltflab.simulate(study), study, tmp_path, draws=1)
    assert len(table) == 6 * 6 * 19
    assert (table.shadow_forecast == table.forecast).all()
    assert (table.switching_forecast == table.forecast).all() == (rule == "switching")
    likeness = pd.read_csv(tmp_path / "likeness.csv")
    assert likeness.distance.tolist() == [0, 0, 0]
    assert likeness.beyond_naive.tolist() == pytest.approx((-likeness.naive_distance).tolist())
    assert (likeness.beyond_naive_low < likeness.beyond_naive).all()


def marked(kind):
    """Every number tells the period, and for a forecast the seat, that it belongs to."""
    rows = [
        {
            "market": "m",
            "seat": seat,
            "period": t,
            "forecast": 10 * seat + 50 + t / 100,
            "price": 50 + t / 100,
        }
        for seat in (1, 2)
        for t in range(1, 9)
    ]
    return pd.DataFrame(rows).assign(market_kind=kind, fundamental=60)


@pytest.mark.parametrize("kind", ["positive", "bubble"])
def test_a_prompt_holds_the_seats_whole_past_and_nothing_later(fake, tmp_path, kind):
    ltflab.shadow(marked(kind), design(models(fake.url), kind=kind), tmp_path, draws=1, dated_by="made")
    calls = calls_in(tmp_path)
    assert sorted((call["seat"], call["period"]) for call in calls) == [
        (s, t) for s in (1, 2) for t in range(2, 9)
    ]
    for call in calls:
        shown = re.findall(r"\d+\.\d\d", str(call["request"]["messages"]))
        past = range(call["period"] - 1, 0, -1)
        assert shown == [f"50.0{t}" for t in past] + [f"{10 * call['seat'] + 50}.0{t}" for t in past]


def test_later_data_change_no_prompt(fake, tmp_path):
    data = marked("bubble")
    other = data.assign(
        forecast=data.forecast.where(data.period < 5, 99), price=data.price.where(data.period < 5, 98)
    )
    prompts = []
    for name, table in (("a", data), ("b", other)):
        ltflab.shadow(
            table, design(models(fake.url), kind="bubble"), tmp_path / name, draws=1, dated_by="made"
        )
        prompts.append(
            {(c["seat"], c["period"]): c["request"] for c in calls_in(tmp_path / name) if c["period"] <= 5}
        )
    assert prompts[0] == prompts[1] != {}


def test_journal_resume_and_budget_apply(fake, tmp_path):
    data = marked("positive")

    def study(**settings):
        return design(models(fake.url, input_price=100, output_price=100, token_limit=60), **settings)

    with pytest.raises(ltflab.LtflabError, match="budget"):
        ltflab.shadow(data, study(run={"budget_usd": 0.5}), tmp_path, dated_by="made")
    assert 0 < sum(call["cost_usd"] for call in calls_in(tmp_path)) <= 0.5
    assert (
        len(ltflab.shadow(data, study(), tmp_path, yes=True, dated_by="made")) == len(fake.requests) == 3 * 14
    )
    assert len({request["seed"] for request in fake.requests}) == 3 * 14
    fake.respond = lambda request: error(401)
    assert len(ltflab.shadow(data, study(), tmp_path, dated_by="made")) == 3 * 14
    assert len(ltflab.shadow(data, study(), tmp_path, draws=1, dated_by="made")) == 14
    assert not (tmp_path / "choice.csv").exists()
    with pytest.raises(ltflab.LtflabError, match="other data"):
        ltflab.shadow(data.assign(price=61.0), study(), tmp_path, dated_by="made")
    with pytest.raises(ltflab.LtflabError, match="seed was"):
        ltflab.shadow(data, study(seed=2), tmp_path, dated_by="made")


def test_only_people_are_shadowed_where_there_are_any_and_a_refusal_counts_as_unanswered(fake, tmp_path):
    data = marked("positive").assign(seat_kind=lambda table: table.seat.map({1: "human", 2: "llm"}))
    data.to_csv(tmp_path / "data.csv", index=False)
    fake.respond = lambda request: "No." if "period 4.\n" in request["messages"][-1]["content"] else None
    study = write_study(tmp_path / "study.toml", design(models(fake.url)))
    result = run("shadow", tmp_path / "data.csv", study, "--dated-by", "made", "--out", tmp_path / "out")
    assert "18 of 21" in result.stdout, result.stderr
    rows = rows_in(tmp_path / "out", "shadow.csv")
    assert {row["seat"] for row in rows} == {"1"}
    assert [(row["period"], row["shadow_forecast"]) for row in rows if row["shadow_status"] != "ok"] == [
        ("4", "")
    ] * 3


@pytest.mark.parametrize(
    ("data", "study", "message"),
    [
        (marked("negative"), design(), "is of kind negative"),
        (marked("positive"), design(periods=5), "Raise periods"),
        (marked("positive").query("period == 1"), design(), "nothing to shadow"),
        (marked("positive").drop(columns="market_kind"), design(kind=KINDS), "Give the study one kind"),
        (marked("positive").drop(columns="market_kind"), design(kind="bubble"), "periods ahead"),
        (marked("positive").drop(columns="market_kind"), design(kind="new_keynesian"), "asks for inflation"),
        (marked("positive"), design(models(memory=[1, 5])), "cannot have memory = 1"),
        (
            marked("positive"),
            design(models(), questions=[{"name": "q", "text": "?", "ask": "both"}]),
            "question q",
        ),
    ],
)
def test_data_and_study_must_fit(fake, tmp_path, data, study, message):
    study = json.loads(json.dumps(study).replace(models()["base_url"], fake.url))
    with pytest.raises(ltflab.LtflabError, match=message):
        ltflab.shadow(data, study, tmp_path, dated_by="made")
    assert fake.requests == []


def test_bots_that_differ_only_in_their_market_get_different_names(tmp_path, capsys):
    study = design(rules(), periods=[10, 20], kind=["positive", "negative"], replications=2)
    table = ltflab.shadow(marked("positive"), study, tmp_path, dated_by="made")
    assert set(table.shadow) == {"switching rule, periods=10", "switching rule, periods=20"}
    said = capsys.readouterr().err
    assert "do not apply: replications, count" in said
    assert "was not used in a negative market" in said


def test_it_reads_the_files_and_options_of_analyze(tmp_path):
    data = marked("positive").drop(columns=["market_kind", "fundamental"]).rename(columns={"seat": "subject"})
    unplayed = data[data.period > 6].assign(period=lambda t: t.period + 2, forecast=None, price=None)
    for name in "ab":
        table = pd.concat([data, unplayed]).assign(forecast=lambda t, name=name: t.forecast + (name == "b"))
        table.to_csv(tmp_path / f"{name}.csv", sep=";", decimal=",", index=False)
    study = write_study(tmp_path / "study.toml", design(rules("naive"), kind=KINDS))
    options = "--column", "seat=subject", "--set", "market_kind=positive", "--where", "treatment=b"
    result = run(
        "shadow",
        "a.csv",
        "b.csv",
        study,
        "--out",
        "out",
        "--draws",
        2,
        "--dated-by",
        "made",
        *options,
        cwd=tmp_path,
    )
    assert "No market is left to check that on." in result.stdout, result.stderr
    rows = rows_in(tmp_path / "out", "shadow.csv")
    assert len(rows) == 2 * 14
    assert {row["market"] for row in rows} == {"b: m"}


def test_a_market_counts_from_its_first_price_and_up_to_a_gap(fake, tmp_path, capsys):
    data = marked("positive").query("seat == 1 and period not in (1, 2, 7)")
    table = ltflab.shadow(data, design(models(fake.url), periods=4), tmp_path, draws=1, dated_by="made")
    assert table.period.tolist() == [4, 5, 6]
    assert table.naive_forecast.tolist() == [50.03, 50.04, 50.05]
    (first,) = (call for call in calls_in(tmp_path) if call["period"] == 2)
    assert "prices: [50.03]; your predictions: [60.03]" in first["request"]["messages"][-1]["content"]
    said = capsys.readouterr().err
    assert "start late in 1 market (m: period 3)" in said
    assert "Left out: 1 forecast" in said


def test_an_edited_table_is_not_replaced_and_nothing_is_bought(fake, tmp_path):
    (tmp_path / "choice.csv").write_text("my own")
    with pytest.raises(ltflab.LtflabError, match="choice.csv"):
        ltflab.shadow(marked("positive"), design(models(fake.url)), tmp_path, dated_by="made")
    assert (fake.requests, (tmp_path / "choice.csv").read_text()) == ([], "my own")


def test_each_of_several_variables_is_shadowed(tmp_path):
    study = design(rules("adaptive", 2), kind="new_keynesian", periods=8, replications=2)
    decisions = ltflab.simulate(study, tmp_path / "data")
    table = ltflab.shadow(tmp_path / "data", study, tmp_path / "out")
    assert len(table) == 2 * 2 * 7 * 2 * 3
    assert (table.shadow_forecast == table.forecast).all()
    chosen = pd.read_csv(tmp_path / "out/choice.csv").query("chosen")
    assert chosen[["variable", "held_out_score"]].values.tolist() == [["inflation", 0], ["output_gap", 0]]
    with pytest.raises(ltflab.LtflabError, match="also see interest_rate"):
        ltflab.shadow(decisions, study, tmp_path / "other")


@pytest.mark.parametrize("kind", ["private_news.py", "two_horizons.py", "new_keynesian"])
def test_a_shadow_is_asked_exactly_what_the_seat_was_asked(fake, tmp_path, kind):
    names = {"private_news.py": ["predictedValue"]}.get(kind)

    def reply(request):
        keys = names or request["response_format"]["json_schema"]["schema"]["required"][1:]
        return json.dumps({"reasoning": ""} | dict.fromkeys(keys, 1 + request["seed"] % 40))

    fake.respond = reply
    market = {"rise_in": 5, "insiders": 1} if names else {}
    kind = str(EXAMPLES / kind) if kind.endswith(".py") else kind
    study = design(models(fake.url, 2, memory=0), kind=kind, market=market, periods=6)
    ltflab.simulate(study, tmp_path / "played")
    ltflab.shadow(tmp_path / "played", study, tmp_path / "shadowed", draws=1)
    played, shadowed = (
        {
            (c["seat"], c["period"]): c["request"]["messages"]
            for c in calls_in(tmp_path / name)
            if c["period"] > 1
        }
        for name in ("played", "shadowed")
    )
    assert played == shadowed != {}


def test_a_released_folder_resumes_with_nothing_bought_twice(fake, tmp_path, capsys):
    """shadow-1 is the first release's, of this study, less the last three lines of its journal."""
    out = shutil.copytree(SAMPLES / "shadow-1", tmp_path / "out")
    study = design(models(fake.url, 2, "fake-model", memory=1), kind=["negative", "bubble"], periods=4)
    released = pd.read_csv(out / "shadow.csv")
    table = ltflab.shadow(SAMPLES / "results-1", study, out)
    assert len(fake.requests) == 3
    assert "made without memory" in capsys.readouterr().err
    pd.testing.assert_frame_equal(pd.read_csv(out / "shadow.csv")[released.columns], released)
    assert len(ltflab.shadow(SAMPLES / "results-1", study, out, draws=2)) == 2 * len(table)
    assert len(fake.requests) == 3 + len(table)


def test_external_tables_need_a_dating_and_accept_missing_value_codes(tmp_path):
    made = marked("positive").drop(columns="fundamental")
    observed = made.assign(forecast=made.groupby("seat")["forecast"].shift(-1).fillna(-99))
    observed.loc[(observed["seat"] == 1) & (observed["period"] == 3), "forecast"] = -99
    observed.to_csv(tmp_path / "data.csv", index=False)
    study = write_study(tmp_path / "study.toml", design(rules("naive")))
    command = "shadow", tmp_path / "data.csv", study, "--out", tmp_path / "out", "--draws", 1
    assert "needs --dated-by" in run(*command).stderr
    result = run(*command, "--dated-by", "observed", "--missing-value", -99)
    assert result.returncode == 0, result.stderr
    keys = ["seat", "period", "forecast"]
    expected = made.query("period > 1 and not (seat == 1 and period == 4)")[keys]
    assert pd.read_csv(tmp_path / "out/shadow.csv")[keys].to_numpy().tolist() == expected.to_numpy().tolist()
