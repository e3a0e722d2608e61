"""What a recording's echoes tell about its radar: the board, the order of I and Q, and the length of a loop."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.capture import Array, LazySamples
from sharpline.io.dca1000_order import range_doppler
from sharpline.io.options import option
from sharpline.radar.config import RadarConfig

_ECHOES_PER_FRAME = 8
_ECHO_OVER_MEDIAN = 20
_WRAPPED_WEIGHT = 0.9  # few echoes are fast enough to wrap, and the freedom helps a wrong board more
_COUPLING_M = 0.3
# TI's antennas see little beyond 65 degrees, where one board's echo can pass for another's at boresight.
_SINES = np.linspace(-0.9, 0.9, 91)
# Shares of an echo's power that a plane wave leaves: at most on the true board, and from the search's grid alone.
_WORST_MISFIT, _GRID_MISFIT = 0.3, 0.02


def settle_board(config: RadarConfig, frames: Iterable[Array]) -> tuple[RadarConfig, tuple[str, ...]]:
    """The one of `config.possible_boards` on which the strongest echoes are plane waves, and notes."""
    boards = {
        name: replace(config, **own, possible_boards=None) for name, own in (config.possible_boards or {}).items()
    }
    likeliest = next(iter(boards), None)
    if likeliest is None or boards[likeliest] != config:  # the user has replaced the antennas
        return config, ()
    fits: dict[str, list[float]] = {name: [] for name in boards}
    for frame in frames:
        echoes = _strongest_echoes(frame, config)
        for name, board in boards.items():
            fits[name] += _plane_wave_shares(echoes, board, frame.shape[-1]).tolist()
    misfit = {name: 1 - float(np.mean(shares or 0)) for name, shares in fits.items()}
    best = min(misfit, key=lambda name: misfit[name])
    rivals = [name for name in boards if misfit[best] > _WORST_MISFIT or misfit[name] < 3 * misfit[best] + _GRID_MISFIT]
    if rivals == [best]:
        found = f"the echoes show that the board is an {best}, where the configuration suggests an {likeliest}"
        return boards[best], () if best == likeliest else (found,)
    if misfit[best] <= _WORST_MISFIT and misfit[likeliest] > 2 * misfit[best] + _GRID_MISFIT:
        raise InputError(f"the echoes fit an {likeliest} badly; give {option('board')}: {', '.join(rivals)}")
    doubt = f"the echoes do not confirm the board, which is taken for an {likeliest}"
    return boards[likeliest], (f"{doubt}; {option('board')} chooses among {', '.join(boards)}",)


def has_swapped_iq(frames: Iterable[Array], config: RadarConfig) -> bool:
    """Whether the range axis is plainly mirrored. The receiver passes little in its last tenth, or its image band."""
    power = np.sum([np.sum(np.abs(range_doppler(frame)) ** 2, axis=1) for frame in frames], axis=0)
    loops, samples = power.shape
    # Bins from 2 on, counted from either end: an offset of the ADC fills those beside zero whatever the order.
    sides = np.stack([power[:, 2 : samples // 2], power[:, ::-1][:, 1 : samples // 2 - 1]])
    edge = max(samples // 10 - 2, 1)
    near_noise, far_noise = np.median(sides[..., edge // 4 : edge], axis=(1, 2)) if loops >= 8 else (1, 1)
    is_echo = sides > _ECHO_OVER_MEDIAN * np.median(power)
    if config.image_band:
        return bool(is_echo[1].any() and sides[1].max() > 10 * sides[0].max())
    if far_noise < 0.7 * near_noise:
        return False
    near_coupling, far_coupling = sides[:, 0, :edge].max(axis=1)
    if is_echo[1, 0, :edge].any() and far_coupling > 10 * near_coupling:
        return True
    return bool(far_noise > 2 * near_noise and is_echo[1].sum() > 2 * is_echo[0].sum())


def repeats_out_of_step(chirps: LazySamples, transmitters: int) -> bool:
    """Whether the samples clearly repeat, but not loop by loop as the configuration has it."""
    loop = transmitters * chirps.shape[1] * chirps.shape[2]
    stream = np.diff(chirps[: 32 * transmitters].ravel())  # offsets and slow coupling look alike at any lag
    spectrum = np.fft.fft(stream.astype(complex), 2 * stream.size)
    likeness = np.abs(np.fft.ifft(np.abs(spectrum) ** 2)[: min(stream.size // 2, 6 * loop + 1)])
    if likeness.size <= 4 * loop:
        return False
    # Movers can cancel at one lag or agree at another by chance, but a true period also holds at its double.
    period = loop // 2 + likeness[loop // 2 : likeness.size // 2].argmax()
    return bool(likeness[[period, 2 * period]].min() > max(0.6 * likeness[0], 1.15 * likeness[loop::loop].max()))


def _strongest_echoes(frame: Array, config: RadarConfig) -> NDArray[np.complex128]:
    """(echoes, wraps of speed, elements), without the phase that a mover gains between the transmitters' turns."""
    loops, elements, samples = frame.shape
    spectrum = range_doppler(frame)
    power = np.sum(np.abs(spectrum) ** 2, axis=1)
    is_echo = power > _ECHO_OVER_MEDIAN * np.median(power)
    for shift, axis in (1, 0), (-1, 0), (1, 1), (-1, 1):
        is_echo &= power >= np.roll(power, shift, axis)
    is_echo[:, : max(2, round(_COUPLING_M / config.range_bin(samples)))] = is_echo[:, -1] = False
    # Sidelobes of a clean echo are peaks too, but do not move as it does.
    is_echo &= power > 1e-3 * power[is_echo].max(initial=0)
    row, column = np.argwhere(is_echo)[np.argsort(-power[is_echo])[:_ECHOES_PER_FRAME]].T
    turn = np.arange(elements) // len(config.rx) / len(config.tx)
    cycles_per_loop = row[:, None] / loops + np.arange(len(config.tx))
    return spectrum[row, :, column][:, None] * np.exp(-2j * np.pi * cycles_per_loop[..., None] * turn)


def _plane_wave_shares(echoes: NDArray[np.complex128], config: RadarConfig, samples: int) -> NDArray[np.float64]:
    """The share of each echo's power that the best plane wave explains."""
    directions = np.stack(np.meshgrid(_SINES, _SINES)).reshape(2, -1)
    directions = directions[:, np.hypot(*directions) <= _SINES[-1]]
    echoes = echoes / config.channel_gains
    beams = np.abs(echoes @ np.exp(-2j * np.pi * config.places(samples) @ directions)) ** 2
    beams[:, 1:] *= _WRAPPED_WEIGHT
    return beams.max(axis=(1, 2)) / (echoes.shape[-1] * np.sum(np.abs(echoes[:, 0]) ** 2, axis=-1))
