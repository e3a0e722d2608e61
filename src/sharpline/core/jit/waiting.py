"""The wait for the compiler: saying why, and sharing it with a second process."""

import gc
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core import event

_HELPER = """
import gc, importlib, os, pickle, sys
gc.disable()
sys.path[:], module, name = pickle.load(sys.stdin.buffer)
getattr(importlib.import_module(module), name).compile(pickle.load(sys.stdin.buffer))
os._exit(0)  # freeing the compiler's objects one by one would take a second
"""
_MESSAGE = "sharpline: compiling for this machine, once"


class Progress(event.Listener):
    """Explains the pause when one of our kernels is not in the cache. On a terminal it counts the functions done."""

    def __init__(self) -> None:
        self.depth, self.told, self.collects = 0, False, False
        self.bar: Any = None

    def on_start(self, started: Any) -> None:
        if not self.depth and not started.data["dispatcher"].py_func.__module__.startswith("sharpline."):
            return
        self.depth += 1
        if self.depth > 1:
            return
        self.collects = gc.isenabled()
        gc.disable()  # the compiler's many lasting objects would be scanned over and over
        if sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            self.bar = tqdm(desc=_MESSAGE, bar_format="{desc}: {n} functions in {elapsed}", leave=False)
        elif not self.told:
            self.told = True
            logging.getLogger("sharpline").warning(f"{_MESSAGE} ...")

    def on_end(self, ended: Any) -> None:
        if not self.depth:
            return
        self.depth -= 1
        if self.bar is not None:
            self.bar.update()
        if not self.depth:
            if self.bar is not None:
                self.bar.close()
                self.bar = None
            if self.collects:
                gc.enable()


@contextmanager
def compiled_meanwhile(kernel: Any, signature: tuple) -> Iterator[None]:
    """If the block has to compile, a second process puts `kernel` into the cache at the same time."""
    helper = _Helper(kernel, signature)
    try:
        with event.install_listener("numba:compile", helper):
            yield
        if helper.process:
            helper.process.wait()
    finally:
        if helper.process:
            helper.process.kill()


class _Helper(event.Listener):
    """Should it fail, the kernel is compiled here when it is called."""

    def __init__(self, kernel: Any, signature: tuple) -> None:
        self.kernel, self.signature, self.tried = kernel, signature, False
        self.process: Any = None

    def on_start(self, started: Any) -> None:
        if self.tried:
            return
        self.tried, function = True, self.kernel.py_func
        # In a frozen or embedded interpreter, `sys.executable` is some other program.
        is_python = Path(sys.executable or "").name.lower().startswith("python")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        if is_python and cores > 1 and self.kernel._cache.writer:
            quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with suppress(OSError):
                self.process = subprocess.Popen([sys.executable, "-P", "-c", _HELPER], stdin=subprocess.PIPE, **quiet)
                with self.process.stdin as pipe:
                    pickle.dump((sys.path, function.__module__, function.__name__), pipe)
                    pickle.dump(self.signature, pipe)

    def on_end(self, ended: Any) -> None:
        pass
