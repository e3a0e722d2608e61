"""Write a file so that it appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sharpline.errors import InputError

unfinished: set[Path] = set()  #: the temporary files, for a process that must exit without unwinding


class _Diverted(InputError):
    """A finished file could not take its place, and was kept under another name."""


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with its suffix, that replaces `path` on success. Close it first.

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
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise InputError(f"cannot write {path}: it is read-only")
    temporary = target.with_name(f".{target.stem}-{os.urandom(4).hex()}{Path(path).suffix}")
    unfinished.add(temporary)
    try:
        if target.exists():
            temporary.touch(0o600)  # the target may be private
        try:
            yield temporary
        except _Diverted:  # another file of the same finished run
            _put_in_place(temporary, target)
            raise
        _put_in_place(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
        unfinished.discard(temporary)


def _put_in_place(temporary: Path, target: Path) -> None:
    with suppress(OSError):  # a new file, or a file system without permissions
        shutil.copymode(target, temporary)
        if hasattr(os, "chown"):
            os.chown(temporary, -1 if os.geteuid() else target.stat().st_uid, target.stat().st_gid)
    try:
        os.replace(temporary, target)
    except PermissionError as error:  # Windows, while a spreadsheet has the target open
        kept = temporary.rename(temporary.with_name(temporary.name[1:]))
        raise _Diverted(f"cannot replace {target}, which another program may have open; see {kept}") from error
