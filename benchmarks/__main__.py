"""python -m benchmarks: prints Markdown tables. Run nothing else meanwhile."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import commands, graph, guidance, hazards, soak, stages

SPEED = ["peers", "stages", "commands", "graph"]

parser = argparse.ArgumentParser(prog="./run.sh benchmark", description=__doc__)
parser.add_argument(
    "parts",
    nargs="*",
    metavar="PART",
    help=f"any of {', '.join(SPEED)} (the default), soak, hazards and guidance",
)
parser.add_argument("--minutes", type=float, default=20, help="length of the soak")
hazards.declare(parser)
guidance.declare(parser)
arguments = parser.parse_args()
if unknown := set(arguments.parts) - {*SPEED, "soak", "hazards", "guidance"}:
    parser.error(f"unknown parts: {', '.join(unknown)}")

with tempfile.TemporaryDirectory() as scratch:
    for part in arguments.parts or SPEED:
        if part == "peers" and "SOV_SEG_DATA" not in os.environ:
            print("The peers are raced on real frames: set SOV_SEG_DATA.")
        elif part == "peers":
            from benchmarks import peers

            peers.run(Path(os.environ["SOV_SEG_DATA"]))
        elif part == "stages":
            stages.run()
        elif part == "soak":
            soak.run(arguments.minutes)
        elif part == "hazards":
            hazards.run(arguments)
        elif part == "guidance":
            guidance.run(arguments)
        else:
            {"commands": commands, "graph": graph}[part].run(Path(scratch))
