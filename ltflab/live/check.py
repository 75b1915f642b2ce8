"""`ltflab check`: find out before lab day whether a study will run, and what it will cost."""

import asyncio
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from textwrap import fill
from typing import Any

from llm_bots.errors import BudgetReached
from llm_bots.provider.client import check_keys
from llm_bots.provider.cost import expected_cost
from llm_bots.provider.probe import probe_calls, probe_lines
from ltf_market.errors import LtflabError
from ltf_market.record.decisions import cells_in
from ltf_market.study.model import Study
from ltflab.live.data_folder import DataFolder
from ltflab.live.dry_run import play_own_economies
from ltflab.live.hosting import Host, hosted
from ltflab.live.project import find_own_apps, own_apps
from ltflab.live.scripted import ScriptedPerson
from ltflab.live.trust import study_at
from otree_project.database import results, stored
from otree_project.database.payments import highest_total
from otree_project.serving import count_seats, refuse_unless_playable

REHEARSED_PERIODS = 3
WATCH_SECONDS = 0.2
PATIENCE_SECONDS = 180

_PERIODS_TO_ESTIMATE = 20
_OWN_BUDGET = "The check's own calls have reached budget_usd; they do not count against the study."


def check(study: Path, trust_code: bool = False) -> None:
    """The rehearsal is on the real server, with the real models, in a database that is thrown away."""
    whole = study_at(study, trust_code=trust_code)
    people, short = count_seats(whole, "human"), _rehearsal(whole)
    refuse_unless_playable(whole if people else short)
    find_own_apps(whole, study.parent)
    print(
        f"{study}: {_markets(len(whole.plans()))} with {count_seats(whole)} seats, {people} for people.",
        flush=True,
    )
    for line in (*play_own_economies(whole), *_design_warnings(whole), *_english_left(whole)):
        print(line, flush=True)
    check_keys(whole)
    if apps := ", ".join(own_apps(whole)):
        print(
            f"Own apps ({apps}) are loaded and checked, but not played. Try their pages with `ltflab serve`."
        )
    if people:
        besides = ", and what the own apps pay" if own_apps(whole) else ""
        print(f"Paying the people costs at most {highest_total(whole)} {whole.session.currency}{besides}.")
    if whole.model_seats():
        print(f"The whole study makes {expected_cost(whole)}")
        print(
            f"This check makes {probe_calls(whole):,} real calls to try the models, and a rehearsal of "
            f"{expected_cost(short)._replace(warning='')}",
            flush=True,
        )
    with tempfile.TemporaryDirectory(prefix="ltflab-check-") as scratch, ThreadPoolExecutor(1) as thread:
        calling = thread.submit(_call_each_model, whole)  # while the server starts
        folder = DataFolder(Path(scratch), database_url="")
        with hosted(short, folder, "127.0.0.1", 0, beside=study.parent, rehearsal=True) as session:
            calling.result()
            _judge(_rehearse(session, folder))
    print("The study is ready.")


def _markets(count: int) -> str:
    return f"{count} market{'s' * (count != 1)}"


def _design_warnings(study: Study) -> Iterator[str]:
    """What the analysis would say only after people have been paid."""
    if (periods := min(each.periods for each in study.treatments)) < _PERIODS_TO_ESTIMATE:
        yield (
            f"Warning: in {periods} periods, few seats' rules can be estimated. That takes 8 periods after "
            "the learning phase, and more to be precise."
        )
    if study.replications > 1 and any(each.economy.shock_series for each in study.treatments):
        yield "Note: with shocks_file all markets get the same shocks, so tests hold for that series only."


def _english_left(study: Study) -> Iterator[str]:
    """The catalogue's entries that the study's language lacks."""
    lacking = {(each.language, *each.catalogue.untranslated()) for each in study.treatments}
    for language, *entries in sorted(lacking):
        if entries:
            yield f"Warning: {len(entries)} texts have no version in {language!r} and would be in English:"
            yield fill(", ".join(entries), width=100, initial_indent="  ", subsequent_indent="  ")


