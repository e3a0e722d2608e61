"""The frequency paper's experiments that end in numbers."""

import numpy as np
from numpy.typing import NDArray

from sharpline import metrics, simulate
from sharpline.api.frequencies import estimate_frequencies
from sharpline.core.steering import steering
from sharpline.methods.registry import MethodLike
from sharpline.papers.control import CONTROL, about_the_peak
from sharpline.papers.curves import curves
from sharpline.papers.report import Report, Score, Table
from sharpline.papers.settings import Settings, needs_pytorch
from sharpline.papers.swinfreq import published
from sharpline.papers.swinfreq.contenders import NETWORKS, contenders, unit_spectrum
from sharpline.simulate import LABEL_OFFSET_DB

#: Scenes scored at once, which bounds the memory that their spectra take.
BLOCK = 500
#: The limits, in bins, of a separation that is drawn at random.
ANY_SEPARATION = (0.3, 1.0)


@needs_pytorch
def parameters(settings: Settings) -> Report:
    from sharpline.nn.frequency import PRESETS, FrequencyNet

    table = Table("Trainable parameters", "network", ",.0f")
    for name, presets in PRESETS.items():
        if name in published.PARAMETERS:
            table.add(name, "published, about", Score(published.PARAMETERS[name]))
        for preset, config in presets.items():
            count = sum(weight.numel() for weight in FrequencyNet(config).parameters())
            table.add(name, f"`{preset}` preset", Score(count))
    table.add("auto", "`default` preset", Score(0))
    return Report("A complex weight counts as two. The `-paper` methods are the `paper` presets.", [table])


def psnr(settings: Settings) -> Report:
    """PSNR and SSIM against SNR."""
    scenes = settings.scenes or {}
    for label in () if scenes else published.LABELS_DB:
        drawn = simulate.frequency_scenes(settings.trials, label + LABEL_OFFSET_DB, seed=settings.rng)
        scenes[label] = drawn.samples, drawn.location
    tables = [Table("PSNR, dB", "SNR label, dB"), Table("SSIM", "SNR label, dB", ".3f")]
    for label, (samples, frequency) in scenes.items():
        size = settings.trials if settings.quick else len(samples)
        for name, method in contenders(samples.shape[-1]).items():
            scores = []
            for start in range(0, min(size, len(samples)), BLOCK):
                block = slice(start, min(start + BLOCK, size))
                target = metrics.target_spectrum(frequency[block], samples.shape[-1])
                output = unit_spectrum(samples[block], method, settings)
                scores.append([metrics.psnr(output, target), metrics.ssim(output, target)])
            for table, values in zip(tables, np.concatenate(scores, axis=1), strict=True):
                table.add(name, label, Score.mean(values))
    tables[0].add_published(published.PSNR)
    tables[1].add_published(published.SSIM)
    note = (
        f"{len(values)} {'given' if settings.scenes else 'fresh'} scenes per label, with the true SNR in "
        "brackets. The published figures are from other scenes of the same kind."
    )
    return Report(note, tables, curves(tables), lambda label: f"{label:g} ({label + LABEL_OFFSET_DB:.2f})")


def resolution(settings: Settings) -> Report:
    dip = Table("Resolved by the dip test", "separation, bins")
    strict = Table("Resolved strictly: exactly two lines, each within half the separation", "separation, bins")
    for separation in published.SEPARATIONS_BINS:
        for name, scores in _resolved(_unequal_pairs(separation, settings), settings).items():
            for table, score in zip((dip, strict), scores, strict=True):
                table.add(name, separation, score)
    dip.add_published(published.DIP_TEST)

    drawn = Table("Separations drawn from {} to {} bins".format(*ANY_SEPARATION), "method")
    pairs = _unequal_pairs(settings.rng.uniform(*ANY_SEPARATION, (settings.trials, 1)), settings)
    for name, scores in _resolved(pairs, settings).items():
        for column, score in zip(("dip test", "strictly"), scores, strict=True):
            drawn.add(name, column, score)
    lone = simulate.observe(np.arange(64), pairs.location[:, :1], 1, 10 + LABEL_OFFSET_DB, seed=settings.rng)
    for name, method in contenders().items():
        count = estimate_frequencies(lone.samples, method=method, workers=settings.workers).count
        drawn.add(name, "lone lines split", Score.share(count > 1))
    drawn.add(CONTROL, "lone lines split", Score(1))
    note = (
        f"{settings.trials} pairs per separation, with amplitudes uniform in [0.1, 1], at label 10 dB (true "
        f"SNR {10 + LABEL_OFFSET_DB:.2f} dB). No method is told the count, and only the periodogram takes it from "
        "`ml`. The control is told the mean separation, and always gives two lines."
    )
    return Report(note, [drawn, dip, strict], curves([dip, strict]))


