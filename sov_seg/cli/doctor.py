"""sov-seg doctor"""

import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from sov_seg.cli.options import (
    INPUT_HELP,
    add_config_options,
    add_input_options,
    config_of,
    recording_of,
    within,
)
from sov_seg.config import Config
from sov_seg.core.disk import replacing
from sov_seg.core.errors import InputError
from sov_seg.doctor.examination import Examination
from sov_seg.doctor.finding import Finding
from sov_seg.doctor.measuring import measure
from sov_seg.doctor.rig import check_rig
from sov_seg.doctor.rig_file import rig_file
from sov_seg.doctor.streams import check_streams
from sov_seg.recordings.opening import is_bag
from sov_seg.ros.launcher.launch_file import Launch
from sov_seg.ros.launcher.supervisor import require_ros
from sov_seg.sensors.streams import TopicChoice


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        type=Path,
        metavar="INPUT",
        help=f"{INPUT_HELP}; without it, the live topics",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="write a rig file: --config, with what was measured",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    parser.add_argument(
        "--seconds",
        type=within(1, 60),
        default=8.0,
        help="how long to listen, or how much of INPUT to read (default: %(default)s)",
    )
    parser.add_argument(
        "--network",
        action="store_true",
        help="listen to other hosts too, and let them see this one, as network:=true does",
    )
    add_input_options(parser)
    add_config_options(parser, model=False)


def execute(arguments: Namespace) -> int:
    if arguments.input and arguments.network:
        raise InputError("--network cannot be applied to a recording")
    if arguments.fps and not arguments.input:
        raise InputError("--fps cannot be applied to the live topics")
    if arguments.out and arguments.out.exists() and not arguments.overwrite:
        raise InputError(
            f"{arguments.out} exists already; choose another name, or give --overwrite"
        )
    failed = False
    for finding in _examine(arguments, config_of(arguments)):
        print(finding, flush=True)
        failed |= finding.verdict == "FAIL"
    print("Not fit for a walk." if failed else "No fault was found.")
    return int(failed)


def _examine(arguments: Namespace, config: Config) -> Iterator[Finding]:
    choice = TopicChoice.parse(arguments.remap)
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.input or Path(folder) / "live_topics"
        if not arguments.input:
            require_ros()
            Launch.read({"network": str(arguments.network)}).adopt_environment()
            from sov_seg.ros.listening import listen

            yield from listen(path, arguments.seconds, choice, config)
            # What was heard is recorded on the graph's own topics.
            arguments.remap = []
        try:
            if is_bag(path):
                yield from check_streams(path)
            seen = Examination(recording_of(path, arguments, config), config, arguments.seconds)
        except InputError as error:
            yield Finding("FAIL", "input", str(error).replace(f"{folder}/", ""))
            return
    measurements = list(measure(seen))
    yield from check_rig(seen)
    yield from (measurement.finding for measurement in measurements)
    if arguments.out and not any(measurement.values for measurement in measurements):
        yield Finding(
            "FAIL", "rig file", f"nothing was measured, so {arguments.out} is not written"
        )
    elif arguments.out:
        with replacing(arguments.out) as file:
            file.write(rig_file(measurements, config, Config.load(arguments.preset)).encode())
        yield Finding("ok", "rig file", f"{arguments.out}; give it as --config or config:=")
