"""Reading the cells of a CSV, Excel or Stata file."""

import itertools
import re
import struct
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import Cells, DataError, cells_of, labelled
from ltf_analysis.reading.columns import Layout
from ltf_market.spreadsheets import header_among, header_in

MAX_FILE_BYTES = 4_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000
"""Unpacked. An xlsx file is a zip archive, so its size on disk says little."""

_HEAD_CHARACTERS = 2_000_000
_CELLS_AT_ONCE = 500_000
_TEXT_SUFFIXES = ("", ".csv", ".tsv", ".tab", ".txt", ".dat")


def read_cells(path: Path, layout: Layout) -> Cells:
    sheets = read_sheets(path, layout)
    if len(sheets) > 1:
        raise DataError(
            f"{path} has data on several sheets ({', '.join(sheets)}). Save each as a file of its own."
        )
    return next(iter(sheets.values()))


def read_sheets(path: Path, layout: Layout) -> dict[str, Cells]:
    """The file's tables by the name of their sheet. Only a workbook can have more than one."""
    suffix = path.suffix.lower()
    try:
        _within_limit(str(path), path.stat().st_size, MAX_FILE_BYTES)
        if suffix in (".xlsx", ".xlsm"):
            return _workbook(path, layout)
        if suffix == ".dta":
            return {"": _stata(path)}
        if suffix in _TEXT_SUFFIXES:
            return {"": _delimited(path, layout)}
        raise DataError(
            f"{path} is a {suffix} file, a format that ltflab does not read. Export the table as CSV, xlsx "
            "or Stata (.dta) from the program that wrote it. If it is delimited text, rename it to .csv."
        )
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from None
    except MemoryError:
        raise DataError(f"{path} does not fit in memory. Split it by market and analyse the parts.") from None


def _within_limit(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise DataError(
            f"{what} takes {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Split the table by market, or drop the columns that are not needed, and save it as CSV."
        )


def _delimited(path: Path, layout: Layout) -> Cells:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            head = file.read(_HEAD_CHARACTERS)
        if not head.strip():
            raise DataError(f"{path} is empty. Check the path, or export the data again.")
        header = header_in(head, layout.likeness)
        layout.check(str(path), header.names)  # before the whole of a large file is read
        with pd.read_csv(
            path,
            sep=header.separator,
            header=None,
            skiprows=header.rows_above,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            encoding="utf-8-sig",
            compression=None,
            chunksize=_CELLS_AT_ONCE // len(header.names),
        ) as chunks:
            rows = _coded(_one_ahead(chunks))
    except UnicodeError:
        raise DataError(
            f"{path} is not UTF-8 text: it is a binary file, or text in another encoding. "
            'Open it in the program that wrote it, and save the table as "CSV UTF-8" or as xlsx.'
        ) from None
    except pd.errors.ParserError as error:
        raise DataError(_unparsed(path, str(error))) from None
    rows.index += header.rows_above + 1
    return Cells(str(path), header.names, rows.iloc[1:], header.separator)


def _one_ahead(chunks: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Parses the next chunk on another core while the caller works on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, chunks, None)
        while (chunk := coming.result()) is not None:
            coming = thread.submit(next, chunks, None)
            yield chunk


def _coded(chunks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Categorical columns, twice as fast as by dtype="category", which sorts the texts of every chunk."""
    texts: defaultdict[Hashable, dict[str, int]] = defaultdict(
        lambda: defaultdict(itertools.count().__next__)
    )
    codes = defaultdict(list)
    for chunk in chunks:
        for name, column in chunk.items():
            within, distinct = pd.factorize(column.to_numpy())
            overall = np.fromiter(map(texts[name].__getitem__, distinct), dtype=np.int64)
            codes[name].append(overall.astype(np.min_scalar_type(-len(texts[name])))[within])
    index = pd.RangeIndex(sum(map(len, codes[0])))
    columns = {name: labelled(np.concatenate(codes.pop(name)), list(texts[name]), index) for name in texts}
    return pd.DataFrame(columns, copy=False)


def _unparsed(path: Path, error: str) -> str:
    if ragged := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", error):
        return (
            f"{path}, row {ragged[2]}: there are {ragged[3]} cells under a header of {ragged[1]}. "
            "Put quotes around any value that holds the separator, such as a decimal comma."
        )
    if unclosed := re.search(r"EOF inside string starting at row (\d+)", error):
        return f"{path}, row {int(unclosed[1]) + 1}: a quote is never closed. Close it, or export again."
    return f"{path} cannot be read as CSV ({error.strip()}). Save it again as CSV."


def _workbook(path: Path, layout: Layout) -> dict[str, Cells]:
    """The sheets that have the needed columns or, for the sake of the message, the one that comes nearest."""
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        _within_limit(f"Unpacked, {path}", unpacked, MAX_WORKBOOK_BYTES)
        with warnings.catch_warnings(action="ignore"):  # openpyxl's, about styles that it does not keep
            frames = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    except zipfile.BadZipFile, KeyError, ValueError, SyntaxError, EOFError:
        raise DataError(
            f"{path} is not a readable xlsx workbook. Save it again from Excel, without a password."
        ) from None
    sheets = {
        title: _below_header(cells_of(f"{path}, sheet {title}", frame), layout)
        for title, frame in frames.items()
    }
    likeness = {title: layout.likeness(cells.header) for title, cells in sheets.items()}
    tables = [title for title in sheets if likeness[title] >= len(layout.required)]
    tables = tables or [max(sheets, key=likeness.__getitem__)]
    ignored_sheets = [title for title in sheets if title not in tables and not frames[title].empty]
    return {title: replace(sheets[title], ignored_sheets=ignored_sheets) for title in tables}


def _below_header(sheet: Cells, layout: Layout) -> Cells:
    header = header_among(sheet.rows.itertuples(index=False), layout.likeness)
    return replace(sheet, header=list(header.names), rows=sheet.rows.iloc[header.rows_above + 1 :])


def _stata(path: Path) -> Cells:
    try:
        return cells_of(str(path), pd.read_stata(path, convert_dates=False))
    except (ValueError, struct.error, StopIteration, KeyError, OverflowError) as error:
        cause = " ".join(str(error).split())[:200]
        raise DataError(
            f"{path} is not a readable Stata file ({cause}). Export it from Stata as CSV."
        ) from None
