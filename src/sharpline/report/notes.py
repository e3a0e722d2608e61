"""Reasons to distrust one signal's result: the likely cause and the way out, in a sentence each."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from sharpline.api.results import Estimates, Lines, Sources
from sharpline.core.view import unit_vectors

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
    unusual = (std > VAGUE * width) | ~np.isnan(rival) | (np.isnan(width) & ~np.isnan(std))
    suspect = _barely_separated(location, std, width).any(axis=(-2, -1)) | result.crowded | (result.count == 0)
    if isinstance(result, Sources):
        unusual |= _near_rim(result)
        suspect |= result.dead[..., 0] >= 0
    suspect |= unusual.any(axis=-1)
    for index, is_suspect in np.ndenumerate(suspect | (result.outside_fraction > MUCH_OUTSIDE)):
        yield doubts(result[index]) if is_suspect else {}


def _of_the_whole(result: Estimates) -> Iterator[tuple[str, str]]:
    is_lines = isinstance(result, Lines)
    if result.crowded and is_lines:
        yield (
            "crowded",
            "There seem to be more lines than can be fitted, so some are missing; analyse a shorter stretch.",
        )
    elif result.crowded:
        yield (
            "crowded",
            "That is as many sources as this array can hold, so there may be more; add elements or snapshots.",
        )
    if isinstance(result, Sources) and (dead := result.dead[result.dead >= 0]).size:
        yield "dead element", f"{_numbered('element', dead - 1)} (counting from 0) receives nothing, and was left out."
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
        if (broad := np.flatnonzero(result.bandwidth > 0)).size:
            yield "broad", f"{_numbered('source', broad)} is broad: spread in angle, or sources too dense to part."
        if (edge := np.flatnonzero(_near_rim(result))).size:
            where = "is near endfire, where angles are coarse and the two sides look alike"
            yield "near endfire", f"{_numbered('source', edge)} {where}."
    if (rivalled := np.flatnonzero(~np.isnan(rival) & (result.probability < RIVALLED))).size:
        places = "; ".join(
            f"{noun(result)} {k + 1} may lie at {rival[k]:.7g} {unit}{_rival_elevation(result, k)}" for k in rivalled
        )
        yield "rival", f"Other places fit almost as well ({places}); {remedy} would tell."


def _of_pairs(result: Estimates) -> Iterator[tuple[str, str]]:
    location, std, width = _in_bins(result)
    narrow, close = np.flatnonzero(np.isfinite(width)), np.argwhere(_barely_separated(location, std, width))
    pairs = [(k, k + 1 + step) for k, step in close.tolist()]
    if pairs:
        names = ", ".join(f"{k + 1} and {n + 1}" for k, n in pairs)
        yield "barely separated", f"{noun(result).capitalize()}s {names} are barely separated, and may be one."
    if vague := [k for k in narrow if std[k] > VAGUE * width[k] and not any(k in pair for pair in pairs)]:
        yield "may be a pair", f"{_numbered(noun(result), vague)} is too uncertain in place to rule out a close pair."


def _barely_separated(location: NDArray, std: NDArray, width: NDArray) -> NDArray[np.bool_]:
    """(..., K, steps): whether each component is so close to that `1 + step` after it. On a line, there is one step."""
    count, steps = std.shape[-1], 1 if location.shape[-1] == 1 else min(std.shape[-1], 4)
    close, std = np.zeros((*std.shape, steps), bool), np.where(np.isnan(width), np.nan, std)
    for step in range(1, min(steps + 1, count)):
        gap = np.linalg.norm(location[..., step:, :] - location[..., :-step, :], axis=-1)
        close[..., :-step, step - 1] = gap < np.minimum(3 * np.hypot(std[..., step:], std[..., :-step]), 2)
    return close


def _near_rim(sources: Sources) -> NDArray[np.bool_]:
    """Of a line or an upright plane. A level one is meant for sources near its rim."""
    normal = sources.sight.view.normal
    if not normal[:2].any() or abs(normal[2]) > 0.5:
        return np.zeros(sources.angle_deg.shape, bool)
    return _directions(sources) @ normal / (normal @ normal) < np.cos(np.radians(ENDFIRE_DEG))


def _directions(sources: Sources) -> NDArray[np.float64]:
    return unit_vectors(np.radians(sources.angle_deg), np.radians(sources.elevation_deg))


def _rival_elevation(result: Estimates, k: int) -> str:
    if isinstance(result, Sources) and result.has_elevation:
        return f" and an elevation of {result.rival_elevation_deg[k]:.4g}"
    return ""


def _in_bins(result: Estimates) -> tuple[NDArray[np.float64], ...]:
    """Places (..., K, axes), standard errors, and the widths of the peaks, which are NaN for broad components."""
    if isinstance(result, Lines):
        bin_ = result.resolution
        width = 1 + np.abs(result.decay) / (np.pi * bin_) + np.abs(result.chirp) / bin_**2
        place, std = result.frequency[..., None] / bin_, result.frequency_std / bin_
    else:
        assert isinstance(result, Sources)
        view, scale = result.sight.view, getattr(result.sight.sampling, "radius", 1 / result.resolution)
        azimuth, elevation = np.radians(result.angle_deg), np.radians(result.elevation_deg)
        east = (
            unit_vectors(azimuth + np.pi / 2, 0.0) * (np.radians(result.angle_std_deg) * np.cos(elevation))[..., None]
        )
        north = unit_vectors(azimuth, elevation + np.pi / 2) * np.radians(result.elevation_std_deg)[..., None]
        place, width = view.inward(_directions(result)) * scale, 1.0
        std = np.maximum(*(np.linalg.norm(view.inward(side) * scale, axis=-1) for side in (east, north)))
    return place, std, np.where(result.bandwidth > 0, np.nan, width)


def _numbered(noun: str, indices: Sequence | NDArray) -> str:
    numbers = ", ".join(str(k + 1) for k in indices)
    return f"{noun.capitalize()} {numbers}" if len(indices) == 1 else f"Each of {noun}s {numbers}"
