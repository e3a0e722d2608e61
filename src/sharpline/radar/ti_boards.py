"""TI's evaluation boards, and which of them a configuration was written for."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.options import check_choice, option

_Places = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Board:
    """(across, up) of TX1, TX2, ... and RX1 to RX4, in the sense in which an echo's phase advances.

    Phase grows with delay in TI's sensors, so an antenna that sits higher on the board has a lower `up`.
    `rx_signs` are -1 where a receiver is fed from the opposite side.
    """

    tx: _Places
    rx: _Places
    band_ghz: int
    spacing_mm: float | None
    lanes: int = 2
    rx_signs: tuple[int, ...] = (1, 1, 1, 1)

    def places(self, transmitters: list[int], receivers: list[int]) -> NDArray[np.float64]:
        return (np.array(self.tx, float)[transmitters, None] + np.array(self.rx)[receivers]).reshape(-1, 2)


_ROW = ((0, 0), (1, 0), (2, 0), (3, 0))
_RAISED_MIDDLE = ((0, 0), (2, -1), (4, 0))
BOARDS = {
    "xwr14xx": Board(_RAISED_MIDDLE, _ROW, 77, 1.9, lanes=4),
    "xwr18xx": Board(_RAISED_MIDDLE, _ROW, 77, 1.9),
    "xwr16xx": Board(((0, 0), (4, 0)), _ROW, 77, 1.9),
    "xwr18xx_aop": Board(((0, 0), (0, 1), (0, 2)), _ROW[::-1], 77, None),
    "xwr68xx": Board(_RAISED_MIDDLE, _ROW, 60, 2.5),
    "xwr68xx_ods": Board(((0, 0), (2, 0), (2, 2)), ((0, 0), (0, 1), (1, 1), (1, 0)), 60, 2.5, rx_signs=(1, -1, -1, 1)),
    "xwr68xx_aop": Board(((0, 0), (2, 2), (0, 2)), ((1, 1), (1, 0), (0, 1), (0, 0)), 60, 2.5, rx_signs=(1, -1, 1, -1)),
}


@dataclass(frozen=True, kw_only=True)
class Clues:
    """What a configuration says about its antennas. Antennas are numbered from 0.

    Attributes:
        platform: the name in the Visualizer's comment.
        places, signs: (across, up) and the sign of each virtual antenna, in firing order.
        correction: what TI's demo multiplies each channel by, shaped (transmitters by number, 4).
    """

    fired: list[int]
    receivers: list[int]
    start_ghz: float
    lanes: int | None
    platform: str | None = None
    places: NDArray[np.float64] | None = None
    signs: NDArray[np.float64] | None = None
    correction: NDArray[np.complex128] | None = None

    @property
    def is_measured(self) -> bool:
        """Whether the correction is a calibration, rather than the signs of some board."""
        if self.correction is None:
            return False
        return not any((self.correction == self.correction[0, 0] * np.array(b.rx_signs)).all() for b in BOARDS.values())


def antenna_fields(clues: Clues, board: str | None) -> dict[str, Any]:
    """The fields of `RadarConfig` that depend on the board."""
    if board is not None:
        board = _board_name(board)
        check_choice("board", board, BOARDS)
        if max(clues.fired) >= len(BOARDS[board].tx):
            raise InputError(f"it fires TX{max(clues.fired) + 1}, which an {board} board does not have")
        return _fields(clues, BOARDS[board]) | {"lanes": BOARDS[board].lanes}
    possible = [name for name in BOARDS if _allows(clues, BOARDS[name])]
    if not possible:
        raise InputError(f"no known board streams on {clues.lanes} lanes at this frequency; give {option('board')}")
    if clues.places is not None:
        drawn = next((BOARDS[name] for name in possible if _draws(clues, BOARDS[name])), None)
        return (_fields(clues, drawn) if drawn else _own_layout(clues)) | {"lanes": clues.lanes or 2}
    names, notes = _likely_boards(clues, possible)
    choices = {name: _fields(clues, BOARDS[name]) for name in names}
    open_choices = choices if len(choices) > 1 else None
    return choices[names[0]] | {"lanes": BOARDS[names[0]].lanes, "possible_boards": open_choices, "notes": notes}


def _board_name(text: str) -> str:
    """The name in `BOARDS` for spellings such as IWR6843ISK-ODS, AWR1642BOOST or xWR64xx_AOP."""
    parts = re.fullmatch(r"(?:[aix]wr)?(\d\d)(?:xx|\d\d)[-_]?(?:boost|isk)?[-_]?(aop|ods)?(?:evm)?", text.lower())
    if not parts:
        return text
    family = {"12": "14", "64": "68"}.get(parts[1], parts[1])
    return f"xwr{family}xx" + (f"_{parts[2]}" if parts[2] else "")


def _allows(clues: Clues, board: Board) -> bool:
    in_band = (clues.start_ghz < 70) == (board.band_ghz < 70)
    return in_band and clues.lanes in (None, board.lanes) and max(clues.fired) < len(board.tx)


def _likely_boards(clues: Clues, possible: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """The boards that the data may choose among, the likeliest first, and notes."""
    named = clues.platform and _board_name(clues.platform)
    if named and named not in BOARDS:
        raise InputError(
            f"the antenna layout of {clues.platform} is not known; give {option('board')}, or a .toml file"
        )
    # The Visualizer writes xWR68xx for any of the three 60 GHz boards.
    if named in possible and named != "xwr68xx":
        return [str(named)], ()
    stale = (f"the commands do not fit the platform {clues.platform} that a comment names, so it is ignored",)
    if "xwr16xx" in possible and set(clues.fired) == {0, 1}:
        # No echo settles this: a raised transmitter explains any phase by the echo's elevation.
        raise InputError(
            "TX2 is level with TX1 on some boards and raised on others, and the file does not name its "
            f"board; give {option('board')}: {', '.join(possible)}"
        )
    # Otherwise an xWR16xx reads as an xWR18xx does, and four lanes need a word in their favour.
    names = [name for name in possible if name != "xwr16xx" and BOARDS[name].lanes == (clues.lanes or 2)]
    if (correction := clues.correction) is not None:
        names.sort(key=lambda name: -np.abs(correction @ BOARDS[name].rx_signs).sum())
    return names, stale if named and named not in possible else ()


def _draws(clues: Clues, board: Board) -> bool:
    """Whether the stated places are this board's, in firing order or for all its antennas by number."""
    assert clues.places is not None
    for own in board.places(clues.fired, clues.receivers), board.places([*range(len(board.tx))], [0, 1, 2, 3]):
        if len(own) <= len(clues.places) and not np.ptp(own - clues.places[: len(own)], axis=0).any():
            return True
    return False


