"""Writing what a researcher reads: the LaTeX tables, the figures and report.html."""

from collections.abc import Callable
from pathlib import Path

from ltf_analysis.results import Results
from ltf_analysis.writing.contents import LATEX, REPORT
from ltf_analysis.writing.display import groups, records, tests
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.figures.gallery import first_picture, save_figures
from ltf_analysis.writing.report.page import page
from ltf_analysis.writing.tables.latex import latex_table
from ltf_market.disk import replacing

_TABLES = {
    "results": (
        *(tests.effects, groups.trend_following, groups.by_segment, groups.prices, groups.ranking),
        *(tests.earnings, groups.scorecard, tests.rationality, groups.switching, tests.comparisons),
    ),
    "records": (records.markets, records.segments, records.seats, records.answers),
    "quality": (records.incidents, records.interventions, groups.quality),
}
"""By section of the report."""


def write_report(results: Results, out: Path, announce: Callable[[str], None]) -> None:
    names = Names(results)
    announce("Testing differences")
    tables = {section: [show(results, names) for show in shows] for section, shows in _TABLES.items()}
    (out / "tables").mkdir(exist_ok=True)
    for table in (table for section in tables.values() for table in section):
        if len(table) and table.name in LATEX:
            (out / f"tables/{table.name}.tex").write_text(latex_table(table), encoding="ascii", newline="\n")
    announce("Drawing figures")
    pictures = [first_picture(results, names), *save_figures(results, names, out / "figures")]
    announce("Writing the report")
    with replacing(out / REPORT) as file:
        file.write(page(results, names, tables, pictures))
