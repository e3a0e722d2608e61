"""Where compiled kernels are kept, and when they are out of date."""

import functools
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching

_SOURCES = Path(__file__).parents[3]
_IMPORT = re.compile(rb"^from (sharpline[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _cache_class(writes: bool) -> Any:
    """Numba's own looks only in folders that it can write to, and misses edits to all files but the kernel's."""
    methods: dict[str, Callable] = {"get_source_stamp": lambda self: digest(Path(self._py_file))}
    if not writes:
        methods["ensure_cache_path"] = lambda self: None
    base = caching.CompileResultCacheImpl
    locators = [type(each.__name__, (each,), methods) for each in base._locator_classes[:3]]
    return type(
        "Cache", (caching.FunctionCache,), {"_impl_class": type("Impl", (base,), {"_locator_classes": locators})}
    )


class KernelCache(caching.NullCache):
    """Reads from `NUMBA_CACHE_DIR` or else beside the package. If that is read-only, the user's folder adds to it."""

    _READER, _WRITER = _cache_class(writes=False), _cache_class(writes=True)

    def __init__(self, function: Callable) -> None:
        self.function = function

    @functools.cached_property
    def writer(self) -> Any:
        with suppress(RuntimeError):  # no writable folder
            return self._WRITER(self.function)
        return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(RuntimeError, OSError):  # no source file, or a folder that cannot be read
            if found := self._READER(self.function).load_overload(signature, context):
                return found
        return self.writer and self.writer.load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self.writer:
            with suppress(OSError):  # a full disk must not cost the answer
                self.writer.save_overload(signature, compiled)


@functools.cache
def digest(path: Path) -> str:
    """Of a module, and of all that it imports from this package, however indirectly."""
    files = [path]
    for file in files:
        files += [each for each in _read(file)[1] if each not in files]
    return hashlib.sha256(b"".join(_read(file)[0] for file in files)).hexdigest()


@functools.cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """A module's hash, and the modules that it imports."""
    source, imported = path.read_bytes(), []
    for module, names in _IMPORT.findall(source):
        stem = _SOURCES.joinpath(*module.decode().split("."))
        if not stem.is_dir():
            imported.append(stem.with_suffix(".py"))
            continue
        named = (stem / f"{name.decode()}.py" for name in re.findall(rb"\w+", names))
        imported += [stem / "__init__.py", *filter(Path.is_file, named)]
    return hashlib.sha256(source).digest(), list(dict.fromkeys(imported))
