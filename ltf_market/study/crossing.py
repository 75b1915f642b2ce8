"""Treatments from lists: every list in a study is a factor, and factors are crossed."""

import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ltf_market.errors import StudyError
from ltf_market.limits import MAX_TREATMENTS

Table = dict[str, Any]


class Level(NamedTuple):
    """The value that one factor takes in one treatment."""

    table: int
    key: str
    value: Any
    position: int


def cross(tables: list[Table]) -> Iterator[tuple[list[Table], tuple[Level, ...]]]:
    """Each combination: the tables with one value in place of every list, and the values chosen."""
    factors = [
        [Level(index, key, value, position) for position, value in enumerate(_levels(key, values), 1)]
        for index, table in enumerate(tables)
        for key, values in table.items()
        if isinstance(values, list | tuple)
    ]
    refuse_too_many(math.prod(map(len, factors)))
    for levels in itertools.product(*factors):
        chosen = [dict(table) for table in tables]
        for level in levels:
            chosen[level.table][level.key] = level.value
        yield chosen, levels


def refuse_too_many(treatments: int) -> None:
    if treatments > MAX_TREATMENTS:
        raise StudyError(f"The lists cross to more than {MAX_TREATMENTS:,} treatments. Split the study.")


def _levels(key: str, values: list[Any] | tuple[Any, ...]) -> list[Any] | tuple[Any, ...]:
    if not values:
        raise StudyError(f"{key} = [] leaves no treatment. Give at least one value.")
    return values
