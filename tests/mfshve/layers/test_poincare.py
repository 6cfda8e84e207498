import geoopt
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mfshve.layers.poincare import clip_norm, prototype_distances

curvatures = st.floats(0.01, 5)
seeds = st.integers(0, 10**6)


def points(seed, count, scale=0.25):
    return scale * torch.randn(1, count, 6, generator=torch.Generator().manual_seed(seed))


@given(seeds, curvatures)
def test_weighted_distances_equal_geoopt(seed, curvature):
    queries, prototypes, weights = points(seed, 4), points(seed + 1, 3), points(seed + 2, 3).exp()
    ball = geoopt.PoincareBall(torch.tensor(curvature, dtype=torch.float64))
    first = ball.expmap0((queries[:, :, None] * weights[:, None]).double())
    expected = ball.dist(first, ball.expmap0((prototypes * weights).double())[:, None])
    found = prototype_distances(queries, prototypes, weights, curvature)
    torch.testing.assert_close(found.double(), expected, atol=1e-4, rtol=1e-4)


def test_equation_12_as_printed():
    u, v = points(0, 1), points(1, 1)
    x, y = (p / p.norm() * p.norm().tanh() for p in (u, v))
    ratio = (x - y).square().sum() / ((1 - x.square().sum()) * (1 - y.square().sum()))
    assert float(prototype_distances(u, v, None, 1.0)) == pytest.approx(
        float((1 + 2 * ratio).acosh())
    )


@pytest.mark.parametrize("curvature", [0, 1e-6])
def test_the_flat_limit_is_euclidean(curvature):
    u, v = points(0, 4), points(1, 3)
    torch.testing.assert_close(prototype_distances(u, v, None, curvature), 2 * torch.cdist(u, v))


@pytest.mark.parametrize("curvature", [0, 0.01, 1, 100])
@pytest.mark.parametrize("scale", [0, 0.3, 1000])
def test_gradients_are_finite_at_equal_points_the_origin_and_the_boundary(scale, curvature):
    u = points(0, 3, scale).requires_grad_()
    distances = prototype_distances(u, u, None, curvature)
    distances.sum().backward()
    assert distances.isfinite().all() and u.grad.isfinite().all()


def test_curvature_changes_which_prototype_is_nearest():
    query, prototypes = torch.tensor([[[1.0, 0]]]), torch.tensor([[[0.3, 0], [0.87, 0.5]]])
    assert [int(prototype_distances(query, prototypes, None, c).argmin()) for c in (0, 2)] == [1, 0]


def test_clipping_shortens_only_long_vectors():
    assert clip_norm(torch.tensor([[6.0, 8], [0, 1]]), 5).tolist() == [[3, 4], [0, 1]]
