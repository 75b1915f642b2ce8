"""Reading a study's `wording` folder, and refusing text that could not be shown as it is meant."""

import base64
import difflib
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from ltf_market.disk import read_text
from ltf_market.errors import StudyError
from ltf_market.limits import MAX_FILE_BYTES
from ltf_market.study.model import Message, Treatment, Wording
from ltf_market.study.session import SessionSettings
from ltf_market.study.validation import refuse_unknown, table, validated
from ltf_market.wording.catalogue import (
    ENGLISH,
    PLACEHOLDER,
    Catalogue,
    built_in,
    flattened,
    languages,
    placeholders,
)

TEXT = "text.toml"

_OF_THE_SESSION = ("currency", "points_per_unit", "show_up_fee", "timeout_seconds")
_IMAGE = re.compile(r"!\[[^\]]*\]\(\s*(?:<([^>]+)>|([^\s)]+))")
_IMAGE_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}


def read_wording(
    folder: Path, kind: str, language: str, session: SessionSettings, *, people: bool, models: bool
) -> Wording:
    """text.toml changes single entries. KIND.md and KIND.json replace the instructions as a whole."""
    text = _read_entries(folder / TEXT, language) if (folder / TEXT).exists() else {}
    for_people, for_models = (folder / f"{kind.removesuffix('.py')}{suffix}" for suffix in (".md", ".json"))
    whole = for_people.exists() or for_models.exists() or not (folder / TEXT).exists()
    markdown = read_text(for_people).strip() if people and whole else None
    if markdown == "":
        raise StudyError(f"{for_people} is empty. Write the participants' instructions in it.")
    catalogue = Catalogue(language, text)
    shown = (
        (markdown or "", *text.values(), session.consent or "", session.debriefing or "") if people else ()
    )
    return Wording(
        people=markdown and _with_session(markdown, session, catalogue),
        models=tuple(
            Message(role=each.role, content=_with_session(each.content, session, catalogue.for_models()))
            for each in (_read_messages(for_models) if models and whole else ())
        ),
        text={name: _with_session(entry, session, catalogue) for name, entry in text.items()},
        images=dict(_images(folder, shown)),
    )


def _with_session(text: str, session: SessionSettings, catalogue: Catalogue) -> str:
    """Filled in now, so that the market's key covers what its seats are told of these settings."""
    values = {name: getattr(session, name) for name in _OF_THE_SESSION}
    values["show_up_fee"] = catalogue.money(session.show_up_fee, session.currency)
    return PLACEHOLDER.sub(lambda at: catalogue.fill(at[0], **values) if at[2] in values else at[0], text)


def _read_entries(path: Path, language: str) -> dict[str, str]:
    """Only those that differ from the built-in ones, so that an unedited file changes nothing."""
    try:
        entries = dict(flattened(tomllib.loads(read_text(path))))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise StudyError(f"{path} is not valid TOML: {error}. Text needs straight quotes.") from None
    refuse_unknown((name for name in entries if not name.startswith("names.")), built_in(ENGLISH), str(path))
    for name, entry in entries.items():
        if not isinstance(entry, str):
            raise StudyError(f"{path}: {name} must be a text in quotes.")
    usual = built_in(ENGLISH) | built_in(language)
    return {name: entry for name, entry in entries.items() if entry != usual.get(name)}


def _read_messages(path: Path) -> tuple[Message, ...]:
    form = 'a list such as [{"role": "system", "content": "..."}]'
    try:
        messages = json.loads(read_text(path), strict=False)
    except (ValueError, RecursionError) as error:
        raise StudyError(f"{path} is not valid JSON ({error}). It must be {form}.") from None
    if not isinstance(messages, list) or not messages:
        raise StudyError(f"{path} must be {form}.")
    places = (f"{path}, message {number}" for number in range(1, len(messages) + 1))
    return tuple(
        validated(Message, table(m, place), place) for m, place in zip(messages, places, strict=True)
    )


