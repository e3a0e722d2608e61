"""The command line.

Each command is a module with `add_arguments(parser)`, `run(args)` and a docstring that is its help.
Only the chosen command's module is imported, and it imports NumPy and the rest inside `run`.
"""

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import Any, NoReturn

from sharpline import __version__
from sharpline.cli.interrupt import INTERRUPTED, TERMINATED, Terminated, prompt_interrupt

COMMANDS = {
    "freq": "find the frequencies in a recording, or track them over time",
    "doa": "find the directions of arrival on an array",
    "radar": "turn an FMCW radar capture into a point cloud",
    "calibrate": "measure an array's gain and phase errors from one reflector",
    "image": "draw super-resolved range profiles beside the FFT's",
    "limits": "show what an array or a record length can resolve",
    "simulate": "write a test capture with known contents",
    "train": "train a network, for example for your own array",
    "reproduce": "run a paper's experiments beside its published figures",
    "methods": "list the estimation methods",
    "warm": "compile everything now, as for a container image",
}
_EXAMPLES = """examples:
  sharpline freq capture.csv --plot lines.png
  sharpline doa snapshot.npy --ula 12
  sharpline COMMAND --help"""
_BAD_INPUT, _BROKEN_PIPE = 2, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **settings)
        # By default "-1e3" and "-1,0,1" would be taken for options.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_INPUT, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 0, 2 for bad input, 130 after Ctrl-C, or 143 after SIGTERM."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII terminal has no plus-minus sign
    try:
        with _own_process() if argv is None else nullcontext():
            args = _parse(sys.argv[1:] if argv is None else argv)
            status = import_module(f"{__name__}.{args.command}").run(args)
            sys.stdout.flush()
            return status or 0
    except Terminated:
        return _fail("terminated", TERMINATED)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would fail too
        return _BROKEN_PIPE
    except MemoryError:
        return _fail("error: this needs more memory than there is", _BAD_INPUT)
    except OSError as error:
        return _fail(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}", _BAD_INPUT)
    except ValueError as error:
        return _fail(f"error: {error}", _BAD_INPUT)


@contextmanager
def _own_process() -> Iterator[None]:
    """Settings that would be rude inside someone else's program."""
    # Importing Numba makes very many lasting objects, which the collector would scan over and over.
    gc.set_threshold(200_000)
    with prompt_interrupt():
        yield
    gc.freeze()  # and once more at exit


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    description = "Frequencies and directions of arrival from short, noisy data, beyond the FFT's resolution."
    parser = _Parser(prog="sharpline", description=description, epilog=_EXAMPLES)
    parser.add_argument("--version", action="version", version=f"sharpline {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name in argv[:1]:
            module = import_module(f"{__name__}.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
    return parser.parse_args(argv or ["--help"])


def _fail(message: str, status: int) -> int:
    print(f"sharpline: {message}", file=sys.stderr)
    return status
