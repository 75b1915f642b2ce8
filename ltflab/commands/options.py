"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

StudyFile = Annotated[Path, Argument(metavar="STUDY", help="A study file (TOML).")]
Results = Annotated[Path, Argument(metavar="DIR", help="A folder written by simulate or export.")]
Data = Annotated[Path, Option(metavar="DIR", help="The live session's data folder.")]
NoReport = Annotated[bool, Option("--no-report", help="Tables only: no figures and no report.html.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask before spending more than $1.")]
Fundamental = Annotated[float | None, Option(metavar="X", help="The fundamental price, if the data lack it.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME=SOURCE", help="Take a column from another; a+b joins two. Repeatable."),
]
Constants = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME=VALUE", help="Add a column with one value, if the data lack it. Repeatable."
    ),
]
DatedBy = Annotated[
    str | None,
    Option(
        metavar="made|target|observed",
        help="Required for a table that ltflab did not write. Row t holds the forecast made before price t "
        "was seen (made), the forecast of price t (target), or that made after price t was seen (observed).",
    ),
]
MissingValues = Annotated[
    list[str] | None,
    Option(
        "--missing-value",
        metavar="CODE",
        help="Read this price or forecast, such as -99, as missing. Repeatable.",
    ),
]
Wide = Annotated[bool, Option("--wide", help="One row per period, with a price and a column for each seat.")]
Where = Annotated[
    list[str] | None,
    Option(
        "--where",
        metavar="COLUMN=VALUE",
        help="Keep only the markets with this value; for a column of your own that varies within "
        "a market, only the rows. Repeatable.",
    ),
]
TrustCode = Annotated[
    bool,
    Option("--trust-code", help="Run the Python code that is stored in a manifest, data folder or package."),
]
