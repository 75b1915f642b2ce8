"""The fundamentals of an economy: those that it states, or else its steady state."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from ltf_market.economy import Economy, Past, Poll

_TOLERANCE = 1e-7
_SAME = 0.01  # an outcome that is rounded repeats itself over a short stretch
_STARTED = 6


def fundamental_values(economy: Economy, periods: int, seats: int) -> Iterator[Mapping[str, float]]:
    """By period. An economy with lags makes do with starting values at first, and these are no shift."""
    steady_state = cache(partial(_steady_state, economy, seats))
    for period in range(1, periods + 1):
        yield economy.fundamentals(period) or steady_state(max(period, min(_STARTED, periods)))


def _steady_state(economy: Economy, seats: int, period: int) -> dict[str, float]:
    """The values that repeat themselves in `period` if every seat forecasts them and they always held."""
    from scipy.optimize import root

    outline = economy.outline_with(seats)
    shocks = dict.fromkeys(outline.forecast_series, 0.0)

    def gaps(guess: Sequence[float]) -> list[float]:
        values = dict(zip(outline.series, map(float, guess), strict=True))
        polls = {each.name: Poll.unanimous(values[each.series], seats) for each in outline.variables}
        past = Past(period, {name: (value,) * (period - 1) for name, value in values.items()})
        outcome = economy.outcome(polls, past, shocks)
        return [outcome[name] - values[name] for name in outline.series]

    def solved_from(share: float) -> dict[str, float] | None:
        """Starting this far along the range of first guesses."""
        ranges = {each.series: each.guessing_range for each in outline.variables}
        starts = {name: low + share * (high - low) for name, (low, high) in ranges.items()}
        found = root(gaps, [starts.get(name, 0.0) for name in outline.series], tol=1e-12).x.tolist()
        if all(abs(gap) <= _TOLERANCE * (1 + abs(x)) for gap, x in zip(gaps(found), found, strict=True)):
            return {
                name: round(found[outline.series.index(name)], 6) + 0.0 for name in outline.forecast_series
            }
        return None

    tried = [solved_from(0.5)]
    for share in (0.0, 0.1, 0.9):
        with suppress(ArithmeticError, ValueError):  # the search can stray where the economy is not defined
            tried.append(solved_from(share))
    if not (states := list(filter(None, tried))):
        raise ValueError("outcome() has no steady state that can be found; add fundamentals()")
    for variable in outline.variables:
        # One at the edge of the range comes from a floor or a ceiling.
        inside = [each for state in states if variable.low < (each := state[variable.series]) < variable.high]
        if inside and max(inside) - min(inside) > _SAME * (1 + abs(inside[0])):
            raise ValueError(
                f"outcome() has several steady states, with {variable.series} at {min(inside):g} and at "
                f"{max(inside):g}; say which is meant in fundamentals()"
            )
    return states[0]
