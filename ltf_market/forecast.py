"""What counts as a forecast, whoever gives it. Nothing here clips or repairs a number."""

import re

from ltf_market.errors import InadmissibleForecast
from ltf_market.variable import Variable
from ltf_market.wording.catalogue import Catalogue

_TYPED = re.compile(r"[+-]?(?:[0-9]+[.,]?|(?=[.,][0-9]))(?P<decimals>[.,][0-9]+)?")
# East Asian keyboards type full-width signs, and some others a true minus.
_PLAIN = {0xFEE0 + ord(sign): sign for sign in "0123456789+-.,"} | {0x2212: "-", 0x3002: "."}


def admit(value: float, variable: Variable, period: int, text: Catalogue) -> float:
    """The value rounded to the variable's decimals, if that lies in the range allowed in `period`."""
    forecast = round(value, variable.decimals)
    if not variable.low <= forecast <= variable.highest(period):  # NaN fails here too
        raise InadmissibleForecast(text("forecast.out_of_range", range=allowed(variable, period, text)))
    return forecast + 0.0  # a float, and never -0.0


def allowed(variable: Variable, period: int, text: Catalogue) -> str:
    """The range in words, such as "above 0 and at most 100"."""
    low, high = (text.bound(end, variable.decimals) for end in (variable.low, variable.highest(period)))
    positive = variable.low == 10**-variable.decimals
    return text("forecast.positive", high=high) if positive else text("forecast.between", low=low, high=high)


def parse_typed(typed: str, variable: Variable, period: int, text: Catalogue) -> float:
    """Read what a person typed, with a decimal point or comma. 1,000 could be one or a thousand: refused."""
    typed = typed.translate(_PLAIN).strip()
    if not typed:
        raise InadmissibleForecast(text("forecast.empty"))
    number = _TYPED.fullmatch(typed)
    if not number or typed.count(".") + typed.count(",") > 1:
        raise InadmissibleForecast(text("forecast.no_number"))
    thousands = re.fullmatch(rf"[+-]?[1-9][0-9]{{0,2}}{re.escape(text('number.thousands'))}[0-9]{{3}}", typed)
    if len((number["decimals"] or ".")[1:]) > variable.decimals or thousands:
        raise InadmissibleForecast(text("forecast.too_fine", decimals=variable.decimals))
    return admit(float(typed.replace(",", ".")), variable, period, text)
