"""Short, stable hashes that decide whether work can be reused."""

import hashlib

from pydantic_core import to_json


def fingerprint(*parts: object) -> str:
    """Sixteen hex digits that change with any of `parts` (JSON values, settings, dataclasses)."""
    return hashlib.sha256(to_json(parts)).hexdigest()[:16]
