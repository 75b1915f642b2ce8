"""The market screen. It is drawn from the seat's views and its own entry, so it can show no more."""

from collections.abc import Mapping
from itertools import groupby

from ltf_market.errors import InadmissibleForecast
from ltf_market.forecast import allowed, parse_typed
from ltf_market.study.model import Plan, Study
from ltf_market.view import View, Views
from ltf_market.wording.catalogue import Catalogue
from otree_project.screens.history import history
from otree_project.screens.screen import Form, Screen, heading_of, seconds

Missed = Mapping[int, str]
"""The periods that closed without this person's forecast, each with its status: timeout or skipped."""

_SLIP = 7
"""A forecast this many times the size of the seat's last numbers, or as much smaller, may be mistyped."""


def forecast(
    study: Study,
    plan: Plan,
    views: Views,
    missed: Missed,
    seconds_left: float | None = None,
    paused: str | None = None,
    form: Form | None = None,
) -> Screen:
    """With the `form` that was refused, it shows what was typed and why."""
    text, period = plan.treatment.catalogue, views[0].period
    variables = (
        history(study, plan, views, missed)
        | _period(plan, views, paused)
        | _just_missed(missed, period - 1, text)
    )
    variables |= {
        "fields": [_field(plan, view, form, text) for view in views],
        "earns_nothing": any(view.target_period > plan.periods for view in views),
        "question": text("pages.question", entry="{entry}"),
        "stray_keys": text("pages.stray_keys", period=period),
        "open_period": text("pages.open_period", period=period),
    }
    attributes = {"page": "forecast", "period": period, "seconds": None if paused else seconds(seconds_left)}
    return Screen("Forecast", text, variables, attributes)


def waiting(
    study: Study,
    plan: Plan,
    views: Views,
    missed: Missed,
    entered: tuple[float, ...] | None,
    paused: str | None = None,
) -> Screen:
    text, period = plan.treatment.catalogue, views[0].period
    variables = history(study, plan, views, missed, entered) | _period(plan, views, paused)
    variables |= _just_missed(missed, period, text)
    variables["entered"] = [
        (_label(plan, view, text), text.number(value, view.about.decimals))
        for view, value in zip(views, entered or (), strict=False)
    ]
    return Screen("Waiting", text, variables, {"page": "waiting", "period": period})


def result(study: Study, plan: Plan, views: Views, missed: Missed, ending: str) -> Screen:
    """`ending` is an entry of "pages.ending"."""
    text, last = plan.treatment.catalogue, max([views[0].period - 1, *missed])
    variables = history(study, plan, views, missed) | _just_missed(missed, last, text)
    variables |= {"title": text("pages.result"), "ending": text(f"pages.ending.{ending}")}
    return Screen("Result", text, variables, {"page": "result", "ending": ending})


def read_forecasts(plan: Plan, views: Views, form: Form) -> tuple[float, ...] | None:
    """None if any is refused: a seat answers all its variables at once, or none."""
    try:
        return tuple(_read(plan, view, form) for view in views)
    except InadmissibleForecast:
        return None


def _read(plan: Plan, view: View, form: Form) -> float:
    typed = str(form.get(_field_name(plan, view), ""))
    return parse_typed(typed, view.about, view.period, plan.treatment.catalogue)


def _field_name(plan: Plan, view: View) -> str:
    return f"forecast_{view.variable}" if plan.outline.variables[1:] else "forecast"


def _period(plan: Plan, views: Views, paused: str | None) -> dict[str, object]:
    text, period = plan.treatment.catalogue, views[0].period
    return {
        "title": text("pages.period_of", period=period, periods=plan.periods),
        "period": period,
        "periods": plan.periods,
        "pause": paused and text(f"pages.paused.{paused}"),
        "news": views[0].news,
        "many": len(views) > 1,
    }


def _just_missed(missed: Missed, last: int, text: Catalogue) -> dict[str, object]:
    """An account of the periods up to `last` since the person's latest forecast."""
    first = last + 1
    while first - 1 in missed:
        first -= 1
    periods, lines = range(first, last + 1), []
    for why, (start, *more) in groupby(periods, missed.get):
        entry = f"pages.missed.{why}{'_several' if more else ''}"
        lines.append(text(entry, period=start, last=more[-1] if more else start))
    # Only the browser knows whether it had sent something.
    return {
        "just_missed": lines,
        "too_late": [(each, text("pages.too_late", period=each)) for each in periods],
    }


def _label(plan: Plan, view: View, text: Catalogue) -> str:
    if plan.outline.is_one_price:
        return text("pages.forecast_price", period=view.target_period)
    entry = "pages.forecast_series" if view.variable == view.about.series else "pages.forecast_variable"
    series, variable = heading_of(view.about.series, text), text.name_of(view.variable)
    return text(entry, series=series, variable=variable, period=view.target_period)


def _field(plan: Plan, view: View, form: Form | None, text: Catalogue) -> dict[str, object]:
    name, variable, problem = _field_name(plan, view), view.about, None
    try:
        form is None or _read(plan, view, form)
    except InadmissibleForecast as refusal:
        problem = str(refusal)
    entry = "pages.allowed" if variable.decimals else "pages.allowed_whole"
    hint = text(entry, range=allowed(variable, view.period, text), decimals=variable.decimals)
    limits = {"low": variable.low, "high": view.max_forecast, "last": view.prices[-1] if view.prices else ""}
    return {
        "name": name,
        "label": _label(plan, view, text),
        "typed": (form or {}).get(name, ""),
        "problem": problem,
        "hint": hint,
        "keyboard": "text" if variable.low < 0 else "decimal",  # a phone's number pad may have no minus
        "attributes": list((limits | _usual_sizes(view)).items()),
    }


def _usual_sizes(view: View) -> dict[str, float]:
    """Beyond these, the browser asks once whether the number is meant. Before any history it never does."""
    known = [abs(value) for value in (*view.prices[-1:], *view.forecasts[-1:]) if value is not None]
    if not known:
        return {}
    above = {"ask-above": _SLIP * max(*known, 100 * 10.0**-view.about.decimals)}
    return above | ({"ask-below": min(known) / _SLIP} if view.about.low > 0 else {})
