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
from sov_seg.core.errors import InputError
from sov_seg.doctor.finding import Finding
from sov_seg.doctor.rig import check_rig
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
        "--seconds",
        type=within(1, 60),
        default=5.0,
        help="how long to listen (default: %(default)s)",
    )
    parser.add_argument(
        "--network",
        action="store_true",
        help="listen to other hosts too, and let them see this one, as network:=true does",
    )
    add_input_options(parser)
    add_config_options(parser, model=False)


def execute(arguments: Namespace) -> int:
    failed = False
    for finding in _examine(arguments, config_of(arguments)):
        print(finding, flush=True)
        failed |= finding.verdict == "FAIL"
    print("Not fit for a walk." if failed else "No fault was found.")
    return int(failed)


def _examine(arguments: Namespace, config: Config) -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.input or Path(folder) / "live_topics"
        if not arguments.input:
            require_ros()
            Launch.read({"network": str(arguments.network)}).adopt_environment()
            from sov_seg.ros.listening import listen

            choice, arguments.remap = TopicChoice.parse(arguments.remap), []
            yield from listen(path, arguments.seconds, choice, config)
        try:
            if is_bag(path):
                yield from check_streams(path)
            yield from check_rig(recording_of(path, arguments, config), config)
        except InputError as error:
            yield Finding("FAIL", "input", str(error).replace(f"{folder}/", ""))
