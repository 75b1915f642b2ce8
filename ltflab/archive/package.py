"""`archive`: one zip for a journal's data editor."""

import glob
import multiprocessing
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.console import Console
from rich.status import Status

from ltf_market.errors import LtflabError
from ltf_market.outputs import Outputs
from ltf_market.record.decisions import neutralise, write_csv
from ltf_market.record.manifest import Manifest
from ltflab.archive.data import Contents, Included
from ltflab.archive.instruments import instruments
from ltflab.archive.journals import COMPRESSION, add_files, pack_journals, replayable
from ltflab.archive.layout import CHECKSUMS, DATA, OUTPUT, README, data_names, files_in
from ltflab.archive.source import source_files

if TYPE_CHECKING:
    from ltf_analysis.results import Results

_FORMAT_1 = rb"PK\x03\x04.{26}data/"


def archive(
    folders: Path | Sequence[Path],
    out: Path | None = None,
    *,
    free_text: bool = False,
    demographics: bool = False,
    provider_details: bool = False,
    trust_code: bool = False,
) -> Path:
    """Several results folders are analysed together. Without `out`, the zip goes into the first."""
    folders = [folders] if isinstance(folders, Path) else list(folders)
    manifests = [replayable(folder, trust_code) for folder in folders]
    _refuse_repeats(folders, manifests)
    out = out or folders[0] / "replication.zip"
    if out.suffix.lower() != ".zip":
        raise LtflabError(f"--out names the zip file to write, such as {out.name or 'replication'}.zip.")
    files = Outputs(out.parent, [glob.escape(out.name)], unrecorded={"*": _FORMAT_1})
    files.check()
    contents = Contents(Included(free_text, demographics, provider_details))
    sources = list(map(_Source, folders, manifests, data_names(len(folders)), strict=True))
    with (
        files.writing() as draft,
        tempfile.TemporaryDirectory() as scratch,
        Console(stderr=True).status("Copying the data") as status,
    ):
        notices = _build(sources, contents, Path(scratch), draft / out.name, trust_code, status)
    _say([*(f"Note: {notice}" for notice in notices), *contents.account(), files.note])
    return out


class _Source(NamedTuple):
    folder: Path
    manifest: Manifest
    name: str  # in the package


def _refuse_repeats(folders: Sequence[Path], manifests: Sequence[Manifest]) -> None:
    seen: dict[str, int] = {}
    for place, manifest in enumerate(manifests):
        if (first := seen.setdefault(manifest.session, place)) != place:
            raise LtflabError(f"{folders[first]} and {folders[place]} hold the same run. Give only one.")


def _build(
    sources: list[_Source], contents: Contents, root: Path, zip_path: Path, trust_code: bool, status: Status
) -> list[str]:
    """Returns what stands at the top of the README."""
    for source in sources:
        contents.add(source.folder, source.manifest, root / source.name)
    # The journals take as long as the analysis, so they get a process of their own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:
        places = [(each.folder, each.name) for each in sources]
        withhold = not contents.included.provider_details
        packing = other.submit(
            pack_journals, places, root, zip_path, withhold=withhold, trust_code=trust_code
        )
        try:
            results = _analyse(root, [each.name for each in sources], status)
            _write(root, [*instruments([each.manifest for each in sources]), *source_files()])
        finally:
            status.update("Replaying")
            journals = packing.result()  # data that contradict their journal are not published
    from ltflab.archive.readme import notices, readme

    described = ((*place, neutralise(text)) for place, text in contents.codebook.items())
    write_csv(root / DATA / "codebook.csv", ("file", "column", "description"), described)
    manifests = {each.name: each.manifest for each in sources}
    said = notices(results, manifests, journals.tallies)
    _write(root, [(README, readme(root, manifests, results, contents, journals.tallies, said).encode())])
    _finish(root, zip_path, journals.checksums)
    return said


def _analyse(root: Path, names: list[str], status: Status) -> Results:
    # Imported late, so that the other process works meanwhile.
    from ltf_analysis.results import analyse
    from ltf_analysis.writing import output

    results = analyse([root / name for name in names])
    output.write_files(results, root / OUTPUT, announce=status.update)
    return results


def _write(root: Path, files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def _finish(root: Path, zip_path: Path, checksums: dict[str, str]) -> None:
    """Adds the files under `root` to the zip, whose files so far have these `checksums`."""
    with zipfile.ZipFile(zip_path, "a", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION) as packed:
        add_files(packed, root, files_in(root), checksums)
        packed.writestr(CHECKSUMS, "".join(f"{checksums[name]}  {name}\n" for name in sorted(checksums)))


def _say(lines: Iterable[str]) -> None:
    from ltf_analysis.writing.tables.terminal import printable

    for line in filter(None, lines):
        print(printable(line), file=sys.stderr)