def lengths(settings: Settings) -> Report:
    """Records of other lengths than the networks were trained on."""
    table = Table("Lines missed per scene", "samples", ".3f")
    for length in (32, 50, 64, 200):
        scenes = simulate.frequency_scenes(settings.trials, 10, length=length, seed=settings.rng)
        for method in (*NETWORKS, "auto", "music"):
            table.add(method, length, Score.mean(_missed(scenes, method, settings)))
    note = (
        f"{settings.trials} scenes of 1 to 10 lines per length, at a true SNR of 10 dB. Every method is told "
        "the count. A line is missed if no estimate lies within half a bin of it."
    )
    return Report(note, [table])


def invariance(settings: Settings) -> Report:
    samples = simulate.frequency_scenes(settings.trials, 20, seed=settings.rng).samples
    cells = 1843  # of 4096: nearly half of all lines cross the wrap
    changes = {
        "scale 1e-20": (1e-20, 0),
        "scale 1e20": (1e20, 0),
        "common phase": (np.exp(1j), 0),
        f"shift by {cells / 4096:.2f}": (np.exp(2j * np.pi * cells / 4096 * np.arange(64)), cells),
    }
    table = Table("Largest change of the spectrum, where a line's height is 1", "change of the input", ".0e")
    for method in (*NETWORKS, "auto"):
        before = unit_spectrum(samples, method, settings)
        for name, (factor, shift) in changes.items():
            after = np.roll(unit_spectrum(factor * samples, method, settings), -shift, axis=1)
            table.add(method, name, Score.mean(np.abs(after - before).max(axis=1)))
    return Report(f"The mean over {settings.trials} scenes at 20 dB, after shifting the spectrum back.", [table])


def _unequal_pairs(separation: NDArray | float, settings: Settings) -> simulate.Scenes:
    """Amplitudes as in the paper's other scenes. Equal lines are easier to resolve."""
    rng, snr_db = settings.rng, 10 + LABEL_OFFSET_DB
    equal = simulate.line_pairs(settings.trials, separation, snr_db, seed=rng)
    coefficients = equal.coefficients * rng.uniform(0.1, 1, equal.location.shape)
    return simulate.observe(np.arange(64), equal.location, coefficients, snr_db, seed=rng)


def _resolved(pairs: simulate.Scenes, settings: Settings) -> dict[str, tuple[Score, Score]]:
    """The share that each contender and the control resolve by the dip test, and strictly."""

    def shares(spectrum: NDArray, lines: NDArray) -> tuple[Score, Score]:
        dip, strict = metrics.dip_resolved(spectrum, pairs.location), metrics.pair_resolved(lines, pairs.location)
        return Score.share(dip), Score.share(strict)

    scores = {}
    for name, method in contenders().items():
        lines = estimate_frequencies(pairs.samples, method=method, workers=settings.workers).frequency
        scores[name] = shares(unit_spectrum(pairs.samples, method, settings), lines)
    grid = np.arange(2048) / 2048 - 0.5
    lines = about_the_peak(pairs.samples[:, None], steering(np.arange(64), grid), grid, np.diff(pairs.location).mean())
    return scores | {CONTROL: shares(metrics.target_spectrum(lines), lines)}


def _missed(scenes: simulate.Scenes, method: MethodLike, settings: Settings) -> NDArray:
    missed = np.zeros(len(scenes.samples))
    for count in np.unique(scenes.count):
        rows = scenes.count == count
        lines = estimate_frequencies(scenes.samples[rows], count=count, method=method, workers=settings.workers)
        missed[rows] = metrics.missed_lines(lines.frequency, scenes.location[rows], 0.5 / scenes.samples.shape[1])
    return missed
