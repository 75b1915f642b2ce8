"""What each output file and each of its columns holds."""

import pandas as pd

from ltf_analysis.inference.incidents import INCIDENTS
from ltf_analysis.inference.quality import QUALITY
from ltf_analysis.reading.data import Data
from ltf_analysis.tables import TABLES, CsvFile
from ltf_analysis.writing import contents
from ltf_market.record.decisions import CODEBOOK as RECORDED

CODEBOOK, STATA = "codebook.csv", "decisions.dta"

CSV_TABLES = TABLES | {
    "quality": CsvFile("Counts of missing forecasts, handovers and seats left out, by group", QUALITY),
    "incidents": CsvFile(
        "Market, period and seat of each missing forecast and handover, if any", INCIDENTS, True
    ),
}
"""Each is an attribute of `Results` and a CSV file of the same name."""

FILES = {
    **{f"{name}.csv": table.description for name, table in CSV_TABLES.items()},
    CODEBOOK: "Description of every column of the tables and of decisions.dta",
    STATA: "The analysed forecasts as a labelled Stata file",
    **contents.FILES,
}
"""Keys are glob patterns within the output folder."""

DECISIONS = RECORDED | {
    "market": "The market",
    "market_kind": "The kind of market, or unknown",
    "status": "ok, timeout, skipped, invalid, missing (for no stated reason) or unlisted",
    "seat_kind": "human, llm, rule or unknown",
    "min_forecast": "Lowest forecast that was allowed; empty if not known",
    "max_forecast": "Highest forecast that was allowed in this period; empty if not known",
    "market_name": INCIDENTS["market_name"],
}


def described(columns: list[str], book: dict[str, str], data: Data) -> dict[str, str]:
    """The descriptions of a table's columns, then of those that `Data.with_settings` adds to it."""
    settings = data.setting_columns(columns)
    return {name: book[name] for name in columns} | {
        column: f"The treatment's setting {name}; empty where it does not apply"
        for column, name in settings.items()
    }


def codebook_table(files: dict[str, dict[str, str]]) -> pd.DataFrame:
    rows = [(file, *entry) for file, book in files.items() for entry in book.items()]
    return pd.DataFrame(rows, columns=["file", "column", "description"])
