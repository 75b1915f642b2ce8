"""The replication package's README, filled in from the data. What only the authors know stays blank."""

import fnmatch
import platform
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from string import Template

from ltf_analysis.reading.cells import counted
from ltf_analysis.results import Results
from ltf_analysis.writing.codebook import FILES
from ltf_market.record.decisions import market_id
from ltf_market.record.manifest import Manifest
from ltf_market.study.factors import ATTENDANCE
from ltf_market.wording.instructions import wording_hash
from ltflab.archive.data import Contents
from ltflab.archive.facts import Tallies
from ltflab.archive.layout import OUTPUT, files_in

BLANK = "**[TO BE FILLED IN BY THE AUTHORS]**"

Manifests = Mapping[str, Manifest]
"""By the name of their folder in the package."""

_DATA_FILES = {
    "decisions.csv": "One row per market, period, seat and variable",
    "series.csv": "Every series of the economy, by market and period",
    "model_answers.csv": "What the models answered to the study's questions",
    "questionnaire.csv": "Participants' answers",
    "interventions.csv": "What the experimenter or the server did during the session",
    "unsettled.csv": "Forecasts for a period in which a market was stopped",
    "apps/*": "Participants' decisions in one of the lab's own oTree apps",
}


def notices(results: Results, manifests: Manifests, tallies: Tallies) -> list[str]:
    """What a reader must know first. The journals also name served models where the tables do not."""
    changed = [name for name, manifest in manifests.items() if has_other_wording(manifest)]
    wording = (
        f"The built-in wording has changed since {', '.join(changed)} was collected. The files in "
        "instruments/ show today's; calls.jsonl shows what models were really sent."
    )
    has_served = (results.decisions["served_model"] != "").any()
    served = [] if has_served else tallies.served_otherwise()
    return [*results.data.notices, *served, *[wording] * bool(changed)]


def has_other_wording(manifest: Manifest) -> bool:
    facts, plans = manifest.collection[-1], manifest.study.plans()
    if any(each.format_version == 1 for each in manifest.collection):
        if any(plan.treatment.has_people for plan in plans):
            return True  # models are still asked in the words of format 1, but people's pages have changed
        if facts.format_version == 1:
            return False
    # The hash is of the study as planned, without the markets that had to start short.
    return facts.wording_hash != wording_hash(p for p in plans if ATTENDANCE not in p.treatment.factors)


def readme(
    root: Path, manifests: Manifests, results: Results, contents: Contents, tallies: Tallies, said: list[str]
) -> str:
    template = Template(Path(__file__).with_name("readme.md").read_text(encoding="utf-8"))
    occupants = results.estimates.drop_duplicates(["market", "seat", "occupant"])["seat_kind"].value_counts()
    first, manifest = next(iter(manifests.items()))
    economies = sorted({name for each in manifests.values() for name in each.study.stored_code})
    stored_code = f", and the authors' economy {_text(', '.join(economies))}, whose text is in the manifest"
    trust = " --trust-code" * bool(economies)
    collect = "serve {}/manifest.json" if manifest.mode == "live" else "simulate {}/manifest.json --out new"
    return template.substitute(
        blank=BLANK,
        name=_text(", ".join(dict.fromkeys(each.study.name for each in manifests.values()))),
        notices="".join(f"> **Note.** {_text(notice)}\n\n" for notice in said),
        markets=counted(results.markets["market"].nunique(), "market"),
        rows=counted(len(results.decisions), "decision"),
        people=occupants.get("human", 0),
        models=occupants.get("llm", 0),
        rules=occupants.get("rule", 0),
        runs=_table(("Folder", "ID", "Hosted as", "Begun", "Last written", "Seed"), _runs(manifests)),
        withheld=" ".join(_withheld(contents)),
        datasets=_datasets(contents),
        treatments=_table(("Treatment", "Key", "Seats", "Periods"), _treatments(manifests)),
        shocks=_shocks(manifests),
        model_facts=_model_facts(tallies),
        exclusions=_table(("What", "Count"), _exclusions(manifests, results)),
        warnings="".join(f"\n\nWarning of the analysis: {_text(warning)}" for warning in results.warnings),
        collected_with=_table(("Folder", "From", "Versions", "Hash of the wording"), _collection(manifests)),
        python=f"Python {platform.python_version()} on {platform.system()}",
        python_release=".".join(platform.python_version_tuple()[:2]),
        stored_code=stored_code * bool(economies),
        trust=trust,
        collect=f"`ltflab {collect.format(first)}{trust}`",
        outputs=_outputs(root / OUTPUT, f"ltflab analyze {' '.join(manifests)} --out {OUTPUT}"),
    )


