"""The operations that differ between real and complex networks, so that both are built by the same code."""

import torch
from torch import Tensor, nn

from sharpline.nn import complex as cx


class Linear(nn.Linear):
    """Works on a plain matrix of rows, which exports as one product with its bias and runs a tenth faster."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.flatten(0, -2)).view(*input.shape[:-1], -1)


class Real:
    """Tensors are (batch, positions, channels)."""

    leading: tuple[int, ...] = ()

    def linear(self, inputs: int, outputs: int, bias: bool = True) -> nn.Module:
        return Linear(inputs, outputs, bias)

    def norm(self, channels: int) -> nn.Module:
        return nn.LayerNorm(channels)

    def activation(self, channels: int) -> nn.Module:
        return nn.GELU()

    def attend(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        """`softmax(Q K^T + B) V` over the last two axes."""
        return (query @ key.mT + bias).softmax(-1) @ value


class Complex(Real):
    """Tensors are (2, batch, positions, channels). If `equivariant`, layers commute with a change of phase."""

    leading = (2,)

    def __init__(self, equivariant: bool = False) -> None:
        self.equivariant = equivariant

    def linear(self, inputs: int, outputs: int, bias: bool = True) -> nn.Module:
        return cx.ComplexLinear(inputs, outputs, bias and not self.equivariant)

    def norm(self, channels: int) -> nn.Module:
        return cx.WhiteningNorm(channels, self.equivariant, eps=0.1 if self.equivariant else 1e-3)

    def activation(self, channels: int) -> nn.Module:
        return cx.ModulusGate(channels) if self.equivariant else cx.PartsPReLU()

    def attend(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        """`S(Q K^H + B) V`, with the softmax `S` that keeps phase."""
        key_real, key_imag = key.mT.unbind()
        scores = cx.gauss_product(query, torch.stack([key_real, -key_imag])) + bias[:, None, None]
        return cx.gauss_product(cx.complex_softmax(scores), value)


class CircularConv(nn.Module):
    """Convolution along the positions, axis -2, whose two ends are neighbours as frequencies are."""

    def __init__(self, algebra: Real, inputs: int, outputs: int, length: int = 3, bias: bool = True) -> None:
        super().__init__()
        self.length = length
        self.linear = algebra.linear(length * inputs, outputs, bias)

    def forward(self, x: Tensor) -> Tensor:
        half, positions = self.length // 2, x.shape[-2]
        padded = torch.cat([x[..., -half:, :], x, x[..., :half, :]], -2)
        if x.shape[-1] == 1:  # one gather is quicker than many one-channel slices
            taps = torch.arange(positions, device=x.device)[:, None] + torch.arange(self.length, device=x.device)
            return self.linear(padded[..., 0][..., taps])
        return self.linear(torch.cat([padded[..., k : k + positions, :] for k in range(self.length)], -1))


def zeroed(module: nn.Module) -> nn.Module:
    """Zero the last layer of a residual branch, so that a deep network starts as the identity."""
    for parameter in module.parameters():
        nn.init.zeros_(parameter)
    return module
