"""Figure 7: the array's beam pattern."""

from typing import Any

import numpy as np

from sharpline.core.beam import pattern
from sharpline.core.peaks import highest_peaks
from sharpline.papers.ldnadmm import published
from sharpline.papers.ldnadmm.protocol import ARRAY, SECTOR_DEG
from sharpline.papers.report import Report, Score, Table
from sharpline.papers.settings import Settings
from sharpline.report.plot.style import ESTIMATE, ORDINARY, decibels


def beam(settings: Settings) -> Report:
    angle = np.linspace(-90, 90, 3601)
    level = decibels(pattern(ARRAY.positions, np.sin(np.radians(angle))))
    sidelobe = highest_peaks(level[None], angle, 2).height[0, 1]
    table = Table("The beam at broadside", "array", ".1f")
    for column, value in zip(published.BEAM, (ARRAY.beamwidth_deg, sidelobe), strict=True):
        table.add("12 elements", column, Score(value))
    table.add_published({"12 elements": published.BEAM})

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        axes.plot(angle, level, color=ESTIMATE)
        axes.axvspan(*SECTOR_DEG, color=ORDINARY, alpha=0.2, label="the network's sector")
        axes.axhline(sidelobe, color=ORDINARY, linestyle=":", label=f"peak sidelobe, {sidelobe:.1f} dB")
        axes.set(xlim=(-90, 90), ylim=(-35, 1), xlabel="angle, degrees", ylabel="power, dB")
        axes.legend(loc="upper right")

    positions = ", ".join(f"{2 * p:g}" for p in ARRAY.positions)
    return Report(f"Elements at {positions} half wavelengths.", [table], draw)
