"""The numbered files into which TI's recorder splits a long recording, read as one run of bytes."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sharpline.errors import InputError
from sharpline.io.capture import release_pages

_FULL_PART_BYTES = 1_073_741_760


@dataclass(frozen=True, eq=False)
class Recording:
    parts: tuple[NDArray[np.uint8], ...]

    @property
    def size(self) -> int:
        return sum(map(len, self.parts))

    def read(self, start: int, count: int) -> NDArray[np.uint8]:
        pieces = []
        for part in self.parts:
            pieces.append(part[max(start, 0) : max(start + count, 0)])
            start -= len(part)
        stored = np.concatenate(pieces)
        for piece in pieces:
            if piece.size:
                release_pages(piece)
        return stored


def open_recording(path: Path) -> Recording:
    files = [file for file in _files(path) if file.stat().st_size]
    if not files:
        raise InputError("the file is empty")
    return Recording(tuple(np.memmap(file, np.uint8, "r") for file in files))


def _files(path: Path) -> list[Path]:
    numbered = re.fullmatch(r"(.*_)(0|[1-9]\d*)(\.bin)", path.name, re.IGNORECASE)
    if not numbered or not path.exists():
        return [path]
    stem, number, suffix = numbered.groups()
    first = path.with_name(f"{stem}0{suffix}")
    # People number separate recordings too, so it takes the recorder's own name or size to join them.
    is_full = first.exists() and first.stat().st_size == _FULL_PART_BYTES
    if not is_full and not re.search(r"_(raw|hdr_[0-9a-f]{4})_$", stem, re.IGNORECASE):
        return [path]
    if number != "0":
        raise InputError(f"it continues {first.name}; give that file, or rename this one if it starts a recording")
    pattern = re.compile(rf"{re.escape(stem)}(0|[1-9]\d*){re.escape(suffix)}")
    present = {int(found[1]) for file in path.parent.iterdir() if (found := pattern.fullmatch(file.name))}
    if missing := set(range(len(present))) - present:
        raise InputError(f"{stem}{min(missing)}{suffix} is missing from the files of this recording")
    return [path.with_name(f"{stem}{part}{suffix}") for part in range(len(present))]
