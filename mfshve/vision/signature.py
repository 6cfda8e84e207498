"""Telling whether two files show the same picture.

A signature is a small colour thumbnail and the aspect ratio. Unlike a 64-bit perceptual hash it
keeps enough to tell similar photos apart. `bucket` finds candidates and `same_picture` decides.
"""

import math

import numpy as np
from PIL import Image

SIDE = 16
# Recompressing or resizing moves a cell by a few levels; anything in the scene moves some by more.
MEAN_TOLERANCE, PEAK_TOLERANCE = 1.5, 8
# Pages of text, charts and night skies all have much the same faint thumbnail.
LEAST_CONTRAST = 16


def signature(image: Image.Image) -> bytes:
    """769 bytes that survive recompression and resizing of an RGB picture."""
    aspect = min(max(round(128 + 48 * math.log2(image.width / image.height)), 0), 255)
    return bytes([aspect]) + image.resize((SIDE, SIDE), Image.Resampling.BOX).tobytes()


def bucket(signature: bytes) -> int:
    """A 16-bit number that copies of a picture usually share, to group by before comparing."""
    quarter = SIDE // 4
    brightness = _cells(signature).reshape(4, quarter, 4, quarter, 3).sum(axis=(1, 3, 4))
    return int.from_bytes(np.packbits(brightness > brightness.mean()).tobytes())


def same_picture(first: bytes, second: bytes) -> bool:
    """Whether two signatures come from copies of one picture. In doubt, they do not."""
    cells = _cells(first)
    difference = np.abs(cells - _cells(second))
    return bool(
        abs(first[0] - second[0]) <= 1
        and difference.mean() <= MEAN_TOLERANCE
        and difference.max() <= PEAK_TOLERANCE
        and cells.std(axis=0).max() >= LEAST_CONTRAST
    )


def _cells(signature: bytes) -> np.ndarray:
    return np.frombuffer(signature, np.uint8, offset=1).reshape(-1, 3).astype(np.int32)
