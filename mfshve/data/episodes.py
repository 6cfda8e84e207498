"""Draw N-way K-shot episodes. Each is a function of the seed and its index alone."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mfshve.data.corpus import Corpus
from mfshve.errors import UserError

_ATTEMPTS = 200


class Episodes(NamedTuple):
    """E episodes. The queries in `queries[e, n]` belong to class n."""

    relations: NDArray[np.int64]  # (E, N) positions in `Corpus.rows`
    support: NDArray[np.int64]  # (E, N, K) rows
    queries: NDArray[np.int64]  # (E, N, Q) rows


class EpisodeSampler:
    """No sentence and no picture occurs in both the support and the queries of an episode."""

    def __init__(self, corpus: Corpus, ways: int, shots: int, queries: int, seed: int) -> None:
        self.ways, self.shots, self.queries, self.seed = ways, shots, queries, seed
        self._names = list(corpus.rows)
        self._rows = list(corpus.rows.values())
        # What a row would give away: its sentence, and its picture or what stands in for it.
        self._marks = [
            (row.text, ("picture", picture.id if picture else row.image or row.caption or index))
            for index, (row, picture) in enumerate(
                zip(corpus.instances, corpus.pictures, strict=True)
            )
        ]
        self._require_enough()

    def draw(self, indices: Iterable[int]) -> Episodes:
        episodes = [self._episode(index) for index in indices]
        return Episodes(*(np.array(part, dtype=np.int64) for part in zip(*episodes, strict=True)))

    def _episode(self, index: int) -> tuple[list[int], list[list[int]], list[list[int]]]:
        rng = random.Random(f"{self.seed}/{index}")
        relations = rng.sample(range(len(self._rows)), self.ways)
        support: list[list[int]] = []
        queries: list[list[int]] = []
        for _ in range(_ATTEMPTS):
            support.clear()
            queries.clear()
            shown: set[object] = set()
            asked: set[object] = set()
            for relation in relations:
                if not (drawn := self._draw_class(self._rows[relation], shown, asked, rng)):
                    break
                support.append(drawn[0])
                queries.append(drawn[1])
                shown.update(mark for row in drawn[0] for mark in self._marks[row])
                asked.update(mark for row in drawn[1] for mark in self._marks[row])
            else:
                return relations, support, queries
        names = ", ".join(self._names[relation] for relation in relations)
        raise UserError(
            f"The relations {names} share too many sentences or pictures for {self._setting}."
        )

    def _draw_class(
        self, rows: list[int], shown: set[object], asked: set[object], rng: random.Random
    ) -> tuple[list[int], list[int]] | None:
        """Support and queries that repeat nothing `asked` or `shown` on the other side."""
        for _ in range(_ATTEMPTS):
            order = _shuffled(rows, rng)
            support = list(islice(self._avoiding(order, asked), self.shots))
            taken = {mark for row in support for mark in self._marks[row]}
            queries = list(islice(self._avoiding(order, shown | taken), self.queries))
            if len(queries) == self.queries:
                return support, queries
        return None

    def _avoiding(self, rows: Iterator[int], marks: set[object]) -> Iterator[int]:
        return (row for row in rows if marks.isdisjoint(self._marks[row]))

    def _require_enough(self) -> None:
        if len(self._rows) < self.ways:
            raise UserError(
                f"{self._setting} needs {self.ways} relations, but there are {len(self._rows)}."
            )
        short = [
            f"{name} ({len(rows)} rows)"
            for name, rows in zip(self._names, self._rows, strict=True)
            if not self._draw_class(rows, set(), set(), random.Random(0))
        ]
        if short:
            raise UserError(
                f"Too few rows for {self._setting}: {', '.join(short[:10])}"
                f"{f' and {len(short) - 10} more' if len(short) > 10 else ''}. Each relation needs "
                f"{self.shots + self.queries}, and its queries may repeat no sentence or picture "
                "of its support. Ask for fewer shots, or leave them out with data.min_rows."
            )

    @property
    def _setting(self) -> str:
        return f"{self.ways}-way {self.shots}-shot"


def _shuffled(rows: list[int], rng: random.Random) -> Iterator[int]:
    """Fisher-Yates, lazily: the cost follows the rows taken, not the rows there are."""
    moved: dict[int, int] = {}
    for position in range(len(rows)):
        other = rng.randrange(position, len(rows))
        yield rows[moved.get(other, other)]
        moved[other] = moved.get(position, position)
