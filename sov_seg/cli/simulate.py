"""sov-seg simulate"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from sov_seg.cli.convert import write_bag
from sov_seg.cli.options import within
from sov_seg.simulation.approaches import HAZARDS, approach
from sov_seg.simulation.clear_walks import COMPANY, clear_walk
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.walk import Walk

_STOP_SHORT_M = 0.8


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the new bag; true labels, depth and poses go into its `truth` folder",
    )
    parser.add_argument(
        "--seconds",
        type=within(0.01, 3600),
        default=10.0,
        help="length of the walk; a second takes 65 MB (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=within(0, 2**31, int), default=0, help="which street (default: %(default)s)"
    )
    parser.add_argument(
        "--scene",
        default="street",
        choices=["street", "clear", *COMPANY, *HAZARDS],
        help="a street, a clear walk past look-alikes (alone or in company), or a walk up to one hazard",
    )
    parser.add_argument(
        "--fps", type=within(1, 120), default=30.0, help="frames a second (default: %(default)s)"
    )
    parser.add_argument(
        "--baseline",
        type=within(0.01, 1),
        default=Headset.baseline_m,
        metavar="M",
        help="distance between the eyes (default: %(default)s)",
    )
    parser.add_argument(
        "--multi-sensor", action="store_true", help="add near-infrared and polarisation cameras"
    )
    parser.add_argument("--no-imu", action="store_true", help="leave the IMU out")


def execute(arguments: Namespace) -> None:
    headset, scene, seed, seconds = (
        Headset(baseline_m=arguments.baseline),
        arguments.scene,
        arguments.seed,
        arguments.seconds,
    )
    if scene == "street":
        walk = Walk.down_a_street(seed, seconds, headset)
    elif scene in HAZARDS:
        walk, hazard = approach(scene, seed, headset, distance_m=7)
        closing_m_s = walk.gait.speed_m_s - hazard.speed_m_s
        seconds = (
            min(seconds, (hazard.x_m - _STOP_SHORT_M) / closing_m_s) if closing_m_s else seconds
        )
    else:
        walk = clear_walk(seed, seconds, headset, scene if scene in COMPANY else "")
    walk = replace(
        walk,
        fps=arguments.fps,
        with_imu=not arguments.no_imu,
        with_depth=True,
        with_bands=arguments.multi_sensor,
    )
    write_bag(walk.recording(seconds), arguments.out)
