"""What all tables of a study file have in common."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from ltf_market.limits import MAX_PRICE

Price = Annotated[float, Field(gt=0, le=MAX_PRICE)]


class Settings(BaseModel):
    """Frozen and strict: no unknown key, no text for a number, no NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Without what was cached, such as a key, which pydantic would carry over to the changed copy."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy


VALUE = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
"""For the small values that a user's economy builds in Python."""
