"""FewRel, MNRE and users' own files, as rows and as instances."""

from mfshve.data.readers.columns import fields_of
from mfshve.data.readers.formats import read_rows
from mfshve.data.readers.instances import read_instances, to_instance
from mfshve.data.readers.relations import read_relations, relation_text
from mfshve.data.readers.row import MAX_ROW_CHARACTERS, MAX_TEXT_CHARACTERS, BadRow, Row, Status
from mfshve.data.readers.sources import data_files

__all__ = [
    "MAX_ROW_CHARACTERS",
    "MAX_TEXT_CHARACTERS",
    "BadRow",
    "Row",
    "Status",
    "data_files",
    "fields_of",
    "read_instances",
    "read_relations",
    "read_rows",
    "relation_text",
    "to_instance",
]
