"""Single markets over time: a few of each treatment, and the grid of a study that crosses settings."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ltf_analysis.inference.groups import in_reading_order
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, Row, capitalised, kind_name, listed, setting_name
from ltf_analysis.writing.figures import timeline
from ltf_analysis.writing.figures.style import Margins, Plate, columns_for, legend, panels, wrapped

_PANELS = 18
_GRIDS = 4
_LEVELS = 5
_GRID_ROWS = 10
_PREFERRED = ("memory", "temperature")
_CAPTION = "Each forecast is drawn at the period that it is about. Those far from the outcome are cut off."


class _Cell(NamedTuple):
    title: str
    market: Row | None  # a row of markets.csv


def paths(results: Results, names: Names) -> Iterator[Plate]:
    """Where the grids already hold the markets that `paths` would, one drawing serves as both."""
    markets = in_reading_order(results.markets)
    chosen, grids = _selection(results, markets), list(_grids(results, names, markets))
    in_grids = {cell.market["market"] for *_, cells, _ in grids for cell in cells if cell.market}
    is_covered = in_grids >= set(chosen["market"])
    for page, (title, caption, cells, columns) in enumerate(grids):
        figure = _figure(results, names, cells, columns, title)
        yield Plate(_paged("grid", page), title, caption, figure, _paged("paths", page) * is_covered)
    if is_covered:
        return
    caption, total = _CAPTION, markets["market"].nunique()
    if len(chosen) < len(markets):
        caption += f" Shown are {chosen['market'].nunique()} of {total:,} markets, taken from each treatment."
    for page, start in enumerate(range(0, len(chosen), _PANELS)):
        rows = chosen.iloc[start : start + _PANELS].to_dict("records")
        columns = 2 if len(results.variables) == 2 and len(rows) <= 12 else columns_for(len(rows))
        cells = [_Cell(_title(row, names, 114 // columns), row) for row in rows]
        title = "More markets" if page else "Single markets and their forecasts"
        yield Plate(_paged("paths", page), title, caption, _figure(results, names, cells, columns))


def _paged(name: str, page: int) -> str:
    return f"{name}-{page + 1}" if page else name


def _title(market: Row, names: Names, width: int) -> str:
    name = wrapped(names.with_variable(market["market_name"], market["variable"]), width, 1)
    return f"{wrapped(names.treatment(market['treatment']), width)}\n{name}"


def _selection(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    """The first markets of every treatment, with all their variables. Those with an incident go first."""
    markets, room = table.drop_duplicates("market"), max(_PANELS // len(results.variables), 1)
    if len(markets) > room:
        treatments = markets["treatment"].nunique()
        each = max(room // treatments // 3 * 3, 3 if treatments <= 2 * room // 3 else 1)
        calm = ~markets["market"].isin(results.incidents["market"])
        first = markets.loc[calm.sort_values(kind="stable").index].groupby("treatment").head(min(each, 12))
        markets = first.sort_index().iloc[
            np.unique(np.linspace(0, len(first) - 1, 2 * room).round().astype(int))
        ]
    return table[table["market"].isin(markets["market"])]


def _grids(
    results: Results, names: Names, markets: pd.DataFrame
) -> Iterator[tuple[str, str, list[_Cell], int]]:
    """Title, caption, cells and columns. Two settings span a grid; each mix of the others has its own."""
    factors = sorted(
        results.data.factors, key=lambda name: _PREFERRED.index(name) if name in _PREFERRED else -1
    )
    if len(factors) < 2 and not set(factors) & set(_PREFERRED):
        return
    axes, others = factors[-2:], factors[:-2]
    settings = results.data.settings.rename_axis(None).dropna(subset=axes)
    pages = [same for _, same in settings.groupby(others, sort=False, dropna=False)] if others else [settings]
    pages = [page for page in pages if len(page.drop_duplicates(axes)) > 1]
    grids = list(product(pages, results.variables))
    caption = f"The first market of each cell, for up to {_LEVELS} levels of each setting. {_CAPTION}"
    caption += f" Only {_GRIDS} of {len(grids)} such grids are drawn." * (len(grids) > _GRIDS)
    for page, variable in grids[:_GRIDS]:
        own = markets[markets["treatment"].isin(page.index) & (markets["variable"] == variable)]
        if own.empty:
            continue
        fixed = [setting_name(name, page[name].iloc[0]) for name in others if page[name].notna().any()]
        title = capitalised(listed(axes)) + (f" with {listed(fixed)}" if fixed else "")
        cells, columns = _cells(own, page[axes], names)
        yield names.with_variable(title, variable), caption, cells, columns


def _cells(markets: pd.DataFrame, settings: pd.DataFrame, names: Names) -> tuple[list[_Cell], int]:
    first: dict[tuple[object, ...], Row] = {}
    for market in markets.drop_duplicates("treatment").to_dict("records"):
        first.setdefault((market["market_kind"], *settings.loc[market["treatment"]]), market)
    levels = [_ordered(settings[name])[:_LEVELS] for name in settings]
    columns, cells = len(levels[-1]), []
    for place in list(product(markets["market_kind"].unique(), *levels))[: _GRID_ROWS * columns]:
        title = wrapped(
            ", ".join(map(setting_name, settings.columns, place[1:], strict=True)), 114 // columns
        )
        opens_kind = names.several_kinds and place[1:] == tuple(each[0] for each in levels)
        cells.append(_Cell(f"{capitalised(kind_name(place[0]))}\n" * opens_kind + title, first.get(place)))
    return cells, columns


def _ordered(levels: pd.Series) -> list[object]:
    return sorted(levels.unique()) if pd.api.types.is_numeric_dtype(levels) else list(levels.unique())


def _of_its_size(market: Row, extent: timeline.Extent) -> tuple[str, int]:
    """A treatment's markets share a scale, unless one moves so much more that it would flatten the others."""
    return market["treatment"], round(math.log(extent.values[1] - extent.values[0] or 1, 4))


def _figure(results: Results, names: Names, cells: list[_Cell], columns: int, heading: str = "") -> Figure:
    """With a `heading`, this is a grid, in which all markets of one kind share their scale."""
    titles = 0.115 * max(cell.title.count("\n") + 1 for cell in cells)
    margins = Margins(
        left=0.6,
        top=0.45 + titles + 0.2 * bool(heading),
        down=0.16 + titles,
        across=0.5 - 0.3 * bool(heading),
    )
    height = 0.95 if len(cells) > 2 * columns else 2.8 if columns == 1 else 1.6
    figure, axes = panels(len(cells), columns, height, margins)
    extents: list[timeline.Extent | None] = []
    drawn: set[str] = set()
    incidents = results.incidents
    for ax, (title, market) in zip(axes, cells, strict=True):
        ax.set_title(title, loc="left", size=7)
        if market is None:
            extents.append(None)
            continue
        rows = results.rows_of(market["market"], market["variable"])
        extent, entries = timeline.draw_market(ax, rows, incidents[incidents["market"] == market["market"]])
        family = market["variable"], market["market_kind"] if heading else _of_its_size(market, extent)
        extents.append(extent._replace(family=family, series=names.series(market["variable"])))
        drawn |= entries
    timeline.set_scales(axes, extents, columns)
    legend(figure, timeline.key(names.outcome, drawn))
    if heading:
        figure.text(0.5, 1 - 0.42 / figure.get_figheight(), wrapped(heading, 100, 1), ha="center", size=8.5)
    return figure
