"""Progress bars on standard error. They appear only on a terminal, and only once the work has lasted a second."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_BLOCK_SECONDS = 0.5
_counter: ContextVar[Any] = ContextVar("counter", default=None)


def blocks(total: int, unit: str, *, largest: int, show: bool) -> Iterator[slice]:
    """Consecutive slices of `range(total)`, at most `largest` long, sized to take about half a second each."""
    start, size = 0, max(1, min(16, largest))
    with _bar(total, unit, show and total > 1) as bar:
        while start < total:
            stop, began = min(start + size, total), time.perf_counter()
            yield slice(start, stop)
            if bar is not None:
                bar.update(stop - start)
            if time.perf_counter() - began < _BLOCK_SECONDS:
                size = max(1, min(2 * size, largest))
            start = stop


@contextmanager
def counting(unit: str) -> Iterator[None]:
    """Shows how often `tick` is called in this thread, for work of unknown length."""
    with _bar(None, unit, True) as bar:
        token = _counter.set(bar)
        try:
            yield
        finally:
            _counter.reset(token)


def tick() -> None:
    if (bar := _counter.get()) is not None:
        bar.update()


@contextmanager
def _bar(total: int | None, unit: str, show: bool) -> Iterator[Any]:
    if not (show and sys.stderr.isatty()):
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", delay=1, leave=False) as bar:
        yield bar
