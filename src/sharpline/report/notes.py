"""Reasons to distrust one signal's result: the likely cause and the way out, in a sentence each."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sharpline.api.results import Estimates, Lines, Sources

ENDFIRE_DEG = 70.0
#: A standard error of this share of a peak's width could hide a pair.
VAGUE = 0.1
#: What lies outside the band or past `max_count` is worth a note from this share of the energy.
MUCH_OUTSIDE = 0.5
#: A rival place is worth a note under this probability.
RIVALLED = 0.99


def noun(result: Estimates) -> str:
    return "line" if isinstance(result, Lines) else "source"


def doubts(result: Estimates) -> dict[str, str]:
    """By a tag of a word or two."""
    return dict([*_of_the_whole(result), *_of_places(result), *_of_pairs(result)])


def doubts_of_batch(result: Estimates) -> Iterator[dict[str, str]]:
    """For each signal of a batch in turn. Most have none, which is found out for all at once."""
    location, std, width = _in_bins(result)
    rival = result.rival_frequency if isinstance(result, Lines) else result.rival_angle_deg  # type: ignore[attr-defined]
    unusual = (std > VAGUE * width) | ~np.isnan(rival) | (np.isnan(width) & ~np.isnan(location))
    unusual |= np.abs(getattr(result, "angle_deg", 0.0)) > ENDFIRE_DEG
    close = np.diff(location) < 3 * np.hypot(std[..., 1:], std[..., :-1])
    suspect = unusual.any(axis=-1) | close.any(axis=-1) | result.crowded | (result.count == 0)
    for index, is_suspect in np.ndenumerate(suspect | (result.outside_fraction > MUCH_OUTSIDE)):
        yield doubts(result[index]) if is_suspect else {}


def _of_the_whole(result: Estimates) -> Iterator[tuple[str, str]]:
    is_lines = isinstance(result, Lines)
    if result.crowded:
        remedy = "analyse a shorter stretch" if is_lines else "use more elements or snapshots"
        yield "crowded", f"There seem to be more {noun(result)}s than can be fitted, so some are missing; {remedy}."
    if result.outside_fraction > MUCH_OUTSIDE:
        limits = "the band" if is_lines else "the field of view"
        share = f"{result.outside_fraction:.0%}"
        yield "much outside", f"{share} of the energy was fitted but lies outside {limits} or past the count asked for."
    elif not result.count and result.residual_fraction > MUCH_OUTSIDE:
        more = "a longer record" if is_lines else "more snapshots"
        yield "nothing", f"Nothing stands out from the noise; {more} or a higher false-alarm rate would show more."


def _of_places(result: Estimates) -> Iterator[tuple[str, str]]:
    if isinstance(result, Lines):
        rival, unit, remedy = result.rival_frequency, result.unit, "samples at other times"
        if (broad := np.flatnonzero(result.bandwidth > 0)).size:
            yield "broad", f"{_numbered('component', broad)} is broad: random signal, or lines too dense to part."
    else:
        assert isinstance(result, Sources)
        rival, unit, remedy = result.rival_angle_deg, "degrees", "more snapshots"
        if (edge := np.flatnonzero(np.abs(result.angle_deg) > ENDFIRE_DEG)).size:
            where = "is near endfire, where angles are coarse and the two sides look alike"
            yield "near endfire", f"{_numbered('source', edge)} {where}."
    if (rivalled := np.flatnonzero(~np.isnan(rival) & (result.probability < RIVALLED))).size:
        places = "; ".join(f"{noun(result)} {k + 1} may lie at {rival[k]:.7g} {unit}" for k in rivalled)
        yield "rival", f"Other places fit almost as well ({places}); {remedy} would tell."


def _of_pairs(result: Estimates) -> Iterator[tuple[str, str]]:
    location, std, width = _in_bins(result)
    narrow = np.flatnonzero(np.isfinite(width))
    pairs = [(k, n) for k, n in pairwise(narrow) if location[n] - location[k] < min(3 * math.hypot(std[k], std[n]), 2)]
    if pairs:
        names = ", ".join(f"{k + 1} and {n + 1}" for k, n in pairs)
        yield "barely separated", f"{noun(result).capitalize()}s {names} are barely separated, and may be one."
    if vague := [k for k in narrow if std[k] > VAGUE * width[k] and not any(k in pair for pair in pairs)]:
        yield "may be a pair", f"{_numbered(noun(result), vague)} is too uncertain in place to rule out a close pair."


def _in_bins(result: Estimates) -> tuple[NDArray[np.float64], ...]:
    """Locations, standard errors, and the widths of the lines' peaks, which are NaN for broad components."""
    if isinstance(result, Lines):
        bin_ = result.resolution
        width = 1 + np.abs(result.decay) / (np.pi * bin_) + np.abs(result.chirp) / bin_**2
        return result.frequency / bin_, result.frequency_std / bin_, np.where(result.bandwidth > 0, np.nan, width)
    assert isinstance(result, Sources)
    angle = np.radians(result.angle_deg)
    std = np.radians(result.angle_std_deg) * np.cos(angle)
    return np.sin(angle) / result.resolution, std / result.resolution, np.ones(angle.shape)


def _numbered(noun: str, indices: Sequence | NDArray) -> str:
    numbers = ", ".join(str(k + 1) for k in indices)
    return f"{noun.capitalize()} {numbers}" if len(indices) == 1 else f"Each of {noun}s {numbers}"
