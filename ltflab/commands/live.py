"""Markets with people."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ltflab.commands.options import Data, StudyFile, TrustCode


def check(study: StudyFile, trust_code: TrustCode = False) -> None:
    """Before lab day: try each model, estimate the cost, and rehearse."""
    from ltflab.live.check import check

    check(study, trust_code)


def serve(
    study: Annotated[Path | None, Argument(help="A study file. Without one: you and five rules.")] = None,
    data: Data = Path("data"),
    host: Annotated[str, Option(metavar="H", help="0.0.0.0 lets other computers join.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=1, max=65535)] = 8000,
    trust_code: TrustCode = False,
) -> None:
    """Start or resume a live session, bots included."""
    from ltflab.live.serve import serve

    serve(study, data, host, port, trust_code)


def export(
    out: Annotated[Path, Option(metavar="DIR", help="The results folder to write.")],
    data: Data = Path("data"),
) -> None:
    """Write a live session's results and payments, running or stopped."""
    from ltflab.live.export import export

    export(data, out)
