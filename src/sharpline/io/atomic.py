"""Write a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sharpline.errors import InputError

_unfinished: set[Path] = set()


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with its suffix, that replaces `path` on success.

    On any exception, Ctrl-C included, the temporary file is removed and `path` is left as it was.
    """
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    if target.exists() and not target.is_file():
        yield target  # a pipe or a device such as /dev/null must be written to, not replaced
        return
    target = target.resolve()  # write through a symbolic link
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {target.parent} does not exist")
    temporary = target.with_name(f".{target.stem}-{os.urandom(4).hex()}{Path(path).suffix}")
    _unfinished.add(temporary)
    try:
        yield temporary
        os.replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
        _unfinished.discard(temporary)


def discard_unfinished() -> None:
    """Remove the temporary files being written, for a process about to exit without unwinding."""
    for temporary in _unfinished.copy():
        temporary.unlink(missing_ok=True)
