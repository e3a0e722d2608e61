"""Train a network on simulated scenes, and write it with its model card as one ONNX file.

Needs the train extra. Run the same command again to resume after an interruption, or with more
--minutes to go on; the state is kept beside the output, in OUTPUT.checkpoint.

examples:
  sharpline train ldnadmm --array 0,1,4,6,13,14,17,19 --minutes 10 --output mine.onnx
  sharpline doa snapshot.npy --array 0,1,4,6,13,14,17,19 --method mine.onnx
  sharpline train swinfreq --minutes 60 --device cuda
"""

from argparse import ArgumentParser, Namespace

from sharpline.cli.geometry import add_array, array_from
from sharpline.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "network",
        help="swinfreq, cvswinfreq, cresfreq, resfreq, deepfreq, ldnadmm or admmnet; "
        "the last two also with -zero-phase; or swinfreq-paper, cvswinfreq-paper or ldnadmm-paper",
    )
    parser.add_argument("--output", "-o", metavar="FILE", help="default: NETWORK.onnx")
    parser.add_argument("--minutes", type=float, default=10, help="the time budget (default: 10)")
    parser.add_argument("--steps", type=int, metavar="N", help="a budget of steps in its place, which is repeatable")
    parser.add_argument("--preset", help="'default', as shipped, or 'paper', with the published sizes and loss")
    parser.add_argument("--device", default="cpu", help="cpu (default) or cuda")
    parser.add_argument("--threads", type=int, metavar="N", help="default: all cores")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    add_array(parser, in_space=False).required = False


def run(args: Namespace) -> None:
    try:
        from sharpline.nn.training import train
    except ImportError as error:
        raise InputError(f"training needs {error.name}: install sharpline with its [train] extra") from error

    array = array_from(args) if any(value is not None for value in (args.ula, args.array, args.positions)) else None
    output = args.output or f"{args.network}.onnx"
    card = train(
        args.network,
        output,
        minutes=args.minutes,
        steps=args.steps,
        preset=args.preset,
        positions=None if array is None else array.positions_wavelengths,
        device=args.device,
        threads=args.threads,
        seed=args.seed,
    )
    print(f"{output}: {card.name}, trained on {card.training['examples']:,} examples")
    for name, score in card.scores.items():
        print(f"  {name}: {score:g}")
