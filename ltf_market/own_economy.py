"""A user's economy: its text and outline are stored as data, and its code runs only once it is trusted."""

import dataclasses
import difflib
import hashlib
import inspect
import math
import numbers
import sys
import traceback
import types
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any, Self

from pydantic import JsonValue, ValidationError

from ltf_market.economy import Economy, Outline, Past, Poll, Story
from ltf_market.errors import EconomyError, UntrustedCode
from ltf_market.limits import MAX_NEWS_CHARACTERS, MAX_OUTCOME
from ltf_market.steady_state import fundamental_values
from ltf_market.variable import NO_CEILING, Variable

_OPTIONAL = {"news", "fundamentals", "fundamental_in"}


class OwnEconomy(Economy):
    name: str  # the file's, or the class's if it was given in Python
    source: str = ""
    all_settings: dict[str, JsonValue] = {}
    changed_settings: dict[str, JsonValue] = {}
    stored_outline: Outline
    stored_first_means: dict[str, float] = {}
    stored_fundamentals: list[dict[str, float]] = []  # by period

    _code: Economy | None = None

    @classmethod
    def around(cls, code: Economy, name: str, source: str, periods: int, seats: int) -> Self:
        with _blaming(name, type(code)):
            outline, first_means = code.outline_with(seats), code.first_means()
            _refuse_chance(code, seats, outline)
        found, fundamentals = fundamental_values(code, periods, seats), []
        for period in range(1, periods + 1):
            with _blaming(name, type(code), f" before the start, when tried for period {period}"):
                fundamentals.append(_within_range(next(found), outline))
        scaled = {
            each.name: fundamentals[0][each.series] for each in outline.variables if _has_no_scale(each)
        }
        variables = tuple(
            _guessed_around(each, scaled[each.name]) if each.name in scaled else each
            for each in outline.variables
        )
        with _blaming(name, type(code)):
            own = cls(
                **{key: getattr(code, key) for key in ("shock_sd", "shocks", "shock_series")},
                name=name,
                source=source,
                all_settings=code.settings(defaults=True),
                changed_settings=code.settings(),
                stored_outline=outline.model_copy(update={"variables": variables}),
                stored_first_means=first_means | scaled,
                stored_fundamentals=fundamentals,
            )
        own._code = code
        return own

    def trusted(self) -> Self:
        """The same economy, able to run."""
        if self._code is not None:
            return self
        if not self.name.endswith(".py"):
            raise EconomyError(
                f"The code of the economy {self.name} is not stored with these results. Run the study "
                'again from its own program, or put the class in a file and use kind = "FILE.py".'
            )
        own, defined = self.model_copy(), economy_in(self.name, self.source)
        with _blaming(self.name, defined):
            own._code = defined.model_validate(self.changed_settings, strict=False)
        return own

    def outcome(
        self, forecasts: Mapping[str, Poll], past: Past, shocks: Mapping[str, float]
    ) -> dict[str, float]:
        with self._running("outcome", past) as code:
            return _finite(code.outcome(forecasts, past, shocks), self.outline.series, "outcome")

    def news(self, seat: int, past: Past) -> str | None:
        with self._running("news", past) as code:
            told: object = code.news(seat, past)
            if told is not None and not (isinstance(told, str) and len(told) <= MAX_NEWS_CHARACTERS):
                raise ValueError(
                    f"news() must return None or a text of up to {MAX_NEWS_CHARACTERS} characters"
                )
            return told or None

    @contextmanager
    def _running(self, method: str, past: Past) -> Iterator[Economy]:
        if self._code is None:
            raise UntrustedCode(
                f"This needs to run {self.name}, an economy whose code is stored with the data. Read it "
                "(`source` in manifest.json), and if you trust it, add --trust-code."
            )
        with _blaming(self.name, getattr(self._code, method), f" in period {past.period}"):
            yield self._code

    def variables(self) -> tuple[Variable, ...]:
        return self.outline.variables

    def story(self) -> Story:
        return self.outline.story

    def fundamentals(self, period: int) -> dict[str, float]:
        return self.stored_fundamentals[period - 1]

    def first_means(self) -> dict[str, float]:
        return self.stored_first_means

    def settings(self, *, defaults: bool = False) -> dict[str, Any]:
        digest = hashlib.sha256(self.source.encode()).hexdigest()[:16]
        return {"code": digest} | (self.all_settings if defaults else self.changed_settings)

    @property
    def kind(self) -> str:
        return self.name

    @cached_property
    def outline(self) -> Outline:
        return self.stored_outline


@cache
def economy_in(name: str, source: str) -> type[Economy]:
    """Runs the text of a file, and returns the one economy that it defines."""
    module = types.ModuleType("economy_" + hashlib.sha256((name + source).encode()).hexdigest()[:16])
    sys.modules[module.__name__] = module  # pydantic and dataclasses look their module up
    with _blaming(name):
        exec(compile(source, name, "exec"), vars(module))
    defined = {
        item
        for item in vars(module).values()
        if isinstance(item, type) and issubclass(item, Economy) and item.__module__ == module.__name__
    }
    final = defined - {base for each in defined for base in each.__bases__}
    if len(final) != 1:
        raise EconomyError(f"{name} must define one subclass of Economy or Law, and it defines {len(final)}.")
    return complete(final.pop(), name)


