"""The options that steer an estimator, and running one over many signals, here or on a Dask cluster."""

import logging
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from sharpline.errors import InputError

_BLOCK_SAMPLES = 2**22
_CONNECT_SECONDS = 10


def add_method(parser: ArgumentParser) -> Any:
    """Add the choice of method and hardware, and return the group."""
    group = parser.add_argument_group("estimation")
    add = group.add_argument
    add(
        "--method", default="auto", metavar="M", help="a name from `sharpline methods`, or a model file (default: auto)"
    )
    add("--workers", type=int, metavar="N", help="threads (default: all cores)")
    return group


def add_estimation(parser: ArgumentParser, *, cluster: bool = True) -> Any:
    group = add_method(parser)
    add = group.add_argument
    add("--count", type=int, metavar="K", help="the number of components (default: find it)")
    add("--max-count", type=int, metavar="K", help="report at most the K strongest")
    add("--false-alarm", type=float, default=0.01, metavar="P", help="the chance that noise gives one (default: 0.01)")
    add_device(group)
    if cluster:
        add("--noise-power", type=float, metavar="P", help="per sample, where it is known from elsewhere")
        add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler, such as tcp://127.0.0.1:8786")
    return group


def add_device(group: Any) -> None:
    group.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="where a network runs")


def spectrum_options(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("method", "count", "workers", "device")}


def estimate_options(args: Namespace) -> dict[str, Any]:
    known = {"noise_power": args.noise_power} if "noise_power" in args else {}
    return spectrum_options(args) | {"max_count": args.max_count, "false_alarm": args.false_alarm} | known


def signal_blocks(signals: Any, names: Sequence[Any] = ()) -> Iterator[tuple[Sequence[Any], Any]]:
    """The names or numbers, and the samples, of `signals` (signals, ...), a block at a time."""
    from sharpline.core.progress import blocks

    largest = _BLOCK_SAMPLES // math.prod(signals.shape[1:])
    for block in blocks(len(signals), "signals", largest=largest, show=True):
        yield (names or range(len(signals)))[block], signals[block]


def estimate_blocks(
    pieces: Iterator[tuple[Any, Any]], estimate: Callable[[Any], Any], scheduler: str | None
) -> Iterator[tuple[Any, Any]]:
    """Each block's labels with its estimates."""
    with _cluster(scheduler) as spread:
        for number, (labels, samples) in enumerate(pieces):
            try:
                result = estimate(spread(samples))
            except InputError as error:
                if not number:
                    raise
                raise InputError(f"counting from {labels[0]}: {error}") from error
            yield labels, result


@contextmanager
def _cluster(address: str | None) -> Iterator[Callable[[Any], Any]]:
    """Yield what turns a block of samples into one that the estimators run on the cluster."""
    if address is None:
        yield lambda samples: samples
        return
    try:
        import dask.array
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'sharpline[dask]'") from error

    def spread(samples: Any) -> Any:
        tasks = 2 * max(sum(client.nthreads().values()), 1)
        chunks = (-(-len(samples) // tasks), *samples.shape[1:])
        return dask.array.from_array(samples, chunks=chunks, name=False, asarray=False)

    client: Any = None
    logging.disable(logging.ERROR)  # or a lost connection would fill the screen with tracebacks
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
        yield spread
    except KilledWorker as error:
        raise InputError(f"the workers of {address} died at this work; they may have too little memory") from error
    except Exception as error:  # Dask raises several types, depending on when it finds out
        if client and client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        if not client and not isinstance(error, OSError):
            raise
        raise InputError(f"{'lost' if client else 'cannot reach'} the Dask scheduler at {address}") from error
    finally:
        if client:
            client.close()
        logging.disable(logging.NOTSET)
