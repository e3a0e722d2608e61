"""Make Ctrl-C stop the process promptly, even inside a compiled kernel."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sharpline.io.atomic import discard_unfinished

INTERRUPTED = 130
_GRACE_SECONDS = 1.2


@contextmanager
def prompt_interrupt() -> Iterator[None]:
    """Give Ctrl-C a moment to unwind normally; then remove half-written files and exit regardless.

    Python raises `KeyboardInterrupt` only between bytecodes, but it writes to the wake-up socket at once.
    """
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    previous = signal.set_wakeup_fd(writer.fileno())
    threading.Thread(target=_watch, args=(reader,), daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        writer.close()


def _watch(reader: socket.socket) -> None:
    with reader:
        while received := reader.recv(64):
            if signal.SIGINT in received:
                time.sleep(_GRACE_SECONDS)
                discard_unfinished()
                os._exit(INTERRUPTED)
