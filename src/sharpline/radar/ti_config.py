"""The .cfg files of TI's mmWave SDK (versions 1 to 3), which list the commands sent to the sensor."""

import math
import re
from collections import defaultdict
from typing import Any

from sharpline.errors import InputError
from sharpline.io.options import check_choice, option

# (position, height) of TX1, TX2, ... in half wavelengths on TI's evaluation boards, and their LVDS lanes.
_RAISED_MIDDLE = ((0, 0), (2, 1), (4, 0))
BOARDS = {
    "xwr14xx": (_RAISED_MIDDLE, 4),
    "xwr16xx": (((0, 0), (4, 0)), 2),
    "xwr18xx": (_RAISED_MIDDLE, 2),
    "xwr68xx": (_RAISED_MIDDLE, 2),
}
_ARGUMENTS = {"channelCfg": 2, "adcCfg": 2, "adcbufCfg": 4, "profileCfg": 11, "chirpCfg": 8, "frameCfg": 5}
_MOST_CHIRPS = 512

_Commands = dict[str, list[list[float]]]


def parse_ti_config(text: str, board: str | None = None) -> dict[str, Any]:
    """The fields of `RadarConfig` that a .cfg gives."""
    check_choice("board", board, BOARDS)
    commands = _read_commands(text)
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
    sample_swap, separate_channels = commands["adcbufCfg"][-1][-3:-1] if commands["adcbufCfg"] else (0, 1)

    fired = [_transmitter(int(chirp[7])) for chirp in chirps]
    board = board or _find_board(text, fired, interleaved=not separate_channels)
    antennas, lanes = BOARDS[board]
    if max(fired) >= len(antennas):
        raise InputError(f"chirpCfg fires TX{max(fired) + 1}, which an {board} board does not have")
    receiver_mask = int(commands["channelCfg"][-1][0])
    return {
        "start_frequency_ghz": start_ghz + 1e-3 * slope * adc_start_us,
        "slope_mhz_per_us": slope,
        "sample_rate_msps": rate_ksps / 1000,
        "chirp_period_us": idle_us + ramp_us,
        "tx": [antennas[number][0] for number in fired],
        "tx_height": [antennas[number][1] for number in fired],
        "rx": [place for place in range(4) if receiver_mask >> place & 1],
        "samples": int(samples),
        "loops": int(loops),
        "frame_period_ms": frame_period,
        "image_band": adc_format == 2,
        "lanes": lanes,
        "iq_order": "qi" if sample_swap else "iq",
    }


def _read_commands(text: str) -> _Commands:
    names = {name.lower(): name for name in _ARGUMENTS}
    commands: _Commands = defaultdict(list)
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
        raise InputError(f"it has no {', '.join(missing)}; give a TI mmWave .cfg, or a file ending in .toml")
    return commands


def _chirps_in_loop(commands: _Commands, first: int, last: int) -> list[list[float]]:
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


def _transmitter(mask: int) -> int:
    if mask not in (1, 2, 4):
        raise InputError(f"each chirpCfg must enable one transmitter (mask 1, 2 or 4), got mask {mask}")
    return mask.bit_length() - 1


def _find_board(text: str, fired: list[int], interleaved: bool) -> str:
    """The board that the Visualizer's comment names, or else any whose layout the commands allow."""
    if platform := re.search(r"platform\s*:\s*(\S+)", text, re.IGNORECASE):
        family = re.fullmatch(r"[aix]wr(\d\d)(xx|\d\d)", platform[1].lower())
        if not family or f"xwr{family[1]}xx" not in BOARDS:
            raise InputError(f"the antenna layout of {platform[1]} is not known; describe it in a .toml file")
        return f"xwr{family[1]}xx"
    if interleaved:
        return "xwr14xx"
    if set(fired) == {0, 1}:
        raise InputError(
            "TX2 is level with TX1 on some boards and raised on others, and the file does not name its "
            f"board; give {option('board')}: {', '.join(BOARDS)}"
        )
    return "xwr18xx"
