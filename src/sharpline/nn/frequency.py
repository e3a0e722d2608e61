"""SwinFreq, CVSwinFreq, cResFreq, ResFreq and DeepFreq: a matched filter, a body and a head."""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor, nn

from sharpline.nn.algebra import CircularConv, Complex, Real
from sharpline.nn.complex import modulus
from sharpline.nn.swin import Residual, swin_body


@dataclass(frozen=True)
class FrequencyConfig:
    """The sizes of a frequency network. The defaults are the published SwinFreq."""

    filter: Literal["dense", "real-dense", "real-linear", "tapered"] = "dense"
    body: Literal["swin", "complex-swin", "residual", "plain"] = "swin"
    channels: int = 32
    blocks: int = 3
    depth: int = 4  #: Swin layers per block
    heads: int = 8
    window: int = 16
    length: int = 64  #: samples; a tapered network is trained at this length and takes any other
    positions: int = 256  #: this and the next two apply to dense filters only
    stride: int = 16
    head_length: int = 18

    @property
    def tapered(self) -> bool:
        return self.filter == "tapered"


_TAPERED = FrequencyConfig(filter="tapered", channels=48, depth=2, heads=2)
PRESETS: dict[str, dict[str, FrequencyConfig]] = {
    "swinfreq": {"paper": FrequencyConfig(), "default": _TAPERED},
    "cvswinfreq": {
        "paper": FrequencyConfig(body="complex-swin", depth=2),
        "default": replace(_TAPERED, body="complex-swin", channels=24, blocks=2),
    },
    "cresfreq": {
        "paper": FrequencyConfig(body="residual", blocks=24),
        "default": replace(_TAPERED, body="residual", blocks=6),
    },
    "resfreq": {"paper": FrequencyConfig(filter="real-dense", body="residual", blocks=24)},
    "deepfreq": {
        "paper": FrequencyConfig(
            "real-linear", "plain", channels=64, blocks=20, length=50, positions=125, stride=8, head_length=25
        )
    },
}


class DenseFilter(nn.Module):
    """The published matched filter: a linear map to rows of positions, then a convolution of each row."""

    def __init__(self, config: FrequencyConfig) -> None:
        super().__init__()
        self.is_complex = config.filter == "dense"
        algebra = Complex() if self.is_complex else Real()
        self.rows = config.channels if config.filter == "real-linear" else config.channels // 8
        inputs = config.length if self.is_complex else 2 * config.length
        self.linear = algebra.linear(inputs, self.rows * config.positions, bias=False)
        self.conv = nn.Identity() if config.filter == "real-linear" else CircularConv(algebra, 1, 8, bias=False)

    def forward(self, parts: Tensor) -> Tensor:
        x = self.linear(parts.movedim(-1, 0) if self.is_complex else parts.flatten(1))
        return self.conv(x.unflatten(-1, (self.rows, -1, 1))).transpose(-2, -3).flatten(-2)


class TaperedFilter(nn.Module):
    """The matched filter with tied weights: one learned taper per channel, at every frequency.

    A taper in time is a short convolution of the oversampled FFT, which is the same at any record length.
    """

    TAPS = 25

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.taps = CircularConv(Complex(), 1, channels, self.TAPS, bias=False)
        offset = torch.arange(self.TAPS)[:, None] - self.TAPS // 2
        centre, width = 3 * torch.rand(channels) - 1.5, 0.8 + 1.5 * torch.rand(channels)
        (weight,) = self.taps.parameters()
        weight.data = 0.5 * torch.randn_like(weight) * torch.exp(-(((offset - centre) / width) ** 2))

    def forward(self, spectrum: Tensor) -> Tensor:
        return self.taps(spectrum.movedim(-1, 0)[..., None])


class Modulus(nn.Module):
    def forward(self, z: Tensor) -> Tensor:
        return modulus(z)


