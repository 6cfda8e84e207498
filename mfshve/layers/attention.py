"""The three attentions of MFS-HVE (Gong and Eldardiry 2024, section 3.3)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mfshve.layers.masked import masked_mean, masked_softmax


class ImageGuidedAttention(nn.Module):
    """Eq. 7: the picture is the query, and the sentence's tokens are keys and values."""

    def __init__(self, image_width: int, token_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(image_width, width, bias=False)
        self.key = nn.Linear(token_width, width, bias=False)
        self.value = nn.Linear(token_width, width, bias=False)

    def forward(self, image: Tensor, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(B, V), (B, L, D), (B, L) to the result (B, width) and the weights (B, L)."""
        # With a single query, projecting it instead of every token gives the same for less.
        probe = self.query(image) @ self.key.weight * self.key.out_features**-0.5
        weights = masked_softmax((tokens @ probe.unsqueeze(-1)).squeeze(-1), mask)
        return self.value((weights.unsqueeze(-2) @ tokens).squeeze(-2)), weights


class ObjectGuidedAttention(nn.Module):
    """Eq. 9-10: additive attention over a picture's objects, guided by the sentence."""

    def __init__(self, sentence_width: int, object_width: int, width: int) -> None:
        super().__init__()
        self.sentence = nn.Linear(sentence_width, width, bias=False)
        self.objects = nn.Linear(object_width, width)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, sentence: Tensor, objects: Tensor, mask: Tensor) -> Tensor:
        """(B, S), (B, O, W), (B, O) to weights (B, O), all zero where there are no objects."""
        hidden = torch.tanh(self.sentence(sentence).unsqueeze(-2) + self.objects(objects))
        return masked_softmax(self.score(hidden).squeeze(-1), mask)


class FeatureAttention(nn.Module):
    """A positive weight for each dimension of each relation, from its support.

    The convolutions see the mean and the variance over the shots, so neither their order nor their
    number matters. The weights start at 1 and always average 1.
    """

    def __init__(self, channels: int = 4) -> None:
        super().__init__()
        self.gather = nn.Conv2d(1, channels, kernel_size=(2, 1))
        self.weigh = nn.Conv2d(channels, 1, kernel_size=1, bias=False)
        nn.init.zeros_(self.weigh.weight)
        with torch.no_grad():  # one-shot training never moves these, so they must start harmless
            self.gather.weight[:, :, 1] = 0

    def forward(self, support: Tensor, mask: Tensor) -> Tensor:
        """(E, N, K, D) and (E, N, K) to (E, N, D)."""
        mean, energy = masked_mean(support, mask), masked_mean(support.square(), mask)
        scale = (energy.mean(-1, keepdim=True) + 1e-12).rsqrt()
        statistics = torch.stack([mean * scale, (energy - mean.square()) * scale.square()], dim=-2)
        # The kernels are one dimension wide, so each convolution is a (much faster) matrix product.
        kernel, bias = self.gather.parameters()
        hidden = kernel.flatten(1) @ statistics + bias[:, None]
        weights = F.sigmoid(self.weigh.weight.flatten(1) @ hidden.relu_()).squeeze(-2)
        return weights / weights.mean(-1, keepdim=True)
