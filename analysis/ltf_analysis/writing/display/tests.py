"""Tables with a row for each statistical test."""

from ltf_analysis.inference.pairs import SAME_MARKETS
from ltf_analysis.results import Results
from ltf_analysis.writing.display.measures import heading, with_interval
from ltf_analysis.writing.display.names import Names, kind_name, spaced
from ltf_analysis.writing.tables.numbers import amount, estimate, p_value, whole
from ltf_analysis.writing.tables.table import Column, Table, remarks, words

_RANK = Column("p, rank", "p_rank", p_value)
_EVIDENCE = [
    Column("p", "p", p_value),
    Column("p, perm.", "p_permutation", p_value),
    _RANK,
    Column("p, Holm", "p_holm", p_value),
    remarks("Note", "note"),
]
_MEASURE = words("Measure", "measure", heading)
_DIFFERENCE = Column("A − B [95% interval]", ("measure", "difference", "low", "high"), with_interval)
_MODERATOR = ("moderator", "moderator_level", "moderator_baseline")


def _describe_setting(
    factor: str, level: str, baseline: str, moderator: str, moderator_level: str, moderator_baseline: str
) -> str:
    contrast = f"{factor}: {level} against {baseline}"
    if moderator_baseline:
        return f"{contrast} × {moderator}: {moderator_level} against {moderator_baseline}"
    return f"{contrast}, with {moderator} {moderator_level}" if moderator else contrast


def effects(results: Results, names: Names) -> Table:
    keys = [
        *[words("Markets", "market_kind", kind_name)] * names.several_kinds,
        *names.variable_column(),
        _MEASURE,
        words("Setting", ("factor", "level", "baseline", *_MODERATOR), _describe_setting),
    ]
    effect = Column("Effect [95% interval]", ("measure", "estimate", "low", "high"), with_interval)
    note = (
        "From a regression of market means on all varied settings, within each market kind and with equal "
        "weight for each cell. × marks an interaction. Holm's correction is over all effects, interactions "
        "and comparisons that can reach the first screen. The other p-values are uncorrected: from the "
        "t-test, from permuting markets, and from the Mann-Whitney test."
    )
    columns = [*keys, effect, *_EVIDENCE]
    return Table("effects", "Effects of the varied settings", results.effects, columns, note, len(keys))


def comparisons(results: Results, names: Names) -> Table:
    def side(treatment: str, forecasters: str, markets: int) -> str:
        return f"{names.group({'treatment': treatment, 'forecasters': forecasters})} ({markets})"

    source = tuple(f"{name}_{letter}" for letter in "ab" for name in ("treatment", "forecasters", "markets"))
    pair = words(
        "A against B (markets)", source, lambda *both: f"{side(*both[:3])} against {side(*both[3:])}"
    )
    keys = [pair, *names.variable_column(), _MEASURE]
    note = (
        "Each market counts once: Welch's and the Mann-Whitney test between markets, the paired t-test and "
        "Wilcoxon's within them. A comparison that can reach the first screen shares Holm's correction with "
        "the effects; for any other it is over one kind of comparison and one measure."
    )
    columns = [*keys, _DIFFERENCE, *_EVIDENCE]
    return Table("comparisons", "Tests between groups", results.comparisons, columns, note, len(keys))


def earnings(results: Results, names: Names) -> Table:
    tests = results.comparisons
    rows = tests[tests["comparison"].isin(SAME_MARKETS) & (tests["measure"] == "earnings")]
    keys = [
        names.treatment_column("treatment_a"),
        *names.variable_column(),
        words("A", "forecasters_a"),
        words("B", "forecasters_b"),
    ]
    means = [Column(f"Points of {side.upper()}", f"mean_{side}", amount) for side in "ab"]
    columns = [*keys, Column("Markets", "markets_a", whole), *means, _DIFFERENCE, *_EVIDENCE]
    note = "Points a period of one seat, compared within each market by the paired t-test."
    return Table("earnings", "Who gains from whom", rows, columns, note, len(keys), "comparisons.csv")


def rationality(results: Results, names: Names) -> Table:
    keys = [*names.group_columns(), words("Test", "test", spaced)]
    size = Column("Estimate [95% interval]", ("estimate", "low", "high"), estimate)
    note = (
        "Rational forecasts would give 0 in every row. Bias is the mean of forecast less outcome. The other "
        "rows correlate that error with the seat's last known error, and with the last change in the outcome."
    )
    columns = [*keys, Column("Markets", "markets", whole), size, *(c for c in _EVIDENCE if c is not _RANK)]
    return Table("rationality", "Forecast errors", results.rationality, columns, note, len(keys))
