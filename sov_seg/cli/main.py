"""Chooses the subcommand, and turns errors into messages."""

import argparse
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from sov_seg.core.errors import InputError
from sov_seg.core.version import version

COMMANDS = {
    "demo": "walk down a simulated street through the node graph, and leave a report",
    "run": "label every frame of a recording in one process",
    "launch": "start the node graph from the launch file",
    "private": "run a driver or another ROS 2 command so that it stays on this host",
    "doctor": "check a recording or the live topics before a walk",
    "review": "make the report of what the wearer was told on a recorded walk",
    "convert": "turn a recording into a ROS 2 bag",
    "simulate": "write a simulated walk as a bag, with its ground truth",
    "train": "fit a model's forests and priors to labelled frames",
    "train-network": "train the appearance network (needs the `network` extra)",
    "evaluate": "score the pipeline against a recording's ground truth",
    "reproduce": "re-run the experiments of the two papers",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="sov-seg", description="Labelled street scenes and hazards from a stereo headset."
    )
    parser.add_argument("--version", action="version", version=f"sov-seg {version()}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(
                name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
            )
            # Only the chosen command is imported, which keeps `--help` and `launch` light.
            if argv[:1] == [name]:
                module = import_module(f"sov_seg.cli.{name.replace('-', '_')}")
                module.declare(command)
        if argv[:1] not in (["launch"], ["private"]):
            # Topics are named as for launch, and argparse takes no such words between options.
            argv = [f"--remap={word}" if re.match(r"[\w/]+:=", word) else word for word in argv]
        arguments = parser.parse_args(argv)
        return module.execute(arguments) or 0
    except (InputError, OSError) as error:
        print(f"sov-seg: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sov-seg: interrupted", file=sys.stderr)
        return 130
