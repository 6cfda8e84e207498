"""Dropout that is cheap on CPUs, where drawing random numbers is most of its cost."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if input.device.type != "cpu" or not self.training or self.p == 0:
            return super().forward(input)
        # One 64-bit draw decides four elements.
        draws = torch.empty((input.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        uniform = draws.view(torch.int16)[: input.numel()].view(input.shape)
        keep = uniform >= round(self.p * 2**16) - 2**15
        return input * keep.to(input.dtype).div_(1 - self.p)
