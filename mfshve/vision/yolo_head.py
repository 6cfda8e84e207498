"""A YOLO network in two parts, so that boxes are regressed only where a class scores.

The box branch is a fifth of YOLO11n's arithmetic, and `predict` discards all but a few dozen of
its thousands of boxes. Running it on the patches around those gives the same boxes.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Candidates = tuple[Tensor, Tensor, Tensor]
"""Corners in pixels (N, 4), scores (N,) and labels (N,), before non-maximum suppression."""


def split(network: Any) -> tuple["Trunk", "Boxes"]:
    """Fuse an ultralytics detection or segmentation model, and take it apart."""
    head = network.model[-1]
    if type(head).__name__ not in ("Detect", "v10Detect", "Segment", "Segment26"):
        raise ValueError(f"its head is a {type(head).__name__}, not YOLO's Detect or Segment")
    # predict reads the one-to-many branch, also of a network that has a one-to-one branch.
    head.end2end = False
    network.fuse(verbose=False).requires_grad_(False)
    if head.cv2 is None:
        raise ValueError("it was saved after its one-to-many head had been removed")
    return Trunk(network), Boxes(head)


class Trunk(nn.Module):
    """Bytes (B, 3, H, W) to each level's features (B, h, w, C), then its logits (B, h, w, nc)."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.layers, head = network.model[:-1], network.model[-1]
        self.levels, self.classifiers = head.f, head.cv3

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        outputs: list[Tensor] = []
        for layer in self.layers:
            if isinstance(layer.f, int):
                outputs.append(layer(outputs[layer.f] if outputs else x.float() / 255))
            else:
                outputs.append(layer([outputs[source] for source in layer.f]))
        features = [outputs[level] for level in self.levels]
        logits = [classify(f) for classify, f in zip(self.classifiers, features, strict=True)]
        return tuple(grid.permute(0, 2, 3, 1) for grid in features + logits)


class Boxes(nn.Module):
    """The box branch (two 3 x 3 convolutions, then a 1 x 1), in fp32 at any precision."""

    def __init__(self, head: Any) -> None:
        super().__init__()
        self.branches, self.bins, self.strides = head.cv2, head.reg_max, head.stride.tolist()

    def forward(self, maps: Sequence[Tensor], threshold: float) -> list[Candidates]:
        found = []
        levels = zip(self.branches, self.strides, maps, maps[len(self.strides) :], strict=False)
        for branch, stride, features, logits in levels:
            scores = logits.amax(-1).sigmoid()
            where = picture, row, column = (scores > threshold).nonzero(as_tuple=True)
            sides = self._sides(regress(branch, features, picture, row, column))
            centres = torch.stack([column, row], 1) + 0.5
            boxes = torch.cat([centres - sides[:, :2], centres + sides[:, 2:]], 1) * stride
            found.append((picture, boxes, scores[where], logits[where].argmax(-1)))
        picture, boxes, scores, labels = (
            torch.cat(part).cpu() for part in zip(*found, strict=True)
        )
        masks = [picture == index for index in range(len(maps[0]))]
        return [(boxes[mask], scores[mask], labels[mask]) for mask in masks]

    def _sides(self, outputs: Tensor) -> Tensor:
        """(N, 4 * bins) to the distances from a cell's centre to its box's sides, (N, 4)."""
        if self.bins == 1:
            return outputs
        weights = outputs.unflatten(1, (4, self.bins)).softmax(-1)
        return weights @ torch.arange(self.bins, dtype=weights.dtype, device=weights.device)


def regress(branch: Any, features: Tensor, picture: Tensor, row: Tensor, column: Tensor) -> Tensor:
    """What `branch` gives on `features` (B, h, w, C) at N cells, (N, outputs)."""
    first, second, last = branch
    count, height, width, _ = features.shape
    around = torch.arange(3, device=features.device)

    def patches(padded: Tensor, picture: Tensor, row: Tensor, column: Tensor) -> Tensor:
        rows, columns = row[:, None, None] + around[:, None], column[:, None, None] + around
        return padded[picture[:, None, None], rows, columns]

    def apply(block: Any, windows: Tensor) -> Tensor:
        kernel = block.conv.weight.permute(0, 2, 3, 1).flatten(1)
        return block.act(functional.linear(windows.flatten(1), kernel, block.conv.bias))

    # The second convolution reads the first at each cell's neighbours. Cells cluster on objects,
    # so most neighbours are shared: compute each once.
    needed = features.new_zeros(count, height, width)
    needed[picture, row, column] = 1
    at = functional.max_pool2d(needed, 3, 1, 1).nonzero(as_tuple=True)
    hidden = features.new_zeros(count, height + 2, width + 2, first.conv.out_channels)
    padded = functional.pad(features, (0, 0, 1, 1, 1, 1))
    hidden[at[0], at[1] + 1, at[2] + 1] = apply(first, patches(padded, *at))
    hidden = apply(second, patches(hidden, picture, row, column))
    return functional.linear(hidden, last.weight.flatten(1), last.bias)
