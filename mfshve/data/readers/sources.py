"""From a source to open files and their lines."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

import pyarrow as pa

from mfshve import fetch, files
from mfshve.data.readers.row import MAX_ROW_CHARACTERS
from mfshve.errors import UserError

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def suffix(file: str) -> str:
    return PurePosixPath(files.split(file)[1].lower().removesuffix(".gz")).suffix


def data_files(source: str) -> list[str]:
    """The files that a path, folder, glob, URI or URL names, in the order they are read."""
    if files.is_url(source):
        return [source]
    if not files.is_folder(source):
        if found := [file for file in files.matching(source) if not files.is_folder(file)]:
            return found
        raise UserError(f"No file matches {files.absolute(source)}.")
    # Spark's markers start with "_", and Excel's lock files with "~$".
    names = [name for name in files.names_in(source) if not name.startswith(("_", "~$"))]
    paths = [files.join(files.absolute(source), name) for name in names]
    if found := [path for path in paths if suffix(path) in SUFFIXES]:
        return found
    raise UserError(f"The folder {source} holds no data file ({', '.join(SUFFIXES)}).")


@contextmanager
def opened(file: str) -> Iterator[IO[bytes]]:
    """A seekable stream of the file's bytes, unpacked if its name ends in `.gz`."""
    with io.BytesIO(fetch.download(file)) if files.is_url(file) else files.reading(file) as raw:
        packed = files.split(file)[1].lower().endswith(".gz")
        # Large reads, since each is a request when the file is in a bucket.
        stream: Any = gzip.GzipFile(fileobj=raw) if packed else io.BufferedReader(raw, 1 << 22)
        try:
            yield stream
        except (OSError, EOFError, UnicodeError, zlib.error, pa.ArrowException) as error:
            raise UserError(f"Cannot read {file}: {error}") from error


def peek(stream: IO[bytes], size: int) -> bytes:
    start = stream.read(size)
    stream.seek(0)
    return start


def numbered_lines(stream: IO[bytes], encoding: str) -> Iterator[tuple[int, str]]:
    """Lines with their endings. An oversized one is cut off just past the limit."""
    text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 3), ""), 1):
        rest = line
        while rest and rest[-1] not in "\r\n":
            rest = text.readline(MAX_ROW_CHARACTERS)
        yield number, line.removeprefix("\ufeff")  # on any line, as files get concatenated


def is_oversized(line: str) -> bool:
    return len(line) > MAX_ROW_CHARACTERS and len(line.rstrip("\r\n")) > MAX_ROW_CHARACTERS
