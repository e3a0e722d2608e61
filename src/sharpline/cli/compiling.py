"""On the first run after an install, compile the posterior on a second core while this process compiles the fit."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging import LogRecord, getLogger

_SCRIPT = "import gc; gc.disable(); from sharpline.engine.short import compile_posterior; compile_posterior()"


@contextmanager
def helped_compilation() -> Iterator[None]:
    """The helper fills the same cache on disk. If it is late or fails, this process compiles for itself."""
    helpers: list[subprocess.Popen] = []

    def start(record: LogRecord) -> bool:
        if getattr(record, "kernel", None) == "fit_batch" and not helpers:
            quiet = subprocess.DEVNULL
            helpers.append(
                subprocess.Popen([sys.executable, "-P", "-c", _SCRIPT], stdin=quiet, stdout=quiet, stderr=quiet)
            )
        return True

    getLogger("sharpline").addFilter(start)
    try:
        yield
    finally:
        getLogger("sharpline").removeFilter(start)
        for helper in helpers:
            helper.kill()
            helper.wait()
