"""The paper "LDnADMM-Net: A Denoising Unfolded Deep Neural Network for Direction-of-Arrival Estimations in A
Low Signal-to-Noise Ratio"."""

from sharpline.papers.ldnadmm import accuracy, beam, denoising, sweeps, unassisted
from sharpline.papers.settings import Experiment

EXPERIMENTS: dict[str, Experiment] = {
    "beam": beam.beam,
    "unassisted": unassisted.unassisted,
    "phases": accuracy.phases,
    "denoising": denoising.denoising,
    "one-target": accuracy.one_target,
    "separation": accuracy.separation,
    "two-targets": accuracy.two_targets,
    "sectors": accuracy.sectors,
    "turntable": accuracy.turntable,
    "sweeps": sweeps.sweeps,
}
