import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from mfshve.vision.winograd import Winograd, use_winograd


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(1, 3), st.integers(1, 13), st.integers(1, 13), st.booleans())
def test_it_equals_a_direct_convolution(batch, height, width, bias):
    torch.manual_seed(0)
    direct, x = nn.Conv2d(5, 7, 3, padding=1, bias=bias), torch.randn(batch, 5, height, width)
    torch.testing.assert_close(Winograd(direct, height, width)(x), direct(x), atol=1e-4, rtol=0)


def test_only_wide_plain_convolutions_are_replaced():
    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Conv2d(3, 128, 3, padding=1),
        nn.Conv2d(128, 128, 3, padding=1, stride=2),
        nn.Conv2d(128, 128, 3, padding=1),
        nn.Conv2d(128, 128, 3, padding=1, groups=2),
        nn.Conv2d(128, 128, 3, padding=1, padding_mode="reflect"),
        nn.Conv2d(128, 128, 3),
    )
    x = torch.randn(2, 3, 14, 10)
    expected = network(x)
    use_winograd(network, x[:1])
    assert [i for i, layer in enumerate(network) if isinstance(layer, Winograd)] == [2]
    torch.testing.assert_close(network(x), expected, atol=1e-4, rtol=0)
