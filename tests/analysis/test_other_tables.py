"""Other people's tables: wide, dated by target, with several models, or lacking a column."""

import pandas as pd
import pytest

import ltflab
from ltf_analysis.reading.load import read
from ltf_analysis.reading.options import ReadOptions
from ltf_analysis.results import analyse
from tests.analysis.markets import first_order, foreign, played
from tests.studies import rows_in, run

FIVE = ["market", "seat", "period", "forecast", "price"]
TABLE = foreign()


def data(source, **options):
    return read(source, ReadOptions.of(**{"fundamental": 60, "dated_by": "made"} | options))


def wide(table, stem="s"):
    seats = table.assign(seat=stem + table["seat"].astype(str))
    return seats.pivot(index=["market", "period", "price"], columns="seat", values="forecast").reset_index()


def forecasts(source, **options):
    return data(source, **options).decisions["forecast"].tolist()


@pytest.fixture(scope="module")
def bubble():
    """Seats with beta 0.6, dated as made, and so that row t has the forecast of price t."""
    made = played(first_order(0.9, 0.1, 0.6, noise_sd=0.05), kind="bubble", market={"shock_sd": 1})[FIVE]
    return made, made.assign(forecast=made.groupby("seat")["forecast"].shift())


def test_forecasts_dated_by_target_give_the_estimates_of_those_dated_as_made(bubble):
    made, by_target = bubble
    options = {"set": {"market_kind": "bubble"}, "fundamental": 60, "keep_learning": True}
    expected = analyse(made[made["period"] < 50], dated_by="made", **options).estimates["beta_full"]
    for table, is_wide in ((by_target, False), (wide(by_target), True)):
        results = analyse(table, dated_by="target", wide=is_wide, **options)
        assert results.estimates["beta_full"].tolist() == pytest.approx(expected.tolist())
        assert results.decisions["forecast"].count() == by_target["forecast"].count()
        assert results.incidents.empty
    assert expected.mean() == pytest.approx(0.6, abs=0.02)


def test_a_dating_that_is_in_doubt_is_never_guessed_silently(bubble):
    table = bubble[1].assign(market_kind="bubble")
    with pytest.raises(ltflab.LtflabError, match=r"row 1: .*use --dated-by target"):
        data(table.assign(target_period=table["period"]))
    with pytest.raises(ltflab.LtflabError, match="--set horizon=2"):
        data(bubble[1], dated_by="target")
    with pytest.raises(ltflab.LtflabError, match="not dated by target"):
        data(table.assign(target_period=table["period"] + 1), dated_by="target")
    with pytest.raises(ltflab.LtflabError, match="needs --dated-by"):
        data(table, dated_by=None)
    assert forecasts(TABLE, dated_by="target", set="market_kind=positive") == forecasts(TABLE)


def test_a_wide_table_reads_like_the_long_one():
    table = wide(TABLE)
    assert forecasts(table, wide=True) == forecasts(TABLE)
    extras = table.assign(average=1, notes="x")
    with pytest.raises(ltflab.LtflabError, match="and also average, notes. Specify which are seats"):
        data(extras, wide=True)
    with_extras = data(extras, wide=True, columns={"forecast": "s[0-9]*"})
    assert with_extras.decisions["forecast"].tolist() == forecasts(TABLE)
    assert with_extras.warnings == [
        "--wide read 4 columns as seats: s1, s2, s3, s4. Ignored: average, notes."
    ]
    earnings = table.assign(earnings1=5, earnings2=6)
    with pytest.raises(ltflab.LtflabError, match=r"--column 'forecast=s\[0-9\]\*'"):
        data(earnings, wide=True)
    assert forecasts(earnings, wide=True, columns={"forecast": "S*"}) == forecasts(TABLE)
    with pytest.raises(ltflab.LtflabError, match="add --wide"):
        data(table)
    with pytest.raises(ltflab.LtflabError, match="Leave out --wide"):
        data(TABLE, wide=True)


def test_a_wide_tables_mean_is_no_seat_and_an_empty_column_none_either():
    named = wide(TABLE).rename(columns={"s1": "A", "s2": "B", "s3": "C", "s4": "D"})
    with pytest.raises(ltflab.LtflabError, match="column Mittel is the mean"):
        data(named.assign(Mittel=named[list("ABCD")].mean(axis=1).round(2)), wide=True)
    smaller = TABLE[(TABLE["market"] != "m1") | (TABLE["seat"] != 4)]
    assert forecasts(wide(smaller), wide=True) == forecasts(smaller)


