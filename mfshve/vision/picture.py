"""What the models get to know of a picture."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Detection(NamedTuple):
    label: str
    score: float
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as shares of the upright picture's width and height."""


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    id: str
    """The hash of its content."""
    vector: NDArray[np.float32]
    """The backbone's pooled features, (D,)."""
    detections: tuple[Detection, ...] = ()
    regions: NDArray[np.float32] | None = None
    """The backbone's grid of features, (R, D), only where a model asks for it."""
