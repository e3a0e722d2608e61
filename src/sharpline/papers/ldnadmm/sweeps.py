"""Tables 3 and 4: the denoiser's loss against its width and depth."""

import numpy as np

from sharpline import simulate
from sharpline.papers.ldnadmm import published
from sharpline.papers.ldnadmm.denoising import fitted, ideal, squared_error
from sharpline.papers.report import Report, Score, Table
from sharpline.papers.settings import Settings, needs_pytorch

FULL_STEPS, QUICK_STEPS = 500, 100
PAPER_DEPTH, PAPER_WIDTH = 15, 64


@needs_pytorch
def sweeps(settings: Settings) -> Report:
    from sharpline.papers.ldnadmm.denoiser_task import RECIPE, trained_denoiser

    steps = QUICK_STEPS if settings.quick else FULL_STEPS
    tests = [_training_like(count, settings) for count in (1, 2)]

    def loss(denoised: list[np.ndarray]) -> Score:
        return Score.mean(np.concatenate(list(map(squared_error, denoised, tests))))

    references = {
        "auto, told the count": loss([fitted(test, settings) for test in tests]),
        "exact posterior": loss([ideal(test) for test in tests]),
    }
    widths = Table(f"Loss against channels, at {PAPER_DEPTH} layers", "channels", ".3f")
    depths = Table(f"Loss against layers, at {PAPER_WIDTH} channels", "layers", ".3f")
    columns = [(widths, width, (PAPER_DEPTH, width)) for width in published.LOSS_BY_WIDTH]
    columns += [(depths, depth, (depth, PAPER_WIDTH)) for depth in published.LOSS_BY_DEPTH]
    losses = {}
    for table, column, size in columns:
        if size not in losses:
            denoise = trained_denoiser(*size, steps, int(settings.rng.integers(2**31)))
            losses[size] = loss([denoise(test.samples) for test in tests])
        for name, score in {"denoiser": losses[size], **references}.items():
            table.add(name, column, score)
    widths.add_published({"denoiser": published.LOSS_BY_WIDTH})
    depths.add_published({"denoiser": published.LOSS_BY_DEPTH})
    note = (
        f"Tables 3 and 4. Each denoiser is trained alone on {steps * RECIPE.batch:,} examples (Adam at "
        f"{RECIPE.adam_rate:g}), where the paper trains to convergence. The loss is equation 25 on "
        f"{2 * settings.trials} fresh zero-phase scenes at -5 to 5 dB."
    )
    return Report(note, [widths, depths])


def _training_like(count: int, settings: Settings) -> simulate.Scenes:
    angles = settings.rng.uniform(-6, 6, (settings.trials, count))
    snr_db = settings.rng.integers(-5, 6, settings.trials)
    return simulate.direction_scenes(angles, snr_db, zero_phase=True, seed=settings.rng)
