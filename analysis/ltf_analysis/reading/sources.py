"""One results folder, file or DataFrame as a checked long table."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ltf_analysis.reading import audit, checks, dating, economies, selection, wide
from ltf_analysis.reading.cells import (
    Cells,
    DataError,
    cells_of,
    codes_of,
    constant,
    in_use,
    without_blank_rows,
)
from ltf_analysis.reading.columns import Layout, is_record, label
from ltf_analysis.reading.formats import read_cells, read_sheets
from ltf_analysis.reading.options import Dating, ReadOptions
from ltf_analysis.reading.otree_exports import as_decisions, is_otree_export
from ltf_analysis.reading.tidy import tidy
from ltf_market.economy import Economy
from ltf_market.own_economy import OwnEconomy
from ltf_market.record.decisions import DECISIONS, SERIES
from ltf_market.record.manifest import MANIFEST, Manifest, read_manifest

Source = str | os.PathLike[str] | pd.DataFrame

SIDE_TABLES = {
    "series": (SERIES, ("market", "period", "series", "value")),
    "answers": ("model_answers.csv", ("market",)),
    "interventions": ("interventions.csv", ("market", "period", "seat", "action", "by")),
}
"""What a results folder may hold beside its decisions: the file, and the columns that it must have."""
_SIDE_NUMBERS = {"period": "Int64", "seat": "Int64", "value": "float"}


@dataclass
class Part:
    """One table. `place` is for errors. `name` goes into results, so it does not say where the file lay."""

    place: str
    name: str
    table: pd.DataFrame
    warnings: list[str]
    is_record: bool = False
    is_one_market: bool = False
    """A wide table without a column market, whose market is named after it."""
    manifest: Manifest | None = None
    side_tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def parts_of(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
    layout = Layout.of(options)
    for source, name in zip(sources, _names(sources), strict=True):
        if isinstance(source, pd.DataFrame):
            yield _part(cells_of(f"The DataFrame ({name})", source), name, layout, options)
        elif (path := _table_in(Path(source))).name == DECISIONS and path.with_name(MANIFEST).exists():
            yield _results_folder(path.parent, name, layout, options)
        elif options.wide:
            sheets = read_sheets(path, wide.wide_layout(layout))
            for title, cells in sheets.items():
                yield _part(cells, f"{name}, {title}" if len(sheets) > 1 else name, layout, options)
        else:
            yield _part(read_cells(path, layout), name, layout, options)


def _names(sources: Sequence[Source]) -> list[str]:
    stems = [
        "table"
        if isinstance(source, pd.DataFrame)
        else "results"
        if Path(source).is_dir()
        else Path(source).stem
        for source in sources
    ]
    shared = {stem for stem, count in Counter(map(str.casefold, stems)).items() if count > 1}
    return [
        f"{stem} #{number}" if stem.casefold() in shared else stem for number, stem in enumerate(stems, 1)
    ]


def _table_in(path: Path) -> Path:
    if path.is_dir() and not (path / DECISIONS).exists():
        raise DataError(
            f"{path} has no {DECISIONS}. Give a folder that `ltflab simulate` or `ltflab export` wrote, "
            "or name the files to analyse."
        )
    return path / DECISIONS if path.is_dir() else path


def _results_folder(folder: Path, name: str, layout: Layout, options: ReadOptions) -> Part:
    manifest = read_manifest(folder)  # first, since it refuses a newer format
    stored = {label(treatment.label): treatment.economy for treatment in manifest.study.treatments}
    part = _part(read_cells(folder / DECISIONS, layout), name, layout, options, stored)
    if manifest.session not in in_use(part.table["session"]):
        part.warnings.append(f"The {MANIFEST} beside {DECISIONS} is that of another run, and was not used.")
        return part
    part.manifest = _with_recorded_keys(manifest, part.table) if manifest.format_version == 1 else manifest
    for key, (file, columns) in SIDE_TABLES.items():
        if (folder / file).exists():
            part.side_tables[key] = _side_table(folder / file, columns)
    return part


def _with_recorded_keys(manifest: Manifest, table: pd.DataFrame) -> Manifest:
    """The key of a law that was added to a checkout depends on its defaults, which format 1 did not store."""
    pairs = table[["treatment", "treatment_key"]].iloc[checks.one_row_each(codes_of(table["market"]))]
    keys = dict(zip(pairs["treatment"], pairs["treatment_key"], strict=True))
    treatments = tuple(
        each.model_copy(update={"recorded_key": keys.get(label(each.label))})
        if isinstance(each.economy, OwnEconomy)
        else each
        for each in manifest.study.treatments
    )
    return manifest.model_copy(update={"study": manifest.study.model_copy(update={"treatments": treatments})})


def _side_table(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    numbers = {name: kind for name, kind in _SIDE_NUMBERS.items() if name in columns}
    try:
        table = pd.read_csv(path, dtype=str, na_filter=False)
        typed = (
            table[list(columns)]
            .assign(**{name: pd.to_numeric(table[name]) for name in numbers})
            .astype(numbers)
        )
    except ValueError, KeyError:
        raise DataError(
            f"{path} is not as ltflab wrote it; a spreadsheet may have saved it again. Move it elsewhere, "
            "and write it anew with `ltflab simulate` or `ltflab export`."
        ) from None
    return table.assign(**{name: typed[name] for name in numbers})


def _part(
    cells: Cells, name: str, layout: Layout, options: ReadOptions, stored: Mapping[str, Economy] = {}
) -> Part:
    """ltflab's own tables say all about themselves, so that the options apply only to other people's."""
    if is_otree_export(cells.header):
        cells = as_decisions(cells)
    source, record = cells.source, is_record(cells.header)
    if record:
        text, warnings, dated_by = without_blank_rows(layout.select(cells)), list[str](), Dating.MADE
    else:
        text, warnings = _select_external_text(cells, layout, options)
        dated_by = dating.require_dating(source, options.dated_by)
    if is_one_market := "market" not in text:
        text["market"] = constant(name, text.index)
    with selection.explain_unmatched_columns(text, {} if record else options.where):
        table = tidy(source, text, cells.separator, options.missing_values, is_record=record)
        del cells, text
        checks.refuse_contradictions(source, table)
    table, unplayed_warnings = dating.without_unplayed_periods(table)
    table = economies.with_rules(table, stored, is_record=record)
    table, fundamental_warnings = economies.assign_fundamental(source, table, options)
    warnings += [*fundamental_warnings, *unplayed_warnings, *checks.generate_warnings(table, dated_by)]
    if not record:
        warnings += checks.generate_code_warnings(table)
    table["source_row"] = table.index
    table, dating_warnings = dating.apply_dating(source, table, dated_by)
    warnings += audit.mismatches(table) if record else dating_warnings
    return Part(source, name, table.drop(columns="horizon"), warnings, record, is_one_market)


def _select_external_text(
    cells: Cells, layout: Layout, options: ReadOptions
) -> tuple[pd.DataFrame, list[str]]:
    """Return an external table as long-format text, after `--where`, `--wide` and `--set`; and warnings."""
    cells, warnings = selection.filter_rows(
        cells, wide.wide_layout(layout) if options.wide else layout, options.where
    )
    if cells.ignored_sheets:
        warnings.append(
            f"Sheets ignored for lack of the required columns: {', '.join(cells.ignored_sheets)}."
        )
    if options.wide:
        text, seat_warnings = wide.convert_to_long(cells, layout, options.missing_values)
        warnings += seat_warnings
    else:
        text = without_blank_rows(layout.select(cells))
    return text, warnings + _add_constants(text, options)


def _add_constants(text: pd.DataFrame, options: ReadOptions) -> list[str]:
    """Adds the columns of `--set` that the table lacks or leaves empty."""
    warnings = []
    for name, value in options.constants.items():
        if name not in text or not any(map(str.strip, in_use(text[name]))):
            text[name] = constant(value, text.index)
        elif in_use(text[name]) != [value]:
            warnings.append(f"The table has its own column {name}, which was used in place of {value}.")
    return warnings
