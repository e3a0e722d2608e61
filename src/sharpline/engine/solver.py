"""The engine's kernel: load a signal, search, conclude, and write the answer out."""

import math
from typing import NamedTuple

from numpy.typing import NDArray

from sharpline.core.jit import by_reference, fill_table, inlined, inner, kernel
from sharpline.core.problem import Components
from sharpline.engine.exchange import drop_wander, load, write_component, write_summary
from sharpline.engine.model.linear import evaluate, wanted_ridge
from sharpline.engine.model.noise import is_coloured
from sharpline.engine.model.score import score
from sharpline.engine.model.tolls import set_tolls
from sharpline.engine.posterior.candidates import write_candidates
from sharpline.engine.posterior.errors import measure_errors
from sharpline.engine.posterior.pairs import resolve_pairs
from sharpline.engine.posterior.probability import weigh
from sharpline.engine.search.changes import is_tangled
from sharpline.engine.search.edits import save
from sharpline.engine.search.paths import explain, overflows
from sharpline.engine.search.refine import FINE, refine
from sharpline.engine.state import BEST, State

#: How far to go: amplitudes at given locations, the best explanation, the posterior means of its close pairs, or
#: doubtful lines as well.
AMPLITUDES, LIKELIHOOD, POSTERIOR, CANDIDATES = range(4)
#: The ridge has done its work on the locations; where it would shrink the amplitudes, it is cut by this factor.
FELT_RIDGE, LAST_RIDGE = 1e-3, 1 / 16


class Memory(NamedTuple):
    """The fields of a `State`, with each record as an array of one, which Python can pass."""

    settings: NDArray
    prior: NDArray
    fit: NDArray
    work: NDArray
    patch: NDArray
    table: NDArray
    waves: NDArray
    amplitudes: NDArray
    cells: NDArray
    twiddles: NDArray
    fft: NDArray
    power: NDArray
    channels: NDArray
    entries: NDArray


class Leftovers(NamedTuple):
    """What broad components and subbands are worked out from."""

    noise: NDArray  #: (batch,) of `NOISE`, where it is coloured
    overflows: NDArray  #: (batch,): there seem to be more lines than one fit holds
    variance: NDArray  #: (batch,): per sample, of the white noise that drives it
    residual: NDArray  #: (batch, rows, samples), likewise
    effort: NDArray  #: (batch,): the work done, as `budget` counts it


@inlined
def state_in(m: Memory) -> State:
    return State(
        m.settings[0],
        m.prior[0],
        m.fit[0],
        m.work[0],
        m.patch[0],
        m.table,
        m.waves,
        m.amplitudes,
        m.cells,
        m.twiddles,
        m.fft,
        m.power,
        m.channels,
        m.entries,
    )


@inner
def _has_spare_twin(s: State) -> bool:
    """Whether a component was asked for that others could stand in for. Only the ridge keeps such from cancelling."""
    found = False
    for k in range(s.fit.count if s.settings.count >= 0 else 0):
        found |= s.fit.parts[k].probability < 0.5 and is_tangled(s, k)
    return found


@inner
def _conclude(s: State, depth: int) -> None:
    """Polish the fit in hand, and say how sure each of its components is."""
    if depth == AMPLITUDES:
        s.work.ridge = 1e-14
        evaluate(s)
    else:
        refine(s, FINE, math.inf)
    score(s)
    measure_errors(s)
    weigh(s)
    has_twin = _has_spare_twin(s)
    if (depth >= POSTERIOR and resolve_pairs(s)) or s.work.ridge > FELT_RIDGE or has_twin:
        s.work.ridge = wanted_ridge(s) * (1.0 if has_twin else LAST_RIDGE)
        evaluate(s)
        measure_errors(s)


@inner
def _write(s: State, out: Components, left: Leftovers, n: int) -> None:
    drop_wander(s)
    for k in range(s.fit.count, out.table.shape[1]):
        out.table[n, k]["location"] = math.nan
    for k in range(s.fit.count):
        write_component(s, k, out.table[n, k], out.coefficients[n, k])
    write_summary(s, out.summary[n], out.trend[n])
    left.overflows[n], left.variance[n] = overflows(s), s.fit.variance * (0.5 if s.settings.is_real else 1.0)
    left.effort[n] = s.work.effort
    if is_coloured(s.fit.noise[0]):
        left.noise[n] = s.fit.noise[0]
        for row in range(s.settings.rows):
            raw = s.waves[s.settings.raw_at + row]
            for m in range(s.settings.samples):
                left.residual[n, row, m] = complex(raw[0, m], raw[1, m])


@kernel
def link(memory: Memory) -> None:
    """Holds the numerical half of the engine, and must be called once before `solve_batch`."""
    fill_table(by_reference(state_in(memory)))


@kernel
def solve_batch(
    data: NDArray,
    levels: NDArray,
    start: NDArray,
    depth: int,
    reach: int,
    memory: Memory,
    out: Components,
    left: Leftovers,
) -> None:
    """Explain each of `data` (batch, rows, samples), given `levels` (batch, 3), from `start` (batch, K)."""
    s = by_reference(state_in(memory))
    for n in range(len(data)):
        load(s, data[n], levels[n], start[n], out.trend[n])
        if depth != AMPLITUDES:
            if not n:
                set_tolls(s)
            explain(s, reach)
        _conclude(s, depth)
        if depth == CANDIDATES:
            score(s)
            save(s, BEST)
        _write(s, out, left, n)
        if depth == CANDIDATES:
            write_candidates(s, out.table[n, s.fit.count :], out.coefficients[n, s.fit.count :])
