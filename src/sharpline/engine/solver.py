"""The engine's two kernels: one searches, and one only fits amplitudes at given locations."""

import math
from functools import partial
from typing import NamedTuple

from numpy.typing import NDArray

from sharpline.core.jit import by_reference, inlined, inner, kernel
from sharpline.core.problem import Components
from sharpline.engine.exchange import load, write_component, write_summary
from sharpline.engine.model.linear import evaluate, wanted_ridge
from sharpline.engine.model.noise import is_coloured
from sharpline.engine.model.score import score
from sharpline.engine.model.tolls import set_tolls
from sharpline.engine.posterior.candidates import write_candidates
from sharpline.engine.posterior.errors import measure_errors
from sharpline.engine.posterior.pairs import resolve_pairs
from sharpline.engine.posterior.probability import weigh
from sharpline.engine.search.paths import explain
from sharpline.engine.search.refine import FINE, refine
from sharpline.engine.state import State

#: How far to go: the best explanation, the posterior means of its close pairs, or doubtful lines as well.
LIKELIHOOD, POSTERIOR, CANDIDATES = range(3)
#: The ridge has done its work on the locations; for the amplitudes it is cut by this factor, not to shrink them.
LAST_RIDGE = 1 / 16


class Memory(NamedTuple):
    """The fields of a `State`, with each record as an array of one, which Python can pass."""

    settings: NDArray
    prior: NDArray
    fit: NDArray
    work: NDArray
    table: NDArray
    waves: NDArray
    amplitudes: NDArray
    cells: NDArray
    twiddles: NDArray
    fft: NDArray
    power: NDArray


class Leftovers(NamedTuple):
    """What broad components and subbands are worked out from."""

    noise: NDArray  #: (batch,) of `NOISE`, where it is coloured
    variance: NDArray  #: (batch,): the white noise that drives it, likewise
    residual: NDArray  #: (batch, rows, samples), likewise; always if the batch is one signal


@inlined
def _state(m: Memory) -> State:
    return State(
        m.settings[0], m.prior[0], m.fit[0], m.work[0], m.table, m.waves, m.amplitudes, m.cells, m.twiddles, m.fft, m.power
    )


@inner
def _write(s: State, out: Components, n: int) -> None:
    for k in range(out.table.shape[1]):
        out.table[n, k]["location"] = math.nan
    for k in range(s.fit.count):
        write_component(s, k, out.table[n, k], out.coefficients[n, k])
    write_summary(s, out.summary[n], out.trend[n])


@partial(kernel, allocates=False)
def search_batch(
    data: NDArray, levels: NDArray, start: NDArray, depth: int, reach: int, memory: Memory, out: Components, left: Leftovers
) -> None:
    """Explain each of `data` (batch, rows, samples), given noise `levels` (batch, 2), from `start` (batch, K)."""
    s = by_reference(_state(memory))
    for n in range(len(data)):
        load(s, data[n], levels[n], start[n], out.trend[n])
        if not n:
            set_tolls(s)
        explain(s, reach)
        refine(s, FINE, math.inf)
        score(s)
        measure_errors(s)
        weigh(s)
        summed = depth >= POSTERIOR and resolve_pairs(s)
        s.work.ridge = LAST_RIDGE * wanted_ridge(s)
        evaluate(s)
        if summed or s.work.ridge > 1e-4:
            measure_errors(s)
        _write(s, out, n)
        if len(data) == 1 or is_coloured(s.fit.noise[0]):
            left.noise[n], left.variance[n] = s.fit.noise[0], s.fit.variance * (0.5 if s.settings.is_real else 1.0)
            for row in range(data.shape[1]):
                raw = s.waves[s.settings.raw_at + row]
                for m in range(data.shape[2]):
                    left.residual[n, row, m] = complex(raw[0, m], raw[1, m])
        if depth == CANDIDATES:
            score(s)
            count = s.fit.count
            write_candidates(s, out.table[n, count:], out.coefficients[n, count:])


@partial(kernel, allocates=False)
def amplitudes_batch(data: NDArray, levels: NDArray, start: NDArray, memory: Memory, out: Components) -> None:
    """Fit steady lines at `start` (batch, K) in white noise, and give them the errors of an ideal estimator."""
    s = by_reference(_state(memory))
    for n in range(len(data)):
        load(s, data[n], levels[n], start[n], out.trend[n])
        s.work.ridge = 1e-14
        evaluate(s)
        score(s)
        measure_errors(s)
        weigh(s)
        _write(s, out, n)
