"""Running a frozen network as fast as the hardware allows."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from mfshve.hardware import best_device, compute_dtype
from mfshve.vision.settings import VisionSettings

Forward = Callable[[Tensor], tuple[Tensor, ...]]
# A smaller network never earns back the seconds that compiling it takes.
WORTH_COMPILING = 1_000_000


@dataclass(frozen=True)
class Engine:
    settings: VisionSettings
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def choose(cls, settings: VisionSettings, device: torch.device | str | None) -> "Engine":
        device = best_device() if device is None else torch.device(device)
        return cls(settings, device, compute_dtype(device, settings.precision))

    @property
    def batch_size(self) -> int:
        # One picture's activations stay in a CPU's cache, and a batch's do not.
        return 1 if self.device.type == "cpu" else self.settings.batch_size

    def eager(self, network: nn.Module) -> Forward:
        """`network` in PyTorch, channels last. It takes (B, 3, H, W) and returns fp32 tensors."""
        network.eval().requires_grad_(False).to(self.device)
        for module in network.modules():
            if isinstance(module, nn.Conv2d):
                module.weight.data = module.weight.to(
                    self.dtype, memory_format=torch.channels_last
                )

        def forward(batch: Tensor) -> tuple[Tensor, ...]:
            batch = batch.to(self.device, memory_format=torch.channels_last)
            with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
                return tuple(output.float() for output in network(batch))

        return forward

    def fastest(self, network: nn.Module, example: Tensor, any_size: bool = False) -> Forward:
        """As `eager`, but compiled by OpenVINO where that pays."""
        large = sum(weight.numel() for weight in network.parameters()) >= WORTH_COMPILING
        wanted = {"auto": large, "openvino": True, "torch": False}[self.settings.engine]
        if not wanted or self.device.type != "cpu":
            return self.eager(network)
        openvino = _import_openvino()
        shape = [-1, 3, -1, -1] if any_size else [-1, *example.shape[1:]]
        with warnings.catch_warnings(action="ignore"):
            model = openvino.convert_model(network.eval(), example_input=example, input=shape)
        options = {
            "INFERENCE_NUM_THREADS": torch.get_num_threads(),
            "INFERENCE_PRECISION_HINT": "bf16" if self.dtype == torch.bfloat16 else "f32",
            # Every worker would pin itself to the same first core.
            "ENABLE_CPU_PINNING": False,
        }
        compiled = openvino.compile_model(model, "CPU", options)
        return lambda batch: tuple(map(torch.from_numpy, compiled(batch.numpy()).to_tuple()))


def _import_openvino() -> Any:
    # OpenVINO reports its use and writes in the home folder, unless this package is absent.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    import openvino

    return openvino
