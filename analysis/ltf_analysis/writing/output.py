"""Writing an analysis into a folder."""

import csv
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import Array, DataError
from ltf_analysis.results import Results
from ltf_analysis.writing import stata
from ltf_analysis.writing.codebook import CODEBOOK, CSV_TABLES, STATA, codebook_table, described
from ltf_analysis.writing.contents import FIGURES, LATEX, REPORT
from ltf_market.disk import replacing
from ltf_market.outputs import MATPLOTLIB, Outputs
from ltf_market.record.decisions import NUMBER, neutralise

_EVEN_IF_EMPTY = ("effects", "comparisons", "rationality", "scorecard")

_QUICK_FILES = [f"{name}.csv" for name, table in CSV_TABLES.items() if table.quick]
_ALL_FILES = [
    *(f"{name}.csv" for name in CSV_TABLES),
    *(CODEBOOK, STATA, REPORT),
    *(f"tables/{name}.tex" for name in LATEX),
    *(
        f"figures/{name}{page}.{kind}"
        for name in FIGURES
        for page in ("", "-[0-9]", "-[0-9][0-9]")
        for kind in MATPLOTLIB
    ),
]
_FORMAT_1 = {
    "estimates.csv": rb"market,seat,alpha1,alpha2,beta,n,first_period,r2,note,alpha1_se,",
    "segment_estimates.csv": rb"market,segment,seat,alpha1,alpha2,beta,n,first_period,r2,note,",
    "markets.csv": rb"market,session,treatment,market_kind,law,seats,periods,",
    "segments.csv": rb"market,segment,session,treatment,market_kind,law,seats,periods,",
    "treatments.csv": rb"treatment,forecasters,market_kind,seat_kind,markets,markets_estimated,",
    "comparisons.csv": rb"comparison,measure,treatment_a,forecasters_a,",
    "scorecard.csv": rb"treatment,forecasters,fact,source,",
    "quality.csv": rb"treatment,forecasters,rows,timeout,",
    "codebook.csv": rb"file,column,description\s+decisions\.dta,session,ID of the run",
    "decisions.dta": rb"<stata_dta>.*Learning-to-forecast experiment: one row.*01 Jan 1960",
    "tables/*.tex": rb"% Needs \\usepackage\{booktabs,longtable,array\}\. The wider tables",
    REPORT: rb"<!doctype html>.*Content-Security-Policy.*<title>Learning-to-forecast",
}
"""How the files of an analysis in format 1 begin."""


def outputs(out: Path, *, report: bool = True) -> Outputs:
    """The files of an analysis. Call `check` on it before any long work."""
    files = Outputs(out, _ALL_FILES if report else _QUICK_FILES, stale=_ALL_FILES, unrecorded=_FORMAT_1)
    if files.holds_unrecorded(REPORT):  # without that report, a matplotlib figure is the user's
        files.unrecorded = _FORMAT_1 | {f"figures/*.{kind}": start for kind, start in MATPLOTLIB.items()}
    return files


def is_output(path: Path, out: Path) -> bool:
    """Whether an analysis into `out` writes or removes this file."""
    path, out = path.resolve(), out.resolve()
    if path.is_dir() or not path.is_relative_to(out):
        return False
    return any(fnmatch(path.relative_to(out).as_posix().lower(), pattern) for pattern in _ALL_FILES)


def write(
    results: Results,
    out: Path,
    *,
    report: bool = True,
    has_out_option: bool = True,
    announce: Callable[[str], None] = lambda _: None,
) -> str:
    """Replaces an earlier analysis in `out` once the new one is whole. Returns a note for the user, or ""."""
    try:
        files = outputs(out, report=report)
        files.elsewhere = files.elsewhere if has_out_option else ""
        files.check()
        with files.writing() as draft:
            write_files(results, draft, report=report, announce=announce)
    except OSError as error:
        raise DataError(
            f"Cannot write {error.filename2 or error.filename or out}: {error.strerror}. Close the file if "
            "it is open in another program, or check the free disk space and your right to write there."
        ) from None
    return files.note


def write_files(
    results: Results, folder: Path, *, report: bool = True, announce: Callable[[str], None] = lambda _: None
) -> None:
    """For a new folder that holds nothing of the user's."""
    folder.mkdir(parents=True, exist_ok=True)
    announce("Writing tables")
    books = {}
    for name, about in CSV_TABLES.items():
        # A table of tests without a test keeps its header, so that a script finds the file.
        if (report or about.quick) and (len(table := getattr(results, name)) or name in _EVEN_IF_EMPTY):
            write_csv(results.data.with_settings(table), folder / f"{name}.csv")
            books[f"{name}.csv"] = described(list(table.columns), about.columns, results.data)
    if report:
        # This brings in matplotlib, which the tables alone do without.
        from ltf_analysis.writing.report.files import write_report

        announce("Writing the Stata file")
        books = {STATA: stata.write_decisions(results.data, folder / STATA)} | books
        write_csv(codebook_table(books), folder / CODEBOOK)
        write_report(results, folder, announce)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, table.columns))
        writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))


def _cells(column: pd.Series) -> Array:
    codes, values = pd.factorize(column)
    return np.array([*map(_cell, values.tolist()), ""], dtype=object)[codes]


def _cell(value: object) -> object:
    """Twelve digits, because the last few depend on the machine's linear algebra library."""
    if isinstance(value, float):
        return f"{value + 0.0:.12g}"
    # A column of text can hold numbers, such as the level -0.5, and these are no formulas.
    return neutralise(value) if isinstance(value, str) and not NUMBER.fullmatch(value) else value
