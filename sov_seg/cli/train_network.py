"""sov-seg train-network"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from sov_seg.cli.options import within
from sov_seg.core.errors import InputError


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="the data folder described in docs/training.md"
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new folder, to be given to `train --network`",
    )
    parser.add_argument(
        "--steps",
        type=within(100, 1e7, int),
        default=12_000,
        help="batches of 16 crops (default: %(default)s)",
    )


def execute(arguments: Namespace) -> None:
    if missing := [name for name in ("torch", "timm", "transformers") if not find_spec(name)]:
        raise InputError(
            f'{", ".join(missing)} not installed; install the `network` extra: pip install ".[network]"'
        )
    from sov_seg.training.network.fit import train_network

    arguments.out.mkdir(parents=True)
    train_network(arguments.data, arguments.out, arguments.steps)
