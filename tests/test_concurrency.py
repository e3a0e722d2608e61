"""Threads, forks, files larger than memory, clusters and installs that cannot be written to."""

import multiprocessing
import os
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sharpline as sl
from sharpline import simulate

X = simulate.frequency_scenes(24, 15, seed=1).samples
METHODS = ["auto", "music", "swinfreq"]


def frequencies(method, workers=2):
    return sl.estimate_frequencies(X, method=method, workers=workers).frequency


def test_calls_from_many_threads_agree():
    expected = [frequencies(method, 1) for method in METHODS] * 3
    with ThreadPoolExecutor(6) as pool:
        for found, wanted in zip(pool.map(frequencies, METHODS * 3), expected, strict=True):
            np.testing.assert_allclose(found, wanted, atol=1e-7)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_estimate():
    expected = [frequencies(method) for method in METHODS]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for found, wanted in zip(pool.map_async(frequencies, METHODS).get(60), expected, strict=True):
            np.testing.assert_allclose(found, wanted, atol=1e-7)


def test_a_memory_mapped_batch_is_never_read_whole(tmp_path):
    x = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", np.complex64, (6000, 1024))
    x[:] = np.exp(0.5j * np.arange(1024))
    sl.estimate_frequencies(x[:2], method="ml")
    (_, few), (lines, many) = (traced(part, method="ml", count=1, workers=1) for part in (x[:100], x))
    np.testing.assert_allclose(lines.frequency, 0.25 / np.pi)
    assert many - few < x.nbytes / 10


def test_the_result_is_held_once():
    x = sl.simulate_tones([0.1, 0.3], 16, rows=30000, seed=0)
    x[-1] += sl.simulate_tones([-0.2], 16, snr_db=60, seed=1)  # the last piece widens all fields
    (_, few), (lines, many) = (traced(part, method="ml", workers=1) for part in (x[:2048], x))
    assert (lines.count[-1], np.median(lines.count)) == (3, 2)
    assert many - few < 1.1 * sum(value.nbytes for value in vars(lines).values() if isinstance(value, np.ndarray))


def traced(x, **options):
    tracemalloc.start()
    try:
        return sl.estimate_frequencies(x, **options), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_dask_blocks_that_split_a_signal_are_joined():
    da = pytest.importorskip("dask.array")
    x = X.reshape(4, 6, 64).transpose(0, 2, 1)
    lazy = da.from_array(x, chunks=(3, 20, 4))
    found, expected = (sl.estimate_frequencies(data, axis=1, method="ml") for data in (lazy, x))
    np.testing.assert_array_equal(found.frequency, expected.frequency)
    found, expected = (sl.spectrum(data, axis=1, method="swinfreq") for data in (lazy, x))
    np.testing.assert_allclose(found.values, expected.values, atol=1e-5)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path):
    distributed, da = pytest.importorskip("distributed"), pytest.importorskip("dask.array")
    x = simulate.frequency_scenes(160, 25, seed=2).samples
    expected = sl.estimate_frequencies(x)
    started, killed = tmp_path / "started", tmp_path / "killed"

    def held_up(block, block_id):
        """Half-way through, name this worker and wait until it is killed."""
        if block_id[0] == 4 and not killed.exists():
            (tmp_path / "pid").write_text(str(os.getpid()))
            started.touch()
            time.sleep(60)
        return block

    def kill_it():
        for _ in range(600):
            if started.exists():
                killed.touch()
                os.kill(int((tmp_path / "pid").read_text()), 9)
                return
            time.sleep(0.1)

    lazy = da.from_array(x, chunks=(20, 64)).map_blocks(held_up, meta=x[:0, :0])
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, distributed.Client(cluster):
        killer = threading.Thread(target=kill_it)
        killer.start()
        found = sl.estimate_frequencies(lazy)
        killer.join()
    assert killed.exists()
    np.testing.assert_array_equal(found.frequency, expected.frequency)
    np.testing.assert_array_equal(found.probability, expected.probability)
