"""`--where COLUMN=VALUE`.

It keeps whole markets, because every seat of a market shapes its price. Only a custom column of an external
table that varies within a market selects rows.
"""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import (
    Array,
    Cells,
    DataError,
    codes_of,
    combined,
    counted,
    in_use,
    is_blank,
    natural_order,
    plain,
    relabelled,
    shortened,
    some_of,
    without_blank_rows,
)
from ltf_analysis.reading.columns import KNOWN, Layout, label
from ltf_analysis.reading.factors import Values

_OF_A_ROW = (
    *("period", "seat", "occupant", "forecast", "target_period", "status", "price", "shock", "n_forecasts"),
    *("points", "seconds", "reasoning", "thinking", "reasoning_tokens", "law", "factors", "horizon"),
    *("min_forecast", "max_forecast", "source_row"),
)


def filter_rows(cells: Cells, layout: Layout, where: Mapping[str, Sequence[str]]) -> tuple[Cells, list[str]]:
    """Apply the row-level conditions of `where` to unvalidated `cells`. Return the rest, and warnings."""
    if not (custom_names := [name for name in where if name not in KNOWN]):
        return cells, []
    text = without_blank_rows(layout.select(cells))
    conditions = {name: where[name] for name in custom_names if name in text and _is_row_level(text, name)}
    if not conditions:
        return cells, []
    is_selected = np.ones(len(text), dtype=bool)
    for name, values in conditions.items():
        is_selected &= text[name].isin(_matching(name, [*in_use(text[name])], values, unit="row")).to_numpy()
    if not is_selected.any():
        raise DataError(
            f"{cells.source} has no row with {_conditions(conditions)}. Leave out one of the --where options."
        )
    rows = cells.rows.loc[text.index[is_selected]]
    # Values that occur only in other rows must not influence the choice of the decimal mark.
    rows = pd.DataFrame({index: rows[index].cat.remove_unused_categories() for index in rows})
    return replace(cells, rows=rows), [
        f"Only the rows with {_conditions(conditions)} were read: {len(rows):,} of {len(text):,}. "
        f"Left out: {_format_value_counts(text.loc[~is_selected, list(conditions)])}."
    ] * (len(rows) < len(text))


def _format_value_counts(text: pd.DataFrame) -> str:
    """List the distinct rows of `text`, the rarest first, since those may be misspellings."""
    labels = combined([text[name] for name in text], lambda *values: ", ".join(map(repr, values)))
    pairs = labels.value_counts(ascending=True).items()
    return some_of([f"{values} ({counted(count, 'row')})" for values, count in pairs])


@contextmanager
def explain_unmatched_columns(text: pd.DataFrame, where: Mapping[str, Sequence[str]]) -> Iterator[None]:
    """Extend a validation error if `where` names a custom column that `text` lacks or leaves empty."""
    names = [name for name in where if name not in KNOWN and (name not in text or is_blank(text[name]).all())]
    del text  # or the generator would keep it in memory throughout the block
    try:
        yield
    except DataError as error:
        if not names:
            raise
        raise DataError(
            f"{error} --where removed no rows, because the table has no column {names[0]} with values."
        ) from None


def _is_row_level(text: pd.DataFrame, name: str) -> bool:
    """Return whether the column `name` varies within a market, or sets apart rows that have no market."""
    values = relabelled(text[name], lambda value: str(_comparable(value)))
    if "market" not in text or is_blank(text["market"]).all():
        return values.nunique() > 1
    market = relabelled(text["market"], label)
    return bool(is_blank(market).any() or (values.groupby(market, observed=True).nunique() > 1).any())


def chosen_rows(table: pd.DataFrame, values: Sequence[Values], where: Mapping[str, Sequence[str]]) -> Array:
    """A market is kept if, for each column, its setting or one of its rows has one of the values."""
    market, kept = codes_of(table["market"]), np.ones(len(table), dtype=bool)
    settings = pd.DataFrame(values, dtype=object).rename(columns=plain)
    choices = list(
        dict.fromkeys([*settings.columns, *(name for name in table.columns if name not in _OF_A_ROW)])
    )
    for given, wanted in where.items():
        # The tables call a setting so if one of their measures has its name.
        name = bare if (bare := given.removeprefix("setting_")) in settings else given
        if name not in choices:
            raise DataError(
                f"--where chooses markets, and cannot go by {name}. Choose from: {', '.join(choices)}."
            )
        by_market = settings.get(name, pd.Series(index=settings.index))
        by_row = table[name] if name in table and name not in _OF_A_ROW else pd.Series(index=table.index)
        matching = _matching(name, [*by_market.dropna().unique(), *by_row.dropna().unique()], wanted)
        rows = by_row.isin(matching).to_numpy()
        markets = by_market.isin(matching).to_numpy() | (np.bincount(market, rows) > 0)
        kept &= rows if name == "variable" else markets[market]
    if not kept.any():
        raise DataError(f"No market has {_conditions(where)}. Leave out one of the --where options.")
    return kept


def notice(where: Mapping[str, Sequence[str]], kept: int, markets: int) -> str:
    return f"Only the data with {_conditions(where)} were analysed: {kept:,} of {counted(markets, 'market')}."


def _conditions(where: Mapping[str, Sequence[str]]) -> str:
    return " and ".join(f"{name} = {' or '.join(wanted)}" for name, wanted in where.items())


def _matching(name: str, present: list[object], wanted: Sequence[str], unit: str = "market") -> list[object]:
    texts = {label(str(value)) for value in present} - {""}
    for text in wanted:
        if _comparable(text) not in map(_comparable, texts):
            found = shortened(", ".join(sorted(texts, key=natural_order)), 400) or "none"
            raise DataError(f"--where {name}={text} matches no {unit}. The values of {name} are: {found}.")
    return [value for value in present if _comparable(str(value)) in map(_comparable, wanted)]


def _comparable(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return label(unicodedata.normalize("NFKC", text)).casefold()
