"""Rows of CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import IO

import chardet

from mfshve.data.readers.header import SEARCHED_ROWS, Header, Wanted
from mfshve.data.readers.row import MAX_ROW_CHARACTERS, OVERSIZED, Row
from mfshve.data.readers.sources import Line, numbered_lines, peek

# The tab is first, so that a file with one column needs no quotes around commas.
_DELIMITERS = "\t,;|"
_SAMPLE_BYTES = 1 << 22

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


def delimited_rows(stream: IO[bytes], file: str, wanted: Wanted) -> Iterator[Row]:
    lines = numbered_lines(stream, _encoding(peek(stream, _SAMPLE_BYTES)))
    ahead = deque(islice(lines, SEARCHED_ROWS))
    if not (filled := [line for line in ahead if line.text.strip()]):
        return
    readings = [(line, delimiter) for line in filled for delimiter in _DELIMITERS]
    best = wanted.best([_split(line.text, delimiter) for line, delimiter in readings])
    if best is None:
        raise wanted.absent(file, filled[0].text.strip())
    top, delimiter = readings[best]
    while ahead[0] is not top:
        ahead.popleft()
    records = _Records(ahead, lines, delimiter, spaced=f"{delimiter} " in top.text)
    header = Header(records.take(None)[0], wanted, file)
    while records.remain():
        cells, taken = records.take(header)
        problem = next((line.problem for line in taken if line.problem), None)
        if problem is OVERSIZED:
            yield Row({}, file, taken[0].number, problem)
        elif not header.is_filler(cells):
            problem = problem or (None if header.fits(cells) else header.ragged(cells))
            yield Row(header.values(cells), file, taken[0].number, problem)


def _encoding(sample: bytes) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    name = chardet.detect(sample, encoding_era=era, max_bytes=len(sample) + 1)["encoding"]
    return name if name and name != "ascii" else "utf-8"  # ASCII so far says nothing of the rest


def _split(text: str, delimiter: str, spaced: bool = False) -> list[str]:
    text = text[:MAX_ROW_CHARACTERS].rstrip("\r\n")
    return next(csv.reader([text], delimiter=delimiter, skipinitialspace=spaced))


class _Records:
    """Splits lines into cells, without letting a stray quotation mark swallow later rows."""

    def __init__(
        self, ahead: deque[Line], lines: Iterator[Line], delimiter: str, spaced: bool
    ) -> None:
        self._ahead, self._lines, self._delimiter, self._spaced = ahead, lines, delimiter, spaced

    def remain(self) -> bool:
        if not self._ahead:
            self._ahead.extend(islice(self._lines, 1))
        return bool(self._ahead)

    def take(self, header: Header | None) -> tuple[list[str], list[Line]]:
        """The next record's cells, and the lines that it took."""
        taken: list[Line] = []
        reader = csv.reader(
            self._feed(taken), delimiter=self._delimiter, skipinitialspace=self._spaced, strict=True
        )
        try:
            cells = next(reader)
            if len(taken) == 1 or header is None or header.fits(cells):
                return cells, taken
        except csv.Error:
            pass
        # The quotes do not pair up: they are part of the text, as in a TSV that quotes nothing.
        self._ahead.extendleft(reversed(taken[1:]))
        cells = taken[0].text.rstrip("\r\n").split(self._delimiter)
        if header is None or len(cells) != len(header.names):
            cells = _split(taken[0].text, self._delimiter, self._spaced)
        return cells, taken[:1]

    def _feed(self, taken: list[Line]) -> Iterator[str]:
        size = 0
        while size <= MAX_ROW_CHARACTERS and self.remain():
            taken.append(self._ahead.popleft())
            size += len(taken[-1].text)
            yield taken[-1].text
