"""Assembling report.html. All text from the data passes through `escape` or into JSON."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib import metadata, resources
from string import Template

from ltf_analysis.reading.cells import counted
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, listed
from ltf_analysis.writing.figures.gallery import Picture
from ltf_analysis.writing.findings.selection import by_topic, headline
from ltf_analysis.writing.report.explorer import packed_markets
from ltf_analysis.writing.tables.html import html_table
from ltf_analysis.writing.tables.table import Table

_SEAT_KINDS = {"human": "person", "llm": "language model seat", "rule": "rule seat", "unknown": "seat"}
_EVENTS = {"timeout": "timeout", "skipped": "skip", "invalid": "invalid answer", "missing": "empty forecast"}


def page(
    results: Results, names: Names, tables: Mapping[str, Sequence[Table]], pictures: Sequence[Picture]
) -> str:
    """The first of the pictures goes on the first screen."""
    script, markets = _asset("explorer.js"), packed_markets(results, names)
    topics = by_topic(results, names).items()
    return Template(_asset("page.html")).substitute(
        {section: "".join(map(html_table, own)) for section, own in tables.items()},
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        summary=escape(_summary(results)),
        notices="".join(_notices(results)),
        headline=_items(headline(results, names)),
        overview=f"{_image(pictures[0])}<figcaption>{escape(pictures[0].caption)}</figcaption>",
        findings="".join(f"<h3>{topic}</h3><ul>{_items(sentences)}</ul>" for topic, sentences in topics),
        figures="".join(map(_figure, pictures[1:])),
        explorer_note=escape(_explorer_note(markets, results.markets["market"].nunique())),
        markets=json.dumps(markets).replace("<", "\\u003c"),
        warnings=_items(results.warnings or ["The checks of the data themselves raise no warning."]),
        version=metadata.version("ltflab"),
    )


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _summary(results: Results) -> str:
    occupants = results.estimates.drop_duplicates(["market", "seat", "occupant"])
    kinds = occupants["seat_kind"].value_counts().items()
    counts = [
        counted(results.markets["market"].nunique(), "market"),
        counted(results.markets["treatment"].nunique(), "treatment"),
        *(counted(count, _SEAT_KINDS[str(kind)]).replace("persons", "people") for kind, count in kinds),
        counted(results.estimates["forecasts"].sum(), "forecast"),
        f"learning phase {'kept' if results.keep_learning else 'removed'}",
    ]
    return " · ".join(counts)


def _notices(results: Results) -> Iterator[str]:
    yield from (f'<p class="notice warning">{escape(text)}</p>' for text in results.data.notices)
    events = results.incidents["event"].astype(str).value_counts().items()
    troubles = [counted(count, _EVENTS.get(str(event), str(event))) for event, count in events]
    troubles += [f"{counted(len(results.warnings), 'warning')} about the data"] * bool(results.warnings)
    if troubles:
        yield f'<p class="notice warning">See <a href="#quality">Data quality</a> for {listed(troubles)}.</p>'
    if (results.estimates["seat_kind"] == "rule").all():
        yield '<p class="notice">Every seat is a forecasting rule. No person or language model took part.</p>'


def _items(sentences: Iterable[str]) -> str:
    return "".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)


def _image(picture: Picture) -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(picture.svg).decode()
    return f'<img alt="{escape(picture.title)}" src="{source}">'


def _figure(picture: Picture) -> str:
    return (
        f'<figure id="figure-{picture.name}"><h3>{escape(picture.title)}</h3>'
        f'<div class="wide" tabindex="0">{_image(picture)}</div>'
        f"<figcaption>{escape(picture.caption)} <code>figures/{picture.name}.pdf</code></figcaption></figure>"
    )


def _explorer_note(markets: list[dict[str, str]], total: int) -> str:
    notes = ["Choose a market and a period to see each seat's forecast and any reasoning that it gave."]
    if (held := len({market["name"] for market in markets})) < total:
        notes.append(f"To keep this file small, it holds {held:,} of the {total:,} markets.")
    if cut := len({market["name"] for market in markets if market.get("reasoning") == ""}):
        notes.append(f"The reasoning of {counted(cut, 'market')} did not fit; decisions.dta has all of it.")
    return " ".join(notes)