def _call_each_model(study: Study) -> None:
    try:
        for line in probe_lines(study):
            print(line)
    except BudgetReached as reached:
        raise BudgetReached(f"{_OWN_BUDGET} {reached}") from None


def _rehearsal(study: Study) -> Study:
    """One short market of each treatment that has people; if none has, of the first treatment."""
    treatments = [each for each in study.treatments if each.has_people] or study.treatments[:1]
    short: dict[str, Any] = study.model_dump(mode="json") | {"replications": 1}
    limits = ("timeout_seconds", "places", "drop_after_timeouts", "max_wait_seconds", "max_idle_seconds")
    short["session"] |= {"seating": "draw", "min_period_seconds": 0.0} | dict.fromkeys(limits)
    # Treatments that differ only in their length would become the same market.
    short["treatments"] = [
        each.model_dump(mode="json") | {"periods": min(each.periods, REHEARSED_PERIODS), "tag": each.key}
        for each in treatments
    ]
    return Study.model_validate(short).trusted()


def _rehearse(session: Host, folder: DataFolder) -> list[dict[str, str]]:
    run = session.run
    print(f"Rehearsing {REHEARSED_PERIODS} periods with scripted people.", flush=True)
    places = session.links[: count_seats(run.study, "human")]
    asyncio.run(_play(session, [link.url for link in places]))
    with stored.opened(folder.database) as db:
        header, *rows = cells_in(results.decisions(stored.runs(db)[0].markets))
    return [dict(zip(header, row, strict=True)) for row in rows]


async def _play(session: Host, urls: list[str]) -> None:
    people: list[ScriptedPerson] = []

    async def take_part(url: str) -> None:
        people.append(person := ScriptedPerson(url))
        async with person:
            await person.play()

    playing, since = asyncio.gather(*map(take_part, urls)), time.monotonic()
    try:
        while not (await asyncio.to_thread(_has_ended, session, since) and playing.done()):
            if playing.done():
                playing.result()
            if any(person.server_errors for person in people):
                raise LtflabError(f"A page failed in the rehearsal. {session.server.last_words()}")
            await asyncio.sleep(WATCH_SECONDS)
        playing.result()
    finally:
        playing.cancel()
        await asyncio.gather(playing, return_exceptions=True)


def _has_ended(session: Host, since: float) -> bool:
    state = session.state()
    if troubles := session.revive() or (state and _lasting_troubles(state, since)):
        raise LtflabError(f"The rehearsal could not go on. {troubles[0]}")
    return state is not None and not state["unasked"] and all(market["ended"] for market in state["markets"])


def _lasting_troubles(state: dict[str, Any], since: float) -> list[str]:
    """A model that is slow, or fails now and then, does not end the rehearsal."""
    failed = [each["waits_for"] for each in state["markets"] if each["pause"] == "economy"]
    calls = state["calls"]
    keeps_failing = (
        calls["failed"] > max(calls["count"] / 2, 2) or time.monotonic() - since > PATIENCE_SECONDS
    )
    problems = state["worker"]["problems"]
    reached = [f"{_OWN_BUDGET} {problem}" for problem in problems if "Raise budget_usd" in problem]
    return failed or reached or (problems if keeps_failing else [])


def _judge(rows: list[dict[str, str]]) -> None:
    print(
        f"The rehearsal recorded {len(rows)} decisions in {_markets(len({row['market'] for row in rows}))}."
    )
    for model in sorted({row["model"] for row in rows if row["status"] != "ok"}):
        own = [row["status"] for row in rows if row["model"] == model]
        if "ok" not in own:
            raise LtflabError(
                f"{model} gave no admissible forecast in the rehearsal. Try another model, another "
                "reply_format or a higher token_limit."
            )
        print(f"Warning: {model} gave no forecast in {len(own) - own.count('ok')} of {len(own)} turns.")