def _own_layout(clues: Clues) -> dict[str, Any]:
    """A board of the user's, whose pitch only its maker knows."""
    assert clues.places is not None
    places = _per_channel(clues, clues.places, "antGeometry0")
    tx, rx = places[:, 0] - places[0, 0], places[0]
    if not np.allclose(places, tx[:, None] + rx):
        raise InputError("antGeometry0 and antGeometry1 are not sums of a transmitter's and a receiver's place")
    return _as_fields(tx, rx, None, _gains(clues, (1, 1, 1, 1)))


def _fields(clues: Clues, board: Board) -> dict[str, Any]:
    tx, rx = np.array(board.tx, float)[clues.fired], np.array(board.rx, float)[clues.receivers]
    return _as_fields(tx, rx, board.spacing_mm, _gains(clues, board.rx_signs))


def _as_fields(
    tx: NDArray[Any], rx: NDArray[Any], spacing_mm: float | None, gains: NDArray[np.complex128]
) -> dict[str, Any]:
    return {
        "tx": tuple(tx[:, 0].tolist()),
        "tx_height": tuple(tx[:, 1].tolist()),
        "rx": tuple(rx[:, 0].tolist()),
        "rx_height": tuple(rx[:, 1].tolist()) if rx[:, 1].any() else None,
        "spacing_mm": spacing_mm,
        "gains": None if (gains == 1).all() else tuple(gains.ravel().tolist()),
    }


def _gains(clues: Clues, rx_signs: tuple[int, ...]) -> NDArray[np.complex128]:
    """What the board multiplies each channel by, shaped (fired, receivers)."""
    gains = np.ones((len(clues.fired), len(clues.receivers)), complex)
    if clues.signs is not None:
        gains *= _per_channel(clues, clues.signs, "antPhaseRot")
    if clues.correction is not None and clues.is_measured:
        rows = clues.correction[:, clues.receivers]
        if max(clues.fired) >= len(rows) or (np.abs(rows[clues.fired]) < 1e-6).any():
            raise InputError("compRangeBiasAndRxChanPhase lacks a gain for an antenna in use")
        return gains / rows[clues.fired]
    # A line of bare signs is often copied from another board's file, so the board's own signs stand.
    return gains if (gains != 1).any() else gains * np.take(rx_signs, clues.receivers)


def _per_channel(clues: Clues, values: NDArray[np.float64], command: str) -> NDArray[np.float64]:
    """A table in firing order as (fired, receivers, ...). Its entries may cover receivers that are off."""
    fired = len(clues.fired)
    if len(values) == fired * len(clues.receivers):
        return values.reshape(fired, len(clues.receivers), *values.shape[1:])
    if len(values) < 4 * fired:
        raise InputError(f"{command} has {len(values)} entries for {fired * len(clues.receivers)} virtual antennas")
    return values[: 4 * fired].reshape(fired, 4, *values.shape[1:])[:, clues.receivers]
