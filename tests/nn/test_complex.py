"""Each complex layer against its definition in PyTorch's own complex arithmetic."""

import math

import pytest
import scipy.stats
import torch
from torch.testing import assert_close

from sharpline.nn import complex as cx
from sharpline.nn.algebra import CircularConv, Complex, Real


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def joined(parts):
    return torch.complex(*parts.detach())


def randomised(module):
    for weight in module.parameters():
        torch.nn.init.normal_(weight)
    return module


def test_gauss_product_is_the_complex_product_from_three_real_ones():
    a, b, calls = torch.randn(2, 4, 3, 5), torch.randn(2, 5, 6), []
    product = cx.gauss_product(a, b, lambda x, y: calls.append(1) or x @ y)
    assert_close(joined(product), joined(a) @ joined(b))
    assert len(calls) == 3


def test_linear():
    layer, z = randomised(cx.ComplexLinear(5, 3)), torch.randn(2, 4, 7, 5)
    assert_close(joined(layer(z)), joined(z) @ joined(layer.weight) + joined(layer.bias))


@pytest.mark.parametrize(("inputs", "length"), [(1, 3), (1, 25), (4, 3)])
def test_convolution_is_circular(inputs, length):
    layer, z = randomised(CircularConv(Complex(), inputs, 6, length)), torch.randn(2, 3, 32, inputs)
    kernel = joined(layer.linear.weight).reshape(length, inputs, 6).permute(2, 1, 0)
    wrapped = joined(z).mT[..., torch.arange(-(length // 2), 32 + length // 2) % 32]
    expected = torch.nn.functional.conv1d(wrapped, kernel, joined(layer.linear.bias)).mT
    assert_close(joined(layer(z)), expected, atol=1e-4, rtol=1e-4)


def test_real_convolution_is_pytorchs():
    layer, x = CircularConv(Real(), 4, 6), torch.randn(3, 10, 4)
    reference = torch.nn.Conv1d(4, 6, 3, padding=1, padding_mode="circular")
    reference.weight.data = layer.linear.weight.reshape(6, 3, 4).mT
    reference.bias.data = layer.linear.bias
    assert_close(layer(x), reference(x.mT).mT)


def test_weights_start_with_a_rayleigh_modulus_and_a_uniform_phase():
    weight = joined(cx.ComplexLinear(50, 200).weight).flatten()
    assert scipy.stats.kstest(weight.abs(), scipy.stats.rayleigh(scale=math.sqrt(0.5 / 50)).cdf).pvalue > 0.01
    assert scipy.stats.kstest(weight.angle(), scipy.stats.uniform(-math.pi, 2 * math.pi).cdf).pvalue > 0.01


def test_softmax_normalises_the_modulus_and_keeps_the_phase():
    z = torch.randn(2, 4, 9)
    assert_close(joined(cx.complex_softmax(z)), torch.polar(joined(z).abs().softmax(-1), joined(z).angle()))


def test_modulus_and_softmax_have_finite_gradients_at_zero():
    z = torch.zeros(2, 3, requires_grad=True)
    (cx.modulus(z).sum() + cx.complex_softmax(z).sum()).backward()
    assert z.grad.isfinite().all()


def test_norm_whitens_the_two_parts_then_applies_its_gain_and_bias():
    layer = randomised(cx.WhiteningNorm(16, eps=1e-9)).double()
    z = torch.einsum("ij,jbc->ibc", torch.tensor([[3.0, 1], [2, -0.5]]), torch.randn(2, 5, 16)).double() + 4
    centred = (z - z.mean(-1, keepdim=True)).transpose(0, 1)
    values, vectors = torch.linalg.eigh(centred @ centred.mT / 16)
    white = vectors @ torch.diag_embed(values**-0.5) @ vectors.mT @ centred
    gain = torch.stack([layer.gain[0], layer.cross_gain, layer.cross_gain, layer.gain[1]]).view(2, 2, 16)
    assert_close(layer(z), torch.einsum("ijc,bjc->ibc", gain, white) + layer.bias[:, None])


def test_norm_survives_real_and_zero_input():
    z = torch.stack([1e3 * torch.randn(2, 16), torch.zeros(2, 16)])
    z[0, 1] = 0
    assert cx.WhiteningNorm(16)(z).isfinite().all()


def test_prelu_has_a_slope_for_each_part():
    layer, z = randomised(cx.PartsPReLU()), torch.randn(2, 4, 9)
    assert_close(layer(z), torch.stack([torch.prelu(z[k], layer.slope[k]) for k in range(2)]))


def test_gate_scales_each_channel_by_the_moduli():
    layer, z = cx.ModulusGate(6), torch.randn(2, 4, 6)
    gate = torch.sigmoid(joined(z).abs() @ layer.gate.weight.T + layer.gate.bias)
    assert_close(joined(layer(z)), joined(z) * gate.detach())
