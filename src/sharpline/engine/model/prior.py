"""What is assumed before the data are seen. `python -m benchmarks.priors` shows what each number trades."""

from dataclasses import astuple, dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sharpline.core.jit import record


@dataclass(frozen=True)
class Prior:
    """Odds are against there being no such component; prices are minus the logarithm of odds, in nats."""

    #: The odds of a first line; of a further one anywhere; of one near each other line, at a gap of any scale.
    first: float = 3.0
    scattered: float = 0.35
    attached: float = 1.6
    #: Each line already there raises the odds of a further one by this share.
    crowding: float = 0.4
    #: Lines much closer than this, in bins, are one for all purposes, unless the caller counts them.
    core_bins: float = 0.37
    #: The share of lines whose level is unrelated to the strongest's. The rest lie under it by an exponential number
    #: of nepers of power, with this mean; 2 makes their amplitudes uniform.
    unrelated: float = 0.14
    level_spread: float = 2.0
    #: A decay or a chirp. At less, weak close pairs are read as one decaying line.
    unsteady: float = 8.0
    #: A further decay, once one line decays.
    unsteady_again: float = 2.5
    #: A line that grows, on top of that.
    growth: float = 3.0
    #: Each further term of a decay or a chirp, by which the envelope wanders.
    wander: float = 2.0
    #: Each term of the trend after the offset.
    trend: float = 3.0
    #: Noise that falls away from frequency zero, which is common in real data and rarer in complex.
    red_real: float = 0.8
    red_complex: float = 8.0
    #: Noise with a hump, or any other colour. At less, it takes clusters of weak lines for itself.
    hump_real: float = 13.0
    hump_complex: float = 18.0
    autoregression: float = 18.0
    #: The same where it is mainly a low-pass filter in real data.
    low_pass: float = 4.0
    #: Each line in coloured noise, whose fitted spectrum is only an approximation.
    coloured_line: float = 1.5
    #: An alias outside the band, where the caller does not expect it.
    outside: float = 4.0
    #: A radar echo whose speed has wrapped, and on top of that, to where it looks still.
    wrapped: float = 3.0
    looks_still: float = 8.0
    #: More noise than the caller stated.
    misfit: float = 4.0
    #: On an array that is put down to its channels, which scatter at most this share of the signal's power ...
    worst_channels: float = 0.1
    #: ... and each neper beyond costs this.
    understated: float = 5.0
    #: Errors that follow a MIMO array's transmitters and receivers.
    miscalibration: float = 2.0
    #: A further line is reported at these odds if `false_alarm` is 1%. They fall with this power of a higher rate.
    usual_odds: float = 1.9
    lenience: float = 0.36
    #: Several lines, of which none would be reported alone.
    chance_crowd: float = 1.5
    #: Each line of a close pair may have this many times their joint energy, as they can cancel.
    headroom: float = 1.7
    #: The odds of such a pair, over those that `attached` gives.
    pairing: float = 1.0

    @cached_property
    def as_array(self) -> NDArray:
        return np.array([astuple(self)], PRIOR)


PRIOR = record(*[(field.name, "f8") for field in fields(Prior)])
