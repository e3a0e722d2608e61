"""The paper's own comparison, at zero phase, with no help from `ml`."""

import numpy as np
from numpy.typing import NDArray

from sharpline import simulate
from sharpline.api.directions import spatial_spectrum
from sharpline.core.peaks import highest_peaks
from sharpline.methods import Admm, Omp, network
from sharpline.methods.registry import MethodLike
from sharpline.papers.ldnadmm import protocol, published, trials
from sharpline.papers.ldnadmm.accuracy import ZERO_PHASE_MODELS
from sharpline.papers.report import Report, Table
from sharpline.papers.settings import Settings


def unassisted(settings: Settings) -> Report:
    networks = {name: network(name, assisted=False) for name in ZERO_PHASE_MODELS}
    counting: trials.Contenders = {**networks, "auto": "auto"}
    contenders: trials.Contenders = {
        **networks,
        "admm": Admm(assisted=False),
        "omp": Omp(assisted=False),
        "auto": "auto",
    }
    titles = ("Resolved", "RMSE in degrees", "Resolved with the count unknown", "Lone targets split")
    told, error, untold, split = tables = [Table(title, "pair") for title in titles]
    for point in protocol.HEADLINE_POINTS:
        angles, snr_db = protocol.angles(point[0], settings), point[1]
        scenes = simulate.direction_scenes(angles, snr_db, zero_phase=True, seed=settings.rng)
        found = trials.answers(scenes, contenders, 2, settings)
        found |= {f"{name}, two highest peaks": _peaks(scenes, method, settings) for name, method in networks.items()}
        trials.score(found | trials.control(scenes, angles), angles, point, told, error)
        trials.score(trials.answers(scenes, counting, None, settings), angles, point, untold)
        trials.score_splits(trials.answers(trials.lone(snr_db, True, settings), counting, None, settings), point, split)
    told.add_published({"ldnadmm": published.RESOLVED})
    error.add_published(published.HEADLINE_RMSE)
    note = (
        f"Two targets of phase 0; {settings.trials} trials per point. The networks, `admm` and `omp` have "
        "`assisted=False`. Every method is told the sector of ±6°, and the count unless the title says otherwise; "
        "`admm` and `omp` have no count of their own. The control is told the mean separation. The RMSE counts "
        "successful trials only."
    )
    return Report(note, tables, label=protocol.point_label)


def _peaks(scenes: simulate.Scenes, method: MethodLike, settings: Settings) -> NDArray[np.float64]:
    """The plainest reading of a spectrum, which needs a dip between the targets."""
    result = spatial_spectrum(
        scenes.samples,
        protocol.ARRAY,
        method=method,
        fov_deg=protocol.SECTOR_DEG,
        size=121,
        snapshot_axis=None,
        workers=settings.workers,
    )
    return np.sort(highest_peaks(result.values, result.angle_deg, 2).location, axis=1)
