"""Options that several subcommands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from sov_seg.config import Config, presets
from sov_seg.recordings.opening import open_recording
from sov_seg.recordings.recording import Recording

INPUT_HELP = "a bag, a data-set folder, a folder of photos or a video"


def within(low: float, high: float, kind: type = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"{text} is outside {low:g} to {high:g}")
        return value

    return number


def add_input_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--calibration",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="FILE",
        help="one calibration file, or the left and the right; replaces the recording's own",
    )
    parser.add_argument(
        "--fps",
        type=within(1, 1000),
        help="play a folder of images, or a video, as a sequence at this rate",
    )
    parser.add_argument(
        "--remap",
        nargs="*",
        action="extend",
        default=[],
        metavar="NAME:=TOPIC",
        help="topics as the launch file names them, such as left_image:=/cam0/image, imu:=none or "
        "camera:=realsense. They may stand anywhere, without --remap",
    )


def add_config_options(parser: ArgumentParser, model: bool = True) -> None:
    parser.add_argument(
        "--preset",
        default="default",
        choices=presets(),
        help="a shipped set of parameters (default: %(default)s)",
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a parameter file, applied on top of the preset"
    )
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="single parameters, such as stereo.max_disparity=192",
    )
    if model:
        parser.add_argument("--model", metavar="FILE", help="a model file in place of the preset's")


def config_of(arguments: Namespace) -> Config:
    model = getattr(arguments, "model", None)
    return Config.load(
        arguments.preset,
        arguments.config,
        [*arguments.set, *([f"classifier.model={model}"] if model else [])],
    )


def recording_of(path: Path, arguments: Namespace, config: Config) -> Recording:
    recording = open_recording(path, arguments.calibration, arguments.fps, config, arguments.remap)
    if recording.remark:
        print(recording.remark, file=sys.stderr)
    return recording


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for first, *others in (header, *rows):
        print(
            first.ljust(widths[0]),
            *(cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True)),
            sep="  ",
        )