def test_a_wide_tables_row_of_totals_is_no_market():
    table = wide(TABLE)
    table.loc[len(table)] = ["Total", *table.iloc[:, 1:].sum()]
    with pytest.raises(ltflab.LtflabError, match="row 61: market Total has no other row.*delete it.$"):
        data(table, wide=True)


def test_wide_files_and_sheets_of_one_market_each_form_one_treatment(tmp_path):
    with pd.ExcelWriter(tmp_path / "groups.xlsx") as workbook:
        for name, rows in wide(TABLE).groupby("market"):
            rows.drop(columns="market").to_excel(workbook, sheet_name=name, index=False)
            rows.drop(columns="market").to_csv(tmp_path / f"{name}.csv", sep=";", decimal=",")
    assert forecasts(tmp_path / "groups.xlsx", wide=True) == forecasts(TABLE)
    options = [
        "--wide",
        "--dated-by",
        "made",
        "--set",
        "market_kind=positive",
        "--set",
        "seat_kind=human",
        "--no-report",
    ]
    options += ["--fundamental", 60]
    result = run("analyze", *tmp_path.glob("m?.csv"), "--out", tmp_path / "out", *options)
    assert result.returncode == 0, result.stderr
    (row,) = rows_in(tmp_path / "out", "treatments.csv")
    assert (row["forecasters"], row["market_kind"], row["markets"]) == ("people", "positive", "3")
    assert [row["market"] for row in rows_in(tmp_path / "out", "markets.csv")] == ["m1", "m2", "m3"]


def test_a_model_column_separates_models():
    table = played(first_order(1, 0, 0.7, count=3), first_order(1, 0, -0.3, count=3), replications=3)[FIVE]
    table["model"] = table["seat"].map(lambda seat: "a" if seat <= 3 else "b")
    betas = analyse(table, fundamental=60, dated_by="made").treatments.set_index("forecasters")["beta_full"]
    assert betas.to_dict() == pytest.approx({"model a": 0.7, "model b": -0.3}, abs=0.1)


def test_a_temperature_column_makes_treatments_and_other_columns_can_be_chosen_by():
    table = TABLE.assign(temperature=TABLE["market"].map({"m1": 0.05, "m2": 0.5, "m3": 0.5}))
    assert data(table).settings["temperature"].to_dict() == {"temperature=0.05": 0.05, "temperature=0.5": 0.5}
    labs = TABLE.assign(Lab=TABLE["market"].map({"m1": "North", "m2": "South", "m3": "North"}))
    assert list(data(labs, where="lab=north").decisions["market"].unique()) == ["m1", "m3"]


def test_labels_with_decimals_are_not_two_spellings():
    table = TABLE.assign(treatment=TABLE["market"].map({"m1": "t=0.05", "m2": "t=0.5", "m3": "t=0.5"}))
    assert len(data(table).settings) == 2


def test_rounds_that_were_not_played_are_left_out():
    unplayed = (TABLE["market"] == "m2") & (TABLE["period"] > 12)
    table = TABLE.assign(forecast=TABLE["forecast"].mask(unplayed), price=TABLE["price"].mask(unplayed))
    assert forecasts(table) == forecasts(TABLE[~unplayed])
    assert "32 rows left out" in data(table).warnings[0]


@pytest.mark.parametrize("market_kind", ["", "positive"])
def test_the_fundamental_is_never_assumed(market_kind):
    with pytest.raises(ltflab.LtflabError, match="Give it with --fundamental"):
        data(TABLE.assign(market_kind=market_kind), fundamental=None)


def test_the_market_kind_is_not_inferred_from_a_treatment_name():
    table = TABLE.assign(treatment="bubble")
    decisions = data(table).decisions
    assert set(decisions["market_kind"]) == {"unknown"}
    assert (decisions["target_period"] == decisions["period"]).all()
    assert set(data(table, columns="market_kind=treatment").decisions["market_kind"]) == {"bubble"}


def test_set_supplies_a_column_and_overrides_none():
    assert set(data(TABLE, set={"max_forecast": 100}).decisions["max_forecast"]) == {100}
    own = data(TABLE.assign(seat_kind="human"), set="seat_kind=llm")
    assert set(own.decisions["seat_kind"]) == {"human"}
    assert "its own column seat_kind" in own.warnings[0]
    with pytest.raises(ltflab.LtflabError, match=r"cannot give kind\. Choose from: .*market_kind"):
        data(TABLE, set="kind=bubble")
    with pytest.raises(ltflab.LtflabError, match="must read NAME=VALUE"):
        data(TABLE, set="bubble")


def test_seats_that_pandas_melted_are_not_variables():
    melted = wide(TABLE).melt(["market", "period", "price"], var_name="variable")
    assert forecasts(melted, columns={"seat": "variable", "forecast": "value"}) == forecasts(TABLE)
