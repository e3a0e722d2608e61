"""A package's names, imported on first use, so that `sharpline --help` does not wait for NumPy."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_exports(package: str, exports: dict[str, list[str]]) -> tuple[list[str], Callable[[str], Any], Callable]:
    """The `__all__`, `__getattr__` and `__dir__` of `package`, given the names that each of its modules exports."""
    module_of = {name: module for module, names in exports.items() for name in names}

    def fetch(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(f"{package}.{module_of[name]}"), name)
        setattr(sys.modules[package], name, value)
        return value

    return sorted(module_of), fetch, lambda: sorted({*vars(sys.modules[package]), *module_of})
