import re

import pytest

from ltf_market.errors import StudyError
from ltf_market.study.reading import study_from
from ltf_market.study.session import SessionSettings
from ltf_market.wording.instructions import for_model, for_people
from tests.studies import design, models, people, plan_of


@pytest.mark.parametrize("kind", ["positive", "negative", "bubble"])
def test_people_and_models_read_the_same_text_and_it_gives_nothing_away(kind):
    plan = plan_of(people(2), models(count=4), kind=kind)
    screen = for_people(plan, SessionSettings())
    *shared, _data_format, _reply_format = (message.content for message in for_model(plan, plan.seats[-1]))
    assert len(shared) == 6
    for section in shared:
        assert section.partition(". ")[2] in screen.replace("1,000,000", "1000000")
    assert not re.search(r"\b60\b|fundamental|equilibrium|trend|20/21|mean", screen + " ".join(shared))


def test_custom_wording_for_a_mixed_market_needs_a_place_for_the_disclosure(tmp_path):
    (tmp_path / "positive.json").write_text('[{"role": "system", "content": "Raad de prijs."}]')
    (tmp_path / "positive.md").write_text("Raad de prijs.")
    mixed = design(people(2), models(count=4), wording=".")
    with pytest.raises(StudyError, match="disclosure"):
        study_from(mixed, tmp_path)
    (tmp_path / "positive.md").write_text("Raad de prijs. {disclosure}")
    text = for_people(study_from(mixed, tmp_path).plans()[0], SessionSettings())
    assert text.startswith("Raad de prijs. ")
    assert "4 are AI language models" in text
