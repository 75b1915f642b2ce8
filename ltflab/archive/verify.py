"""`verify`: is an unpacked replication package whole, and do its data give its results?

The analysis improves between releases, so only the code that made a package can confirm its tables. Checksums
and replay hold for every release.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from rich.console import Console

from llm_bots.journal.calls import JOURNAL, read_calls
from ltf_analysis.results import analyse
from ltf_analysis.writing import output
from ltf_market.errors import LtflabError
from ltflab.archive.journals import refuse_mismatches, replayable
from ltflab.archive.layout import CHECKSUMS, OUTPUT, README, data_folders, sha256
from ltflab.archive.source import VERIFY_SCRIPT, has_our_analysis

REBUILT, REANALYSED = "rebuilt", "reanalysed"
TOLERANCE = 1e-9  # another machine's linear algebra library can differ in the last digits


def verify(root: Path, *, trust_code: bool = False) -> str:
    """What was confirmed, and what was not. Any fault is an error that lists them all."""
    checksums = _checksums(root)
    problems, is_ours = list(_edited_files(root, checksums)), has_our_analysis(root)
    if trust_code and not is_ours and not problems:
        return _by_its_own_code(root)
    new = root / (REBUILT if is_ours else REANALYSED)
    try:
        _replay_and_analyse(root, new, trust_code)
    except LtflabError as error:
        if not problems:
            raise
        raise _failure([*problems, str(error)]) from None
    tables = {Path(name).name for name in checksums if Path(name).match(f"{OUTPUT}/*.csv")}
    if is_ours:
        tables |= {path.name for path in new.glob("*.csv")}
    inexact = [name for name in sorted(tables) if not _same_bytes(root / OUTPUT / name, new / name)]
    changed = [name for name in inexact if not _close(root / OUTPUT / name, new / name, whole=is_ours)]
    if is_ours:
        problems += [f"{REBUILT}/{name} differs from {OUTPUT}/{name}" for name in changed]
    if problems:
        raise _failure(problems)
    if not is_ours:
        return _with_another_analysis(changed)
    likeness = f"equal to {TOLERANCE:g}" if inexact else "identical"
    return f"Checksums hold, every row replays, and the {len(tables)} rebuilt tables are {likeness}."


def _failure(problems: list[str]) -> LtflabError:
    return LtflabError("The package does not verify.\n" + "\n".join(problems))


def _checksums(root: Path) -> dict[str, str]:
    if not (root / CHECKSUMS).is_file():
        cause = "is a file" if root.is_file() else f"has no {CHECKSUMS}"
        raise LtflabError(f"{root} {cause}. Unpack the zip of `ltflab archive`, and give that folder.")
    lines = (root / CHECKSUMS).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines if line.strip())}


def _edited_files(root: Path, checksums: dict[str, str]) -> Iterator[str]:
    for name, expected in checksums.items():
        path = root / name
        if name == README:
            continue  # the authors are meant to fill it in
        if not (path.is_file() and path.resolve().is_relative_to(root.resolve())):
            yield f"{name} is missing"
        elif sha256(path) != expected:
            yield f"{name} was changed: its checksum differs"
    if VERIFY_SCRIPT not in checksums:
        yield f"{CHECKSUMS} is not whole"


def _replay_and_analyse(root: Path, out: Path, trust_code: bool) -> None:
    folders = data_folders(root)
    with Console(stderr=True).status("Replaying") as status:
        for folder in folders:
            refuse_mismatches(folder, replayable(folder, trust_code), read_calls(folder / JOURNAL), folder)
        results = analyse(folders)
        output.write(results, out, has_out_option=False, announce=status.update)
    for notice in results.data.notices:
        print(f"Note: {notice}", file=sys.stderr)


def _by_its_own_code(root: Path) -> str:
    run = subprocess.run([sys.executable, root / VERIFY_SCRIPT], stdout=subprocess.PIPE, text=True)
    if run.returncode:
        raise LtflabError(
            f"The package's own {VERIFY_SCRIPT} failed, as shown above. If a library is the cause, install "
            f"the package's requirements.txt in a new environment and run `python {VERIFY_SCRIPT}` there."
        )
    return f"By the package's own code: {run.stdout.strip()}"


def _with_another_analysis(changed: list[str]) -> str:
    outcome = f"differs in {', '.join(changed)}" if changed else "agrees in every column that both have"
    return (
        "Checksums hold and every row replays.\n"
        f"Not checked: that the tables in {OUTPUT}/ follow from the data, because another version of the "
        f"analysis made them. That version is in code/. If you trust it, add --trust-code to run it.\n"
        f"This ltflab's analysis is in {REANALYSED}/, and {outcome}."
    )


def _same_bytes(stored: Path, new: Path) -> bool:
    return stored.exists() and new.exists() and sha256(stored) == sha256(new)


def _close(stored: Path, new: Path, *, whole: bool) -> bool:
    """Unless `whole`, only the columns that both tables have are compared."""
    try:
        was, now = pd.read_csv(stored), pd.read_csv(new)
        if not whole:
            shared = was.columns.intersection(now.columns)
            was, now = was[shared], now[shared]
        pd.testing.assert_frame_equal(was, now, check_dtype=False, rtol=TOLERANCE, atol=TOLERANCE)
    except AssertionError, ValueError, FileNotFoundError:
        return False
    return True
