"""A table reads the same however it was saved, or is refused with the cause and the row."""

import pandas as pd
import pytest

import ltflab
from ltf_analysis.results import analyse
from tests.analysis.markets import foreign, played
from tests.analysis.reference import largest_gap
from tests.studies import rows_in, run

TABLE = foreign()
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, FIRST, *OTHERS = CLEAN.splitlines()
GERMAN = TABLE.to_csv(index=False, sep=";", decimal=",")
ESTIMATES = ["market", "seat", "alpha1", "alpha2", "beta", "n"]


def saved(tmp_path, text, name="data.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


def estimates_of(*sources):
    return ltflab.analyze(*sources, fundamental=60, dated_by="made")


def assert_reads_clean(source):
    pd.testing.assert_frame_equal(estimates_of(source)[ESTIMATES], estimates_of(TABLE)[ESTIMATES])


SAVINGS = {
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "header case": CLEAN.replace(HEADER, "Market, SEAT ,Period,Forecast,PRICE"),
    "title rows": "Forecasts, spring session\n\n" + GERMAN,
    "blank rows": CLEAN.replace("\nm2,", "\n\n,,,,\nm2,"),
    "row order and an index": TABLE.sample(frac=1, random_state=1).to_csv(),
    "whole numbers as decimals": TABLE.astype({"seat": float, "period": float}).to_csv(index=False),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_text_files(tmp_path, saving):
    assert_reads_clean(saved(tmp_path, SAVINGS[saving]))


def test_excel_and_stata(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as workbook:
        pd.DataFrame({"Notes": ["Spring session"]}).to_excel(workbook, sheet_name="About")
        TABLE.rename(columns=str.title).to_excel(
            workbook, sheet_name="Data", startrow=2, startcol=1, index=False
        )
    TABLE.to_stata(tmp_path / "data.dta", write_index=False)
    assert_reads_clean(tmp_path / "data.xlsx")
    assert_reads_clean(tmp_path / "data.dta")


def with_first_row(row):
    return "\n".join([HEADER, row, *OTHERS])


FAULTS = {
    "row 242: a duplicate of row 2": CLEAN + FIRST,
    r"row 3: market m1, period 1 has the price .* and '99.0' in row 2": with_first_row("m1,1,1,50,99"),
    "row 2: forecast is 'about 60', which is not a number": with_first_row("m1,1,1,about 60,57"),
    "row 2: forecast is 'inf'": with_first_row("m1,1,1,inf,57"),
    "row 2: forecast is '1,234', which could be a fraction or over a thousand": with_first_row(
        'm1,1,1,"1,234",57'
    ),
    "row 2: period is '1.5', which is not a whole number": with_first_row("m1,1,1.5,50,57"),
    "row 242: market Total has no other row": CLEAN + "Total,600,2520,14000,14000",
    "row 2: the market is missing": with_first_row(",1,1,50,57"),
    "row 2: the price is missing": with_first_row("m1,1,1,50"),
    "row 2: there are 7 cells": with_first_row("m1,1,1,50,5,57,2"),
    "is spelled 'M1' elsewhere": with_first_row(FIRST.upper()),
    "no column price.*--column price=prize": CLEAN.replace("price", "prize"),
    "is not UTF-8": CLEAN.encode("utf-16"),
    "a header but no rows": HEADER,
    "is empty": "",
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_are_named(tmp_path, message):
    with pytest.raises(ltflab.LtflabError, match=message):
        estimates_of(saved(tmp_path, FAULTS[message]))


def test_somebody_elses_columns_through_the_command(tmp_path):
    table = foreign(markets=4, periods=15)
    table[["forecast", "price"]] -= 57.5
    theirs = table.rename(columns={"seat": "subject", "price": "realised"})
    number = theirs.pop("market").str[1].astype(int)
    theirs = theirs.assign(session=number // 2, group=number % 2)
    options = [
        "--dated-by",
        "made",
        "--fundamental",
        2.5,
        "--keep-learning",
        "--column",
        "market=session+group",
    ]
    options += ["--column", "seat=subject", "--column", "price=realised"]
    result = run(
        "analyze",
        saved(tmp_path, theirs.to_csv(index=False)),
        "--out",
        tmp_path / "out",
        "--no-report",
        *options,
    )
    assert result.returncode == 0, result.stderr
    table["market"] = theirs["session"].astype(str) + "-" + theirs["group"].astype(str)
    estimates = pd.read_csv(tmp_path / "out/estimates.csv", keep_default_na=False, na_values=[""])
    assert largest_gap(estimates, table, fundamental=2.5, keep_learning=True) < 1e-8
    assert len(rows_in(tmp_path / "out", "markets.csv")) == 4


def test_markets_of_different_files_stay_apart_and_none_counts_twice(tmp_path):
    first, second = saved(tmp_path, CLEAN, "a.csv"), saved(tmp_path, foreign(seed=1).to_csv(), "b.csv")
    assert estimates_of(first, second)["market"].nunique() == 6
    for twice in ([first, saved(tmp_path, GERMAN)], [played(), played()]):
        with pytest.raises(ltflab.LtflabError, match="Give only one"):
            estimates_of(*twice)


def test_treatments_that_share_only_a_label_are_not_pooled():
    results = analyse([played(), played(session="s2", market={"shock_sd": 2})])
    assert len(results.treatments) == 2
    assert "not pooled" in results.warnings[0]


def test_our_own_prices_are_recomputed():
    table = played(kind=["negative", "bubble"])
    assert analyse(table).warnings == []
    table.loc[table.index[12:18], "price"] += 0.01
    assert "Price mismatch in 1 period: Market 1, period" in analyse(table).warnings[0]
    assert any("Forecast count mismatch" in text for text in analyse(played().drop(20)).warnings)


def test_repeated_shocks_and_repeated_markets_are_pointed_out():
    assert (
        "Repeated shock series: 2 markets"
        in analyse(played(replications=3, market={"shocks": "shared"})).warnings[0]
    )
    assert "Repeated markets" in analyse([played(), played(session="s2").assign(replication=2)]).warnings[0]


@pytest.mark.parametrize("place", range(1, 9))
def test_a_row_with_too_many_cells_is_refused_wherever_a_chunk_ends(tmp_path, monkeypatch, place):
    monkeypatch.setattr("ltf_analysis.reading.formats._CELLS_AT_ONCE", 20)
    lines = CLEAN.splitlines()
    lines[place] += ",5"
    with pytest.raises(ltflab.LtflabError, match=f"row {place + 1}: there are 6 cells"):
        estimates_of(saved(tmp_path, "\n".join(lines)))
