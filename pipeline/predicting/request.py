"""What `mfshve predict` was asked to do."""

from typing import NamedTuple


class Request(NamedTuple):
    model: str
    input: str
    out: str
    examples: str | None = None
    descriptions: str | None = None
    limit: int | None = None
    ner: str | None = None
    allow_none: bool = True
    trust_code: bool = False
