"""How to read somebody else's table: the options that `analyze` and `shadow` share."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ltf_analysis.reading.cells import DataError, plain

Pairs = Mapping[str, object] | Sequence[str] | str | None
"""A dict, or texts that read NAME=VALUE as on the command line."""

MissingValues = float | str | Iterable[float | str] | None
"""One code or several, such as -99 or "n/a"."""


class Dating(StrEnum):
    """The values of `--dated-by`."""

    MADE = "made"
    TARGET = "target"
    OBSERVED = "observed"


DATING_CHOICES = (
    "The row of period t holds price t. Which forecast does it hold?\n"
    "  --dated-by made      the one made in period t, before the seat saw price t\n"
    "  --dated-by target    the forecast of price t, however many periods earlier it was made\n"
    "  --dated-by observed  the one made right after the seat saw price t"
)


@dataclass(frozen=True)
class ReadOptions:
    """Build it with `ReadOptions.of`. Column names are held in lower case, with _ for spaces."""

    fundamental: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    constants: Mapping[str, str] = field(default_factory=dict)
    dated_by: Dating | None = None
    wide: bool = False
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)
    missing_values: Sequence[str] = ()
    requires_fundamental: bool = True
    """False for a caller that does not use the fundamental, which is then NaN unless it is stated."""

    @classmethod
    def of(
        cls,
        *,
        fundamental: float | None = None,
        columns: Pairs = None,
        set: Pairs = None,
        dated_by: str | None = None,
        wide: bool = False,
        where: Pairs = None,
        missing_values: MissingValues = None,
    ) -> ReadOptions:
        """The keywords of `ltflab.analyze` and `ltflab.shadow`, named after the commands' options."""
        if fundamental is not None and not math.isfinite(fundamental):
            raise DataError(f"--fundamental must be a finite number, not {fundamental}.")
        if dated_by is not None and dated_by not in Dating:
            raise DataError(
                f"--dated-by must be made, target or observed; got {dated_by!r}. {DATING_CHOICES}"
            )
        sources, constants = _one_each("--column", columns), _one_each("--set", set)
        given = [*sources, *["fundamental"] * (fundamental is not None)]
        if twice := [name for name in constants if name in given]:
            raise DataError(f"--set and another option both give {twice[0]}. Keep one.")
        kept: dict[str, list[str]] = {}
        for name, value in _pairs("--where", where):
            kept.setdefault(name, []).append(value)
        dating = None if dated_by is None else Dating(dated_by)
        return cls(fundamental, sources, constants, dating, wide, kept, _normalize_codes(missing_values))


def _normalize_codes(missing_values: MissingValues) -> tuple[str, ...]:
    if isinstance(missing_values, Iterable) and not isinstance(missing_values, str):
        return tuple(map(str, missing_values))
    return () if missing_values is None else (str(missing_values),)


def _one_each(option: str, given: Pairs) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in _pairs(option, given):
        if values.setdefault(name, value) != value:
            raise DataError(f"{option} gives {name} twice. Keep one.")
    return values


def _pairs(option: str, given: Pairs) -> Iterator[tuple[str, str]]:
    if isinstance(given, Mapping):
        given = [
            f"{name}={value}"
            for name, values in given.items()
            for value in (values if isinstance(values, list | tuple) else [values])
        ]
    for text in [given] if isinstance(given, str) else given or []:
        name, _, value = text.partition("=")
        if not (name.strip() and value.strip()):
            right = "SOURCE, where SOURCE is a column of your table" if option == "--column" else "VALUE"
            raise DataError(f"{option} {text} must read NAME={right}.")
        yield plain(name), value.strip()
