"""sov-seg simulate"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from sov_seg.cli.convert import write_bag
from sov_seg.cli.options import within
from sov_seg.core.errors import InputError
from sov_seg.simulation.approaches import HAZARDS, approach
from sov_seg.simulation.awkward import AWKWARD, awkward
from sov_seg.simulation.clear_walks import COMPANY, clear_walk
from sov_seg.simulation.faults import Failure, Fault
from sov_seg.simulation.harmless import HARMLESS, harmless
from sov_seg.simulation.walk import Walk
from sov_seg.simulation.wearers import WEARERS, Wearer

_STOP_SHORT_M = 0.8
_SECONDS = 10.0
_SCENES = ["street", "clear", *COMPANY, *HAZARDS, *AWKWARD, *HARMLESS]


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the new bag; true labels, depth and poses go into its `truth` folder",
    )
    add(
        "--seconds",
        type=within(0.01, 3600),
        help="the most that is written; a second takes 65 MB (default: 10, or all of a drawn walk)",
    )
    add("--seed", type=within(0, 2**31, int), default=0, help="which walk (default: %(default)s)")
    add(
        "--scene",
        default="street",
        choices=_SCENES,
        metavar="NAME",
        help=f"a street (the default); a clear walk: clear, {', '.join(COMPANY)}; a walk up to one "
        f"hazard: {', '.join(HAZARDS)}; a drawn awkward approach: {', '.join(AWKWARD)}; "
        f"or a drawn clear walk: {', '.join(HARMLESS)}",
    )
    add("--fps", type=within(1, 120), help="frames a second (default: 30, or 15 on a drawn walk)")

    add = parser.add_argument_group(
        "the rig", "With none of the first six, a drawn walk draws its rig too."
    ).add_argument
    add("--rig", choices=WEARERS, help="which the next five change (default: reference)")
    add("--height", type=within(0.3, 2.5), metavar="M", help="of the camera above the ground")
    add("--tilt", type=within(-20, 60), metavar="DEG", help="of the camera, downwards")
    add("--baseline", type=within(0.01, 1), metavar="M", help="distance between the eyes")
    add("--size", type=within(64, 2048, int), nargs=2, metavar=("W", "H"), help="of the images")
    add("--focal", type=within(30, 4000), metavar="PX", help="focal length")
    add("--multi-sensor", action="store_true", help="add near-infrared and polarisation cameras")
    add("--no-imu", action="store_true", help="leave the IMU out")

    add = parser.add_argument_group("conditions, for any scene").add_argument
    add("--gain", type=within(0.01, 4), metavar="FACTOR", help="of brightness; dusk is about 0.4")
    add("--noise", type=within(0, 50), metavar="LEVELS", help="2 by day, and about 6 at dusk")
    add("--wet", type=within(0, 1), metavar="SHARE", help="of light that level ground mirrors")
    add(
        "--fault",
        type=_fault,
        action="append",
        default=[],
        metavar="NAME:SECOND[:FRAMES]",
        help=f"from that second on, or for so many frames: {', '.join(Failure.__members__)}",
    )


def execute(arguments: Namespace) -> None:
    walk, seconds = _walk_of(arguments)
    _check_parts(walk, arguments)
    walk = replace(
        walk,
        scene=replace(walk.scene, **_given(wetness=arguments.wet)),
        headset=replace(walk.headset, **_given(gain=arguments.gain, noise_levels=arguments.noise)),
        fps=arguments.fps or walk.fps,
        with_imu=walk.with_imu and not arguments.no_imu,
        with_bands=arguments.multi_sensor,
        faults=(*walk.faults, *arguments.fault),
    )
    write_bag(walk.recording(seconds), arguments.out)


def _walk_of(arguments: Namespace) -> tuple[Walk, float]:
    """The walk, and how many seconds of it to write."""
    scene, seed, wearer = arguments.scene, arguments.seed, _wearer_of(arguments)
    if scene in AWKWARD or scene in HARMLESS:
        trial = (awkward if scene in AWKWARD else harmless)(scene, seed, wearer)
        return trial.walk, min(trial.seconds, arguments.seconds or trial.seconds)
    wearer, seconds = wearer or WEARERS["reference"], arguments.seconds or _SECONDS
    if scene == "street":
        walk = Walk.down_a_street(seed, seconds, wearer.headset)
    elif scene in HAZARDS:
        walk, hazard = approach(scene, seed, wearer.headset, distance_m=7)
        if closing_m_s := walk.gait.speed_m_s - hazard.speed_m_s:
            seconds = min(seconds, (hazard.x_m - _STOP_SHORT_M) / closing_m_s)
    else:
        walk = clear_walk(seed, seconds, wearer.headset, scene if scene in COMPANY else "")
    return replace(walk, gait=wearer.worn_on(walk.gait), with_depth=True), seconds


def _wearer_of(arguments: Namespace) -> Wearer | None:
    width, height = arguments.size or (None, None)
    lens = _given(
        width=width, height=height, focal_px=arguments.focal, baseline_m=arguments.baseline
    )
    place = _given(height_m=arguments.height, mount_down_deg=arguments.tilt)
    if not (arguments.rig or lens or place):
        return None
    wearer = WEARERS[arguments.rig or "reference"]
    if width:
        # Another size alone keeps the field of view.
        lens.setdefault("focal_px", wearer.headset.focal_px * width / wearer.headset.width)
    return replace(wearer, headset=replace(wearer.headset, **lens), **place)


def _check_parts(walk: Walk, arguments: Namespace) -> None:
    failures = {fault.failure for fault in arguments.fault}
    if walk.headset.rgbd and (arguments.baseline or Failure.frozen_eye in failures):
        raise InputError("an RGB-D camera has one eye, so no --baseline and no frozen_eye")
    if Failure.frozen_depth in failures and not (walk.headset.rgbd or walk.with_depth):
        raise InputError("this walk has no depth camera to freeze; add --rig chest_rgbd")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _fault(text: str) -> Fault:
    name, *numbers = text.split(":")
    if name not in Failure.__members__ or len(numbers) not in (1, 2):
        names = ", ".join(Failure.__members__)
        raise ArgumentTypeError(f"{text!r} is not NAME:SECOND[:FRAMES] with one of {names}")
    frames = [within(1, 1e6, int)(number) for number in numbers[1:]]
    return Fault(Failure[name], within(0, 3600)(numbers[0]), *frames)