def _images(folder: Path, texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each as a data URL, so that it travels with the study and no page loads anything from elsewhere."""
    for name in sorted({unquote(a or b) for text in texts for a, b in _IMAGE.findall(text)}):
        path = folder / name
        kind = _IMAGE_TYPES.get(path.suffix.lower()[1:])
        if not (kind and path.is_file() and folder.resolve() in path.resolve().parents):
            raise StudyError(
                f"The image {name} must be a PNG, JPEG, GIF, WebP or SVG file in {folder}. Put it there."
            )
        if path.stat().st_size > MAX_FILE_BYTES:
            raise StudyError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes. Make it smaller.")
        yield name, f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def refuse_faulty_wording(treatment: Treatment) -> None:
    wording, kind = treatment.wording, treatment.economy.kind.removesuffix(".py")
    if treatment.language not in languages() and not wording.text:
        raise StudyError(
            f'language = "{treatment.language}" is not built in ({", ".join(languages())}). Run `ltflab init '
            f'--wording FOLDER`, translate its {TEXT}, and add wording = "FOLDER".'
        )
    common = set(treatment.catalogue.common)
    for text in treatment.economy.outline.story:
        _refuse_unknown_placeholders(text, common | built_in(ENGLISH).keys(), f"The story of {kind}")
    _refuse_unknown_placeholders(wording.people or "", common | {"disclosure"}, f"{kind}.md")
    _refuse_misspelt_placeholders(wording.models, common | {"disclosure"}, f"{kind}.json")
    for name, entry in wording.text.items():
        _refuse_faulty_entry(name, entry, common)
    _refuse_hidden_bots(treatment, kind)
    if treatment.catalogue.entry("number.decimal") in ("", treatment.catalogue.entry("number.thousands")):
        raise StudyError(f"{TEXT}: number.decimal must be a sign that differs from number.thousands.")


def _refuse_faulty_entry(name: str, entry: str, common: set[str]) -> None:
    own = placeholders(built_in(ENGLISH).get(name, ""))
    _refuse_unknown_placeholders(entry, own | common, f"{TEXT}, {name},")
    # Without these, people would not learn who takes part, or models what happened and how to reply.
    vital = own if name.startswith(("disclosure.", "prompt.")) else own & {"disclosure"}
    if lost := sorted(vital - placeholders(entry)):
        raise StudyError(f"{TEXT}: {name} must contain {{{lost[0]}}}. Put it back.")
    if name.startswith("disclosure.") and not entry.strip():
        raise StudyError(f"{TEXT}: {name} is empty, but people must be told who takes part. Write it.")


def _refuse_unknown_placeholders(text: str, known: set[str], where: str) -> None:
    if unknown := sorted(placeholders(text) - known):
        choices = sorted(name for name in {*known, *_OF_THE_SESSION} - {unknown[0]} if "." not in name)
        raise StudyError(
            f"{where} has the placeholder {{{unknown[0]}}}, which has no value here. Choose from: "
            f"{', '.join(choices)}. For the word in braces, write {{{{{unknown[0]}}}}}."
        )


def _refuse_misspelt_placeholders(messages: Iterable[Message], known: set[str], where: str) -> None:
    """A published prompt may have words in braces, so they are errors only where placeholders seem meant."""
    text, names = " ".join(each.content for each in messages), [*known, *_OF_THE_SESSION]
    if any(difflib.get_close_matches(word, names, 1, 0.8) for word in placeholders(text)):
        _refuse_unknown_placeholders(text, known, where)


def _refuse_hidden_bots(treatment: Treatment, kind: str) -> None:
    people, seats = treatment.wording.people, treatment.seats
    bots = treatment.standin or treatment.disclosure == "possible" or any(s.kind != "human" for s in seats)
    if people and bots and "disclosure" not in placeholders(people):
        raise StudyError(
            f"People may meet bots in this market, so the wording in {kind}.md must contain {{disclosure}} "
            "at the place where they are told so."
        )
