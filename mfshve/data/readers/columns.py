"""Which of a user's columns holds which field."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from mfshve.data.readers.row import Row
from mfshve.errors import UserError, suggestion

FIELDS = (
    *("text", "head", "tail", "relation", "image", "id"),
    *("head_start", "tail_start", "head_id", "tail_id", "objects", "caption"),
)


def plain(name: object) -> str:
    """A name without the case, spacing and punctuation that people vary."""
    return "".join(filter(str.isalnum, str(name).casefold()))


def column_names(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The column to look for, for every field."""
    for field in columns or ():
        if field not in FIELDS:
            raise UserError(f"data.columns has no field '{field}'. {suggestion(field, FIELDS)}")
    return {field: field for field in FIELDS} | dict(columns or {})


def fields_of(
    row: Row | Mapping[str, Any], *, columns: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """A row's values as they stand, under the names of the fields that they fill."""
    if isinstance(row, Row) and row.published:
        return dict(row.values)
    values = row.values if isinstance(row, Row) else row
    found = _match(tuple(values.keys()), tuple(columns.items()) if columns else ())
    return {field: values[name] for field, name in found.items()}


@lru_cache(maxsize=256)
def _match(names: tuple[str, ...], columns: tuple[tuple[str, str], ...]) -> dict[str, str]:
    wanted = column_names(dict(columns))
    by_spelling = {plain(name): name for name in reversed(names)} | {name: name for name in names}
    by_spelling.pop("", None)
    found: dict[str, str] = {}
    # A field's own name comes second, so that one mapping serves files of either kind.
    for field, spelling in [*columns, *((field, field) for field in wanted)]:
        name = by_spelling.get(spelling, by_spelling.get(plain(spelling)))
        if name is not None and (name not in found.values() or (field, spelling) in columns):
            found.setdefault(field, name)
    return found
