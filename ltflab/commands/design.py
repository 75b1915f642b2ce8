"""Writing a study to start from."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def init(
    path: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Default: study.toml, or NAME.toml.")
    ] = None,
    example: Annotated[
        str | None, Option(metavar="NAME", help="Write this example; `list` lists them.")
    ] = None,
    wording: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write out every text, to edit it.")
    ] = None,
    language: Annotated[str, Option(metavar="CODE", help="The language of those texts: en or de.")] = "en",
) -> None:
    """Write a commented study file to start from, an example, or the wording."""
    from ltflab import starting

    if example == "list":
        for name, summary in starting.examples().items():
            print(f"{name:<18}{summary}")
        return
    if wording:
        (text,) = starting.write_wording(wording, language)
        print(f'Wrote {text}. Edit it, and put wording = "{wording.as_posix()}" at the top of your study.')
    if path or example or not wording:
        written = starting.write_example(example or "starter", path or Path(f"{example or 'study'}.toml"))
        print(f"Wrote {', '.join(map(str, written))}. Edit it, then run `ltflab check` or `ltflab simulate`.")
        if not example:
            print("For other designs, see `ltflab init --example list`.")
