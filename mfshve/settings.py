"""The base of every section of the config."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable, validated settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
