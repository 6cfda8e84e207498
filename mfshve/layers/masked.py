"""Reductions that leave out masked entries, and give zero where nothing is left."""

import torch
from torch import Tensor


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """(..., M, D) and (..., M) to (..., D)."""
    weights = mask.to(values.dtype)
    weights = weights / weights.sum(-1, keepdim=True).clamp(min=1)
    return (weights.unsqueeze(-2) @ values).squeeze(-2)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last dimension."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask


def masked_max(scores: Tensor, mask: Tensor, dim: int = -1) -> Tensor:
    """`mask` broadcasts against `scores`."""
    largest = scores.masked_fill(~mask, torch.finfo(scores.dtype).min).amax(dim)
    return largest * mask.any(dim)
