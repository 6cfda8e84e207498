"""Telling whether two files show the same picture.

A signature is a small colour thumbnail and the aspect ratio. Unlike a 64-bit perceptual hash it
keeps enough to tell similar photos apart.
"""

import math

import numpy as np
from PIL import Image

SIDE = 16
# Recompressing or resizing moves a cell by a few levels; anything in the scene moves some by more.
MEAN_TOLERANCE, PEAK_TOLERANCE = 1.5, 8
# Fog, night skies and dense text all have much the same faint thumbnail.
LEAST_CONTRAST = 16
# Screenshots and charts differ in print too fine for a thumbnail. A plain page gives them away.
MOST_PAGE, GREY_TOLERANCE = 0.25, 24


def signature(image: Image.Image) -> bytes:
    """769 bytes that survive recompression and resizing of an RGB picture."""
    aspect = min(max(round(128 + 48 * math.log2(image.width / image.height)), 0), 255)
    return bytes([aspect]) + image.resize((SIDE, SIDE), Image.Resampling.BOX).tobytes()


def same_picture(first: bytes, second: bytes) -> bool:
    """Whether two signatures come from copies of one picture. In doubt, they do not."""
    cells = _cells(first)
    difference = np.abs(cells - _cells(second))
    return bool(
        abs(first[0] - second[0]) <= 1
        and difference.mean() <= MEAN_TOLERANCE
        and difference.max() <= PEAK_TOLERANCE
        and cells.std(axis=0).max() >= LEAST_CONTRAST
        and _page_share(cells) <= MOST_PAGE
    )


def _page_share(cells: np.ndarray) -> float:
    """The share of cells that have exactly the commonest white, grey or black."""
    greys = cells[np.ptp(cells, axis=1) <= GREY_TOLERANCE].sum(axis=1)
    return float(np.bincount(greys, minlength=1).max() / len(cells))


def _cells(signature: bytes) -> np.ndarray:
    return np.frombuffer(signature, np.uint8, offset=1).reshape(-1, 3).astype(np.int32)
