"""Spreading pieces of a batch over this machine's threads or over a Dask cluster."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from sharpline.batch.signals import Signals
from sharpline.core.checks import whole_number

Answer = TypeVar("Answer")
#: A piece holds about this many samples, so that it stays in the cache and an interrupt is not kept waiting.
PIECE_SAMPLES = 2**14


def worker_count(workers: int | None) -> int:
    """All cores, by default."""
    if workers is not None:
        return whole_number("workers", workers, 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_pieces(
    job: Callable[[Signals, int, int], Answer], signals: Signals, workers: int | None, piece_limit: int = 2**10
) -> Iterator[Answer]:
    """`job(signals, start, stop)` for consecutive pieces of at most `piece_limit` signals, in order."""
    workers = workers if workers is None else worker_count(workers)
    if hasattr(signals.source, "dask"):
        yield from _map_blocks(job, signals, piece_limit)
        return
    total = len(signals)
    if total == 1:
        yield job(signals, 0, 1)
        return
    workers = worker_count(workers)
    # Many snapshots are compressed at once, and then cost little more than a few.
    weight = signals.samples * max(min(signals.rows, signals.samples), signals.rows // 16)
    size = max(1, min(PIECE_SAMPLES // weight, piece_limit, -(-total // workers)))

    def run(start: int) -> Answer:
        return job(signals, start, min(start + size, total))

    if workers == 1:
        yield from map(run, range(0, total, size))
        return
    # A pool per call: one kept between calls would have no threads in a forked child.
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(run, range(0, total, size))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _map_blocks(job: Callable[[Signals, int, int], Answer], signals: Signals, piece_limit: int) -> Iterator[Answer]:
    """Run on the current Dask scheduler, one task per block, after joining blocks that split a signal."""
    import dask

    whole = dict.fromkeys(range(len(signals.batch_axes), signals.source.ndim), -1)
    source = signals.source.transpose(signals.batch_axes + signals.axes).rechunk(whole)
    blocks = source.reshape(-1, signals.rows, signals.samples).rechunk({1: -1, 2: -1}).to_delayed().ravel()
    template = replace(signals, source=source._meta.reshape(0, 0, 0), axes=(1, 2))

    def run(block: object) -> list[Answer]:
        return list(map_pieces(job, replace(template, source=block), 1, piece_limit))

    for answers in dask.compute(*map(dask.delayed(run), blocks)):
        yield from answers
