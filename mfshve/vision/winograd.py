"""3 x 3 convolutions with a quarter of the multiplications, for CPUs without bf16.

This is F(4 x 4, 3 x 3) of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks".
Direct convolution already runs at the processor's peak, so only less arithmetic makes it faster,
and neither PyTorch nor OpenVINO does this on AVX2. Results differ by rounding only.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

TILE, WINDOW = 4, 6
INPUT = torch.tensor(
    [
        [4.0, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
KERNEL = (
    torch.tensor([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)
OUTPUT = torch.tensor(
    [[1.0, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
)
# With fewer channels the transforms cost more than they save.
LEAST_CHANNELS = 128
# The transformed kernels are four times as large, so a few pictures should share reading them.
BATCH_SIZE = 4


class Winograd(nn.Module):
    """Stands in for a padded 3 x 3 convolution on (B, C, height, width)."""

    def __init__(self, convolution: nn.Conv2d, height: int, width: int) -> None:
        super().__init__()
        self.height, self.width, self.bias = height, width, convolution.bias
        self.outputs, self.inputs = convolution.out_channels, convolution.in_channels
        kernels = torch.einsum("ia,jb,kcab->ijck", KERNEL, KERNEL, convolution.weight.detach())
        self.kernels = kernels.flatten(0, 1).contiguous()
        self.transform, self.restore = torch.kron(INPUT, INPUT), torch.kron(OUTPUT, OUTPUT)

        # Which pixel each place of each window reads; the padding reads an added pixel of zeros.
        down, across = -(-height // TILE), -(-width // TILE)
        self.tiles = down * across
        padding = (1, across * TILE + 1 - width, 1, down * TILE + 1 - height)
        pixels = torch.arange(height * width).view(height, width)
        pixels = functional.pad(pixels, padding, value=height * width)
        windows = pixels.unfold(0, WINDOW, TILE).unfold(1, WINDOW, TILE)
        self.windows = windows.permute(2, 3, 0, 1).flatten()
        places = torch.arange(TILE * TILE * self.tiles).view(TILE, TILE, down, across)
        places = places.permute(2, 0, 3, 1).reshape(down * TILE, across * TILE)
        self.places = places[:height, :width].flatten()

    def forward(self, x: Tensor) -> Tensor:
        x = x.permute(2, 3, 0, 1).reshape(self.height * self.width, -1)
        x = functional.pad(x, (0, 0, 0, 1)).index_select(0, self.windows)
        x = (self.transform @ x.view(WINDOW**2, -1)).view(WINDOW**2, -1, self.inputs)
        x = self.restore @ (x @ self.kernels).view(WINDOW**2, -1)  # (16, tiles * B * outputs)
        x = x.view(TILE**2 * self.tiles, -1).index_select(0, self.places)
        x = x.view(self.height, self.width, -1, self.outputs)
        return (x if self.bias is None else x + self.bias).permute(2, 3, 0, 1)


def use_winograd(network: nn.Module, example: Tensor) -> None:
    """Replace the convolutions that gain by it. The network then takes `example`'s size only."""
    sizes: dict[nn.Module, list[int]] = {}
    names = {module: name for name, module in network.named_modules() if _gains(module)}
    hooks = [
        module.register_forward_pre_hook(lambda m, x: sizes.update({m: x[0].shape[2:]}))
        for module in names
    ]
    network(example)
    for hook in hooks:
        hook.remove()
    for module, size in sizes.items():
        assert isinstance(module, nn.Conv2d)
        network.set_submodule(names[module], Winograd(module, *size))


def _gains(module: nn.Module) -> bool:
    return (
        type(module) is nn.Conv2d
        and module.kernel_size == (3, 3)
        and module.stride == module.padding == module.dilation == (1, 1)
        and (module.groups, module.padding_mode) == (1, "zeros")
        and min(module.in_channels, module.out_channels) >= LEAST_CHANNELS
    )
