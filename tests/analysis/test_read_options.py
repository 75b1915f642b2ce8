"""The options that state how an external table is to be read, and the refusals that ask for them."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import ltflab
from ltf_analysis.reading.load import read
from ltf_analysis.reading.options import ReadOptions
from ltf_analysis.results import analyse
from tests.analysis.markets import foreign, played
from tests.studies import rows_in, run

TABLE = foreign()
VALUE_COLUMNS = ["market", "seat", "period", "target_period", "forecast", "price", "fundamental"]
DEFAULTS = {"fundamental": 60, "dated_by": "made"}


def read_table(source, **options):
    return read(source, ReadOptions.of(**DEFAULTS | options))


def assert_same_values(actual, expected):
    pd.testing.assert_frame_equal(actual.decisions[VALUE_COLUMNS], expected.decisions[VALUE_COLUMNS])


def pivot_to_wide(table, names=("1", "2", "3", "4")):
    wide = table.pivot(index=["market", "period", "price"], columns="seat", values="forecast")
    return wide.set_axis(list(names), axis=1).reset_index()


def shift_forecasts(table, period_count):
    return table.assign(forecast=table.groupby(["market", "seat"])["forecast"].shift(period_count))


def get_forecasts(data):
    decisions = data.decisions.dropna(subset="forecast")
    return decisions.set_index(["market", "seat", "period"])["forecast"].to_dict()


def test_only_ltflab_output_is_exempt_from_dated_by(tmp_path):
    TABLE.to_csv(tmp_path / "data.csv")
    for source in (TABLE, tmp_path / "data.csv", [played(), TABLE]):
        with pytest.raises(ltflab.LtflabError, match="(?s)needs --dated-by.*made.*target.*observed"):
            read_table(source, dated_by=None)
    assert_same_values(read_table(played(), dated_by=None), read_table(played(), dated_by="observed"))
    with pytest.raises(ltflab.LtflabError, match="must be made, target or observed; got 'seen'"):
        read_table(TABLE, dated_by="seen")


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize("horizon", [1, 2, 3])
def test_observed_dating_equals_made_dating(horizon, is_wide):
    observed = shift_forecasts(TABLE, -1).fillna({"forecast": 61.5})
    made = TABLE.assign(forecast=TABLE["forecast"].mask(TABLE["period"] == 1))
    options = DEFAULTS | {"set": {"horizon": horizon}, "keep_learning": True}
    source = pivot_to_wide(observed) if is_wide else observed
    actual = analyse(source, **options | {"dated_by": "observed", "wide": is_wide})
    expected = analyse(made, **options)
    assert_same_values(actual.data, expected.data)
    assert actual.estimates["beta_full"].tolist() == expected.estimates["beta_full"].tolist()
    assert actual.incidents.empty
    assert actual.data.warnings[-1].startswith("12 forecasts left out, made after the last period")


@pytest.mark.parametrize(("dated_by", "offset"), [("observed", 1), ("target", -2)])
def test_a_gap_loses_no_forecast(dated_by, offset):
    is_gap = (TABLE["period"] == 12) | ((TABLE["period"] == 6) & (TABLE["seat"] == 2))
    table = TABLE[~is_gap].assign(fundamental=lambda rows: 60 + 5 * (rows["period"] >= 9))
    data = read_table(table, dated_by=dated_by, set={"horizon": 3}, fundamental=None)
    moved = table.assign(period=table["period"] + offset).query("1 <= period <= 20")
    assert get_forecasts(data) == moved.set_index(["market", "seat", "period"])["forecast"].to_dict()
    assert f"{len(table) - len(moved)} forecasts left out" in data.warnings[-1]
    priced = data.decisions.dropna(subset="price")
    columns = ["market", "period", "price", "fundamental"]
    assert set(priced[columns].itertuples(index=False)) == set(table[columns].itertuples(index=False))
    assert set(data.decisions.loc[data.decisions["price"].isna(), "period"]) == {12}


def test_observed_dating_reads_the_first_forecast_from_period_0():
    first_rows = TABLE.query("period == 1").assign(period=0, price=np.nan)
    data = read_table(pd.concat([first_rows, shift_forecasts(TABLE, -1)]), dated_by="observed")
    assert_same_values(data, read_table(TABLE))
    assert not any("left out" in warning or "practice" in warning for warning in data.warnings)


def test_the_occupant_moves_with_the_forecast():
    table = TABLE.assign(occupant=np.where(TABLE["period"] < 10, "first", "second"))
    decisions = read_table(table, dated_by="observed").decisions
    assert decisions.query("occupant == 'second'")["period"].min() == 11


def test_a_target_period_that_contradicts_observed_dating_is_refused():
    with pytest.raises(ltflab.LtflabError, match="row 1: .*whose price the seat already knew"):
        read_table(TABLE.assign(target_period=TABLE["period"]), dated_by="observed")


@pytest.mark.parametrize("price", [600, -99, 0])
def test_no_price_is_dropped(price):
    table = TABLE.assign(price=TABLE["price"].mask(TABLE["period"].isin([8, 20]), price))
    assert sorted(read_table(table).decisions["price"]) == sorted(table["price"])


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize(
    ("cell", "missing_values"),
    [(-99, -99), ("-99,00", ["-99"]), ("N/A", ["x", "n/a"]), (0, 0), *((dash, None) for dash in "-–—")],
)
def test_missing_value_codes_equal_empty_cells(cell, missing_values, is_wide):
    def replace_cells(value):
        table = TABLE.astype({"forecast": object, "price": object})
        table.loc[table["period"] == 7, "price"] = value
        table.loc[(table["period"] == 12) & (table["seat"] == 2), "forecast"] = value
        return pivot_to_wide(table) if is_wide else table

    actual = read_table(replace_cells(cell), missing_values=missing_values, wide=is_wide)
    assert_same_values(actual, read_table(replace_cells(""), wide=is_wide))
    assert actual.decisions[["forecast", "price"]].isna().sum().tolist() == [3, 12]


@pytest.mark.parametrize("name", ["forecast", "price"])
def test_an_undeclared_code_is_kept_and_the_warning_names_the_option(name):
    table = TABLE.assign(**{name: TABLE[name].mask(TABLE["period"] == 7, -99)})
    (warning,) = read_table(table).warnings
    assert warning.startswith(f"The {name} is -99 in 12 rows (first: row 25)")
    assert warning.endswith("add --missing-value -99.")
    inflation = TABLE.assign(forecast=(TABLE["forecast"] - 57).round(), price=TABLE["price"] - 57)
    assert read_table(inflation).warnings == []


def test_missing_values_do_not_apply_to_ltflab_output():
    table = played()
    assert read_table(table, missing_values=table["forecast"][0]).decisions["forecast"].notna().all()


COLORS = ("red", "green", "blue", "gray")
NAMED = pivot_to_wide(TABLE, COLORS)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (1200, "extra .median 1200. is not on the scale of the price"),
        (0.4, "not on the scale"),
        (np.resize([0, 1300], len(NAMED)), "not on the scale"),
        (NAMED[list(COLORS)].mean(axis=1).round(2), "extra is the mean"),
        (NAMED[list(COLORS)].median(axis=1), "extra is the median"),
        ("late", "extra is 'late', which is not a number"),
    ],
)
def test_a_wide_column_that_is_no_seat_is_refused_with_the_remedy(values, message):
    table = NAMED.assign(extra=values)
    for columns in (None, {"forecast": "*"}):
        with pytest.raises(ltflab.LtflabError, match=f"{message}.*--column 'forecast=red,green,blue,gray'"):
            read_table(table, wide=True, columns=columns)
    data = read_table(table, wide=True, columns={"forecast": "red,green,blue,gray"})
    assert data.warnings == ["--wide read 4 columns as seats: red, green, blue, gray. Ignored: extra."]


def test_a_wide_column_is_a_seat_if_it_is_listed_by_name():
    table = NAMED.rename(columns={"gray": "total"}).assign(red=1000)
    data = read_table(table, wide=True, columns={"forecast": "Red, *e*, total"})
    assert set(data.decisions["seat"]) == {"red", "green", "blue", "total"}
    with pytest.raises(ltflab.LtflabError, match="'pink' in --column forecast matches no column"):
        read_table(table, wide=True, columns={"forecast": "green,pink"})


def test_wide_forecasts_around_zero_are_on_the_price_scale():
    table = NAMED.assign(**{name: NAMED[name] - NAMED["price"].median() for name in (*COLORS, "price")})
    assert read_table(table, wide=True).decisions["seat"].nunique() == 4


def test_ignored_sheets_are_listed(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as workbook:
        NAMED.to_excel(workbook, sheet_name="Day 1", index=False)
        NAMED[["period", *COLORS]].to_excel(workbook, sheet_name="Day 2", index=False)
    assert read_table(tmp_path / "data.xlsx", wide=True).warnings[0].endswith("required columns: Day 2.")


def test_set_supplies_market_and_seat(tmp_path):
    person = TABLE.query("market == 'm1' and seat == 1")
    person.drop(columns=["market", "seat"]).to_csv(tmp_path / "data.csv", index=False)
    command = "analyze", tmp_path / "data.csv", "--out", tmp_path / "out", "--no-report", "--keep-learning"
    command += "--fundamental", 60, "--dated-by", "made", "--missing-value", -99
    assert "--set market=1. If each market has one seat, add --set seat=1" in run(*command).stderr
    result = run(*command, "--set", "market=1", "--set", "seat=1")
    assert result.returncode == 0, result.stderr
    (row,) = rows_in(tmp_path / "out", "estimates.csv")
    expected = analyse(TABLE, keep_learning=True, **DEFAULTS).estimates.loc[0, "beta"]
    assert float(row["beta"]) == pytest.approx(expected)


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize("market", ["m1", None])
def test_where_filters_rows_before_validation(market, is_wide):
    table = pivot_to_wide(TABLE) if is_wide else TABLE
    other_rows = pd.DataFrame({"market": market, "Screen": ["welcome", "quiz"], "price": [None, "ten"]})
    log = pd.concat([other_rows, table.assign(Screen="Forecast")])
    data = read_table(log, where="screen=forecast", wide=is_wide)
    assert_same_values(data, read_table(TABLE))
    assert f"screen = forecast were read: {len(table)} of {len(log)}." in data.warnings[0]
    with pytest.raises(ltflab.LtflabError, match="matches no row.*: Forecast, quiz, welcome"):
        read_table(log, where="screen=input", wide=is_wide)


def test_where_reveals_a_misspelled_value_or_column():
    log = pd.concat([TABLE.assign(screen="result"), TABLE.assign(screen="forecast")], ignore_index=True)
    log.loc[[300, 301], "screen"] = "forecast.", "ｆｏｒｅｃａｓｔ"
    warning = read_table(log, where="screen=forecast").warnings[0]
    assert warning.endswith("239 of 480. Left out: 'forecast.' (1 row); 'result' (240 rows).")
    with pytest.raises(ltflab.LtflabError, match="duplicate.*has no column scren with values"):
        read_table(log, where="scren=forecast")


def test_an_empty_wide_column_is_listed_as_ignored():
    assert read_table(NAMED.assign(gray=None), wide=True).warnings[0].endswith("blue. Ignored: gray.")
    with pytest.raises(ltflab.LtflabError, match="a header but no rows"):
        read_table(NAMED.head(0), wide=True)


def test_where_on_an_ltflab_column_keeps_whole_markets():
    is_model = (TABLE["market"] == "m2") & (TABLE["seat"] == 1)
    table = TABLE.assign(seat_kind=np.where(is_model, "llm", "human"))
    assert_same_values(read_table(table, where="seat_kind=llm"), read_table(TABLE.query("market == 'm2'")))


@pytest.mark.parametrize(
    ("name", "message"),
    [("data.mat", r"is a \.mat file.*Export the table as CSV"), ("data.dat", "binary file.*CSV UTF-8")],
)
def test_a_binary_file_is_refused_with_the_cause(tmp_path, name, message):
    savemat(tmp_path / name, {"price": TABLE["price"].to_numpy()}, appendmat=False)
    with pytest.raises(ltflab.LtflabError, match=message):
        read_table(tmp_path / name)


def test_the_remedy_for_another_otree_apps_export_works():
    all_apps = pd.DataFrame({"participant.code": ["a"], "ltf.1.player.guess": 50, "ltf.2.player.guess": 51})
    with pytest.raises(ltflab.LtflabError, match="one row per participant and columns.*per-app export"):
        read_table(all_apps)
    names = ["group.id_in_subsession", "participant.code", "subsession.round_number", "player.FIELD"]
    per_app = TABLE.set_axis([*names, "group.FIELD"], axis=1).assign(**{"session.code": "s"})
    with pytest.raises(ltflab.LtflabError, match="an app other than ltflab's") as refusal:
        read_table(per_app)
    columns = [option.split()[0].rstrip(",") for option in str(refusal.value).split("--column ")[1:]]
    assert_same_values(
        read_table(per_app, columns=columns), read_table(TABLE.assign(market="s-" + TABLE["market"]))
    )
