"""All markets of a treatment in one panel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ltf_analysis.inference.groups import in_reading_order
from ltf_analysis.results import Results
from ltf_analysis.writing.display.names import Names, capitalised, kind_name, setting_name
from ltf_analysis.writing.figures import timeline
from ltf_analysis.writing.figures.fundamentals import FundamentalPaths
from ltf_analysis.writing.figures.style import (
    BLUE,
    SKY,
    VERMILION,
    WIDTH,
    Margins,
    Plate,
    columns_for,
    panels,
    wrapped,
)
from ltf_analysis.writing.tables.numbers import amount

_PANELS = 18
_PANELS_ON_FIRST_SCREEN = 8
_NARROW = 3.7  # inches, which a phone shows at full size
_LINES_UP_TO = 12
_OUTLIER_DISTANCE = 2  # in multiples of the range of the panel's other values


class _Panel(NamedTuple):
    title: str
    markets: pd.DataFrame  # rows of markets.csv, with their position in it as `number`
    is_deviation: bool = False  # whether each market's own fundamental is subtracted from its price


def prices(results: Results, names: Names) -> Iterator[Plate]:
    """Only where a treatment has more markets than a row of `paths` holds."""
    chosen = [panel for panel in _by_treatment(results, names) if len(panel.markets) > 3]
    if chosen:
        paths = FundamentalPaths(results)
        chosen = _split_by_fundamental(chosen, paths, _PANELS) or _subtract_differing_fundamentals(
            chosen, paths
        )
        columns = columns_for(min(len(chosen), _PANELS))
        figure, caption = _draw_figure(
            results, names, chosen[:_PANELS], columns, {1: 2.4, 2: 1.7, 3: 1.05}[columns], WIDTH
        )
        yield Plate("prices", "All markets of each treatment", caption + _format_cut(chosen, _PANELS), figure)


def overview(results: Results, names: Names) -> Plate:
    chosen = _select_overview_panels(results, names)
    shown = chosen[:_PANELS_ON_FIRST_SCREEN]
    columns = 1 if len(shown) <= 2 else 2
    height = {1: 2.0, 2: 1.1, 3: 0.95, 4: 0.95, 5: 0.62, 6: 0.62}.get(len(shown), 0.45)
    figure, caption = _draw_figure(results, names, shown, columns, height, _NARROW)
    return Plate("overview", "Outcomes over time", caption + _format_cut(chosen, len(shown)), figure)


def _select_overview_panels(results: Results, names: Names) -> list[_Panel]:
    """Return the finest grouping that fits: by treatment, by kind and the clearest factor, or by kind."""
    paths = FundamentalPaths(results)
    if chosen := _split_by_fundamental(_by_treatment(results, names), paths, _PANELS_ON_FIRST_SCREEN):
        return chosen
    factors = [name for name in results.effects.sort_values("p")["factor"] if name in results.data.factors]
    for factor in (*factors[:1], None):
        if chosen := _split_by_fundamental(_by_kind(results, names, factor), paths, _PANELS_ON_FIRST_SCREEN):
            return chosen
    return _subtract_differing_fundamentals(_by_kind(results, names, None), paths)


def _numbered_markets(results: Results) -> pd.DataFrame:
    return in_reading_order(results.markets.assign(number=range(len(results.markets))))


def _by_treatment(results: Results, names: Names) -> list[_Panel]:
    groups = _numbered_markets(results).groupby(["treatment", "variable"], sort=False)
    return [
        _Panel(names.with_variable(names.treatment(str(label)), str(variable)), rows)
        for (label, variable), rows in groups
    ]


def _by_kind(results: Results, names: Names, factor: str | None) -> list[_Panel]:
    markets = _numbered_markets(results).assign(setting="")
    if factor:
        levels = markets["treatment"].map(results.data.settings[factor])
        markets["setting"] = [setting_name(factor, level) for level in levels]
        markets = markets.iloc[np.argsort(pd.factorize(levels)[0], kind="stable")]
    chosen = []
    for (setting, kind, variable), rows in markets.groupby(
        ["setting", "market_kind", "variable"], sort=False
    ):
        title = ", ".join(
            filter(None, [kind_name(str(kind)) * (names.several_kinds or not factor), str(setting)])
        )
        chosen.append(_Panel(names.with_variable(title, str(variable)), rows))
    return chosen


def _split_by_fundamental(
    chosen: list[_Panel], paths: FundamentalPaths, max_panels: int
) -> list[_Panel] | None:
    """Give each fundamental path its own panel. Returns None if that exceeds `max_panels`."""
    split: list[_Panel] = []
    for title, markets, _ in chosen:
        groups = paths.group_markets(markets["number"].to_numpy(), max_panels - len(split))
        if groups is None:
            return None
        split += [
            _Panel(f"{title}, {description}" if len(groups) > 1 else title, markets[mask])
            for description, mask in groups
        ]
    return split


def _subtract_differing_fundamentals(chosen: list[_Panel], paths: FundamentalPaths) -> list[_Panel]:
    return [
        panel._replace(is_deviation=paths.group_markets(panel.markets["number"].to_numpy(), 1) is None)
        for panel in chosen
    ]


def _format_cut(chosen: list[_Panel], max_panels: int) -> str:
    return f" Shown are the first {max_panels} of {len(chosen):,} panels." * (len(chosen) > max_panels)


def _draw_figure(
    results: Results, names: Names, chosen: list[_Panel], columns: int, height: float, page: float
) -> tuple[Figure, str]:
    """Return the figure and a caption that describes only the elements that it has."""
    drawn = [_select_slots(results, panel) for panel in chosen]
    letters = int((page - 0.5) * 16 / columns)
    titles = [_title(panel.title, slots, letters) for panel, slots in zip(chosen, drawn, strict=True)]
    room = 0.115 * max(title.count("\n") + 1 for title in titles)
    scales_differ = len(set(map(_family, chosen))) > 1
    margins = Margins(
        left=0.55, right=0.1, top=0.1 + room, down=0.14 + room, across=0.2 + 0.3 * scales_differ
    )
    figure, axes = panels(len(chosen), columns, height, margins, page)
    bands = list(map(_compute_band, drawn))
    lines = [_select_lines(slots, band) for slots, band in zip(drawn, bands, strict=True)]
    extents = []
    for ax, title, panel, slots, band, own in zip(axes, titles, chosen, drawn, bands, lines, strict=True):
        ax.set_title(title, loc="left", size=7)
        _draw_panel(ax, slots, band, own)
        series = "deviation" if panel.is_deviation else names.series(panel.markets["variable"].iloc[0])
        periods = slots["period"].min(), slots["period"].max()
        extents.append(timeline.Extent(_family(panel), series, periods, _compute_limits(slots, band, own)))
    timeline.set_scales(axes, extents, columns)
    clipped = [_mark_clipped_extremes(ax, own) for ax, own in zip(axes, lines, strict=True)]
    has_band, has_lines = any(band["median"].notna().any() for band in bands), any(map(len, lines))
    deviations = [panel.is_deviation for panel in chosen]
    sentences = {
        f"Each {'thin ' * has_band}line is one market.": has_lines,
        f"In periods with more than {_LINES_UP_TO} markets, the thick line is their median and the band "
        "holds at least 80% of them.": has_band,
        "The dashed line is the fundamental.": not all(deviations),
        "Where markets have different fundamentals, the panel shows each one's deviation from its own.": any(
            deviations
        ),
        "A triangle gives the extreme of a market that leaves the axis.": any(clipped),
    }
    return figure, " ".join(sentence for sentence, applies in sentences.items() if applies)


def _select_slots(results: Results, panel: _Panel) -> pd.DataFrame:
    """Return a row for each of the panel's markets and periods."""
    calendar, number = results.panel.calendar, results.panel.markets()
    rows = np.isin(number, panel.markets["number"])
    offset = calendar.fundamental[rows] if panel.is_deviation else 0
    return pd.DataFrame(
        {
            "number": number[rows],
            "period": calendar.period[rows],
            "price": calendar.price[rows] - offset,
            "fundamental": calendar.fundamental[rows] - offset,
        }
    )


