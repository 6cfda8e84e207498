"""Which reader a file needs. Content counts for more than the name, which a URL may lack."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import IO

import pyarrow.parquet as pq

from mfshve.data.readers.columns import FIELDS, check_columns
from mfshve.data.readers.delimited import delimited_rows
from mfshve.data.readers.header import Wanted
from mfshve.data.readers.json_rows import json_document_rows, json_line_rows, parse_json
from mfshve.data.readers.published import mnre_rows
from mfshve.data.readers.row import Row
from mfshve.data.readers.sheets import sheet_rows
from mfshve.data.readers.sources import data_files, numbered_lines, opened, peek, suffix

_SPREADSHEET_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TOKEN_RECORD = re.compile(r"""\{\s*['"](token['"]\s*:\s*\[|[ht]['"]\s*:\s*\{)""")
_JSON_START = re.compile(r'\{\s*"|\[\s*[{\]]')
_NO_COMMA_BETWEEN_LINES = re.compile(r"[}\]][ \t]*[\r\n]\s*\{")


def read_rows(source: str, *, columns: Mapping[str, str] | None = None) -> Iterator[Row]:
    """Stream the rows of a path, folder, glob, URI or URL, in order.

    A row that cannot be read comes with its `problem`. Only a fault of a whole file, such as a
    missing header, raises `UserError`.
    """
    check_columns(columns)
    wanted = Wanted(FIELDS, ("text", "head", "tail"), columns or {})
    for file in data_files(source):
        with opened(file) as stream:
            yield from file_rows(stream, file, wanted)


def file_rows(stream: IO[bytes], file: str, wanted: Wanted) -> Iterator[Row]:
    raw, kind = peek(stream, 1 << 21), suffix(file)
    if kind == ".parquet" or raw.startswith(b"PAR1\x15"):
        return _parquet_rows(stream, file)
    if raw.startswith(_SPREADSHEET_MARKS):
        return sheet_rows(stream, file, wanted)
    encoding = json.detect_encoding(raw)
    start = raw.decode(encoding, "replace").lstrip()
    named_lines = kind in (".jsonl", ".ndjson")
    named_json = named_lines or kind == ".json"
    if not named_json and _TOKEN_RECORD.match(start):
        return mnre_rows(numbered_lines(stream, encoding), file)
    if not (named_json or _JSON_START.match(start)):
        return delimited_rows(stream, file, wanted)
    may_be_document = start.startswith("[" if named_lines else ("[", "{"))
    if may_be_document and not _NO_COMMA_BETWEEN_LINES.search(start):
        return json_document_rows(parse_json(stream.read(), file), file)
    return json_line_rows(numbered_lines(stream, encoding), file)


def _parquet_rows(stream: IO[bytes], file: str) -> Iterator[Row]:
    # Read through a small buffer, or else a whole row group would be in memory at once.
    table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    batches = table.iter_batches(1024, use_threads=False)
    for number, values in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
        yield Row(values, file, number, unit="row")
