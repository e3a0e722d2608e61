"""Make Ctrl-C and a request to terminate stop the process promptly, even inside a compiled kernel."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from sharpline.io.atomic import unfinished

INTERRUPTED, TERMINATED = 128 + signal.SIGINT, 128 + signal.SIGTERM
_GRACE_SECONDS = 1.2
open_streams: dict[Path, TextIO] = {}  #: on unfinished files


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds as Ctrl-C does."""


@contextmanager
def prompt_interrupt() -> Iterator[None]:
    """Give either signal a moment to unwind normally; then remove half-written files and exit regardless.

    Python runs a handler only between bytecodes, but it writes to the wake-up socket at once.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    previous, handler = signal.set_wakeup_fd(writer.fileno()), signal.signal(signal.SIGTERM, _terminate)
    threading.Thread(target=_watch, args=(reader,), daemon=True).start()
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)
        signal.set_wakeup_fd(previous)
        writer.close()


def _terminate(*_: object) -> None:
    raise Terminated


def _watch(reader: socket.socket) -> None:
    with reader:
        while received := reader.recv(64):
            for number in {signal.SIGINT, signal.SIGTERM}.intersection(received):
                time.sleep(_GRACE_SECONDS)
                discard_unfinished()
                os._exit(128 + number)


def discard_unfinished() -> None:
    """Remove the files being written, for a process about to exit without unwinding."""
    for path in unfinished.copy():
        with suppress(OSError):
            if stream := open_streams.get(path):
                stream.close()  # Windows cannot delete an open file
            path.unlink()