def _family(panel: _Panel) -> tuple[str, str, bool]:
    """Markets around the same fundamental share a scale, so that calm and wild ones look it."""
    markets = panel.markets
    return markets["variable"].iloc[0], f"{markets['fundamental'].median():.1g}", panel.is_deviation


def _title(title: str, slots: pd.DataFrame, letters: int) -> str:
    """With the number of markets where the lines do not show it, or where some end early."""
    title = wrapped(capitalised(title), letters, 3)
    present, markets = slots["period"].value_counts().sort_index(), slots["number"].nunique()
    if present.iloc[-1] < markets:
        return f"{title}\n{markets:,} markets, {present.iloc[-1]:,} to the end"
    return title + f"\n{markets:,} markets" * (markets > _LINES_UP_TO)


def _compute_band(slots: pd.DataFrame) -> pd.DataFrame:
    """Return `low`, `median` and `high` by period; NaN in periods with at most _LINES_UP_TO prices.

    The limits are order statistics that exclude at most a tenth of the markets each, so both are prices that
    a market had. Interpolated quantiles would not be.
    """
    by_period = slots.groupby("period")["price"]
    low, high = (
        by_period.quantile(0.1, "lower"),
        -(-slots["price"]).groupby(slots["period"]).quantile(0.1, "lower"),
    )
    band = pd.DataFrame({"low": low, "median": by_period.median(), "high": high})
    return band.where(by_period.count() > _LINES_UP_TO, axis=0)