def complete(defined: type[Economy], name: str) -> type[Economy]:
    if missing := sorted(defined.__abstractmethods__):
        raise EconomyError(
            f"The class in {name} lacks {' and '.join(f'{each}()' for each in missing)}. Add it."
        )
    for method in (key for key, item in vars(defined).items() if inspect.isfunction(item)):
        meant = difflib.get_close_matches(method, _OPTIONAL - vars(defined).keys(), 1, 0.85)
        if meant and method not in _OPTIONAL and hasattr(defined, meant[0]):
            raise EconomyError(
                f"The class in {name} has {method}(), which nothing calls. Did you mean {meant[0]}()?"
            )
    return defined


def text_of(defined: type[Economy]) -> str:
    """Changes when a class that was given in Python does. At a prompt, only its bytecode is there."""
    try:
        return inspect.getsource(defined)
    except OSError, TypeError:
        codes = [item.__code__ for item in vars(defined).values() if inspect.isfunction(item)]
        constants = [[each for each in code.co_consts if not inspect.iscode(each)] for code in codes]
        return repr([[code.co_code.hex(), code.co_names] for code in codes] + constants)


def _has_no_scale(variable: Variable) -> bool:
    """First guesses of up to a million would start every market with a bubble."""
    return variable.first_guesses is None and variable.highest(1) >= NO_CEILING


def _guessed_around(variable: Variable, fundamental: float) -> Variable:
    reach = abs(fundamental) or 1.0
    guesses = max(fundamental - reach, variable.low), min(fundamental + reach, variable.highest(1))
    return dataclasses.replace(variable, first_guesses=guesses)


def _within_range(fundamentals: Mapping[str, float], outline: Outline) -> dict[str, float]:
    values = _finite(fundamentals, outline.forecast_series, "fundamentals")
    for each in outline.variables:
        if not each.low <= values[each.series] <= each.high:
            raise ValueError(
                f"the fundamental of {each.series}, {values[each.series]:g}, cannot be forecast; in "
                f"variables(), give {each.name} a low and high around it (now {each.low:g} and {each.high:g})"
            )
    return values


def _refuse_chance(code: Economy, seats: int, outline: Outline) -> None:
    """Resuming and replaying ask for each period again, and must get the same."""
    polls = {name: Poll.unanimous(mean, seats) for name, mean in code.first_means().items()}
    shocks = dict.fromkeys(outline.forecast_series, 0.0)
    first, again = (
        _finite(code.outcome(polls, Past(1), shocks), outline.series, "outcome") for _ in range(2)
    )
    if first != again:
        raise ValueError("outcome() gave two results for the same forecasts; take all chance from `shocks`")


def _finite(values: object, names: list[str] | tuple[str, ...], method: str) -> dict[str, float]:
    if not isinstance(values, Mapping):
        raise ValueError(f"{method}() must return a dict with a number for each series, not {values!r:.40}")
    for name in names:
        value = values.get(name)
        if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
            raise ValueError(f"{method}() gave {value!r:.40} for {name}, which is no finite number")
        if abs(float(value)) > MAX_OUTCOME:
            raise ValueError(f"{method}() gave {value!r:.40} for {name}, beyond the limit of {MAX_OUTCOME:g}")
    return {name: float(values[name]) for name in names}


@contextmanager
def _blaming(name: str, culprit: Any = None, when: str = "") -> Iterator[None]:
    """Turns any failure into one that names the user's file and line. `culprit` is what was called."""
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
        if getattr(error, "code", "") == "model-field-missing-annotation":
            cause = f"{cause.split('`')[1]} needs a type to be a key of [market], as in slope: float = 0.9"
        if isinstance(error, KeyError):
            cause += " (forecasts go by the name of a variable; past and shocks by that of a series)"
        place = _place(error, name, culprit)
        raise EconomyError(
            f"{place} failed{when}: {type(error).__name__}: {cause}. Correct the economy."
        ) from None


def _place(error: BaseException, name: str, culprit: Any) -> str:
    """The last line of the user's that ran or, if their code returned, where its method begins."""
    owner = type(culprit.__self__) if inspect.ismethod(culprit) else culprit
    own = {key: item.__code__ for key, item in vars(owner or object).items() if inspect.isfunction(item)}
    files = {name, *(code.co_filename for code in own.values())}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    if isinstance(error, SyntaxError):
        return f"{name}, line {error.lineno},"
    if frames:
        return f"{frames[-1].filename}, line {frames[-1].lineno},"
    named = [key for key in (getattr(culprit, "__name__", ""), *own) if key in own]
    likely = [key for key in named if f"{key}()" in str(error) or key == "equation"] or named
    return f"{own[likely[0]].co_filename}, line {own[likely[0]].co_firstlineno}," if likely else name
