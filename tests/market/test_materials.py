import pytest

from ltf_market.errors import StudyError
from ltf_market.study.materials import read_shocks
from ltf_market.study.reading import study_from
from tests.studies import design, models


@pytest.mark.parametrize(
    "text",
    [
        "shock\n0.5\n-1.25\n",
        "Shock\r\n0,5\r\n-1,25\r\n\r\n",
        '\ufeff"shock"\n"0,5"\n"-1,25"',
        "Our series;\n\nPERIOD;SHOCK\n2;-1,25\n;\n1;0,5\n",
        "period\tshock\n1\t 0.5\n2\t\u22121.25\n",
    ],
)
def test_shocks_as_people_save_them(tmp_path, text):
    (tmp_path / "shocks.csv").write_text(text, encoding="utf-8")
    study = study_from(design(market={"shocks_file": "shocks.csv"}, periods=2), tmp_path)
    assert study.plans()[0].shocks["price"] == (0.5, -1.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5\n1", "headed shock"),
        ("shock\n0.5\nn/a", "line 3: 'n/a' is not a number"),
        ("period,shock\n1,0,5", "line 2, has more cells"),
        ("period,shock\n1,0.5\n3,0.1", "none left out"),
    ],
)
def test_shocks_that_cannot_be_read(tmp_path, text, message):
    (tmp_path / "shocks.csv").write_text(text)
    with pytest.raises(StudyError, match=message):
        read_shocks(tmp_path / "shocks.csv")


def test_personas_are_drawn_by_seed_without_replacement(tmp_path):
    (tmp_path / "personas.txt").write_text("# made up\n\n" + "\r\n".join(f"Persona {n}." for n in range(20)))

    def drawn(seed):
        study = study_from(design(models(personas_file="personas.txt"), seed=seed, replications=2), tmp_path)
        return [[seat.persona for seat in plan.seats] for plan in study.plans()]

    first, second = drawn(1)
    assert len(set(first)) == 6
    assert set(first) <= {f"Persona {n}." for n in range(20)}
    assert first != second
    assert drawn(1) == [first, second] != drawn(2)