def _runs(manifests: Manifests) -> Iterator[tuple[object, ...]]:
    for name, each in manifests.items():
        hosted = "a live oTree session" if each.mode == "live" else "a run without a server"
        yield name, each.session, hosted, each.created[:10], each.updated[:10], each.study.seed


def _treatments(manifests: Manifests) -> Iterable[tuple[object, ...]]:
    treatments = (each for manifest in manifests.values() for each in manifest.study.treatments)
    return dict.fromkeys((each.label, each.key, len(each.seats), each.periods) for each in treatments)


def _shocks(manifests: Manifests) -> str:
    treatments = (each for manifest in manifests.values() for each in manifest.study.treatments)
    given = dict.fromkeys(each.label for each in treatments if each.economy.shock_series)
    if not given:
        return "So do the shocks."
    return (
        f"Every market of {_text('; '.join(given))} has the shocks of the authors' file, which are "
        "`shock_series` in the manifest. Any other shocks follow from the seed."
    )


def _collection(manifests: Manifests) -> Iterator[tuple[object, ...]]:
    for name, manifest in manifests.items():
        for facts in manifest.collection:
            versions = ", ".join(f"{package} {version}" for package, version in facts.versions.items())
            yield (
                name,
                facts.since[:10],
                versions or "not recorded",
                facts.wording_hash[:12] or "not recorded",
            )


def _withheld(contents: Contents) -> Iterator[str]:
    if contents.left_out:
        yield f"These answers of participants are left out: {_text(', '.join(contents.left_out))}."
    if not contents.included.provider_details:
        yield (
            "Any address of a server other than a public provider's, any field of a request that may name an "
            'account, and the text of providers\' error messages are left out or read "withheld". No '
            "forecast depends on them."
        )


def _datasets(contents: Contents) -> str:
    names = dict.fromkeys(name for name, _ in contents.codebook)
    rows = [(name, text) for pattern, text in _DATA_FILES.items() for name in fnmatch.filter(names, pattern)]
    rows += [
        ("calls.jsonl", "Every attempt of every model call: the whole prompt as sent, and the raw reply"),
        ("manifest.json", "The study, with every setting and text, and the facts of its collection"),
    ]
    return _table(("File in a results folder", "Contents"), rows)


def _model_facts(tallies: Tallies) -> str:
    tables = (
        f"### {_text(model)}\n\n{_table(('Fact', 'Value'), facts.items())}"
        for model, facts in tallies.facts().items()
    )
    return "\n\n".join(tables) or "No language model was called."


def _exclusions(manifests: Manifests, results: Results) -> Iterator[tuple[str, object]]:
    statuses, seats = results.decisions["status"].value_counts(), results.estimates
    played = results.markets.groupby("market")["last_period"].max().to_dict()
    planned = [(market_id(each.session, plan), plan) for each in manifests.values() for plan in each.plans()]
    yield "Markets planned", len(planned)
    yield (
        "Markets that ended early or were not played",
        sum(played.get(market, 0) < plan.periods for market, plan in planned),
    )
    for status in ("timeout", "skipped", "invalid"):
        yield f"Forecasts missing: {status}", statuses.get(status, 0)
    yield "Forecasts left out of the estimates: at the edge of the allowed range", seats["at_edge"].sum()
    yield "Forecasts left out of the estimates: in the period of a shift", seats["at_shift"].sum()
    left_out = seats.loc[~seats["identified"], "note"].value_counts()
    yield "Seats left out of means", left_out.sum()
    yield from ((f"Of these: {reason}", count) for reason, count in left_out.items())


def _outputs(folder: Path, command: str) -> str:
    names = files_in(folder)
    rows = {name: FILES[pattern] for pattern in FILES for name in fnmatch.filter(names, pattern)}
    return _table(("File", "Shows", "Command"), ((f"{OUTPUT}/{name}", rows[name], command) for name in rows))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    """Names from a study or a server stay text when the Markdown is rendered."""
    return re.sub(r"([\\|<>\[\]`*])", r"\\\1", " ".join(str(value).split()))
