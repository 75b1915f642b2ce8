import pytest

from ltf_market.study.model import Study
from ltf_market.study.reading import study_from
from tests.studies import design, models, people, rules


def named(**seatings):
    return design(treatments=[{"name": name, "seats": seats} for name, seats in seatings.items()])


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        (design(), [{}]),
        (
            design(rules(["naive", "first_order"], alpha1=1, alpha2=0, beta=[0.2, 0.6])),
            [{"rule": "naive"}, *({"rule": "first_order", "beta": each} for each in (0.2, 0.6))],
        ),
        (design(models(temperature=[0.05, 0.5])), [{"temperature": 0.05}, {"temperature": 0.5}]),
        (design(kind=["positive", "cobweb"]), [{"market_kind": "positive"}, {"market_kind": "cobweb"}]),
        (design(rules(count=[2, 4])), [{"seating": "2 rule"}, {"seating": "4 rule"}]),
        (
            design(models(count=3, model="a"), models(count=3, model="b", memory=[1, 5])),
            [{"seats2.memory": 1}, {"seats2.memory": 5}],
        ),
        (
            named(alone=[people(6)], mixed=[people(3), models(count=3, memory=[1, 3])]),
            [
                {"seating": "6 human", "seats of gpt-6-luna": 0},
                *(
                    {"seating": "3 human + 3 llm", "seats of gpt-6-luna": 3, "memory": memory}
                    for memory in (1, 3)
                ),
            ],
        ),
        (
            design(rules(["switching", "naive"], intensity=1.5)),
            [{"rule": "switching"}, {"rule": "naive"}],
        ),
        (
            design(kind="linear", market={"slope": 0.9, "shifts": [{}, {"21": 41, "44": 62.5}]}),
            [{"shifts": "none"}, {"shifts": "{ 21 = 41, 44 = 62.5 }"}],
        ),
        (
            design(models(extra=[{"top_p": 1}, {"top_p": 0.5, "stop": ["a"]}])),
            [{"extra": "{ top_p = 1 }"}, {"extra": '{ top_p = 0.5, stop = ["a"] }'}],
        ),
        (
            named(
                none=[models(model="a")],
                one=[models(count=1, model="b", memory=1), models(count=5, model="a")],
                half=[models(count=3, model="a"), models(count=3, model="b", memory=1)],
                all=[models(model="b", memory=1)],
            ),
            [{"seats of b": count} for count in (0, 1, 3, 6)],
        ),
        (
            named(none=[models()], two=[models(count=4), models(count=2, persona="A trader")]),
            [{"seats of gpt-6-luna with persona A trader": count} for count in (0, 2)],
        ),
        (
            named(alone=[people(6)], mixed=[people(4), models(count=2, model=["a", "b"])]),
            [
                {"seating": "6 human", "seats of models": 0},
                *({"seating": "4 human + 2 llm", "seats of models": 2, "model": name} for name in "ab"),
            ],
        ),
        (named(a=[models(model="a")], b=[models(model="b")]), [{"model": "a"}, {"model": "b"}]),
    ],
)
def test_the_settings_that_vary_are_kept_as_data(study, expected):
    assert [each.factors for each in study_from(study).treatments] == expected


def test_a_study_stored_without_them_gets_them_from_its_settings():
    study = study_from(design(models(memory=[1, 3]), periods=[10, 20]))
    stored = study.model_dump_json(exclude={"treatments": {"__all__": {"factors"}}})
    assert Study.model_validate_json(stored) == study
    assert study.treatments[1].factors == {"periods": 10, "memory": 3}
