"""The kernels as Python sees them: whole signals in, `Components` out."""

import threading

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import compile_both
from sharpline.core.jit.entries import ENTRIES
from sharpline.core.problem import COMPONENT, Components, Problem
from sharpline.engine import solver, state
from sharpline.engine.model.channels import PRIOR
from sharpline.engine.model.prior import Prior
from sharpline.engine.plans.plan import Plan, cached_plan
from sharpline.engine.posterior.candidates import CANDIDATES
from sharpline.engine.search.paths import EVERYWHERE
from sharpline.engine.solver import Leftovers, Memory

DEFAULT_PRIOR = Prior()


class _PerThread(threading.local):
    """The records are large, and fetching fresh pages for them would double the time of a small call."""

    def __init__(self) -> None:
        self.fit, self.work = np.zeros(1, state.FIT), np.zeros(1, state.WORK)


_per_thread, _entries, _is_linked = _PerThread(), np.zeros(ENTRIES, np.intp), threading.Event()


def search(
    data: NDArray,
    plan: Plan,
    levels: NDArray,
    depth: int,
    prior: Prior,
    start: NDArray | None = None,
    reach: int = EVERYWHERE,
) -> tuple[Components, Leftovers]:
    """Take `data` (batch, rows, samples) to `depth`, one of those in `solver`, from the components `start`.

    `levels` (batch, 3) are each signal's known noise power and its least, or zeros, and a patch's speed.
    """
    batch, settings = len(data), plan.settings[0]
    start = np.empty((batch, 0), COMPONENT) if start is None else start
    width = settings["capacity"] + CANDIDATES * (depth == solver.CANDIDATES)
    found = Components.empty(batch, width, data.shape[1], settings["is_real"])
    noise, residual = np.empty(batch, state.NOISE), np.empty(data.shape, complex)
    left = Leftovers(noise, np.empty(batch, bool), np.empty(batch), residual, np.empty(batch))
    data = np.ascontiguousarray(data, dtype=complex)
    memory = allocate(plan, prior)
    arguments = data, levels, start, depth, reach, memory, found, left
    if not _is_linked.is_set():
        compile_both(solver.solve_batch, arguments, solver.link, (memory,))
        solver.link(memory)
        _is_linked.set()
    solver.solve_batch(*arguments)
    return found, left


def fit_at(data: NDArray, problem: Problem, location: NDArray, elevation: NDArray | float = 0.0) -> Components:
    """Least-squares amplitudes at `location` (batch, K), NaN where absent, with the errors of an ideal estimator."""
    start = np.zeros(location.shape, COMPONENT)
    start["location"], start["elevation"] = location, elevation
    plan, levels = cached_plan(problem, location.shape[1]), noise_levels(problem, len(data))
    return search(data, plan, levels, solver.AMPLITUDES, DEFAULT_PRIOR, start)[0]


def noise_levels(problem: Problem, batch: int) -> NDArray[np.float64]:
    levels = np.zeros((batch, 3))
    if problem.noise_power is not None:
        levels[:, 0] = problem.noise_power
    return levels


def allocate(plan: Plan, prior: Prior) -> Memory:
    settings, size = plan.settings[0], len(plan.channel_errors)
    channels = np.empty((4, size + 5, size))
    channels[PRIOR, :size] = plan.channel_errors
    return Memory(
        settings=plan.settings,
        prior=prior.as_array,
        fit=_per_thread.fit,
        work=_per_thread.work,
        patch=plan.patch,
        table=plan.table,
        waves=np.empty((plan.waves, 2, plan.table.shape[1])),
        amplitudes=np.empty((2, settings["rows"], 2 * settings["slots"] + 2)),
        cells=plan.cells,
        twiddles=plan.twiddles,
        fft=np.empty((2, 2, 2 * plan.twiddles.shape[2]), np.float32),
        power=np.empty((2, settings["sheets"] * settings["cells"] + 2)),
        channels=channels,
        entries=_entries,
    )
