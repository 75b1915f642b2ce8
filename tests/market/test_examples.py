import pytest

import ltflab
from ltf_market.study.reading import load_study
from ltf_market.study.session import SessionSettings
from ltf_market.wording.instructions import for_people
from ltflab.starting import EXAMPLES, examples, write_example
from tests.studies import run


@pytest.mark.parametrize("name", examples())
def test_each_is_written_with_its_files(name, tmp_path):
    write_example(name, tmp_path / "new/study.toml")
    assert load_study(tmp_path / "new/study.toml").plans()


def test_the_command_lists_them_and_overwrites_nothing(tmp_path):
    listed = run("init", "--example", "list").stdout
    assert [line.split()[0] for line in listed.splitlines()] == list(examples())
    (tmp_path / "personas.txt").write_text("Mine.")
    assert "personas.txt already exists" in run("init", "--example", "personas", cwd=tmp_path).stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("personas.txt", "Mine.")]
    assert "Choose from: ask-the-model" in run("init", "--example", "grid", cwd=tmp_path).stderr


def test_the_example_without_a_key_shows_the_contrast_between_the_feedbacks():
    rows = ltflab.simulate().query("period > 10")
    far = ((rows["price"] - 60).abs() > 3).groupby([rows["market_kind"], rows["market"]]).any()
    assert not far["negative"].any()
    assert far["positive"].mean() > 0.5


def test_the_rescaled_study_is_the_published_one_in_other_units():
    published = {"linear": (60, 0.5, 100, 7), "bubble": (60, 0, 100, 7)}
    for plan in load_study(EXAMPLES / "rescaled.toml").plans():
        market = plan.economy
        scaled = (market.fundamental_in(1), market.shock_sd, market.max_first_forecast, market.zero_at)
        assert scaled == pytest.approx([2.3 * each for each in published[market.kind]])
        assert "60" not in for_people(plan, SessionSettings(points_per_unit=1000))
