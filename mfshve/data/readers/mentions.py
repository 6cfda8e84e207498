"""Where in a sentence its two entities are."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from mfshve.data.instance import Span
from mfshve.data.readers.row import BadRow

_INVISIBLE = re.compile("[\x00-\x08\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_HALF_EMOJI = re.compile("[\ud800-\udfff]")  # left by cutting a post short; tokenisers refuse it
_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u02bc\u201c\u201d\u2010\u2013\u2014\u0131", "'''\"\"---i", "\u0307\ufe0f"
)
# Scripts without spaces between words, and Korean, which joins particles to names.
_UNSPACED = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH", "HANGUL"),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)


def tidy(text: str) -> str:
    """One form for texts that look the same: composed accents, single spaces, nothing unseen."""
    if not text.isprintable():
        text = _HALF_EMOJI.sub("\ufffd", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def locate(
    text: str, head: str, tail: str, head_start: int | None = None, tail_start: int | None = None
) -> tuple[str, Span, Span]:
    """The tidied text, and the spans in it of two tidied mentions.

    Offsets count in the text as given. Without them, the first two places that do not overlap are
    taken, so "York" is not found inside the head "York Minster" if it also stands alone.
    """
    tidied = tidy(text)
    overlapping = None
    for head_span in _places("head", head, head_start, text, tidied):
        for tail_span in _places("tail", tail, tail_start, text, tidied):
            if head_span.end <= tail_span.start or tail_span.end <= head_span.start:
                return tidied, head_span, tail_span
            if overlapping is None and head_span != tail_span:
                overlapping = tidied, head_span, tail_span
    if overlapping is None:
        raise BadRow("same_entity", f"head and tail are the same mention, {head!r:.80}.")
    return overlapping


def _places(role: str, mention: str, start: int | None, text: str, tidied: str) -> Iterator[Span]:
    spans = _occurrences(mention, tidied)
    if start is None:
        places = (s for s in spans if _is_edge(tidied, s.start) and _is_edge(tidied, s.end))
    else:
        # The offset may also date from before an editor changed the line ends or the accents.
        starts = len(tidy(text[:start] + "x")) - 1 if start < len(text) else None, start
        places = (s for at in starts for s in _occurrences(mention, tidied) if s.start == at)
    if (first := next(places, None)) is None:
        raise _absence(role, mention, start, text, tidied)
    yield first
    if start is None:
        yield from places


def _absence(role: str, mention: str, start: int | None, text: str, tidied: str) -> BadRow:
    named = f"the {role} {mention!r:.80}"
    if next(_occurrences(mention, tidied), None) is None:
        return BadRow("entity_not_found", f"{named} is not in the text {tidied!r:.200}.")
    if start is None:
        advice = f"If that is meant, give its offset as {role}_start."
        return BadRow("entity_not_found", f"{named} is only part of a longer word. {advice}")
    there = f"the text there is {text[start : start + len(mention)]!r:.80}"
    found = f" It starts at {text.find(mention)}." if mention in text else ""
    cause = f"{role}_start is {start}, but {there}, not {named}.{found}"
    return BadRow("bad_offset", f"{cause} Offsets count characters from 0.")


def _occurrences(mention: str, text: str) -> Iterator[Span]:
    """Those spelt exactly so, then those in any letter case or typography."""
    for start in _starts(mention, text):
        yield Span(start, start + len(mention))
    folded, origins = _folded(text)
    if wanted := "".join(map(_fold, mention)):
        for start in _starts(wanted, folded):
            yield Span(origins[start], origins[start + len(wanted) - 1] + 1)


def _starts(part: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start


@lru_cache(maxsize=1)
def _folded(text: str) -> tuple[str, list[int]]:
    """The folded text and where each character came from, as folding changes lengths (ß, ss)."""
    pieces = list(map(_fold, text))
    return "".join(pieces), [index for index, piece in enumerate(pieces) for _ in piece]


@lru_cache(maxsize=1 << 14)
def _fold(character: str) -> str:
    return unicodedata.normalize("NFKC", character).casefold().translate(_TYPOGRAPHY)


def _is_edge(text: str, at: int) -> bool:
    """Whether a word may start or end at this offset."""
    if at in (0, len(text)):
        return True
    before, after = text[at - 1], text[at]
    if not (_is_in_word(before) and _is_in_word(after)):
        return True
    unspaced = any(unicodedata.name(side, "").startswith(_UNSPACED) for side in (before, after))
    return unspaced and unicodedata.category(after) != "Mn"


def _is_in_word(character: str) -> bool:
    # Marks are the vowels of Indic scripts; a footnote's "²" and the emoji selector are no letters.
    category = unicodedata.category(character)
    return (category[0] in "LM" or category == "Nd") and character != "\ufe0f"
