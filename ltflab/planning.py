"""`ltflab power` and `ltflab.power`: how many markets a study needs, and what they cost."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from llm_bots.provider.cost import expected_cost
from ltf_analysis.inference.contrasts import MIN_MARKETS
from ltf_analysis.inference.measures import BETA, MEASURES
from ltf_analysis.power import population
from ltf_analysis.power.designs import ASSUMED_FACTOR, BETWEEN, Design, list_designs, split_curves
from ltf_analysis.power.pilot_markets import match_pilot_markets, read_pilot_markets
from ltf_analysis.power.simulation import MOST_MARKETS, TARGET, Simulation
from ltf_analysis.reading.cells import counted
from ltf_analysis.writing.output import write_csv
from ltf_analysis.writing.tables.numbers import amount, number, percent, whole
from ltf_analysis.writing.tables.table import Column, Table
from ltf_analysis.writing.tables.terminal import print_table, printable
from ltf_market.errors import LtflabError
from ltf_market.outputs import MATPLOTLIB, Outputs
from ltf_market.study.model import Study, Treatment
from ltflab.headless.progress import Progress
from ltflab.headless.results_folder import default_path
from ltflab.studies import StudySource, resolve
from otree_project.database.payments import highest_total

SIZES = (3, 4, 6, 9, 12)
MOST_EXPERIMENTS = 20_000

_PLANTED_BETWEEN = (
    "Between markets, the difference is planted in every treatment at the named level of one factor, in one "
    "market kind. Other levels equal the baseline. The test is that main effect in effects.csv, which pools "
    "the treatments at each of the two levels."
)
_PLANTED_WITHIN = (
    "For people against bots, the difference is planted in every bot of one market kind. The test is the "
    "named treatment's row of comparisons.csv."
)
_ASSUMED_TREATMENT = (
    f"Where a market kind has one treatment, a second like it is assumed (factor: {ASSUMED_FACTOR}). Its "
    "tests count in the correction; its costs are not included."
)
_IN_BETA = "Those seats have a beta that is lower by the difference, which also moves the other measures."
_IN_ANOTHER_MEASURE = (
    "Those seats' {measure} is scaled so that its mean is lower by the difference, and no other measure "
    "moves."
)
_METHOD = (
    "Every seat follows the first-order heuristic, whatever the study says. {planted} A difference is "
    "detected if `analyze` would give it p_holm < 0.05, with Holm's correction over the study's own tests. "
    "Costs are for the whole study with that many replications."
)
_NOT_MODELLED = (
    "Not modelled: session effects, and tests on sessions where a session holds only one treatment; stages; "
    "dropouts, timeouts and invalid replies; rules that change over time; and other effects of the "
    "treatments on forecasters."
)
_COLUMNS = [
    *("design", "test", "difference", "markets", "power", "false_positives", "markets_needed"),
    *("share_estimated", "people", "payments_at_most", "currency", "model_calls", "api_usd"),
    *("measure", "variable", "mean", "sd"),
    *("factor", "level", "baseline", "treatment", "markets_at_level", "family_size", "power_uncorrected"),
]
_FORMAT_1 = {
    "power.csv": rb"design,test,difference,markets,power,",
    "power-assumptions.txt": rb"In \S+ markets, ",
    **{f"power.{kind}": start for kind, start in MATPLOTLIB.items()},
}


class _Question(NamedTuple):
    measure: str
    difference: float | None
    sizes: list[int]
    experiments: int


def power(
    study: StudySource,
    out: str | os.PathLike[str] | None = None,
    *,
    measure: str = BETA,
    difference: float | None = None,
    markets: Sequence[int] = SIZES,
    experiments: int = 1000,
    pilot: population.Pilot | None = None,
    trust_code: bool = False,
) -> pd.DataFrame:
    """Power and cost for each number of `markets` per treatment. No model is called.

    `difference` is in the units of the `measure`: by default 0.2 in beta, and in any other its standard
    deviation between markets, up to a fifth of its mean.
    `pilot` is an estimates.csv, its folder, or what `analyze` returns. With `out`, the table, the plot and
    the assumptions are written there; the assumptions are also in the result's `attrs`.
    """
    question = _checked(_Question(measure, difference, sorted(set(markets)), experiments))
    files = None if out is None else Outputs(Path(out), list(_FORMAT_1), unrecorded=_FORMAT_1)
    if files:
        files.check()
    table = _plan(resolve(study, trust_code=trust_code), question, pilot)
    if files:
        _write(table, files)
    return table


def power_command(study: Path, out: Path | None, markets: str, **options: Any) -> None:
    sizes = markets.replace(",", " ").split()
    if not all(size.isdecimal() and len(size) < 9 for size in sizes):
        raise LtflabError(f"--markets is {markets!r:.60}. Give whole numbers, such as --markets 4,8,12.")
    out = out or default_path(resolve(study, trust_code=options["trust_code"]), "-power")
    table = power(study, out, markets=list(map(int, sizes)), **options)
    for title, rows in split_curves(table):
        print_table(Table("power", title, rows, _SHOWN, _verdict(rows.iloc[0])))
        print()
    print("Assumptions", *map(printable, table.attrs["assumptions"]), f"Table and plot: {out}", sep="\n")


def _checked(question: _Question) -> _Question:
    measure, difference, sizes, experiments = question
    if measure not in MEASURES:
        choices = ", ".join(f"{name} ({words})" for name, words in MEASURES.items())
        raise LtflabError(f"There is no measure {measure!r:.60}. Choose from: {choices}.")
    if measure == BETA and not abs(difference or 0) <= 2:
        raise LtflabError(f"The difference in beta must lie between -2 and 2, not {difference}.")
    if not np.isfinite(difference or 0):
        raise LtflabError(f"The difference must be a finite number, not {difference}.")
    if not (sizes and set(sizes) <= set(range(MIN_MARKETS, MOST_MARKETS + 1))):
        raise LtflabError(f"Give numbers of markets from {MIN_MARKETS} to {MOST_MARKETS}.")
    if not 1 <= experiments <= MOST_EXPERIMENTS:
        raise LtflabError(f"Give from 1 to {MOST_EXPERIMENTS:,} experiments, not {experiments}.")
    return question


def _plan(study: Study, question: _Question, pilot: population.Pilot | None) -> pd.DataFrame:
    get_population: Callable[[Treatment], population.Population] = (
        population.assume_population
        if pilot is None
        else partial(population.fit_population, population.read_pilot(pilot))
    )
    if pilot is not None and question.measure != BETA:
        markets = read_pilot_markets(pilot, question.measure)
        get_population = partial(match_pilot_markets, get_population, markets, question.measure)
    designs = list_designs(study, question.measure)
    simulation = Simulation(designs, get_population, question.difference, study.seed)
    with Progress(sum(simulation.pool_sizes), "markets") as progress:
        simulation.play_pools(progress.advance)
    curves = [simulation.compute_curve(design, question.sizes, question.experiments) for design in designs]
    table = pd.concat(curves, ignore_index=True)
    table = table.assign(**_costs(study, table["markets"]))[_COLUMNS]
    table.attrs["assumptions"] = list(dict.fromkeys(_list_assumptions(designs, simulation, question)))
    return table


def _list_assumptions(
    designs: Sequence[Design], simulation: Simulation, question: _Question
) -> Iterator[str]:
    yield from (seats.assumption for seats in simulation.populations.values())
    for design in designs:
        yield _PLANTED_BETWEEN if design.test == BETWEEN else _PLANTED_WITHIN
        if design.target.factor == ASSUMED_FACTOR:
            yield _ASSUMED_TREATMENT
    measure = question.measure
    yield _METHOD.format(planted=_IN_BETA if measure == BETA else _IN_ANOTHER_MEASURE.format(measure=measure))
    yield _NOT_MODELLED
    sizes = " or ".join(f"{size:,}" for size in sorted(set(simulation.pool_sizes)))
    yield f"Each figure is from {question.experiments:,} experiments, drawn from {sizes} simulated markets."


def _costs(study: Study, markets: pd.Series) -> dict[str, Any]:
    once = study.model_copy(update={"replications": 1})
    calls = expected_cost(once)
    return {
        "people": markets * sum(seat.kind == "human" for each in study.treatments for seat in each.seats),
        "payments_at_most": markets * float(highest_total(once)),
        "currency": study.session.currency,
        "model_calls": markets * calls.calls,
        "api_usd": markets * (np.nan if calls.unknown else calls.usd),
    }


def _write(table: pd.DataFrame, files: Outputs) -> None:
    from ltf_analysis.writing.figures.power import save_power_curves

    with files.writing() as draft:
        write_csv(table, draft / "power.csv")
        save_power_curves(table, TARGET, draft)
        assumptions = "\n\n".join(table.attrs["assumptions"]) + "\n"
        (draft / "power-assumptions.txt").write_bytes(assumptions.encode())
    if files.note:
        print(files.note, file=sys.stderr)


_SHOWN = [
    Column("Markets", "markets", whole),
    Column("Power", "power", percent),
    Column("Uncorrected", "power_uncorrected", percent),
    Column("If no difference", "false_positives", percent),
    Column("People", "people", whole),
    Column("Paid at most", ("payments_at_most", "currency"), lambda paid, unit: f"{whole(paid)} {unit}"),
    Column("API cost", "api_usd", lambda usd: "unknown" if pd.isna(usd) else f"${number(usd)}"),
]


def _verdict(row: pd.Series) -> str:
    goal = f"a difference of {row['difference']:.3g} in {TARGET:.0%} of experiments"
    needed = row["markets_needed"]
    verdict = (
        f"Even {MOST_MARKETS} markets per treatment do not detect {goal}."
        if pd.isna(needed)
        else f"{needed} markets per treatment detect {goal}."
    )
    return (
        f"{verdict} Holm's correction covers {counted(row['family_size'], 'test')}. "
        f"With no difference, {row['measure']} is {amount(row['mean'])}, with sd "
        f"{amount(row['sd'])} between markets. Seats estimated: {percent(row['share_estimated'])}."
    )
