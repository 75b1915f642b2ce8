"""The part of the market screen that looks back: the last results, a chart of each series, and the table."""

import html
import json
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ltf_market.study.model import Plan, Study
from ltf_market.view import View, Views, total_points
from ltf_market.wording.catalogue import Catalogue
from otree_project.screens.screen import Html, heading_of

_NONE = "–"


class _Series(NamedTuple):
    label: str
    values: Sequence[float]
    decimals: int
    views: list[View]  # none if the series is only shown
    forecasts: list[list[float | None]]  # for each view, by the period that they are about

    @property
    def points(self) -> list[float | None]:
        """By the period whose value decided them; None before any forecast was about it."""
        by_view = [[None] * (view.horizon - 1) + view.points for view in self.views]
        scored = ([points for points in each if points is not None] for each in zip(*by_view, strict=False))
        return [sum(each) if each else None for each in scored][: len(self.values)]


def history(
    study: Study, plan: Plan, views: Views, missed: Mapping[int, str], entered: Sequence[float] | None = None
) -> dict[str, object]:
    """Variables for History.html. `entered` is what the seat has forecast in the open period."""
    text, session = plan.treatment.catalogue, study.session
    series = [_series(plan, name, views, entered, text) for name in plan.outline.series]
    several = len(series) > 1 or len(views) > 1
    columns = [_columns(each, missed, text, several) for each in series]
    total, last = total_points(views), [points[-1] for view in views if (points := view.points)]
    return {
        "several": several,
        "last_values": [_last_value(plan, each, text) for each in series],
        "last_points": text.number(sum(last), 0) if last else _NONE,
        "total_points": text.number(total, 0),
        "total_money": text(
            "pages.points_worth", money=text.money(total / session.points_per_unit, session.currency)
        ),
        "plots": [_plot(plan, each, text, is_lowest=each is series[-1]) for each in series],
        "groups": [(each.label, len(own)) for each, own in zip(series, columns, strict=True) if several],
        "headings": [heading for own in columns for heading, _ in own],
        "rows": _rows([cells for own in columns for _, cells in own]),
    }


def _series(plan: Plan, name: str, views: Views, entered: Sequence[float] | None, text: Catalogue) -> _Series:
    own = [index for index, view in enumerate(views) if view.about.series == name]
    forecasts: list[list[float | None]] = []
    for index in own:
        made = [*views[index].forecasts, *(entered or ())[index : index + 1]]
        forecasts.append([None] * (views[index].horizon - 1) + made if made else [])
    values, decimals = views[0].series[name], plan.outline.decimals[name]
    return _Series(heading_of(name, text), values, decimals, [views[index] for index in own], forecasts)


def _last_value(plan: Plan, series: _Series, text: Catalogue) -> tuple[str, str]:
    value = text.number(series.values[-1], series.decimals) if series.values else _NONE
    if plan.outline.is_one_price:
        return text("pages.last_price"), value
    if not series.values:
        return series.label, value
    return text("pages.last_value", label=series.label, period=len(series.values)), value


def _forecast_labels(series: _Series, text: Catalogue, usual: str) -> list[str]:
    """Several forecasts of one series go by the names of their variables."""
    return [heading_of(view.variable, text) if series.views[1:] else text(usual) for view in series.views]


def _plot(plan: Plan, series: _Series, text: Catalogue, is_lowest: bool) -> dict[str, object]:
    ranges = [(view.about.low, view.about.highest(1)) for view in series.views]
    chart = {
        "periods": max(each.target_period(plan.periods) for each in plan.outline.variables),
        "prices": series.values,
        "forecasts": series.forecasts,
        "signed": any(low < 0 for low, _ in ranges),
        "axisLabel": text("pages.period") if is_lowest else None,
        "decimalMark": text.entry("number.decimal"),
    }
    labels = _forecast_labels(series, text, "pages.your_forecast")
    return {"label": series.label, "forecasts": labels, "chart": json.dumps(chart, separators=(",", ":"))}


def _columns(
    series: _Series, missed: Mapping[int, str], text: Catalogue, several: bool
) -> list[tuple[str, list[str]]]:
    """Headings with their cells, oldest first. A forecast stands beside the value that it was about."""

    def cells(values: Sequence[float | None], decimals: int, style: str) -> list[str]:
        numbers = (_NONE if value is None else text.number(value, decimals) for value in values)
        return [f'<td class="{style}">{html.escape(number)}</td>' for number in numbers]

    columns = []
    labels = _forecast_labels(series, text, "pages.forecast" if several else "pages.your_forecast")
    for label, view, forecasts in zip(labels, series.views, series.forecasts, strict=True):
        own = cells(forecasts, view.about.decimals, "own")
        for period, why in missed.items():
            if (row := view.about.target_period(period) - 1) < len(own):
                own[row] = f'<td class="none">{html.escape(text(f"pages.missed.{why}_cell"))}</td>'
        columns.append((label, own))
    heading = text("pages.actual") if several else series.label
    columns.append((heading, cells(series.values, series.decimals, "value")))
    if series.views:
        columns.append((text("pages.points"), cells(series.points, 0, "points")))
    return columns


def _rows(columns: list[list[str]]) -> Html:
    """Newest first. A template's loop would take ten times as long."""
    by_period = enumerate(zip_longest(*columns, fillvalue="<td></td>"), 1)
    rows = [f'<tr><th scope="row">{period}</th>{"".join(cells)}</tr>' for period, cells in by_period]
    return Html("".join(reversed(rows)))
