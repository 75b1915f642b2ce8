"""Detection of markets that several runs of one study reproduced row for row."""

import numpy as np
import pandas as pd

from ltf_analysis.reading.cells import Array, codes_of, counted

_COMPARED_COLUMNS = ["period", "variable", "seat", "forecast", "price", "reasoning"]


def find_duplicates(table: pd.DataFrame, markets: pd.DataFrame) -> dict[int, int]:
    """Map the index of each duplicate in `markets` to the index of the market that is retained for it.

    A duplicate has the treatment key and replication of a market of another session, and its rows equal that
    market's rows up to its own last period. Markets with people are always distinct observations. `table` is
    sorted by market, and its market codes are the index of `markets`.
    """
    own = markets[markets["is_record"] & (markets["treatment_key"] != "")]
    if own["session"].nunique() < 2:
        return {}
    codes = codes_of(table["market"])
    own = own.drop(np.unique(codes[table["seat_kind"] == "human"]), errors="ignore")
    # Among equally long markets, those of the most complete session are retained.
    own = own.assign(session_periods=own.groupby("session")["last_period"].transform("sum"))
    own = own[own.duplicated(["treatment_key", "replication"], keep=False)]
    if own.empty:
        return {}
    own = own.sort_values(["last_period", "session_periods", "source"], ascending=[False, False, True])
    hashes = pd.util.hash_pandas_object(table[_COMPARED_COLUMNS], index=False).to_numpy()
    periods = table["period"].to_numpy()
    starts = np.searchsorted(codes, np.arange(markets.index.max() + 2))

    def get_row_hashes(index: int, last_period: int) -> Array:
        rows = slice(starts[index], starts[index + 1])
        return hashes[rows][periods[rows] <= last_period]

    duplicates = {}
    retained: dict[tuple[str, str], list[tuple[int, str]]] = {}
    columns = own[["treatment_key", "replication", "session", "last_period"]]
    for index, key, replication, session, last_period in columns.itertuples(name=None):
        row_hashes, candidates = (
            get_row_hashes(index, last_period),
            retained.setdefault((key, replication), []),
        )
        for other, other_session in candidates:
            if other_session != session and np.array_equal(row_hashes, get_row_hashes(other, last_period)):
                duplicates[index] = other
                break
        else:
            candidates.append((index, session))
    return duplicates


def format_duplicate_notice(duplicates: dict[int, int], markets: pd.DataFrame) -> str:
    duplicate, original = min(duplicates.items())
    sessions, originals = (
        ", ".join(markets["session"].loc[list(indices)].unique())
        for indices in (duplicates, duplicates.values())
    )
    return (
        f"Identical markets count once: left out {counted(len(duplicates), 'market')} of run {sessions} "
        f"whose rows are also in run {originals}, such as {markets['market_name'][duplicate]}, a copy of "
        f"{markets['market_name'][original]}. For new markets, change seed or first_replication."
    )
