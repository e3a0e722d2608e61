"""The frequency paper's experiments that end in pictures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline import metrics, simulate
from sharpline.papers.report import Report, Score, Table
from sharpline.papers.settings import Settings
from sharpline.papers.swinfreq.contenders import NETWORKS, contenders, unit_spectrum
from sharpline.report.plot.style import ESTIMATE, ORDINARY, decibels
from sharpline.simulate import LABEL_OFFSET_DB

SHOWN = ("periodogram", "music, SORTE", "omp, SORTE", *NETWORKS, "auto")
FLOOR_DB = -40
LENGTH = 64


def sidelobes(settings: Settings) -> Report:
    table = Table(f"Highest sidelobe in dB, counted as {FLOOR_DB} where it is lower", "pair, SNR label", ".1f")
    grid, methods, examples = np.arange(4096) / 4096 - 0.5, contenders(), {}
    for separation in (0.6, 1.5):
        for label in (0, 20):
            pairs = simulate.line_pairs(settings.trials, separation, label + LABEL_OFFSET_DB, seed=settings.rng)
            bins = (grid - pairs.location.mean(axis=1, keepdims=True)) * LENGTH
            case = f"{separation} bins, {label} dB"
            for name in SHOWN:
                values = unit_spectrum(pairs.samples, methods[name], settings)
                level = values.max(axis=1, where=np.abs(bins) > separation / 2 + 1, initial=0)
                level = decibels(level) - decibels(values.max(axis=1))
                table.add(name, case, Score.mean(np.maximum(level, FLOOR_DB)))
                examples[case, name] = separation, bins[0].copy(), decibels(values[0])

    def draw(figure: Any) -> None:
        figure.set_size_inches(14, 7.5)
        panels = figure.subplots(len(table.columns), len(SHOWN), sharex=True, sharey=True)
        for axes, ((case, name), (separation, x, level)) in zip(panels.flat, examples.items(), strict=True):
            axes.vlines([-separation / 2, separation / 2], FLOOR_DB, 3, ORDINARY, ":", linewidth=1)
            axes.plot(x, np.maximum(level, FLOOR_DB), color=ESTIMATE, linewidth=1)
            axes.set(xlim=(-5, 5), ylim=(FLOOR_DB - 1, 3), xlabel="bins", ylabel=f"{case}\nlevel, dB")
            axes.set_title(name if case == table.columns[0] else "")
            axes.label_outer()

    note = (
        f"{settings.trials} pairs of equal lines per column; the picture shows the first of each. A "
        "sidelobe is anything more than one bin outside the pair, measured against the spectrum's peak."
    )
    return Report(note, [table], draw)


def imaging(settings: Settings) -> Report:
    """Range profiles of the given pulses, or of a simulated spinning target."""
    methods, images, tables = contenders(), {}, []
    if settings.pulses is None:
        target = spinning_target(10 + LABEL_OFFSET_DB, settings.rng)
        pulses, images["truth"] = target.samples, metrics.target_spectrum(target.location, LENGTH, 1024)
        note = (
            f"A simulated target of {target.location.shape[1]} point scatterers turns once in {len(pulses)} "
            f"pulses of {LENGTH} samples, at label 10 dB."
        )
    else:
        pulses = settings.pulses
        note = f"{pulses.shape[0]} given pulses of {pulses.shape[1]} samples. `--output` saves the picture."
    for name in SHOWN:
        images[name] = unit_spectrum(pulses, methods[name], settings, size=1024)
    if "truth" in images:
        tables.append(Table("Range profiles against the truth", "method"))
        for name in SHOWN:
            tables[0].add(name, "PSNR, dB", Score.mean(metrics.psnr(images[name], images["truth"])))
    return Report(note, tables, lambda figure: _draw_images(figure, images, pulses))


def spinning_target(snr_db: float, seed: simulate.Seed = None, pulses: int = 256) -> simulate.Scenes:
    """Scatterers on a rigid body, which crosses and recrosses their ranges as it turns."""
    radius_bins = np.array([0, 1.5, 6, 6.8, 14, 14])
    bearing = np.radians([0, 200, 60, 60, 0, 165])
    strength = np.array([1, 0.5, 0.8, 0.6, 0.7, 0.4])
    turn = 2 * np.pi * np.arange(pulses)[:, None] / pulses
    range_bins = radius_bins * np.cos(turn + bearing)
    # A range bin is many wavelengths long, so the phases are as good as random from pulse to pulse.
    rng = np.random.default_rng(seed)
    coefficients = strength * simulate.random_phases(range_bins.shape, rng)
    return simulate.observe(np.arange(LENGTH), range_bins / LENGTH, coefficients, snr_db, seed=rng)


def _draw_images(figure: Any, images: dict[str, NDArray], pulses: NDArray) -> None:
    """Each profile is weighted by its pulse's power, and the circle of ranges is cut opposite the target."""
    samples, x = pulses.shape[1], np.asarray(pulses, dtype=complex)
    power = np.sum(np.abs(x) ** 2, axis=1, keepdims=True)
    weight = power / (power.max() or 1)
    centre, extent = 0.0, (0, len(x), 0.0, samples / 2)
    if pulses.dtype.kind == "c":
        centre = np.angle(np.vdot(x[:, :-1], x[:, 1:])) / (2 * np.pi)
        extent = (0, len(x), (centre - 0.5) * samples, (centre + 0.5) * samples)
    columns = (len(images) + 1) // 2
    figure.set_size_inches(3.4 * columns + 1, 7.5)
    panels = figure.subplots(2, columns, sharex=True, sharey=True).ravel()
    for axes, (name, image) in zip(panels, images.items(), strict=False):
        level = decibels(weight * np.roll(image, -round(centre * image.shape[1]), axis=1))
        shown = axes.imshow(level.T, origin="lower", aspect="auto", extent=extent, vmin=-30, vmax=0)
        axes.set(title=name, xlabel="pulse", ylabel="range, bins")
        axes.label_outer()
    for axes in panels[len(images) :]:
        axes.set_axis_off()
    figure.colorbar(shown, ax=panels, label="dB", shrink=0.6)
