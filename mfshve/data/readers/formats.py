"""Which reader a file needs."""

import json
import re
from collections.abc import Iterator, Mapping

from mfshve.data.readers.columns import column_names
from mfshve.data.readers.json_rows import json_document_rows, json_line_rows, parse_json
from mfshve.data.readers.published import mnre_rows
from mfshve.data.readers.row import Row
from mfshve.data.readers.sources import data_files, numbered_lines, opened, peek, suffix


def read_rows(source: str, *, columns: Mapping[str, str] | None = None) -> Iterator[Row]:
    column_names(columns)
    for file in data_files(source):
        with opened(file) as stream:
            start = peek(stream, 1 << 16)
            encoding = json.detect_encoding(start)
            if start.startswith(b"{'"):
                yield from mnre_rows(numbered_lines(stream, encoding), file)
            elif suffix(file) == ".json" and not re.search(rb"\}\s*\n\s*\{", start):
                yield from json_document_rows(parse_json(stream.read(), file), file)
            else:
                yield from json_line_rows(numbered_lines(stream, encoding), file)
