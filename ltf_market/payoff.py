"""The points that a forecast earns.

quadratic:   max_points (1 - (error / zero_at)^2), and at least 0   (Heemeijer et al. 2009)
hyperbolic:  max_points / (1 + |error|)                             (Adam 2007)
"""

import math
from typing import Annotated, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from ltf_market.settings import VALUE, Price

Form = Literal["quadratic", "hyperbolic"]
MaxPoints = Annotated[float, Field(ge=10, le=1e9)]  # points are shown as whole numbers

_MOST_ROWS = 71
_HYPERBOLIC_ERRORS = [n / 10 for n in range(30)] + [n / 2 for n in range(6, 20)] + [10, 15, 20, 50]


@dataclass(frozen=True, config=VALUE)
class Payoff:
    form: Form = "quadratic"
    max_points: MaxPoints = 1300.0
    zero_at: Price = 7.0

    def points(self, forecast: float | None, actual: float) -> float:
        """Unrounded. A missing forecast earns nothing."""
        if forecast is None:
            return 0.0
        if self.form == "hyperbolic":
            return self.max_points / (1 + abs(actual - forecast))
        earned = self.max_points - self.max_points / self.zero_at**2 * (actual - forecast) ** 2
        return earned if earned > 0 else 0.0

    def table(self) -> list[tuple[float, float]]:
        """(error, points) from no error on. A quadratic table ends at the first that earns nothing."""
        errors = _HYPERBOLIC_ERRORS if self.form == "hyperbolic" else _round_steps(self.zero_at)
        return [(error, self.points(0.0, error)) for error in errors]


def _round_steps(last: float) -> list[float]:
    """From 0 to `last` or just beyond, in the smallest step of 1, 2 or 5 times a power of ten that fits."""
    power = 10.0 ** math.floor(math.log10(last / _MOST_ROWS))
    step = next(power * times for times in (1, 2, 5, 10, 20) if last / (power * times) < _MOST_ROWS)
    return [round(row * step, 12) for row in range(math.ceil(round(last / step, 9)) + 1)]


def format_points(earned: float) -> str:
    """Points as prompts state them. Screens round them the same way."""
    return f"{earned:.0f}"
