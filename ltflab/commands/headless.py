"""Markets without people."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ltflab.commands.options import NoReport, Results, TrustCode, Yes


def simulate(
    study: Annotated[Path | None, Argument(help="A study file. Without one: rule seats, no key.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: results/NAME of the study.")] = None,
    no_report: NoReport = False,
    yes: Yes = False,
    trust_code: TrustCode = False,
) -> None:
    """Run or resume markets without people, and analyse them."""
    from ltflab.headless.simulate import simulate_command

    simulate_command(study, out, report=not no_report, yes=yes, trust_code=trust_code)


def replay(folder: Results, trust_code: TrustCode = False) -> None:
    """Rebuild the tables from the journal, offline, and report any mismatch."""
    from ltflab.headless.replay import replay

    print(replay(folder, trust_code))
