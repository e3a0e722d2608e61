"""Smith and Torlak, "Frequency Estimation Using Complex-Valued Shifted Window Transformer" (2023)."""

from sharpline.papers.settings import Experiment
from sharpline.papers.swinfreq import pictures, scores
from sharpline.papers.swinfreq.inputs import checked_pulses, read_scenes

EXPERIMENTS: dict[str, Experiment] = {
    "parameters": scores.parameters,
    "psnr": scores.psnr,
    "resolution": scores.resolution,
    "lengths": scores.lengths,
    "invariance": scores.invariance,
    "sidelobes": pictures.sidelobes,
    "imaging": pictures.imaging,
}
__all__ = ["EXPERIMENTS", "checked_pulses", "read_scenes"]
