"""What `analyze` prints."""

from dataclasses import replace

from rich.console import Console
from rich.text import Text

from ltf_analysis.results import Results
from ltf_analysis.writing.display.groups import trend_following
from ltf_analysis.writing.display.names import Names
from ltf_analysis.writing.findings.selection import headline
from ltf_analysis.writing.tables.terminal import print_table, printable


def print_summary(results: Results, console: Console | None = None) -> None:
    """The table of trend following, and the sentences of the report's first screen."""
    console, names = console or Console(), Names(results)
    table = trend_following(results, names)
    columns = [column for column in table.columns if not column.minor]
    print_table(replace(table, title="", columns=columns, note=""), console)
    console.print()
    for sentence in headline(results, names):
        console.print(Text(f"- {printable(sentence)}"), soft_wrap=True)
