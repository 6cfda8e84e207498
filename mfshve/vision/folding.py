"""Folding frozen batch norms into the convolutions before them."""

from itertools import pairwise
from typing import Any

from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

# Modules in which a norm that is listed after a convolution is the only reader of its output.
CHAINS = {"Sequential", "Conv2dNormActivation", "ResNet", "BasicBlock", "Bottleneck"}
# What the frozen norms of DETR and its relatives use without storing it.
EPSILON = 1e-5


def fold_norms(network: nn.Module) -> None:
    for chain in [module for module in network.modules() if type(module).__name__ in CHAINS]:
        for (_, conv), (name, norm) in pairwise(list(chain.named_children())):
            frozen = type(norm).__name__.endswith("FrozenBatchNorm2d")
            if type(conv) is nn.Conv2d and (frozen or type(norm) is nn.BatchNorm2d):
                _fold(conv, norm)
                setattr(chain, name, nn.Identity())


def _fold(conv: nn.Conv2d, norm: Any) -> None:
    statistics = norm.running_mean, norm.running_var, getattr(norm, "eps", EPSILON)
    conv.weight, conv.bias = fuse_conv_bn_weights(
        conv.weight, conv.bias, *statistics, norm.weight, norm.bias
    )
