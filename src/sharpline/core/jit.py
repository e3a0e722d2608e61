"""How kernels are compiled: serial and without the GIL, so that a plain thread pool can run them.

With `NUMBA_DISABLE_JIT=1` they run as plain Python, for a debugger and for coverage.
"""

import contextlib
import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event

from sharpline.core import linking

#: Sums may be reordered, which lets them be vectorised; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}
#: For sums of a few terms, vector code is slower to run and far slower to compile.
_IN_ORDER = _OPTIONS | {"fastmath": {"contract", "nsz", "arcp"}}
_njit: Any = numba.njit  # its stubs lack the options used here
_DEFERRED, _WHOLE = linking.compiler_into(linking.Deferred), linking.compiler_into(linking.Whole)
_UNCOMPILED = numba.config.DISABLE_JIT  # type: ignore[attr-defined]
_PACKAGE = Path(__file__).parents[1]


def record(*fields: tuple) -> np.dtype:
    """The type of a struct whose fields are attributes, in a kernel and out of one."""
    assert not any(hasattr(np.void, name) for name, *_ in fields), "uncompiled, NumPy's own attribute would win"
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


#: Inside a kernel, a named tuple that is cheap to pass on.
by_reference: Any = (lambda named_tuple: named_tuple) if _UNCOMPILED else linking.reference_to


def _callee(function: Callable, **options: Any) -> Any:
    if _UNCOMPILED:
        return function
    compiled = _njit(function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    # Numba would compile it again for each different constant that it is called with.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, keywords: template([*map(numba.types.unliteral, args)], keywords)
    return compiled


def inner(function: Callable) -> Any:
    """A function that only kernels call. It may not allocate, which spares it all reference counting."""
    return _callee(function, pipeline_class=_DEFERRED, **_IN_ORDER)


def simd(function: Callable) -> Any:
    """An `inner` function that is one long loop. It is vectorised on its own, where that is easiest."""
    return _callee(function, pipeline_class=_WHOLE, **_OPTIONS)


def inlined(function: Callable) -> Any:
    """A step that is pasted into its caller, and so may return arrays."""
    return _njit(function, inline="always", **_IN_ORDER)


def kernel(function: Callable, allocates: bool = True) -> Any:
    """A function that Python calls: compiled on first use, and cached on disk where that is possible.

    One that `allocates` nothing is spared all reference counting.
    """
    if _UNCOMPILED:
        return function
    # Numba's cache misses edits to callees in other files, so its key takes in all that this one may call.
    own = Path(function.__code__.co_filename)
    function.__qualname__ += "_" + _digest(own.is_relative_to(_PACKAGE / "engine"))
    options = {"_nrt": allocates, "no_cfunc_wrapper": True, "pipeline_class": _WHOLE}
    compiled = _njit(function, nogil=True, **options, **_OPTIONS)
    with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
        compiled.enable_caching()
    return compiled


@functools.cache
def _digest(with_engine: bool) -> str:
    """Of the files that hold compiled code or its constants: those that import this one, and the limits."""
    files = [*(_PACKAGE / "core").glob("*.py"), *((_PACKAGE / "engine").rglob("*.py") if with_engine else ())]
    sources = [source for source in map(Path.read_bytes, sorted(files)) if b"sharpline.core.jit" in source]
    return hashlib.sha256(b"".join([*sources, (_PACKAGE / "limits.py").read_bytes()])).hexdigest()[:10]


class _Announcer(event.Listener):
    """Explains the pause, once, when one of our kernels is not in the cache."""

    told = False

    def on_start(self, event: Any) -> None:
        function = event.data["dispatcher"].py_func
        if not self.told and function.__module__.startswith("sharpline."):
            self.told = True
            logging.getLogger("sharpline").warning("sharpline: compiling for this machine; the result is kept ...")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
