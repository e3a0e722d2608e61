"""How kernels are compiled: serial and without the GIL, so that a plain thread pool can run them."""

import contextlib
import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

#: Sums may be reordered, which lets them be vectorised; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}
#: For sums of a few terms, vector code is slower to run and far slower to compile.
_IN_ORDER = _OPTIONS | {"fastmath": {"contract", "nsz", "arcp"}}
_njit: Any = numba.njit  # its stubs lack the options used here


def inner(function: Callable, options: dict[str, Any] = _IN_ORDER) -> Any:
    """A function that only kernels call. It may not allocate, which spares it all reference counting."""
    compiled = _njit(function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    # Numba would compile it again for each different constant that it is called with.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, keywords: template([*map(numba.types.unliteral, args)], keywords)
    return compiled


def simd(function: Callable) -> Any:
    """An `inner` function with a long sum."""
    return inner(function, _OPTIONS)


def inlined(function: Callable) -> Any:
    """A step of a kernel, pasted into its caller.

    Numba optimises a function again with each caller above it, so a flat call graph compiles much sooner.
    """
    return _njit(function, inline="always", **_IN_ORDER)


def kernel(function: Callable, allocates: bool = True) -> Any:
    """A function that Python calls: compiled on first use, and cached on disk where that is possible.

    One that `allocates` nothing is spared all reference counting.
    """
    # Numba's cache misses edits to callees in other files, so its key takes in the whole folder.
    function.__qualname__ += "_" + _folder_digest(Path(function.__code__.co_filename).parent)
    compiled = _njit(function, nogil=True, _nrt=allocates, no_cfunc_wrapper=True, **_OPTIONS)
    with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
        compiled.enable_caching()
    return compiled


@functools.cache
def _folder_digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(folder.glob("*.py")))).hexdigest()[:10]


class _Announcer(event.Listener):
    """Explains the pause, once, when one of our kernels is not in the cache."""

    told = False

    def on_start(self, event: Any) -> None:
        function = event.data["dispatcher"].py_func
        if not self.told and function.__module__.startswith("sharpline."):
            self.told = True
            message = "sharpline: compiling for this machine (first run only) ..."
            logging.getLogger("sharpline").warning(message, extra={"kernel": function.__name__})

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
