"""The base of every section of the config."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable, validated settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        """These settings, with `defaults` for the keys that were not given."""
        return type(self)(**{**defaults, **self.model_dump(exclude_unset=True)})
