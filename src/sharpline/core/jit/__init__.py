"""How kernels are compiled: serial and without the GIL, so that a plain thread pool can run them.

With `NUMBA_DISABLE_JIT=1` they run as plain Python, for a debugger and for coverage.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import event

from sharpline.core.jit import cache, compiler, entries, references, waiting

#: Sums may be reordered, which lets them be vectorised; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}
#: For sums of a few terms, vector code is slower to run and far slower to compile.
_IN_ORDER = _OPTIONS | {"fastmath": {"contract", "nsz", "arcp"}}
_njit: Any = numba.njit  # its stubs lack the options used here
_DEFERRED, _WHOLE = compiler.compiler_into(compiler.Deferred), compiler.compiler_into(compiler.Whole)
_UNCOMPILED = numba.config.DISABLE_JIT  # type: ignore[attr-defined]
event.register("numba:compile", waiting.Progress())


def record(*fields: tuple) -> np.dtype:
    """The type of a struct whose fields are attributes, in a kernel and out of one."""
    assert not any(hasattr(np.void, name) for name, *_ in fields), "uncompiled, NumPy's own attribute would win"
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


#: Inside a kernel, a named tuple that is cheap to pass on.
by_reference: Any = (lambda named_tuple: named_tuple) if _UNCOMPILED else references.reference_to
#: Inside a kernel, makes the functions that are `linked` callable with such a tuple.
fill_table: Any = (lambda holder: None) if _UNCOMPILED else entries.fill_table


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


def linked(function: Callable) -> Any:
    """An `inner` function that is compiled with the kernel that calls `fill_table`, and not with its own callers."""
    return function if _UNCOMPILED else entries.through_table(inner(function))


def simd(function: Callable) -> Any:
    """An `inner` function that is one long loop. It is vectorised on its own, where that is easiest."""
    return _callee(function, pipeline_class=_WHOLE, **_OPTIONS)


def inlined(function: Callable) -> Any:
    """A step that is pasted into its kernel, and so may return arrays."""
    return _njit(function, inline="always", **_IN_ORDER)


def kernel(function: Callable) -> Any:
    """A function that Python calls: compiled on first use, and cached on disk. Like its parts, it may not allocate."""
    if _UNCOMPILED:
        return function
    compiled = _njit(function, nogil=True, _nrt=False, no_cfunc_wrapper=True, pipeline_class=_WHOLE, **_OPTIONS)
    compiled._cache = cache.KernelCache(function)
    return compiled


def compile_both(first: Any, arguments: tuple, second: Any, second_arguments: tuple) -> None:
    """Make two kernels ready for such arguments, on a core each if they must be compiled."""
    if not _UNCOMPILED:
        with waiting.compiled_meanwhile(second, tuple(map(numba.typeof, second_arguments))):
            first.compile(tuple(map(numba.typeof, arguments)))
