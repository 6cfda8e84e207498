"""Turn instances and relation texts into word pieces, once."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import tokenizers

from mfshve.data.instance import Instance, RelationText, Span


class Sentence(NamedTuple):
    """Word pieces without special tokens. The spans count pieces."""

    pieces: list[int]
    head: Span
    tail: Span


class RelationPieces(NamedTuple):
    name: list[int]
    description: list[int]


class Tokenizer:
    def __init__(self, serialised: str) -> None:
        """`serialised` is the content of a tokenizer.json."""
        self.serialised = serialised
        self._backend = tokenizers.Tokenizer.from_str(serialised)
        self._backend.no_padding()
        self._backend.no_truncation()
        self._backend.encode_special_tokens = True  # a user's "[MASK]" is only text

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Tokenizer, (self.serialised,)  # the backend's own copy forgets the switch above

    def phrases(self, texts: Sequence[str]) -> list[list[int]]:
        """The pieces of each text as it would stand inside a sentence, after a space."""
        return self._pieces([" " + text.strip() if text.strip() else "" for text in texts])

    def relations(self, texts: Sequence[RelationText]) -> list[RelationPieces]:
        return [RelationPieces(*self.phrases(text)) for text in texts]

    def sentences(self, instances: Sequence[Instance]) -> list[Sentence]:
        """Each text is cut at its mentions' edges first, so that no piece straddles one."""
        cuts = [_cuts(instance) for instance in instances]
        segments = [
            instance.text[start:end]
            for instance, edges in zip(instances, cuts, strict=True)
            for start, end in pairwise([0, *sorted(edges), len(instance.text)])
        ]
        pieces = self._pieces(segments)
        sentences = []
        for row, edges in enumerate(cuts):
            own = pieces[5 * row : 5 * row + 5]
            position = dict(zip(sorted(edges), accumulate(map(len, own)), strict=False))
            head_start, head_end, tail_start, tail_end = (position[edge] for edge in edges)
            joined = [piece for segment in own for piece in segment]
            sentences.append(
                Sentence(joined, Span(head_start, head_end), Span(tail_start, tail_end))
            )
        return sentences

    def spell(self, piece: int) -> str:
        return str(self._backend.decode([piece], skip_special_tokens=False)).strip()

    def _pieces(self, texts: list[str]) -> list[list[int]]:
        encodings = self._backend.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]


def _cuts(instance: Instance) -> tuple[int, int, int, int]:
    """Where head and tail start and end. A space goes with the word after it, as RoBERTa needs."""

    def before_space(start: int) -> int:
        return start - 1 if instance.text[start - 1 : start] == " " else start

    head, tail = instance.head, instance.tail
    return before_space(head.start), head.end, before_space(tail.start), tail.end
