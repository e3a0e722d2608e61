"""Compile all that any command may need, and keep it, so that no later run waits for the compiler.

The result lies beside the package, or in NUMBA_CACHE_DIR, and may then be read-only. It is for this kind of
processor; with NUMBA_CPU_NAME=generic set now and later it serves any, more slowly.

example:
  sharpline warm  # while the package can still be written to
"""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    from sharpline.api.frequencies import estimate_frequencies, spectrum
    from sharpline.api.synthesis import simulate_tones

    # Between them, these call every kernel.
    estimate_frequencies(simulate_tones(0.1, 512, bandwidth=0.05, snr_db=30, seed=0))
    x = simulate_tones([0.1, 0.3], 32, seed=0)
    spectrum(x, times=[*range(31), 33])
    for method in ("periodogram", "root-music", "admm", "sbl"):
        estimate_frequencies(x, method=method)
