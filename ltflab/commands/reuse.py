"""Recorded data put to further use: to plan a study, to test bots, and to publish."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ltflab.commands.options import (
    Columns,
    Constants,
    DatedBy,
    Fundamental,
    MissingValues,
    StudyFile,
    TrustCode,
    Where,
    Wide,
    Yes,
)


def shadow(
    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="Results folders or tables, as for analyze.")
    ],
    study: StudyFile,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: results/NAME-shadow.")] = None,
    draws: Annotated[
        int | None, Option(metavar="N", help="Forecasts for each history. Default: 3, or as DIR was begun.")
    ] = None,
    all_seats: Annotated[bool, Option("--all-seats", help="Also shadow the bots beside people.")] = False,
    fundamental: Fundamental = None,
    columns: Columns = None,
    constants: Constants = None,
    dated_by: DatedBy = None,
    wide: Wide = False,
    missing_values: MissingValues = None,
    where: Where = None,
    yes: Yes = False,
    trust_code: TrustCode = False,
) -> None:
    """Show bots the histories of recorded seats, and find which is most like them."""
    from ltflab.shadowing.shadow import shadow

    shadow(
        data,
        study,
        out,
        draws=draws,
        all_seats=all_seats,
        yes=yes,
        trust_code=trust_code,
        fundamental=fundamental,
        columns=columns,
        set=constants,
        dated_by=dated_by,
        wide=wide,
        where=where,
        missing_values=missing_values,
    )


def power(
    study: StudyFile,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: results/NAME-power.")] = None,
    measure: Annotated[
        str, Option(metavar="NAME", help="A measure of effects.csv, such as earnings or price_change_sd.")
    ] = "beta_full",
    difference: Annotated[
        float | None,
        Option(metavar="X", help="The difference to detect. Default for beta: 0.2."),
    ] = None,
    markets: Annotated[str, Option(metavar="N,N,...", help="Markets per treatment.")] = "3,4,6,9,12",
    experiments: Annotated[int, Option(metavar="N", help="Simulated experiments for each size.")] = 1000,
    pilot: Annotated[Path | None, Option(metavar="PATH", help="Draw seats from this estimates.csv.")] = None,
    trust_code: TrustCode = False,
) -> None:
    """Simulate how many markets detect a difference, and their cost."""
    from ltflab.planning import power_command

    power_command(
        study,
        out,
        markets,
        measure=measure,
        difference=difference,
        experiments=experiments,
        pilot=pilot,
        trust_code=trust_code,
    )


def archive(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Folders written by simulate or export.")],
    out: Annotated[
        Path | None, Option(metavar="ZIP", help="Default: replication.zip in the first DIR.")
    ] = None,
    free_text: Annotated[bool, Option("--free-text", help="Include participants' written answers.")] = False,
    demographics: Annotated[
        bool, Option("--demographics", help="Include age, gender, field of study and the like.")
    ] = False,
    provider_details: Annotated[
        bool, Option("--provider-details", help="Include your servers' addresses, account IDs and errors.")
    ] = False,
    trust_code: TrustCode = False,
) -> None:
    """Write a replication package."""
    from ltflab.archive.package import archive

    written = archive(
        folders,
        out,
        free_text=free_text,
        demographics=demographics,
        provider_details=provider_details,
        trust_code=trust_code,
    )
    print(f"Wrote {written}. Fill in the blanks in its README.md.")


def verify(
    folder: Annotated[Path, Argument(metavar="DIR", help="An unpacked archive.")],
    trust_code: TrustCode = False,
) -> None:
    """Check a replication package and rebuild its results, offline."""
    from ltflab.archive.verify import verify

    print(verify(folder, trust_code=trust_code))
