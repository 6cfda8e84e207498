"""Inputs of any size for `benchmarks.everything`, made from a labelled file and some photos."""

import json
from itertools import cycle, islice
from pathlib import Path

from benchmarks import fewrel
from benchmarks.vision import LARGE_PIXELS, crops, jpegs_in


class Workloads:
    def __init__(self, data: str, photos: Path, folder: Path) -> None:
        corpus = fewrel.corpus(data)
        # In turn from each relation, so that any number of rows is balanced.
        turns = zip(*corpus.rows.values(), strict=False)
        self._instances = [corpus.instances[row] for turn in turns for row in turn]
        self._photos, self.folder = jpegs_in(photos), folder

    def rows(self, count: int, length: str = "sentences", relations: int = 0) -> list[dict]:
        """`length` is "posts" (a few words), "sentences" (as given) or "long" (200 words)."""
        rows = []
        for number, row in enumerate(islice(cycle(self._instances), count)):
            head, tail = row.head_text, row.tail_text
            if length == "posts":
                text, starts = f"{head} and {tail} {number}", (0, len(head) + 5)
            else:
                more = islice(cycle(row.text.split()), 175 if length == "long" else 0)
                text, starts = " ".join([row.text, *more]), (row.head.start, row.tail.start)
            relation = f"relation {number % relations}" if relations else row.relation
            fields = {"text": text, "head": head, "tail": tail, "relation": relation}
            rows.append(fields | {"head_start": starts[0], "tail_start": starts[1]})
        return rows

    def file(self, count: int, length: str = "sentences", relations: int = 0) -> Path:
        return self._written(f"{length}-{count}-{relations}", self.rows(count, length, relations))

    def with_photos(self, count: int, camera: bool) -> Path:
        name = f"{'camera' if camera else 'thumbnails'}-{count}"
        pixels = LARGE_PIXELS if camera else 160 * 120
        photos = crops(self._photos, count, pixels, self.folder / name)
        rows = self.rows(max(count, 64))
        return self._written(name, [r | {"image": str(p)} for r, p in zip(rows, cycle(photos))])

    def _written(self, name: str, rows: list[dict]) -> Path:
        path = self.folder / f"{name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path
