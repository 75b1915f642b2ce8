import copy
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ltf_market.errors import StudyError
from ltf_market.study.changes import difference
from ltf_market.study.model import Study
from ltf_market.study.reading import load_study, study_from
from tests.studies import design, models, people, plan_of, rules

STUDIES = Path(__file__).parents[2] / "studies"


def test_the_papers_grid_has_36_markets_and_10800_calls():
    plans = load_study(STUDIES / "paper-grid.toml").plans()
    assert len({plan.key for plan in plans}) == len({plan.treatment.label for plan in plans}) == 36
    assert sum(plan.periods * len(plan.seats) for plan in plans) == 10_800


def test_the_lab_study_seats_24_people():
    plans = load_study(STUDIES / "mixed-lab.toml").plans()
    assert sum(seat.kind == "human" for plan in plans for seat in plan.seats) == 24


@pytest.mark.parametrize("path", sorted(STUDIES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_study_comes_back_from_json_as_it_was(path):
    study = load_study(path)
    stored = Study.model_validate_json(study.model_dump_json())
    assert [(p.key, p.seats, p.shocks) for p in stored.plans()] == [
        (p.key, p.seats, p.shocks) for p in study.plans()
    ]


def test_a_key_ignores_position_transport_and_spelling():
    key = plan_of(models(memory=3)).key
    assert study_from(design(models(memory=[1, 3]), kind=["negative", "positive"])).plans()[3].key == key
    assert plan_of(models("http://127.0.0.1:8/v1", api_key_env="OTHER"), run={"concurrency": 1}).key == key
    assert plan_of(models(count=2), models(count=4, temperature=1)).key == key
    assert plan_of(models() | {"kind": "LLM"}, kind=["Positive "]).key == key
    assert plan_of(models(memory=4)).key != key


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (design(replication=3), "Did you mean replications?"),
        (design(models(temprature=1)), "Did you mean temperature?"),
        (design(models(Memory=1)), "Did you mean memory?"),
        (design(run={"budget": 1}), "Did you mean budget_usd?"),
        (
            design(kind="postive"),
            "Choose from: bubble, cobweb, linear, negative, new_keynesian, positive, FILE.py",
        ),
        (design(market={"slope": 1}), "of kind positive has no key 'slope'"),
        (design(kind="linear"), "needs a value for slope"),
        (design(models(temperature="0,7")), "temperature = '0,7'"),
        (design(models(temperature=float("nan"))), "temperature = nan"),
        (design(models(memory=[])), "leaves no treatment"),
        (design(models(memory=[3, 3])), "would be the same markets"),
        (design(models(extra={"temperature": 0})), "temperature is set by ltflab"),
        (design(rules("trend", beta=1)), 'only with rule = "first_order"'),
        (design(rules(count=1)), "2 to 120 seats, not 1"),
        (design(rules(count=70), rules(count=70)), "2 to 120 seats, not 140"),
        (design(periods=10**9), "less than or equal to 1000"),
        (design(replications=20_000, kind=["positive", "negative"]), "the limits are 20,000"),
        (design(*[models(memory=list(range(100)))] * 6), "more than 2,000 treatments"),
        ({"market": {"kind": "positive"}, "seats": {"kind": "rule"}}, "double brackets"),
    ],
)
def test_a_mistake_is_named(study, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        study_from(study)


@pytest.mark.parametrize(
    "setting",
    [
        {"api_key_env": "sk-secret"},
        {"api_key_env": "gsk_secretAbCdEfGhIjKlMnOpQrStUv"},
        {"api_key": "secret"},
        {"base_url": "http://me:secret@127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1/v1?key=secret"},
        {"extra": {"api_key": "secret"}},
    ],
)
def test_a_key_in_the_study_is_refused_and_not_repeated(setting):
    with pytest.raises(StudyError) as refusal:
        study_from(design(models() | setting))
    assert "secret" not in str(refusal.value)


values = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
WHOLE = design(
    models(count=2, memory=1, temperature=1, extra={}, persona="", token_limit=9),
    rules(count=2, noise_sd=1),
    kind="linear",
    market={"slope": 1, "shifts": {"3": 9}, "shock_sd": 1},
    run={"concurrency": 1},
    session={"intro": True},
    standin={"kind": "rule"},
    periods=5,
    seed=1,
    replications=1,
)


@given(st.data(), values)
def test_any_value_anywhere_gives_a_study_or_a_study_error(data, value):
    study = copy.deepcopy(WHOLE)
    place = data.draw(
        st.sampled_from([study, study["market"], study["run"], study["standin"], *study["seats"]])
    )
    place[data.draw(st.sampled_from([*place, "treatments", "wording", "personas_file", "shocks_file"]))] = (
        value
    )
    try:
        accepted = study_from(study, Path("no-such-folder"))
    except StudyError:
        return
    stored = Study.model_validate_json(accepted.model_dump_json())
    assert [each.key for each in stored.treatments] == [each.key for each in accepted.treatments]


def test_files_that_are_not_a_study(tmp_path):
    path = tmp_path / "study.toml"
    for content, message in [
        (b"periods = 0,5", "not valid TOML"),
        ("seed = 1".encode("utf-16"), "not UTF-8"),
        (b"#" * 2_000_000, "limit of 1,000,000 bytes"),
    ]:
        path.write_bytes(content)
        with pytest.raises(StudyError, match=message):
            load_study(path)


@pytest.mark.parametrize(
    ("new", "named"),
    [
        (design(models(memory=[1, 3, 5]), replications=5), None),
        (
            design(models(memory=[1, 3], temperature=0.5), replications=2),
            "seats.temperature was 1.0 and is now 0.5",
        ),
        (design(models(memory=[1, 3]), replications=2, seed=2), "seed was 1 and is now 2"),
        (design(models(memory=[1, 3]), replications=2, periods=9), "periods was 50 and is now 9"),
        (design(models(memory=[1, 3])), "replications was 2 and is now 1"),
        (design(models(memory=1), replications=2), "(seats.memory = 3) is no longer in the study"),
    ],
)
def test_a_change_is_named(new, named):
    change = difference(study_from(design(models(memory=[1, 3]), replications=2)), study_from(new))
    assert named in change if named else change is None


def test_a_standin_exists_only_where_people_were_told():
    assert plan_of(people(3), models(count=3)).standin is None
    assert plan_of(people(3), models(count=3), disclosure="possible").standin.kind == "llm"
    assert plan_of(people(6), standin={"kind": "rule"}).standin.rule == "switching"
