"""The .mmwave.json files of TI's mmWave Studio, which hold the same settings as the commands of a .cfg."""

import json
import math
from collections import defaultdict
from typing import Any

from sharpline.errors import InputError
from sharpline.radar.ti_config import Commands, radar_fields

# In the order of each command's arguments; None stands for one that is not used.
_PROFILE = (
    *("profileId", "startFreqConst_GHz", "idleTimeConst_usec", "adcStartTimeConst_usec", "rampEndTime_usec"),
    *(None, None, "freqSlopeConst_MHz_usec", None, "numAdcSamples", "digOutSampleRate"),
)
_CHIRP = (
    *("chirpStartIdx", "chirpEndIdx", "profileId", "startFreqVar_MHz", "freqSlopeVar_KHz_usec"),
    *("idleTimeVar_usec", "adcStartTimeVar_usec", "txEnable"),
)
_FRAME = ("chirpStartIdx", "chirpEndIdx", "numLoops", None, "framePeriodicity_msec")


def parse_studio_config(text: str, board: str | None = None) -> dict[str, Any]:
    """The fields of `RadarConfig` that a .mmwave.json gives."""
    try:
        commands = _read_commands(json.loads(text))
    except KeyError as error:
        raise InputError(f"it has no {error.args[0]}; give the .mmwave.json that mmWave Studio exports") from None
    except (TypeError, AttributeError, RecursionError):
        raise InputError("it is not laid out as the .mmwave.json that mmWave Studio exports") from None
    # Unlike the SDK, Studio runs a frame past the last chirp that is defined, and nothing is sent in the rest.
    frame = commands["frameCfg"][0]
    last_defined = max((chirp[1] for chirp in commands["chirpCfg"]), default=-1)
    spare = int(frame[1] - last_defined) if frame[2] == 1 and frame[0] <= last_defined < frame[1] else 0
    frame[1] -= spare
    return radar_fields(commands, board) | {"spare_chirps": spare}


def _read_commands(settings: Any) -> Commands:
    devices = _listed(settings["mmWaveDevices"])
    if len(devices) != 1:
        raise InputError(f"it describes {len(devices)} sensors; describe a cascade in a .toml file")
    radio, capture = devices[0]["rfConfig"], devices[0]["rawDataCaptureConfig"]
    phase_coded = any(
        any(_numbers(chirp["rlBpmChirpCfg_t"], "constBpmVal")) for chirp in _listed(radio.get("rlBpmChirps", []))
    )
    if phase_coded or radio.get("waveformType", "legacyFrameChirp") not in ("legacyFrameChirp", "singleFrameChirp"):
        raise InputError("advanced frames, continuous waves and BPM are not supported; plain time-division frames are")
    swap, separate_channels = _numbers(capture["rlDevDataFmtCfg_t"], "iqSwapSel", "chInterleave")
    # The card's layout follows the lanes, whatever chInterleave was left at.
    if "rlDevLaneEnable_t" in capture:
        lanes = int(_numbers(capture["rlDevLaneEnable_t"], "laneEn")[0]).bit_count()
        separate_channels = lanes <= 2
    commands = {
        "channelCfg": [_numbers(radio["rlChanCfg_t"], "rxChannelEn")],
        "adcCfg": [_numbers(radio["rlAdcOutCfg_t"]["fmt"], "b2AdcBits", "b2AdcOutFmt")],
        "adcbufCfg": [[0, swap, separate_channels, 1]],
        "profileCfg": [_numbers(entry["rlProfileCfg_t"], *_PROFILE) for entry in _listed(radio["rlProfiles"])],
        "chirpCfg": [_numbers(entry["rlChirpCfg_t"], *_CHIRP) for entry in _listed(radio["rlChirps"])],
        "frameCfg": [_numbers(radio["rlFrameCfg_t"], *_FRAME)],
    }
    return defaultdict(list, commands)


def _listed(value: Any) -> list[Any]:
    """A file that has been through MATLAB has a list of one as its entry alone."""
    return value if isinstance(value, list) else [value]


def _numbers(group: Any, *keys: str | None) -> list[float]:
    values = []
    for key in keys:
        value = 0 if key is None else group[key]
        try:
            values.append(float(int(str(value), 16) if str(value).lower().startswith("0x") else value))
        except (TypeError, ValueError, OverflowError):
            values.append(math.nan)
        if not math.isfinite(values[-1]):
            raise InputError(f"{key} must be a number, got {value!r}")
    return values
