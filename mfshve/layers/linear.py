"""New layers that start by keeping their input's geometry, which carries over to new relations."""

import torch
from torch import nn


def isometric(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def identity(width: int, gain: float = 1.0, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(width, width, bias)
    with torch.no_grad():
        layer.weight.copy_(gain * torch.eye(width))
        if bias:
            layer.bias.zero_()
    return layer
