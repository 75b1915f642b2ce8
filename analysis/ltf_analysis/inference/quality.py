"""What a reader should know before trusting the results: missing data, seats left out, dependent markets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ltf_analysis.estimation import first_order
from ltf_analysis.estimation.panel import Panel, first_rows
from ltf_analysis.estimation.regression import SIGNIFICANCE
from ltf_analysis.inference.groups import GROUP
from ltf_analysis.inference.incidents import MISSING
from ltf_analysis.reading.cells import Array, counted

_PERIODS_TO_RECOGNISE = 5

QUALITY = {
    "treatment": "Label of the treatment",
    "forecasters": "people, one language model, rules, or unlabelled seats",
    "variable": "What is forecast",
    "rows": "Rows of data",
    "timeout": "Forecasts lost to a timeout; incidents.csv lists these and the next three",
    "skipped": "Forecasts skipped by the experimenter",
    "invalid": "Forecasts for which a model gave no admissible reply",
    "missing": "Empty forecasts with no stated cause",
    "vacant": "Rows of a seat that stayed vacant after a dismissal or dropout",
    "at_edge": "Rows left out of the fit for a forecast at the edge of the allowed range",
    "at_shift": "Rows left out of the fit for an unannounced shift of the fundamental",
    "seats": "Occupants of seats",
    "never_settled": "Occupants left out because the learning phase never ends",
    "too_few_periods": "Occupants left out for too few usable periods",
    "still_price": "Occupants left out because the price never moves",
    "collinear": "Occupants left out because several rules fit them equally",
    "coarse": "Occupants left out because the price moves less than their forecasts can",
    "unidentified": "Occupants left out of means for a large standard error",
    "outside_range": "Occupants with an estimate outside [-1, 1]",
    "autocorrelated": "Occupants whose residuals are autocorrelated at the 5% level",
    "handovers": "Occupants who took over a seat; incidents.csv lists them",
}
_NOTES = {
    "never_settled": first_order.NEVER_SETTLED,
    "too_few_periods": first_order.TOO_FEW_ROWS,
    "still_price": first_order.STILL_PRICE,
    "collinear": first_order.COLLINEAR,
    "coarse": first_order.COARSE,
    "unidentified": first_order.UNIDENTIFIED,
    "outside_range": first_order.OUTSIDE,
}


def quality_table(
    panel: Panel, seats: pd.DataFrame, treatments: pd.DataFrame, vacancies: pd.Series
) -> pd.DataFrame:
    is_vacant = panel.table.index.isin(vacancies.index)
    status = panel.table["status"].mask(is_vacant)
    counts = seats[[*GROUP, "at_edge", "at_shift"]].assign(
        rows=np.bincount(panel.occupant),
        **{name: np.bincount(panel.occupant, status == name).astype(int) for name in MISSING},
        vacant=np.bincount(panel.occupant, is_vacant).astype(int),
        seats=1,
        **{name: seats["note"].str.contains(note, regex=False) for name, note in _NOTES.items()},
        autocorrelated=seats["autocorrelation_p"] < SIGNIFICANCE,
        handovers=seats.duplicated(["span", "seat"]),
    )
    return treatments[GROUP].join(counts.groupby(GROUP).sum(), on=GROUP)[list(QUALITY)]


def warnings(panel: Panel, markets: pd.DataFrame) -> Iterator[str]:
    calendar, names = panel.calendar, markets["market_name"]
    starts = first_rows(panel.markets())
    forecasts = np.bincount(calendar.slot, np.nan_to_num(panel.table["forecast"].to_numpy())).round(6)
    if twins := _repeats(calendar.price + forecasts, starts, names):
        yield (
            f"Repeated markets: {twins} the prices and forecasts of another. Tests count each as new "
            "evidence. Run a study again with another seed or first_replication, or give each market once."
        )
    if twins := _repeats(calendar.common(panel.table["shock"]), starts, names):
        yield (
            f"Repeated shock series: {twins} the shocks of another. "
            "Intervals and tests then hold for this series of shocks only."
        )
    longest = markets.groupby("treatment")["periods"].transform("max")
    if len(short := markets[markets["periods"] < longest].drop_duplicates("market")):
        first = short.iloc[0]
        yield (
            f"{counted(len(short), 'market')} shorter than others in the same treatment, such as "
            f"{first['market_name']} with {counted(first['periods'], 'period')}. "
            "Estimates use every period played, and tests only the periods that markets share."
        )


def _repeats(values: Array, starts: Array, names: pd.Series) -> str:
    """Which markets' series stand earlier in the data too, as the start of a sentence; "" if none."""
    seen: dict[bytes, str] = {}
    twins: dict[str, str] = {}
    for name, series in zip(names, np.split(values, starts[1:]), strict=True):
        telling = len(series) >= _PERIODS_TO_RECOGNISE and np.fmax.reduce(series) > np.fmin.reduce(series)
        if telling and (other := seen.setdefault(series.tobytes(), name)) != name:
            twins[name] = other
    if not twins:
        return ""
    (name, other), verb = next(iter(twins.items())), "has" if len(twins) == 1 else "have"
    return f"{counted(len(twins), 'market')} (such as {name}, like {other}) {verb}"