class LevelledModulus(nn.Module):
    """Moduli relative to their RMS at each position, mixed with the logarithm of that RMS.

    A weak line then looks like a strong one, and the level, which a layer norm would lose, is kept.
    """

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.shape = nn.Linear(inputs, outputs)
        self.level = nn.Parameter(0.3 * torch.randn(outputs))

    def forward(self, z: Tensor) -> Tensor:
        size = modulus(z)
        power = (size * size).mean(-1, keepdim=True) + 1e-4
        return self.shape(2 * (size * torch.rsqrt(power) - 1)) + 0.5 * torch.log(power) * self.level


class ConvBody(nn.Sequential):
    """Circular convolutions with batch norm: cResFreq's residual blocks or DeepFreq's plain layers."""

    def __init__(self, channels: int, blocks: int, residual: bool) -> None:
        def conv() -> list[nn.Module]:
            return [CircularConv(Real(), channels, channels, bias=False), _BatchNorm(channels)]

        def block() -> nn.Module:
            return Residual(*conv(), nn.ReLU(), *conv()) if residual else nn.Sequential(*conv())

        super().__init__(*[layer for _ in range(blocks) for layer in (block(), nn.ReLU())])


class _BatchNorm(nn.BatchNorm1d):
    def forward(self, input: Tensor) -> Tensor:
        if self.training:
            return super().forward(input.flatten(0, 1)).view_as(input)
        assert self.running_var is not None and self.running_mean is not None
        gain = self.weight * torch.rsqrt(self.running_var + self.eps)
        return input * gain + (self.bias - self.running_mean * gain)


class TransposedHead(nn.Module):
    """The published head: a transposed convolution to (batch, positions * stride)."""

    def __init__(self, channels: int, length: int, stride: int) -> None:
        super().__init__()
        excess = length - stride
        self.conv = nn.ConvTranspose1d(channels, 1, length, stride, (excess + 1) // 2, excess % 2, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(x.mT)[:, 0]


class BumpHead(nn.Module):
    """One bump per position, (batch, positions, 3): its weight, and its offset and blur in positions."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        output = nn.Linear(2 * channels, 3)
        output.weight.data *= 0.1
        output.bias.data = torch.tensor([-3.0, 0.0, 0.0])
        self.mlp = nn.Sequential(nn.Linear(channels, 2 * channels), nn.GELU(), output)

    def forward(self, x: Tensor) -> Tensor:
        weight, offset, blur = self.mlp(x).unbind(-1)
        return torch.stack([weight.sigmoid(), 1.5 * torch.tanh(offset / 3), 0.5 * blur.sigmoid()], -1)


class FrequencyNet(nn.Sequential):
    """Dense: unit-power samples (batch, N, 2) to a spectrum. Tapered: `centred_spectrum` to bumps."""

    def __init__(self, config: FrequencyConfig) -> None:
        channels = config.channels
        sizes = (channels, config.blocks, config.depth, config.heads, config.window)
        complex_body = config.body == "complex-swin"
        if complex_body:
            body = swin_body(Complex(equivariant=config.tapered), *sizes)
        elif config.body == "swin":
            body = swin_body(Real(), *sizes)
        else:
            body = ConvBody(channels, config.blocks, residual=config.body == "residual")

        layers: list[nn.Module]
        to_real: nn.Module
        if not config.tapered:
            to_real = Modulus() if config.filter == "dense" else nn.Identity()
            layers = [DenseFilter(config), *([body, to_real] if complex_body else [to_real, body])]
            layers.append(TransposedHead(channels, config.head_length, config.stride))
        elif complex_body:
            wide = 2 * channels
            to_real = nn.Sequential(Complex(True).linear(channels, wide), LevelledModulus(wide, wide))
            # Neighbouring positions must agree on which of them reports a line.
            share = Residual(CircularConv(Real(), wide, wide), nn.GELU(), CircularConv(Real(), wide, wide))
            layers = [TaperedFilter(channels), body, to_real, share, BumpHead(wide)]
        else:
            layers = [TaperedFilter(channels), LevelledModulus(channels, channels), body, BumpHead(channels)]
        super().__init__(*layers)
