"""sov-seg evaluate"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sov_seg.cli.options import (
    add_config_options,
    add_input_options,
    config_of,
    print_table,
    recording_of,
    within,
)
from sov_seg.evaluation.scoring import ablations, evaluate
from sov_seg.model.file import Model
from sov_seg.pipeline import Pipeline
from sov_seg.simulation.walk import Walk


def declare(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "input",
        nargs="?",
        type=Path,
        metavar="INPUT",
        help="a recording with depth, or with true labels, disparity or poses",
    )
    source.add_argument(
        "--simulated",
        type=within(0.1, 3600),
        metavar="SECONDS",
        help="score a simulated walk instead, without writing it; at 30 Hz, or --fps",
    )
    parser.add_argument(
        "--seed", type=within(0, 2**31, int), default=0, help="of the simulated walk"
    )
    parser.add_argument("--ablation", action="store_true", help="add the parts one at a time")
    parser.add_argument(
        "--pitch-down",
        type=within(-30, 30),
        default=0.0,
        metavar="DEG",
        help="turn the rig down by this much first",
    )
    parser.add_argument(
        "--light",
        type=within(0.01, 4),
        default=1.0,
        metavar="FACTOR",
        help="scale the brightness first",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    add_input_options(parser)
    add_config_options(parser)


def execute(arguments: Namespace) -> None:
    config = config_of(arguments)
    model = Model.load(config.classifier.model)
    if seconds := arguments.simulated:
        recording = Walk.down_a_street(
            arguments.seed, seconds, fps=arguments.fps or Walk.fps
        ).recording(seconds)
    else:
        recording = recording_of(arguments.input, arguments, config)
    pipelines = (
        ablations(config, model) if arguments.ablation else [("score", Pipeline(config, model))]
    )
    columns = {
        name: evaluate(recording, pipeline, arguments.pitch_down, arguments.light)
        for name, pipeline in pipelines
    }
    if arguments.json:
        print(json.dumps(columns if arguments.ablation else columns["score"], indent=2))
        return
    print(f"{recording.name}: {len(recording)} frames", *recording.problems, sep="\n")
    rows = [
        (name, *(f"{figures.get(name, float('nan')):.2f}" for figures in columns.values()))
        for name in [*columns.values()][-1]
    ]
    print_table(("", *columns), [(name.replace("miou", "mIoU"), *cells) for name, *cells in rows])
