"""`ltflab analyze` and `ltflab.analyze`."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
from rich.console import Console

from ltf_analysis.reading.cells import DataError
from ltf_analysis.reading.load import Source
from ltf_analysis.reading.options import MissingValues, Pairs, ReadOptions
from ltf_analysis.results import Results, analyse
from ltf_analysis.writing import output
from ltf_analysis.writing.contents import REPORT


class DataWarning(UserWarning):
    """The data were analysed, but something in them deserves a look."""


def analyze(
    *sources: Source,
    out: str | os.PathLike[str] | None = None,
    report: bool = True,
    keep_learning: bool = False,
    fundamental: float | None = None,
    columns: Pairs = None,
    set: Pairs = None,
    dated_by: str | None = None,
    wide: bool = False,
    where: Pairs = None,
    missing_values: MissingValues = None,
) -> pd.DataFrame:
    """Each seat's alpha1, alpha2 and beta, from results folders, CSV, xlsx or Stata files, or DataFrames.

    With `out`, the tables and (unless `report` is false) the figures and report are written there. The other
    keywords are the command's options, as in `columns={"market": "session+group"}` or `where={"memory": 3}`.
    A table that ltflab did not write needs `dated_by`: "made", "target" or "observed".
    Doubts about the data are issued as `DataWarning`. `ltf_analysis.results.analyse` gives the other tables.
    """
    options = ReadOptions.of(
        fundamental=fundamental,
        columns=columns,
        set=set,
        dated_by=dated_by,
        wide=wide,
        where=where,
        missing_values=missing_values,
    )
    results = _run(sources, None if out is None else Path(out), report, keep_learning, options)
    for text in (*results.data.notices, *results.warnings):
        warnings.warn(text, DataWarning, stacklevel=2)
    return results.data.with_settings(results.estimates)


def analyze_command(
    paths: list[Path],
    out: Path,
    report: bool,
    keep_learning: bool = False,
    options: ReadOptions | None = None,
) -> None:
    from ltf_analysis.writing.report.summary import print_summary
    from ltf_analysis.writing.tables.terminal import printable

    console = Console(markup=False, highlight=False, emoji=False)
    with Console(stderr=True).status("Reading the data") as status:
        results = _run(paths, out, report, keep_learning, options or ReadOptions(), status.update)
    for text in results.data.notices:
        console.print(f"Note: {printable(text)}\n", style="bold yellow", soft_wrap=True)
    print_summary(results, console)
    console.print()
    for text in results.warnings:
        console.print(f"Warning: {printable(text)}", style="yellow", soft_wrap=True)
    console.print(f"Report: {out / REPORT}" if report else f"Tables: {out}", soft_wrap=True)


def _run(
    sources: Sequence[Source],
    out: Path | None,
    report: bool,
    keep_learning: bool,
    options: ReadOptions,
    announce: Callable[[str], None] = lambda _: None,
) -> Results:
    if out:
        for source in sources:
            if not isinstance(source, pd.DataFrame) and output.is_output(Path(source), out):
                raise DataError(
                    f"The analysis would overwrite its own input, {source}. Choose another --out."
                )
        output.outputs(out, report=report).check()
    results = analyse(sources, keep_learning=keep_learning, options=options)
    if out and (note := output.write(results, out, report=report, announce=announce)):
        print(note, file=sys.stderr)
    return results
