"""ADMM-Net and LDnADMM-Net: ADMM for a sparse spatial spectrum, unfolded into learned stages."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.fft
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sharpline.nn.algebra import zeroed


@dataclass(frozen=True)
class AdmmConfig:
    """The sizes of a direction network. The defaults are the paper's Table 2."""

    stages: int = 10
    sparsity: float = 0.05  #: lambda
    penalty: float = 5.0  #: rho
    denoiser_depth: int = 15  #: 0 leaves the denoiser out, which is ADMM-Net
    denoiser_channels: int = 64
    batch_norm: bool = True
    smooth_terms: int = 0  #: cosines across the grid in which W1 and W2 may change; 0 frees every entry


_SMALL = AdmmConfig(denoiser_depth=3, denoiser_channels=32, batch_norm=False, smooth_terms=48)
PRESETS: dict[str, dict[str, AdmmConfig]] = {
    "ldnadmm": {"paper": AdmmConfig(), "default": _SMALL},
    "admmnet": {"paper": AdmmConfig(denoiser_depth=0), "default": replace(_SMALL, denoiser_depth=0)},
}


class Denoiser(nn.Module):
    """DnCNN along the elements: predicts the noise in a snapshot (batch, elements, 2)."""

    def __init__(self, depth: int, channels: int, batch_norm: bool = True) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Conv1d(2, channels, 3, padding=1), nn.ReLU()]
        for _ in range(depth - 2):
            layers.append(nn.Conv1d(channels, channels, 3, padding=1, bias=not batch_norm))
            layers += [nn.BatchNorm1d(channels), nn.ReLU()] if batch_norm else [nn.ReLU()]
        self.layers = nn.Sequential(*layers, zeroed(nn.Conv1d(channels, 2, 3, padding=1)))

    def forward(self, y: Tensor) -> Tensor:
        return self.layers(y.mT).mT


class Stage(nn.Module):
    """The learned part of one iteration: changes to W1 and W2, the threshold and the update rate."""

    def __init__(self, config: AdmmConfig, elements: int, terms: int) -> None:
        super().__init__()
        sizes = (config.denoiser_depth, config.denoiser_channels, config.batch_norm)
        self.denoiser = Denoiser(*sizes) if config.denoiser_depth else None
        self.w1_change = nn.Parameter(torch.zeros(2, elements, terms))
        self.w2_change = nn.Parameter(torch.zeros(2, terms, terms))
        self.log_threshold = nn.Parameter(torch.tensor(config.sparsity / config.penalty).log())
        self.rate = nn.Parameter(torch.ones(()))


class AdmmNet(nn.Module):
    """Snapshots (batch, elements, 2) to the sparse spectrum (batch, 2, grid) and the denoised snapshots.

    Each stage computes `y -= denoiser(y)`, `x = W1 y + W2 (z - u)`, `z = soft(x + u)` on each part and
    `u += eta (x - z)`, starting from `W1 = (A^H A + rho I)^-1 A^H` and `W2 = I - W1 A`. The paper
    leaves open whether each stage has a denoiser of its own, or one is `shared`.
    """

    #: W1's entries are small, so its change is scaled down to learn at the pace of W2's.
    W1_SCALE = 0.05

    dictionary: Tensor
    inverse: Tensor
    basis: Tensor

    def __init__(self, config: AdmmConfig, dictionary: NDArray[np.complex128], shared: Denoiser | None = None) -> None:
        super().__init__()
        elements, cells = dictionary.shape
        gram = dictionary.conj().T @ dictionary
        inverse = np.linalg.solve(gram + config.penalty * np.eye(cells), dictionary.conj().T)
        basis = np.eye(cells)
        if config.smooth_terms:
            basis = cosines(config.smooth_terms, cells)
        for name, matrix in {"dictionary": dictionary.T, "inverse": inverse.T, "basis": basis}.items():
            parts = np.stack([matrix.real, matrix.imag]) if np.iscomplexobj(matrix) else matrix
            self.register_buffer(name, torch.tensor(parts, dtype=torch.float32), persistent=False)
        self.denoiser = shared
        own = replace(config, denoiser_depth=0) if shared else config
        self.stages = nn.ModuleList(Stage(own, elements, len(basis)) for _ in range(config.stages))

    def forward(self, y: Tensor) -> tuple[Tensor, Tensor]:
        dictionary, inverse = _as_real(self.dictionary), _as_real(self.inverse)
        z = u = y.new_zeros(y.shape[0], 2, self.basis.shape[1])
        for stage in self.stages:
            assert isinstance(stage, Stage)
            if denoiser := stage.denoiser or self.denoiser:
                y = y - denoiser(y)
            data, target = y.mT.flatten(1), z - u
            x = target + ((data - target.flatten(1) @ dictionary) @ inverse).view_as(z)
            change = (target @ self.basis.T).flatten(1) @ _as_real(stage.w2_change)
            change = change + data @ _as_real(self.W1_SCALE * stage.w1_change)
            x = x + change.unflatten(1, (2, -1)) @ self.basis
            threshold, total = stage.log_threshold.exp(), x + u
            z = torch.relu(total - threshold) - torch.relu(-threshold - total)
            u = u + stage.rate * (x - z)
        return z, y


def cosines(terms: int, cells: int) -> NDArray[np.float64]:
    """The `terms` slowest orthonormal cosines across the grid, as rows."""
    return scipy.fft.dct(np.eye(cells), norm="ortho", axis=0)[:terms]


def _as_real(matrix: Tensor) -> Tensor:
    """The real matrix that acts on rows `[real, imag]` as the complex `matrix` (2, inputs, outputs) does."""
    real, imag = matrix.unbind()
    return torch.cat([torch.cat([real, imag], 1), torch.cat([-imag, real], 1)])
