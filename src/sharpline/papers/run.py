"""Running a paper's experiments."""

import os
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sharpline import limits
from sharpline.core import checks
from sharpline.errors import InputError
from sharpline.papers import ldnadmm, swinfreq
from sharpline.papers.report import Report
from sharpline.papers.settings import Settings

PAPERS = {"swinfreq": swinfreq.EXPERIMENTS, "ldnadmm": ldnadmm.EXPERIMENTS}
FULL_TRIALS, QUICK_TRIALS, MOST_TRIALS = 2000, 100, 20_000


def reproduce(
    paper: str,
    only: Sequence[str] | None = None,
    *,
    quick: bool = False,
    trials: int | None = None,
    seed: int = 0,
    scenes: str | os.PathLike[str] | None = None,
    pulses: ArrayLike | None = None,
    output: str | os.PathLike[str] | None = None,
    workers: int | None = None,
) -> Iterator[Report]:
    """The reports of the experiments of `paper`, "swinfreq" or "ldnadmm", each run as it is asked for.

    Args:
        only: names of the experiments to run. Each has its own random stream, so its figures stay the same.
        quick: fewer trials and test points, and token training budgets.
        trials: per test point; 2000, or 100 if `quick`.
        scenes: for swinfreq's "psnr", a .npz file of `label_db` (L), `samples` (L, scenes, N) and `frequency`
            (L, scenes, K), NaN-padded, to score in place of fresh scenes.
        pulses: for swinfreq's "imaging", a matrix of pulses by samples in place of the simulated target.
        output: a folder for each report's tables and picture.
    """
    if paper not in PAPERS:
        raise InputError(f"unknown paper {paper!r}; choose from {', '.join(PAPERS)}")
    experiments = PAPERS[paper]
    names = [only] if isinstance(only, str) else list(only or experiments)
    if unknown := [name for name in names if name not in experiments]:
        raise InputError(f"{paper} has no experiment {unknown[0]!r}; it has {', '.join(experiments)}")
    for option, value, user in (("scenes", scenes, "psnr"), ("pulses", pulses, "imaging")):
        if value is not None and user not in names:
            raise InputError(f"{option} are used only by swinfreq's experiment {user!r}")
    if trials is None:
        trials = QUICK_TRIALS if quick else FULL_TRIALS
    limits.require("trials", checks.whole_number("trials", trials, 2), MOST_TRIALS)
    settings = Settings(
        trials,
        quick,
        np.random.default_rng(checks.whole_number("seed", seed, 0)),
        workers,
        None if scenes is None else swinfreq.read_scenes(scenes),
        None if pulses is None else swinfreq.checked_pulses(pulses),
    )
    if output is not None:
        Path(output).mkdir(parents=True, exist_ok=True)

    def run(name: str) -> Report:
        rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
        report = replace(experiments[name](replace(settings, rng=rng)), name=name)
        if output is not None:
            report.save(Path(output))
        return report

    return map(run, names)
