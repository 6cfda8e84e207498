"""Distances in the Poincare ball (Eq. 12 of Gong and Eldardiry 2024)."""

import torch
from torch import Tensor

_TINY = 1e-12
# Points are kept within this hyperbolic radius (at curvature 1), where sinh squared fits fp32.
_FARTHEST = 40.0


def clip_norm(vectors: Tensor, radius: float) -> Tensor:
    return vectors * (radius / vectors.norm(dim=-1, keepdim=True).clamp(min=radius))


def distance(first_norm: Tensor, second_norm: Tensor, cosine: Tensor, curvature: float) -> Tensor:
    """Between two tangent vectors, once the exponential map at the origin has put them in the ball.

    This is Eq. 12 by the hyperbolic law of cosines. It never forms `1 - |x|^2`, which is zero in
    fp32 long before the boundary. Curvature 0 gives the limit, twice the Euclidean distance.
    """
    half_angle = ((1 - cosine) / 2).clamp(min=0)  # its squared sine
    if curvature == 0:
        squared = (first_norm - second_norm).square() + 4 * first_norm * second_norm * half_angle
        return 2 * (squared + _TINY).sqrt()
    root = curvature**0.5
    a, b = ((2 * root * norm).clamp(max=_FARTHEST) for norm in (first_norm, second_norm))
    squared = ((a - b) / 2).sinh().square() + a.sinh() * b.sinh() * half_angle
    return 2 / root * (squared + _TINY * curvature).sqrt().asinh()


def prototype_distances(
    queries: Tensor, prototypes: Tensor, weights: Tensor | None, curvature: float
) -> Tensor:
    """(E, Q, D) and (E, N, D) to (E, Q, N). `weights` (E, N, D) multiply both sides first.

    Three matrix products stand in for the (E, Q, N, D) tensor of weighted queries.
    """
    if weights is None:
        query_squares, weighted = queries.square().sum(-1, keepdim=True), prototypes
    else:
        squares = weights.square()
        query_squares, weighted = queries.square() @ squares.mT, prototypes * squares
    query_norms = (query_squares + _TINY).sqrt()
    prototype_norms = (torch.linalg.vecdot(weighted, prototypes) + _TINY).sqrt().unsqueeze(-2)
    cosine = queries @ weighted.mT / (query_norms * prototype_norms)
    return distance(query_norms, prototype_norms, cosine, curvature)
