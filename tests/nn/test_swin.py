"""Window attention against a loop over windows, and what the shift is for."""

import pytest
import torch
from torch.testing import assert_close

from sharpline.nn.algebra import Complex, Real
from sharpline.nn.swin import SwinLayer, WindowAttention, swin_body

CHANNELS, HEADS, WINDOW, POSITIONS = 8, 2, 4, 16
both_algebras = pytest.mark.parametrize("algebra", [Real(), Complex()], ids=["real", "complex"])


def randomised(module):
    """Residual branches start at zero, where they would pass any test."""
    torch.manual_seed(0)
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return module.double().requires_grad_(False)


def noise(algebra):
    return torch.randn(*algebra.leading, 1, POSITIONS, CHANNELS, dtype=torch.float64)


def reached(module, algebra, position):
    """The output positions that a change of the input at `position` alters."""
    x = noise(algebra)
    changed = x.clone()
    changed[..., position, :] += noise(algebra)[..., 0, :]
    difference = (module(changed) - module(x)).abs().movedim(-2, 0).flatten(1).amax(1)
    return set(torch.nonzero(difference > 1e-9).flatten().tolist())


@both_algebras
@pytest.mark.parametrize("shift", [0, 2])
def test_attention_is_its_formula(algebra, shift):
    layer = randomised(WindowAttention(algebra, CHANNELS, HEADS, WINDOW, shift))
    parts = noise(algebra)

    def number(tensor):
        return torch.complex(*tensor) if algebra.leading else tensor

    def linear(module, x):
        return x @ (number(module.weight) if algebra.leading else module.weight.T) + number(module.bias)

    x, bias = number(parts)[0], number(layer.position_bias)
    mixed, index, width = torch.zeros_like(x), torch.arange(WINDOW), CHANNELS // HEADS
    for start in range(shift, POSITIONS, WINDOW):
        window = (start + index) % POSITIONS
        for head in range(HEADS):
            own = slice(head * width, (head + 1) * width)
            q, k, v = (linear(module, x[window])[:, own] for module in (layer.query, layer.key, layer.value))
            scores = q @ k.mH / width**0.5 + bias[head, index[:, None] - index + WINDOW - 1]
            weights = scores.abs().softmax(-1) * scores.sgn() if algebra.leading else scores.softmax(-1)
            mixed[window, own] = weights @ v
    assert_close(number(layer(parts))[0], linear(layer.output, mixed))


@both_algebras
def test_only_a_shifted_window_carries_information_across_an_edge_and_the_wrap(algebra):
    plain, shifted = (randomised(SwinLayer(algebra, CHANNELS, HEADS, WINDOW, shift)) for shift in (0, 2))
    assert reached(plain, algebra, 3) == {0, 1, 2, 3}
    assert reached(shifted, algebra, 3) == {2, 3, 4, 5}
    assert reached(shifted, algebra, 15) == {14, 15, 0, 1}


@both_algebras
def test_a_block_shifts_its_second_layer(algebra):
    # Window 4..7, then the shifted ones 2..9, then two convolutions of one position each way.
    body = randomised(swin_body(algebra, CHANNELS, 1, 2, HEADS, WINDOW))
    assert reached(body, algebra, 5) == set(range(12))


def test_the_equivariant_body_commutes_with_a_change_of_phase():
    algebra = Complex(equivariant=True)
    body, z = randomised(swin_body(algebra, CHANNELS, 1, 2, HEADS, WINDOW)), noise(algebra)

    def turned(parts):
        return torch.view_as_real(torch.complex(*parts) * (0.6 + 0.8j)).movedim(-1, 0)

    assert_close(body(turned(z)), turned(body(z)))
