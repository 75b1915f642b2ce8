"""From forecasts to findings."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ltflab.commands.options import (
    Columns,
    Constants,
    DatedBy,
    Fundamental,
    MissingValues,
    NoReport,
    Where,
    Wide,
)


def analyze(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Results folders or tables.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the tables and the report go.")],
    no_report: NoReport = False,
    keep_learning: Annotated[
        bool,
        Option(
            "--keep-learning",
            help="Estimate from period 3 on, with the learning phase. First guesses then enter the "
            "estimates, and can create a false difference between treatments.",
        ),
    ] = False,
    where: Where = None,
    fundamental: Fundamental = None,
    columns: Columns = None,
    constants: Constants = None,
    dated_by: DatedBy = None,
    wide: Wide = False,
    missing_values: MissingValues = None,
) -> None:
    """Estimate each seat's forecasting rule and write the report."""
    from ltf_analysis.reading.options import ReadOptions
    from ltflab.analyzing import analyze_command

    options = ReadOptions.of(
        fundamental=fundamental,
        columns=columns,
        set=constants,
        dated_by=dated_by,
        wide=wide,
        where=where,
        missing_values=missing_values,
    )
    analyze_command(paths, out, not no_report, keep_learning, options)
