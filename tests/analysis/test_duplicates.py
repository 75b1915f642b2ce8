"""Markets that two runs of one study reproduce row for row count once."""

import pandas as pd
import pytest

import ltflab
from ltf_analysis.reading.load import read
from ltf_analysis.results import analyse
from tests.analysis.markets import noisy, played, relabelled
from tests.studies import design


@pytest.fixture
def directories(tmp_path):
    for name in "ab":
        ltflab.simulate(design(noisy(), replications=4, periods=20), tmp_path / name)
    return tmp_path / "a", tmp_path / "b"


def test_one_study_in_two_directories_gives_the_results_of_one(directories):
    alone, together = analyse(directories[0]), analyse(directories)
    pd.testing.assert_frame_equal(together.treatments, alone.treatments)
    pd.testing.assert_frame_equal(together.markets, alone.markets)
    (notice,) = together.data.notices
    assert notice.startswith("Identical markets count once: left out 4 markets")
    assert together.warnings == []


def test_an_unfinished_copy_gives_way_to_the_finished_run(directories):
    path = directories[0] / "decisions.csv"
    table = pd.read_csv(path)
    table.query("replication == 1 or (replication == 2 and period <= 7)").to_csv(path, index=False)
    together = analyse(directories)
    pd.testing.assert_frame_equal(together.markets, analyse(directories[1]).markets)
    (notice,) = together.data.notices
    assert "left out 2 markets" in notice


def test_where_selects_either_copy(directories):
    for directory in directories:
        session = read(directory).decisions["session"].iloc[0]
        assert analyse(directories, where={"session": session}).markets["session"].tolist() == [session] * 4


def test_markets_that_differ_in_any_row_both_count():
    first, second = (
        relabelled(played(session=name, replications=3, periods=8), [1], "llm", "m") for name in "ab"
    )
    is_last = (second["period"] == 8) & (second["seat"] == 1)
    second.loc[is_last & (second["replication"] == 1), "forecast"] += 0.01
    second.loc[is_last & (second["replication"] == 2), "reasoning"] = "Another reply."
    for sources in ([first, second], pd.concat([first, second])):
        names = set(read(sources).decisions["market_name"])
        assert names == {"Market 1 (a)", "Market 2 (a)", "Market 3 (a)", "Market 1 (b)", "Market 2 (b)"}


def test_other_seeds_and_markets_with_people_all_count():
    seeded = [played(session=f"s{seed}", seed=seed, periods=5) for seed in (1, 2)]
    with_people = [relabelled(played(session=name, periods=1), [1], "human") for name in "ab"]
    for sources in (seeded, with_people):
        data = read(sources)
        assert (data.decisions["market"].nunique(), data.notices) == (2, [])
