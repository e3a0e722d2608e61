"""Long work cut into blocks, with a progress bar on standard error."""

import sys
import time
from collections.abc import Iterator

_BLOCK_SECONDS = 0.5


def blocks(total: int, unit: str, *, largest: int, show: bool) -> Iterator[slice]:
    """Consecutive slices of `range(total)`, at most `largest` long, sized to take about half a second each.

    The bar appears only on a terminal, and only once the work has lasted a second.
    """
    bar = None
    if show and total > 1 and sys.stderr.isatty():
        from tqdm import tqdm

        bar = tqdm(total=total, unit=f" {unit}", delay=1, leave=False)
    start, size = 0, max(1, min(16, largest))
    try:
        while start < total:
            stop, began = min(start + size, total), time.perf_counter()
            yield slice(start, stop)
            if bar is not None:
                bar.update(stop - start)
            if time.perf_counter() - began < _BLOCK_SECONDS:
                size = max(1, min(2 * size, largest))
            start = stop
    finally:
        if bar is not None:
            bar.close()
