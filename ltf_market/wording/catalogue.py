"""The catalogue: every text that a person or a model sees, by name.

The entry `empty` in en/forecast.toml is called "forecast.empty". A word in braces is a placeholder.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

ENGLISH = "en"
PLACEHOLDER = re.compile(r"\{\{([a-z][\w.]*)\}\}|\{([a-z][\w.]*)\}", re.ASCII)
"""{name}, or {{name}} for that word in braces. Other braces, such as those of JSON, are ordinary text."""

_HOME = Path(__file__).parent


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in _HOME.glob("*/forecast.toml")))


def files_of(language: str) -> list[Path]:
    return sorted((_HOME / language).glob("*.toml")) if language in languages() else []


@cache
def built_in(language: str) -> dict[str, str]:
    """Empty for a language that is not built in."""
    files = files_of(language)
    return dict(flattened({path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in files}))


def flattened(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tables.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def placeholders(text: str) -> set[str]:
    return {name for _, name in PLACEHOLDER.findall(text) if name}


@dataclass(frozen=True)
class Catalogue:
    """Call it with an entry's name and its placeholders: `text("forecast.too_fine", decimals=2)`.

    It returns plain text, which a page must escape.
    """

    language: str = ENGLISH
    overrides: Mapping[str, str] = field(default_factory=dict)
    common: Mapping[str, object] = field(default_factory=dict)  # placeholders that any entry may use

    def __call__(self, entry: str, /, **values: object) -> str:
        return self.fill(self.entry(entry), **values)

    def entry(self, name: str) -> str:
        """With its placeholders unfilled."""
        if name in self.overrides:
            return self.overrides[name]
        own = built_in(self.language)
        return own[name] if name in own else built_in(ENGLISH)[name]

    def entries(self, prefix: str = "") -> dict[str, str]:
        names = built_in(ENGLISH) | dict(self.overrides)
        return {name: self.entry(name) for name in names if name.startswith(prefix)}

    def untranslated(self) -> list[str]:
        """The entries that fall back to English."""
        translated = built_in(self.language).keys() | self.overrides.keys()
        return [name for name in built_in(ENGLISH) if name not in translated]

    def fill(self, text: str, /, **values: object) -> str:
        """Any text with its placeholders filled in. One that names an entry brings in that entry."""

        def value_of(found: re.Match[str]) -> str:
            literal, name = found.groups()
            value = values.get(name, self.common.get(name))
            if value is not None:
                return self.number(value) if isinstance(value, float) else str(value)
            return self(name, **values) if name in built_in(ENGLISH) else f"{{{literal or name}}}"

        return PLACEHOLDER.sub(value_of, text)

    def name_of(self, name: str) -> str:
        """What a series or a variable is called, in the middle of a sentence."""
        entry = f"names.{name}"
        return (
            self(entry) if entry in self.overrides or entry in built_in(ENGLISH) else name.replace("_", " ")
        )

    def number(self, value: float | Decimal, decimals: int | None = None) -> str:
        """Without `decimals`, with as many as it needs. Digits are grouped from 10,000 on."""
        digits = f"{value:,.{6 if decimals is None else decimals}f}"
        digits = digits.rstrip("0").rstrip(".") if decimals is None else digits
        digits = digits.removeprefix("-") if not digits.strip("-0.") else digits
        thousands = self.entry("number.thousands") if abs(float(value)) >= 10_000 else ""
        return digits.translate({ord(","): thousands, ord("."): self.entry("number.decimal")})

    def bound(self, value: float, decimals: int = 2) -> str:
        """An end of a range: whole, or with all the decimals that a forecast may have."""
        return self.number(value, 0 if round(value, decimals) % 1 == 0 else decimals)

    def money(self, amount: float | Decimal, currency: str) -> str:
        """To the cent, unless an exact amount is finer."""
        finer = isinstance(amount, Decimal) and amount != round(amount, 2)
        return self("number.money", amount=self.number(amount, None if finer else 2), currency=currency)

    def listed(self, items: list[str]) -> str:
        *first, last = items
        return self("number.list", first=", ".join(first), last=last) if first else last

    def for_models(self) -> Catalogue:
        """A model replies in JSON, so it reads numbers as JSON writes them, in any language."""
        return replace(self, overrides={**self.overrides, "number.decimal": ".", "number.thousands": ""})
