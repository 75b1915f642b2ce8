"""The built-in economies: one file per market kind, each with one subclass of `Economy`."""

import importlib
import json
import pkgutil
from functools import cache
from typing import Any

from ltf_market.economy import Economy, Outline
from ltf_market.errors import StudyError
from ltf_market.own_economy import OwnEconomy


@cache
def kinds() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(__path__)))


@cache
def economy_class(kind: str) -> type[Economy]:
    if kind not in kinds():
        raise StudyError(f"There is no market kind {kind!r}. Choose from: {', '.join(kinds())}.")
    module = importlib.import_module(f"{__name__}.{kind}")
    defined = (item for item in vars(module).values() if isinstance(item, type) and issubclass(item, Economy))
    return next(economy for economy in defined if economy.__module__ == module.__name__)


def stored_economy(kind: str, stored: dict[str, Any]) -> Economy:
    """From a manifest or a live database. It runs no stored code."""
    if "stored_outline" in stored:
        return OwnEconomy.model_validate(stored)
    if kind in kinds():
        return economy_class(kind).model_validate(stored)
    # Format 1 kept only the settings of a law that was added to a checkout, and all its laws had one price.
    shared = {key: stored[key] for key in ("max_first_forecast", "max_forecast") if key in stored}
    outline = economy_class("positive").model_validate(shared).outline
    return OwnEconomy(name=kind, all_settings=stored, changed_settings=stored, stored_outline=outline)


def law_column(economy: Economy) -> str:
    """What rebuilds an economy from decisions.csv, where its kind and its shocks already stand."""
    settings = {
        key: value for key, value in economy.settings().items() if key not in ("shocks", "shock_series")
    }
    if isinstance(economy, OwnEconomy):
        settings["outline"] = economy.outline.model_dump(mode="json", include={"variables", "series"})
    return json.dumps(settings, separators=(",", ":")) if settings else ""


def economy_from_columns(market_kind: str, law: str) -> Economy:
    """A user's economy comes back as an `OwnEconomy` with its outline, but with no code to run."""
    try:
        settings = dict(json.loads(law or "{}"))
        if "outline" in settings:
            outline = Outline.model_validate(settings.pop("outline"))
            return OwnEconomy(name=market_kind, changed_settings=settings, stored_outline=outline)
        return stored_economy(market_kind, settings)
    except ValueError, TypeError:
        raise StudyError(
            f"The law column ({law[:80]!r}) does not describe a {market_kind} market. "
            "Use the file as it was exported."
        ) from None
