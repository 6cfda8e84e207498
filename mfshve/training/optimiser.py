"""AdamW with a rate for each kind of parameter, and its schedule."""

from collections import defaultdict

import torch
from torch import nn

from mfshve.models.base import FewShotModel
from mfshve.training.settings import TrainSettings

_BASE_RATE, _BASE_WIDTH = 4e-5, 768


def freeze_lower_layers(model: FewShotModel, share: float) -> None:
    """Freeze the embeddings and that share of the layers. The backward pass then ends early."""
    encoder = model.encoder
    if count := round(share * len(encoder.layers)):
        encoder.requires_grad_(False)
        encoder.layers[count:].requires_grad_(True)


def build_optimiser(model: FewShotModel, settings: TrainSettings) -> torch.optim.AdamW:
    encoder = model.encoder
    top_rate = settings.lr or _BASE_RATE * _BASE_WIDTH / model.width
    layers_above = dict.fromkeys(encoder.parameters(), len(encoder.layers))
    for above, layer in enumerate(reversed(encoder.layers)):
        layers_above |= dict.fromkeys(layer.parameters(), above)

    groups: dict[tuple[float, float], list[nn.Parameter]] = defaultdict(list)
    for parameter in model.parameters():
        if not parameter.requires_grad:
            continue
        if parameter in layers_above:
            rate = top_rate * settings.layer_decay ** layers_above[parameter]
        else:
            rate = settings.head_lr if parameter.ndim else settings.scalar_lr
        groups[rate, settings.weight_decay if parameter.ndim > 1 else 0.0].append(parameter)
    return torch.optim.AdamW(
        [
            {"params": parameters, "lr": rate, "peak_lr": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ],
        fused=True,
    )


def set_rates(optimiser: torch.optim.Optimizer, step: int, settings: TrainSettings) -> None:
    """Linear warm-up and decay. As a function of the step, it has no state to checkpoint."""
    warmup = max(1, round(settings.warmup_share * settings.steps))
    factor = min((step + 1) / warmup, (settings.steps - step) / max(1, settings.steps - warmup))
    for group in optimiser.param_groups:
        group["lr"] = group["peak_lr"] * factor
