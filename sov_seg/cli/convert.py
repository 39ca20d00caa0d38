"""sov-seg convert"""

import sys
from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from sov_seg.cli.options import (
    INPUT_HELP,
    add_config_options,
    add_input_options,
    config_of,
    recording_of,
)
from sov_seg.core.stopping import stop_request
from sov_seg.recordings.bag_writer import BagWriter
from sov_seg.recordings.recording import Recording
from sov_seg.recordings.truth_folder import write_truth


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT", help=INPUT_HELP)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the new bag; any ground truth goes into its `truth` folder",
    )
    add_input_options(parser)
    add_config_options(parser, model=False)


def execute(arguments: Namespace) -> None:
    write_bag(recording_of(arguments.input, arguments, config_of(arguments)), arguments.out)


def write_bag(recording: Recording, out: Path) -> bool:
    """Returns whether it got to the end without being asked to stop."""
    frames, count = recording.read(), 0
    # Reading the first frame before the bag is made leaves nothing behind for a bad input.
    frames = chain([next(frames)], frames)
    with stop_request() as stop, BagWriter(out) as bag:
        for entry, frame in tqdm(frames, "writing", len(recording), unit="frame", disable=None):
            bag.write(frame)
            write_truth(out, frame.stamp_ns, entry.truth(), frame.rig.pinhole.focal_baseline)
            count += 1
            if stop.is_set():
                break
    for problem in recording.problems:
        print(problem, file=sys.stderr)
    print(f"Wrote {count} frames to {out}")
    return not stop.is_set()
