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
    """Of one signal, by a tag of a word or two."""
    return {tag: _sentence(tag, result, where) for tag, where in _findings(result).items() if where.any()}


def doubts_of_batch(result: Estimates) -> Iterator[dict[str, str]]:
    """The same for each signal of a batch in turn."""
    findings = _findings(result)
    for index, is_suspect in np.ndenumerate(np.any([*tags_of_batch(result, findings).values()], axis=0)):
        own = {tag: where[index] for tag, where in findings.items() if is_suspect and where[index].any()}
        yield {tag: _sentence(tag, result[index], where) for tag, where in own.items()}


def tags_of_batch(result: Estimates, findings: dict[str, NDArray] | None = None) -> dict[str, NDArray[np.bool_]]:
    """Which signals have each doubt."""
    signal_axes = len(result.batch_shape)
    return {
        tag: np.asarray(where.any(axis=tuple(range(signal_axes, where.ndim))))
        for tag, where in (findings or _findings(result)).items()
    }


def _findings(result: Estimates) -> dict[str, NDArray[np.bool_]]:
    """Where each doubt holds: for a whole signal, for each of its components, or for each pair of them."""
    location, std, width = _in_bins(result)
    close = _barely_separated(location, std, width)
    is_paired = np.asarray(close.any(axis=-1))
    for step in range(1, close.shape[-1] + 1):
        is_paired[..., step:] |= close[..., :-step, step - 1]
    outside = np.greater(result.outside_fraction, MUCH_OUTSIDE)
    findings = {
        "crowded": result.crowded,
        "dead element": isinstance(result, Sources) and result.dead >= 0,
        "much outside": outside,
        "nothing": ~outside & (result.count == 0) & (result.residual_fraction > MUCH_OUTSIDE),
        "broad": result.bandwidth > 0,
        "near endfire": isinstance(result, Sources) and _near_rim(result),
        "rival": ~np.isnan(_rivals(result)[0]) & (result.probability < RIVALLED),
        "barely separated": close,
        "may be a pair": (std > VAGUE * width) & ~is_paired,
    }
    return {tag: np.asarray(where) for tag, where in findings.items() if where is not False}


def _sentence(tag: str, result: Estimates, where: NDArray) -> str:
    is_lines, which = isinstance(result, Lines), np.flatnonzero(where).tolist()
    named = _numbered(noun(result), which)
    match tag:
        case "crowded" if is_lines:
            return "There seem to be more lines than can be fitted, so some are missing; analyse a shorter stretch."
        case "crowded":
            return "That is as many sources as this array can hold, so there may be more; add elements or snapshots."
        case "dead element" if isinstance(result, Sources):
            return (
                f"{_numbered('element', result.dead[which] - 1)} (counting from 0) receives nothing, and was left out."
            )
        case "much outside":
            limits, share = "the band" if is_lines else "the field of view", f"{result.outside_fraction:.0%}"
            return f"{share} of the energy was fitted but lies outside {limits} or past the count asked for."
        case "nothing":
            more = "a longer record" if is_lines else "more snapshots"
            return f"Nothing stands out from the noise; {more} or a higher false-alarm rate would show more."
        case "broad" if is_lines:
            return f"{_numbered('component', which)} is broad: random signal, or lines too dense to part."
        case "broad":
            return f"{named} is broad: spread in angle, or sources too dense to part."
        case "near endfire":
            return f"{named} is near endfire, where angles are coarse and the two sides look alike."
        case "rival":
            (rival, unit), remedy = _rivals(result), "samples at other times" if is_lines else "more snapshots"
            places = (
                f"{noun(result)} {k + 1} may lie at {rival[k]:.7g} {unit}{_rival_elevation(result, k)}" for k in which
            )
            return f"Other places fit almost as well ({'; '.join(places)}); {remedy} would tell."
        case "barely separated":
            pairs = ", ".join(f"{k + 1} and {k + 2 + step}" for k, step in np.argwhere(where).tolist())
            return f"{noun(result).capitalize()}s {pairs} are barely separated, and may be one."
    return f"{named} is too uncertain in place to rule out a close pair."


def _rivals(result: Estimates) -> tuple[NDArray[np.float64], str]:
    if isinstance(result, Lines):
        return result.rival_frequency, result.unit
    assert isinstance(result, Sources)
    return result.rival_angle_deg, "degrees"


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
        place, width = view.inward(_directions(result)) * scale, np.ones(1)
        std = np.maximum(*(np.linalg.norm(view.inward(side) * scale, axis=-1) for side in (east, north)))
    return place, std, np.where(result.bandwidth > 0, np.nan, width)


def _numbered(noun: str, indices: Sequence | NDArray) -> str:
    numbers = ", ".join(str(k + 1) for k in indices)
    return f"{noun.capitalize()} {numbers}" if len(indices) == 1 else f"Each of {noun}s {numbers}"
