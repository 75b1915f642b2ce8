"""A journal's way into the package. It can be gigabytes long, so one pass packs, counts and replays it."""

import hashlib
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from llm_bots.journal.calls import JOURNAL, Call, lines_of
from ltf_market.errors import LtflabError
from ltf_market.record.manifest import Manifest, read_manifest
from ltflab.archive.facts import Tallies
from ltflab.archive.layout import files_in, sha256
from ltflab.archive.withholding import extra_fields, public_call
from ltflab.headless.receipt import is_as_written
from ltflab.headless.replay import MISMATCHES_SHOWN, mismatches
from ltflab.studies import trusted

COMPRESSION = 3  # a third of the default's time; prompts repeat so much that it still saves nine tenths
_BATCH = 50


class PackedJournals(NamedTuple):
    checksums: dict[str, str]
    tallies: Tallies


def replayable(folder: Path, trust_code: bool) -> Manifest:
    manifest = read_manifest(folder)
    if manifest.mode == "shadow":
        raise LtflabError(f"{folder} is a shadow run. Archive the data that it shadows, and add its files.")
    return manifest.model_copy(update={"study": trusted(manifest.study, trust_code)})


def refuse_mismatches(folder: Path, manifest: Manifest, calls: Iterable[Call], origin: Path) -> None:
    if found := mismatches(folder, manifest, calls):
        listed = "".join(f"\n  {mismatch}" for mismatch in found[:MISMATCHES_SHOWN])
        raise LtflabError(
            f"Mismatches with the journal in {origin}: {len(found):,}.{listed}\n"
            f"`ltflab replay {origin}` writes the table that the journal gives."
        )


def pack_journals(
    folders: Sequence[tuple[Path, str]], root: Path, zip_path: Path, *, withhold: bool, trust_code: bool
) -> PackedJournals:
    """Starts the zip with each results folder, under the name beside it.

    The folders' other files are already under `root`. Unless a folder is just as its run left it, these
    copies are replayed against the calls as they are packed.
    """
    result = PackedJournals({}, Tallies())
    with zipfile.ZipFile(zip_path, "w", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION) as packed:
        for origin, name in folders:
            manifest, digest = replayable(root / name, trust_code), hashlib.sha256()
            fields = extra_fields(read_manifest(origin).study) if withhold else None
            with packed.open(f"{name}/{JOURNAL}", "w", force_zip64=True) as file:
                calls = _copied(origin / JOURNAL, fields, (file.write, digest.update))
                calls = result.tallies.counting(calls, manifest)
                if is_as_written(origin):
                    deque(calls, maxlen=0)
                else:
                    refuse_mismatches(root / name, manifest, calls, origin)
            result.checksums[f"{name}/{JOURNAL}"] = digest.hexdigest()
            add_files(packed, root, [f"{name}/{file}" for file in files_in(root / name)], result.checksums)
    return result


def add_files(packed: zipfile.ZipFile, root: Path, names: Iterable[str], checksums: dict[str, str]) -> None:
    """Those that are not yet among the `checksums`, which gain theirs."""
    for name in names:
        if name not in checksums:
            packed.write(root / name, name)
            checksums[name] = sha256(root / name)


def _copied(
    journal: Path, private: set[str] | None, sinks: Sequence[Callable[[bytes], object]]
) -> Iterator[Call]:
    """A damaged line stays behind. If its answer was used, the replay misses it."""
    lines = ((line, call) for _, line, call in lines_of(journal) if call)
    while batch := list(islice(lines, _BATCH)):
        public = [call if private is None else public_call(call, private) for _, call in batch]
        chunk = b"".join(
            line if new is call and line.endswith(b"\n") else new.to_json() + b"\n"
            for (line, call), new in zip(batch, public, strict=True)
        )
        for sink in sinks:
            sink(chunk)
        yield from public
