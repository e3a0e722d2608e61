"""The signal Swin transformer, real or complex: window attention, layers (SSTL), blocks (SSTB) and body."""

import torch
from torch import Tensor, nn

from sharpline.nn.algebra import CircularConv, Real, zeroed


class WindowAttention(nn.Module):
    """Multi-head attention within windows of the positions, which start `shift` positions along.

    The axis is circular, so the window that straddles its ends is an ordinary one and needs no mask.
    """

    offsets: Tensor

    def __init__(self, algebra: Real, channels: int, heads: int, window: int, shift: int) -> None:
        super().__init__()
        self.algebra, self.heads, self.window, self.shift = algebra, heads, window, shift
        self.query, self.key, self.value = (algebra.linear(channels, channels) for _ in range(3))
        self.output = zeroed(algebra.linear(channels, channels))
        offset = torch.arange(1 - window, window)
        # Each head starts out looking about a different distance away.
        reach = torch.linspace(1, window / 2, heads)[:, None]
        bias = torch.zeros(*algebra.leading, heads, 2 * window - 1)
        bias.view(-1, heads, 2 * window - 1)[0] = 3 * torch.exp(-offset.abs() / reach)
        self.position_bias = nn.Parameter(bias)
        index = torch.arange(window)
        self.register_buffer("offsets", index[:, None] - index + window - 1, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        x = _rotate(x, self.shift)
        width = x.shape[-1] // self.heads
        query, key, value = (
            layer(x).reshape(*x.shape[:-2], -1, self.window, self.heads, width).transpose(-2, -3)
            for layer in (self.query, self.key, self.value)
        )
        mixed = self.algebra.attend(query * width**-0.5, key, value, self.position_bias[..., self.offsets])
        return _rotate(self.output(mixed.transpose(-2, -3).reshape(x.shape)), -self.shift)


class SwinLayer(nn.Module):
    """`x += attention(norm(x))`, then `x += mlp(norm(x))` with twice the channels inside."""

    def __init__(self, algebra: Real, channels: int, heads: int, window: int, shift: int) -> None:
        super().__init__()
        self.attention = nn.Sequential(algebra.norm(channels), WindowAttention(algebra, channels, heads, window, shift))
        self.mlp = nn.Sequential(
            algebra.norm(channels),
            algebra.linear(channels, 2 * channels),
            algebra.activation(2 * channels),
            zeroed(algebra.linear(2 * channels, channels)),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(x)
        return x + self.mlp(x)


class Residual(nn.Sequential):
    """Layers in sequence, plus their input."""

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


def swin_body(algebra: Real, channels: int, blocks: int, depth: int, heads: int, window: int) -> nn.Module:
    """Norm, `blocks` blocks of `depth` layers and a convolution, norm and convolution, plus the input."""

    def block() -> nn.Module:
        layers = [SwinLayer(algebra, channels, heads, window, window // 2 * (k % 2)) for k in range(depth)]
        return Residual(*layers, CircularConv(algebra, channels, channels))

    return Residual(
        algebra.norm(channels),
        *[block() for _ in range(blocks)],
        algebra.norm(channels),
        CircularConv(algebra, channels, channels),
    )


def _rotate(x: Tensor, shift: int) -> Tensor:
    return torch.cat([x[..., shift:, :], x[..., :shift, :]], -2) if shift else x
