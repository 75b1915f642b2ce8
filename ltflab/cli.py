"""The `ltflab` command."""

import gc
import io
import os
import sys

import typer

from ltf_market.errors import LtflabError
from ltflab.commands import analysis, design, headless, live, reuse
from ltflab.garbage import rare_collections

app = typer.Typer(
    help="Learning-to-forecast markets of people, language models and rules.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for command in (
    design.init,
    headless.simulate,
    live.check,
    live.serve,
    live.export,
    analysis.analyze,
    headless.replay,
    reuse.shadow,
    reuse.power,
    reuse.archive,
    reuse.verify,
):
    app.command()(command)


@rare_collections()
def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and idle threads spin
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name that the terminal cannot show is no reason to fail
    try:
        app(prog_name="ltflab")
    except LtflabError as error:
        sys.exit(f"ltflab: {error}")
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        sys.exit(
            f"ltflab: {error.strerror or error}{place}. Check the path, its permissions and the free disk "
            "space, close the file in other programs, and run the command again."
        )
    finally:
        gc.freeze()  # or the last collection walks every module, which takes a tenth of a second
