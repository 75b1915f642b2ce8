"""The factors of a study: the settings in which the treatments of one kind of market differ."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import pandas as pd

from ltf_analysis.reading.factors import format_setting

NOT_SET = "not set"


def factors_of(settings: pd.DataFrame, treatments: Sequence[str]) -> pd.DataFrame:
    """By treatment, its level of each factor, as text. The first category is the baseline.

    Settings that only vary together are one factor. Where none varies, the treatment itself is the factor.
    """
    settings = settings[settings.index.isin(treatments)]
    together: dict[bytes, dict[str, Any]] = {}
    for name, column in settings.items():
        if len((levels := _levels(column)).categories) > 1:
            together.setdefault(pd.factorize(levels)[0].tobytes(), {})[str(name)] = levels
    factors = {" and ".join(same): _joined(list(same.values())) for same in together.values()}
    if not factors and len(settings) > 1:
        factors = {"treatment": pd.Categorical(settings.index, categories=settings.index)}
    return pd.DataFrame(factors, index=settings.index)


def _levels(column: pd.Series) -> Any:
    """Numbers from the lowest; "none", then other words as they first occur; last, no value at all."""
    values = column.dropna().unique().tolist()
    ordered = sorted(value for value in values if isinstance(value, Real))
    words = [value for value in values if not isinstance(value, Real)]
    ordered += sorted(words, key=lambda word: _text(word) != "none")
    texts = column.astype(object).map(_text)
    order = [*map(_text, ordered), *([NOT_SET] if column.isna().any() else [])]
    return pd.Categorical(texts, categories=list(dict.fromkeys(order)))


def _text(value: Any) -> str:
    return NOT_SET if pd.isna(value) else format_setting(value) or "none"


def _joined(columns: list[Any]) -> Any:
    texts = [
        NOT_SET if set(parts) == {NOT_SET} else " and ".join(parts) for parts in zip(*columns, strict=True)
    ]
    order = sorted(set(zip(columns[0].codes, texts, strict=True)))
    return pd.Categorical(texts, categories=list(dict.fromkeys(text for _, text in order)))
