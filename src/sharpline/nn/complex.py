"""Complex layers. A complex tensor is a real one whose first axis holds its two parts: (2, ..., channels)."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn


def modulus(z: Tensor) -> Tensor:
    """`|z|`, with a finite gradient at zero."""
    real, imag = z.unbind()
    return torch.sqrt(real * real + imag * imag + 1e-12)


def gauss_product(a: Tensor, b: Tensor, product: Callable[[Tensor, Tensor], Tensor] = torch.matmul) -> Tensor:
    """A complex bilinear `product` from three real ones, where the plain formula takes four."""
    (a_real, a_imag), (b_real, b_imag) = a.unbind(), b.unbind()
    shared = product(a_real + a_imag, b_real)
    return torch.stack([shared - product(a_imag, b_real + b_imag), shared + product(a_real, b_imag - b_real)])


def complex_softmax(z: Tensor) -> Tensor:
    """`softmax(|z|) z / |z|` along the last axis: the modulus is normalised and the phase kept."""
    size = modulus(z)
    return z * (size.softmax(-1) / size)


class ComplexLinear(nn.Module):
    """`z W + b`. Weights start with a Rayleigh modulus and uniform phase, of variance `1 / inputs`."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(2, inputs, outputs) / math.sqrt(2 * inputs))
        self.bias = nn.Parameter(torch.zeros(2, outputs)) if bias else None

    def forward(self, z: Tensor) -> Tensor:
        z = gauss_product(z, self.weight)
        return z if self.bias is None else z + _per_channel(self.bias, z)


class WhiteningNorm(nn.Module):
    """Layer norm that turns the 2 x 2 covariance of the parts, taken over channels, into the identity.

    A symmetric 2 x 2 gain and a complex bias follow. With `equivariant` the gain is a real number and
    there is no bias, so that turning the input's phase turns the output's alike.
    """

    def __init__(self, channels: int, equivariant: bool = False, eps: float = 1e-3) -> None:
        super().__init__()
        self.eps = eps
        self.gain = nn.Parameter(torch.full((1 if equivariant else 2, channels), 0.5**0.5))
        self.cross_gain = None if equivariant else nn.Parameter(torch.zeros(channels))
        self.bias = None if equivariant else nn.Parameter(torch.zeros(2, channels))

    def forward(self, z: Tensor) -> Tensor:
        real, imag = (z - z.mean(-1, keepdim=True)).unbind()
        rr = (real * real).mean(-1, keepdim=True) + self.eps
        ii = (imag * imag).mean(-1, keepdim=True) + self.eps
        ri = (real * imag).mean(-1, keepdim=True)
        # The inverse square root of a 2 x 2 matrix in closed form; rounding must not make it singular.
        root = torch.sqrt((rr * ii - ri * ri).clamp(min=self.eps**2))
        scale = 1 / (root * torch.sqrt(rr + ii + 2 * root))
        rr, ii, ri = (rr + root) * scale, (ii + root) * scale, ri * scale
        white = torch.stack([ii * real - ri * imag, rr * imag - ri * real])
        z = white * _per_channel(self.gain, z)
        if self.cross_gain is None or self.bias is None:
            return z
        return z + white.flip(0) * self.cross_gain + _per_channel(self.bias, z)


class PartsPReLU(nn.Module):
    """PReLU on the real and on the imaginary part, each with its own slope."""

    def __init__(self) -> None:
        super().__init__()
        self.slope = nn.Parameter(torch.full((2, 1), 0.25))

    def forward(self, z: Tensor) -> Tensor:
        return torch.where(z > 0, z, z * _per_channel(self.slope, z))


class ModulusGate(nn.Module):
    """`z sigmoid(|z| W + b)`: each channel is scaled by the moduli of all, and keeps its phase."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = nn.Linear(channels, channels)

    def forward(self, z: Tensor) -> Tensor:
        return z * torch.sigmoid(self.gate(modulus(z)))


def _per_channel(parameter: Tensor, z: Tensor) -> Tensor:
    return parameter.view(parameter.shape[0], *[1] * (z.dim() - 2), -1)
