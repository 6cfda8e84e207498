"""FewRel's and MNRE's records, which count in tokens, as rows that count in characters."""

import ast
from collections.abc import Iterable, Iterator
from typing import Any

from mfshve.data.readers.row import Problem, Row
from mfshve.data.readers.sources import Line

_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError)


def is_fewrel(document: dict[str, Any]) -> bool:
    firsts = (records[0] for records in document.values() if isinstance(records, list) and records)
    return any(isinstance(record, dict) and {"tokens", "h"} <= record.keys() for record in firsts)


def fewrel_rows(document: dict[str, Any], file: str) -> Iterator[Row]:
    for relation, records in document.items():
        for number, record in enumerate(records if isinstance(records, list) else [records], 1):
            values, problem = {}, None
            try:
                # An entity's name may differ from its tokens; its first span is the mention.
                (_, head_id, (head, *_)), (_, tail_id, (tail, *_)) = record["h"], record["t"]
                values = _values(record["tokens"], (head[0], head[-1] + 1), (tail[0], tail[-1] + 1))
                values |= {"relation": relation, "head_id": head_id, "tail_id": tail_id}
            except _MISSHAPEN as error:
                problem = Problem("malformed", f"not a FewRel record of tokens, h and t: {error}.")
            yield Row(values, file, number, problem, f"{relation} row", published=True)


def mnre_rows(lines: Iterable[Line], file: str) -> Iterator[Row]:
    for number, line, problem in lines:
        if problem:
            yield Row({}, file, number, problem)
        elif line.strip():
            values = {}
            try:
                record = ast.literal_eval(line.strip())
                values = _values(record["token"], record["h"]["pos"], record["t"]["pos"])
                values |= {"relation": record.get("relation"), "image": record.get("img_id")}
            except (*_MISSHAPEN, SyntaxError, RecursionError, MemoryError) as error:
                problem = Problem("malformed", f"not an MNRE record of token, h and t: {error}.")
            yield Row(values, file, number, problem, published=True)


def _values(tokens: list[str], head: tuple[int, int], tail: tuple[int, int]) -> dict[str, Any]:
    values: dict[str, Any] = {"text": " ".join(tokens)}
    for role, (first, end) in ("head", head), ("tail", tail):
        if not 0 <= first < end <= len(tokens):
            raise ValueError(f"the {role} lies outside the {len(tokens)} tokens")
        values[role] = " ".join(tokens[first:end])
        values[f"{role}_start"] = sum(map(len, tokens[:first])) + first
    return values
