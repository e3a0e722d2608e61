"""The .cfg files of TI's mmWave SDK (versions 1 to 3), which list the commands sent to the sensor."""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from sharpline.errors import InputError
from sharpline.radar.ti_boards import Clues, antenna_fields

_CALIBRATION = "compRangeBiasAndRxChanPhase"
_ARGUMENTS = {"channelCfg": 2, "adcCfg": 2, "adcbufCfg": 4, "profileCfg": 11, "chirpCfg": 8, "frameCfg": 5}
_ARGUMENTS |= {"antGeometry0": 2, "antGeometry1": 2, "antPhaseRot": 2, _CALIBRATION: 9}
_MOST_CHIRPS = 512

Commands = dict[str, list[list[float]]]


def parse_ti_config(text: str, board: str | None = None) -> dict[str, Any]:
    """The fields of `RadarConfig` that a .cfg gives."""
    platform = re.search(r"platform[ \t]*:[ \t]*([\w-]+)", text, re.IGNORECASE)
    return radar_fields(_read_commands(text), board, platform[1] if platform else None)


def radar_fields(commands: Commands, board: str | None, platform: str | None = None) -> dict[str, Any]:
    """The fields of `RadarConfig`, from the arguments of each use of each command."""
    first, last, loops, _, frame_period = commands["frameCfg"][-1][:5]
    chirps = _chirps_in_loop(commands, int(first), int(last))
    profile = next((values for values in reversed(commands["profileCfg"]) if values[0] == chirps[0][2]), None)
    if profile is None:
        raise InputError(f"chirpCfg uses profile {chirps[0][2]:g}, which no profileCfg defines")
    _, start_ghz, idle_us, adc_start_us, ramp_us, _, _, slope, _, samples, rate_ksps = profile[:11]
    bits, adc_format = commands["adcCfg"][-1][:2] if commands["adcCfg"] else (2, 1)
    if bits != 2 or adc_format == 0:
        raise InputError("adcCfg must choose 16-bit complex samples (adcCfg 2 1, or 2 2)")
    # SDK 2 put a subframe number first, so count from the end.
    sample_swap, separate_channels = commands["adcbufCfg"][-1][-3:-1] if commands["adcbufCfg"] else (0, None)
    receiver_mask = int(commands["channelCfg"][-1][0])
    if not 0 < receiver_mask < 16:
        raise InputError(f"channelCfg must enable some of four receivers (mask 1 to 15), got mask {receiver_mask}")
    clues = Clues(
        fired=_transmitters([int(chirp[7]) for chirp in chirps]),
        receivers=[number for number in range(4) if receiver_mask >> number & 1],
        start_ghz=start_ghz,
        lanes=None if separate_channels is None else 2 if separate_channels else 4,
        platform=platform,
        **_antenna_tables(commands),
    )
    return antenna_fields(clues, board) | {
        "start_frequency_ghz": start_ghz + 1e-3 * slope * adc_start_us,
        "slope_mhz_per_us": slope,
        "sample_rate_msps": rate_ksps / 1000,
        "chirp_period_us": idle_us + ramp_us,
        "range_bias_m": commands[_CALIBRATION][-1][0] if commands[_CALIBRATION] else 0.0,
        "samples": int(samples),
        "loops": int(loops),
        "frame_period_ms": frame_period,
        "image_band": adc_format == 2,
        "iq_order": "qi" if sample_swap else "iq",
    }


def _read_commands(text: str) -> Commands:
    names = {name.lower(): name for name in _ARGUMENTS}
    commands: Commands = defaultdict(list)
    for line_number, line in enumerate(text.splitlines(), 1):
        word, *arguments = re.split("[%#]", line)[0].split() or [""]
        if word.lower() in ("advframecfg", "chirpcomncfg") or (word.lower() == "bpmcfg" and arguments[1:2] == ["1"]):
            raise InputError(f"line {line_number}: {word} is not supported; only plain time-division frames are")
        if name := names.get(word.lower()):
            try:
                values = [float(argument) for argument in arguments]
            except ValueError:
                values = []
            if len(values) < _ARGUMENTS[name] or not all(map(math.isfinite, values)):
                raise InputError(f"line {line_number}: {name} needs at least {_ARGUMENTS[name]} numbers")
            commands[name].append(values)
    if missing := [name for name in ("channelCfg", "profileCfg", "chirpCfg", "frameCfg") if not commands[name]]:
        raise InputError(f"it has no {', '.join(missing)}; give a TI mmWave .cfg, or a file ending in .json or .toml")
    return commands


def _chirps_in_loop(commands: Commands, first: int, last: int) -> list[list[float]]:
    if not 0 <= first <= last < _MOST_CHIRPS:
        raise InputError(f"frameCfg names chirps {first} to {last}")
    chirps = []
    for index in range(first, last + 1):
        chirp = next((values for values in reversed(commands["chirpCfg"]) if values[0] <= index <= values[1]), None)
        if chirp is None:
            raise InputError(f"frameCfg uses chirp {index}, which no chirpCfg defines")
        chirps.append(chirp)
    if any(any(chirp[3:7]) or chirp[2] != chirps[0][2] for chirp in chirps):
        raise InputError("the chirps of a frame must share one profile, without variations in chirpCfg")
    return chirps


def _transmitters(masks: list[int]) -> list[int]:
    if odd := [mask for mask in masks if mask not in (1, 2, 4)]:
        raise InputError(f"each chirpCfg must enable one transmitter (mask 1, 2 or 4), got mask {odd[0]}")
    return [mask.bit_length() - 1 for mask in masks]


def _antenna_tables(commands: Commands) -> dict[str, Any]:
    """The fields of `Clues` that list something for each virtual antenna."""
    across, up, signs, calibration = (
        np.array(commands[name][-1] if commands[name] else [])
        for name in ("antGeometry0", "antGeometry1", "antPhaseRot", _CALIBRATION)
    )
    if across.size != up.size:
        raise InputError("antGeometry0 and antGeometry1 must have one entry each for every virtual antenna")
    if (np.abs(signs) != 1).any():
        raise InputError("the entries of antPhaseRot must be 1 or -1")
    if calibration.size and calibration.size % 8 != 1:
        raise InputError(f"{_CALIBRATION} needs a range bias and 8 numbers for each transmitter")
    return {
        # These count against the advance of phase, where the SDK's own tables count with it.
        "places": 0.0 - np.column_stack([across, up]) if across.size else None,
        "signs": signs if signs.size else None,
        "correction": calibration[1:].view(complex).reshape(-1, 4) if calibration.size else None,
    }
