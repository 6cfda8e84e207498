"""Batches in which no picture is padded to fit another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch

T = TypeVar("T")


def map_by_shape(
    function: Callable[[torch.Tensor], Iterable[T]], inputs: Sequence[torch.Tensor], size: int
) -> list[T]:
    """Apply `function` to stacks of up to `size` inputs of one shape. Results keep their order."""
    groups = defaultdict(list)
    for index, tensor in enumerate(inputs):
        groups[tensor.shape].append(index)
    results: dict[int, T] = {}
    for group in groups.values():
        for start in range(0, len(group), size):
            batch = group[start : start + size]
            outputs = function(torch.stack([inputs[index] for index in batch]))
            results.update(zip(batch, outputs, strict=True))
    return [results[index] for index in range(len(inputs))]
