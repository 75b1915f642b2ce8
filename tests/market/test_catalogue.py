import json
from decimal import Decimal

import pytest

import ltflab
from ltf_market.errors import StudyError
from ltf_market.study.reading import study_from
from ltf_market.wording.catalogue import Catalogue, built_in, languages, placeholders
from ltf_market.wording.instructions import for_model, for_people, wording_hash
from ltflab.starting import write_wording
from tests.studies import design, models, people

SESSION = {"points_per_unit": 26000, "show_up_fee": 7.5, "currency": "CHF"}
MIXED = design(people(2), models(count=4), periods=12, session=SESSION, wording=".")


def study_in(folder, text=None, **settings):
    if text is not None:
        (folder / "text.toml").write_text(text, encoding="utf-8")
    return study_from(MIXED | settings, folder)


def instructions(study):
    plan = study.plans()[0]
    return for_people(plan, study.session), " ".join(each.content for each in for_model(plan, plan.seats[-1]))


@pytest.mark.parametrize("language", languages())
def test_each_language_has_every_entry_with_its_placeholders(language):
    found = [{name: placeholders(text) for name, text in built_in(each).items()} for each in (language, "en")]
    assert found[0] == found[1]


def test_numbers_and_money_follow_the_language():
    english, german = Catalogue(), Catalogue("de")
    assert [english.number(1234567.5), german.number(1234567.5, 2)] == ["1,234,567.5", "1.234.567,50"]
    assert [german.number(-0.001, 2), german.number(1300.0), german.number(100, 0)] == ["0,00", "1300", "100"]
    assert [german.money(Decimal("7.5"), "EUR"), german.for_models().number(12345.5)] == [
        "7,50 EUR",
        "12345.5",
    ]


@pytest.mark.parametrize("language", languages())
def test_the_written_out_wording_changes_nothing_until_it_is_edited(tmp_path, language):
    write_wording(tmp_path, language)
    plain = {key: MIXED[key] for key in MIXED if key != "wording"} | {"language": language}
    assert study_in(tmp_path, language=language).treatments[0].key == study_from(plain).treatments[0].key


def test_an_entry_reaches_people_and_models_and_the_key(tmp_path):
    usual = study_in(tmp_path, "")
    study = study_in(
        tmp_path, 'instructions.price.earnings = "{periods} rondes, {points_per_unit} per {currency}."'
    )
    assert all("12 rondes, 26,000 per CHF." in text for text in instructions(study))
    assert study.treatments[0].key != usual.treatments[0].key
    assert wording_hash(study.plans()) != wording_hash(usual.plans())


def test_whole_instructions_take_placeholders_and_images(tmp_path):
    (tmp_path / "a plot.png").write_bytes(b"\x89PNG")
    (tmp_path / "positive.md").write_text(
        "{periods} {seats} {show_up_fee} {{x}} {disclosure} ![](a%20plot.png)"
    )
    (tmp_path / "positive.json").write_text(json.dumps([{"role": "system", "content": '{periods} {"a": 1}'}]))
    study = study_in(tmp_path, language="de")
    for_them, for_it = instructions(study)
    assert for_them.startswith("12 6 7,50 CHF {x} In Ihrem Markt gibt es 6 Beratende")
    assert for_it == '12 {"a": 1}'
    assert study.treatments[0].wording.images == {"a plot.png": "data:image/png;base64,iVBORw=="}


def test_another_language_falls_back_to_english_and_says_where(tmp_path):
    text = study_in(tmp_path, 'forecast.empty = "Vul iets in."', language="NL").treatments[0].catalogue
    assert set(text.untranslated()) == built_in("en").keys() - {"forecast.empty"}
    assert Catalogue("de").untranslated() == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("text.toml", 'forecast.emtpy = "x"', "Did you mean forecast.empty"),
        ("text.toml", 'forecast.empty = "{perods}"', "placeholder {perods}"),
        ("text.toml", 'forecast.empty = "{timeout_seconds}"', "placeholder {timeout_seconds}"),
        ("text.toml", "forecast.empty = 3", "must be a text"),
        ("text.toml", 'disclosure.exact = "All people."', "must contain {count}"),
        ("text.toml", 'disclosure.possible = " "', "must be told who takes part"),
        ("text.toml", 'prompt.later_period = "Go on."', "must contain {lists}"),
        ("text.toml", 'number.decimal = ","', "differs from number.thousands"),
        ("text.toml", "forecast.empty = \u201cx\u201d", "straight quotes"),
        ("positive.md", "{disclosure} {rate}", "placeholder {rate}"),
        ("positive.md", "{{disclosure}}", "must contain {disclosure}"),
        ("positive.md", "{disclosure} ![](missing.png)", "The image missing.png must be"),
        ("positive.md", "{disclosure} ![](https://example.org/a.png)", "Put it there"),
        ("positive.json", '[{"role": "system", "content": "{period}"}]', "placeholder {period}"),
    ],
)
def test_faulty_wording_is_refused_before_the_session(tmp_path, name, text, message):
    (tmp_path / "positive.md").write_text("{disclosure}")
    (tmp_path / "positive.json").write_text('[{"role": "system", "content": "Guess."}]')
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(StudyError, match=message):
        study_in(tmp_path)


def test_a_language_that_is_not_built_in_needs_wording():
    with pytest.raises(StudyError, match="ltflab init --wording"):
        study_from(design(language="nl"))


def test_a_german_model_is_asked_and_corrected_in_german(fake, tmp_path):
    replies = iter(["Nein.", '{"reasoning": "", "predictedValue": 101}'])
    fake.respond = lambda request: next(replies, '{"reasoning": "", "predictedValue": 50.5}')
    ltflab.simulate(design(models(fake.url, 2, memory=0), periods=2, language="de"), tmp_path)
    turns = " ".join(request["messages"][-1]["content"] for request in fake.requests)
    for words in ("kein einzelnes JSON-Objekt", "höchstens 100 liegen", "Ihre Prognosen: [50.50]"):
        assert words in turns