def _select_lines(slots: pd.DataFrame, band: pd.DataFrame) -> pd.DataFrame:
    """Return the slots in periods without a band, and the adjacent slots of the same markets."""
    is_single = slots["period"].map(band["median"]).isna() & slots["price"].notna()
    by_market = is_single.groupby(slots["number"])
    return slots[is_single | by_market.shift(1, fill_value=False) | by_market.shift(-1, fill_value=False)]


def _draw_panel(ax: Axes, slots: pd.DataFrame, band: pd.DataFrame, lines: pd.DataFrame) -> None:
    """The markets in `slots` have one fundamental in each period."""
    fundamental = slots.groupby("period")["fundamental"].first()
    ax.add_line(
        Line2D(fundamental.index, fundamental, drawstyle="steps-mid", zorder=3, **timeline.FUNDAMENTAL)
    )
    if band_periods := int(band["median"].count()):
        # The outline keeps a band of one period visible.
        ax.fill_between(
            band.index, band["low"], band["high"], color=SKY, alpha=0.4, linewidth=4 * (band_periods == 1)
        )
        ax.add_line(Line2D(band.index, band["median"], marker="." * (band_periods == 1), **timeline.OUTCOME))
    if len(lines):
        starts = np.flatnonzero((np.diff(lines["number"]) != 0) | (np.diff(lines.index) != 1)) + 1
        segments = np.split(lines[["period", "price"]].to_numpy(), starts)
        ax.add_collection(LineCollection(segments, colors=BLUE, linewidths=0.8, alpha=0.75), autolim=False)
        if points := [segment[0] for segment in segments if len(segment) == 1]:
            ax.add_line(Line2D(*np.transpose(points), marker=".", linestyle="", color=BLUE))


def _compute_limits(slots: pd.DataFrame, band: pd.DataFrame, lines: pd.DataFrame) -> tuple[float, float]:
    """Return the range of all that is drawn, without one market at either end that would flatten the rest."""
    by_market = lines.dropna(subset="price").groupby("number")["price"]
    lows, highs = np.sort(by_market.min()), np.sort(by_market.max())
    trim = int(slots["number"].nunique() >= 3)
    inner = np.concatenate(
        [slots["fundamental"], band["low"], band["high"], lows[trim:], highs[: len(highs) - trim]]
    )
    low, high = np.nanmin(inner), np.nanmax(inner)
    reach = _OUTLIER_DISTANCE * max(high - low, 0.05 * abs(high))
    extremes = np.concatenate([lows, highs])
    visible = extremes[(extremes >= low - reach) & (extremes <= high + reach)]
    return visible.min(initial=low), visible.max(initial=high)


def _mark_clipped_extremes(ax: Axes, lines: pd.DataFrame) -> bool:
    """Label the highest and lowest price beyond the axis limits, and return whether there is one."""
    (bottom, top), (left, right) = ax.get_ylim(), ax.get_xlim()
    above, below = (
        lines[lines["price"] > top].nlargest(1, "price"),
        lines[lines["price"] < bottom].nsmallest(1, "price"),
    )
    for extreme, edge, marker in ((above, top, "^"), (below, bottom, "v")):
        for period, price in extreme[["period", "price"]].to_numpy():
            ax.add_line(Line2D([period], [edge], marker=marker, markersize=4, color=VERMILION, clip_on=False))
            is_right = period > (left + right) / 2
            ax.annotate(
                amount(price),
                (period, edge),
                (-4 if is_right else 4, -1 if marker == "^" else 1),
                textcoords="offset points",
                ha="right" if is_right else "left",
                va="top" if marker == "^" else "bottom",
                size=6,
                color=VERMILION,
                bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5},
                annotation_clip=False,
            )
    return bool(len(above) or len(below))
