"""sov-seg demo"""

import tempfile
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from sov_seg.cli.convert import write_bag
from sov_seg.cli.options import within
from sov_seg.cli.run import run
from sov_seg.config import Config
from sov_seg.evaluation.following import guided_recording
from sov_seg.report.folder import RunFolder
from sov_seg.ros.launcher.launch_file import Launch
from sov_seg.ros.launcher.supervisor import require_ros, supervise
from sov_seg.simulation.courses import cluttered_course
from sov_seg.simulation.gait import Gait

_FPS = 15.0
_CLUTTER = ("bin", "hole", "bough")
# The course ends in a wall, which is reached this long before the end, and is never nearer.
_SPARE_S, _SHORTEST_M = 1.5, 3.5


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="where the report goes (default: a new folder sov_seg_demo)",
    )
    parser.add_argument(
        "--seconds",
        type=within(0.1, 60),
        default=16.0,
        help="length of the walk (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=within(0, 2**31, int), default=12, help="which course (default: %(default)s)"
    )


def execute(arguments: Namespace) -> int:
    if with_ros := find_spec("rclpy"):
        require_ros()
    names = (
        Path("sov_seg_demo" if number == 1 else f"sov_seg_demo_{number}") for number in count(1)
    )
    out = arguments.out or next(name for name in names if not name.exists())
    RunFolder(out).close()  # A folder that is in use is refused before the slow part.
    length_m = max(Gait.speed_m_s * (arguments.seconds - _SPARE_S), _SHORTEST_M)
    course = cluttered_course(arguments.seed, length_m, "wall", _CLUTTER)
    recording = guided_recording(course, arguments.seconds, _FPS)
    if not with_ros:
        print("ROS 2 is not installed, so the demo runs the same stages in one process.")
        run(recording, Config(), out)
        return 0
    with tempfile.TemporaryDirectory() as folder:
        if not write_bag(recording, bag := Path(folder) / "simulated_walk"):
            return 0
        # A namespace of its own keeps the demo apart from a headset that is running.
        return supervise(
            Launch.read(
                {"bag": str(bag), "rate": "0", "out": str(out), "namespace": "sov_seg_demo"}
            )
        )
