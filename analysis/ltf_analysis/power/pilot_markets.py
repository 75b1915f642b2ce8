"""The mean and sd of a measure between a pilot's markets.

First-order rules with a pilot's coefficients reproduce its beta, but not its prices or earnings if the
pilot's seats followed other rules. A measure other than beta is therefore matched to the pilot's markets.csv.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from ltf_analysis.power.population import MIN_DEGREES_OF_FREEDOM, Moments, Pilot, Population
from ltf_analysis.reading.columns import Layout
from ltf_analysis.reading.formats import read_cells
from ltf_analysis.reading.numerals import read_numbers
from ltf_analysis.reading.tidy import UNKNOWN
from ltf_market.study.model import Treatment

_LABELS = ("market_kind", "variable", "treatment")


def read_pilot_markets(pilot: Pilot, measure: str) -> pd.DataFrame:
    """Return the labels, `periods` and `value` of `measure` from the markets.csv beside `pilot`, if any."""
    empty = pd.DataFrame(columns=[*_LABELS, "periods", "value"])
    if isinstance(pilot, pd.DataFrame):
        return empty
    path = (Path(pilot) if Path(pilot).is_dir() else Path(pilot).parent) / "markets.csv"
    if not path.exists():
        return empty
    # Only the current definition of each measure applies, and its table has the column crosses_fundamental.
    layout = Layout({}, known=(*_LABELS, "periods", measure, "crosses_fundamental"), required=())
    cells = read_cells(path, layout)
    text = layout.select(cells)
    if len(text.columns) < len(layout.known):
        return empty
    numbers = read_numbers(cells.source, text, cells.separator, ["periods", measure])
    labels = {name: text[name].astype(str).str.strip().str.lower() for name in _LABELS}
    return pd.DataFrame(labels | {"periods": numbers["periods"], "value": numbers[measure]}).dropna()


def match_pilot_markets(
    get_population: Callable[[Treatment], Population],
    markets: pd.DataFrame,
    measure: str,
    treatment: Treatment,
) -> Population:
    """Return the population of `treatment` with the moments of `measure` in the comparable `markets`."""
    population, kind, moments = get_population(treatment), treatment.economy.kind, {}
    markets = markets[markets["market_kind"].isin([kind.lower(), UNKNOWN])]
    markets = markets[markets["periods"] == treatment.periods]
    for variable in treatment.economy.outline.variables:
        rows = markets[markets["variable"] == variable.name.lower()]
        degrees_of_freedom = len(rows) - rows["treatment"].nunique()
        if degrees_of_freedom >= MIN_DEGREES_OF_FREEDOM:
            residuals = rows["value"] - rows.groupby("treatment")["value"].transform("mean")
            sd = np.sqrt((residuals**2).sum() / degrees_of_freedom)
            moments[variable.name, measure] = Moments(rows["value"].mean(), sd)
    if moments:
        remark = f"The mean and sd of {measure} are those of the pilot's markets."
    else:
        remark = (
            f"The pilot has no current markets.csv with three {kind} markets of {treatment.periods} periods, "
            f"so {measure} follows from the simulated rules, and may be far from the pilot's."
        )
    return population._replace(moments=moments, assumption=f"{population.assumption} {remark}")
