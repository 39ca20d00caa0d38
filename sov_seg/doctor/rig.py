"""Judges a rig by what its examination found."""

from collections.abc import Iterator

import numpy as np

from sov_seg.core.conditions import Condition, Level, in_order
from sov_seg.core.geometry import angle_deg
from sov_seg.doctor.examination import Examination
from sov_seg.doctor.finding import Finding, check
from sov_seg.recordings.recording import SKIPPED
from sov_seg.sensors.topic_names import has_word

_USUAL_SHARE, _MOSTLY = 0.25, 0.75
_MAX_GRAVITY_ERROR_DEG = 8.0
_MAX_BLIND_M = 2.2
_KERB_M, _KERB_RANGE_M, _MIN_KERB_PX = 0.1, 2.5, 0.7
_HEAD_RANGE_M = 1.0
_REMEDIES = {
    Condition.BAD_INPUT: "no depth is given until the calibration fits the images",
    Condition.DARK: "add light, or connect a depth camera",
    Condition.COVERED: "uncover the lens and point it at a textured scene",
    Condition.NO_DEPTH: "check both eyes, their focus and their exposure",
    Condition.FROZEN: "restart its driver, and check the cable and that the USB port is fast enough",
    Condition.NO_GROUND: "walk a few steps on open floor, or set ground.camera_height_m",
    Condition.TRACKING_LOST: "shorten the exposure or raise the frame rate",
    Condition.IMU_REJECTED: "until then, the ground comes from vision alone",
    Condition.NO_IMU: "publish imu/data, so that a ramp or a wall cannot pass for the ground",
    Condition.GREY: "labels are better from a colour camera",
}
_AT_THE_START = (Condition.NO_DEPTH, Condition.NO_GROUND, Condition.IMU_REJECTED, Condition.NO_IMU)
_FATAL = (
    Condition.FROZEN,
    Condition.BAD_INPUT,
    Condition.DARK,
    Condition.COVERED,
    Condition.NO_DEPTH,
    Condition.NO_GROUND,
    Condition.IMU_REJECTED,
)


def check_rig(seen: Examination) -> Iterator[Finding]:
    camera, has_pair = seen.camera, seen.frame.right is not None
    eyes = f"eyes paired, {100 * camera.baseline_m:.1f} cm apart" if has_pair else "one eye"
    yield Finding(
        "ok",
        "frames",
        f"{seen.frames} read; {camera.width}×{camera.height}, focal length {camera.fx:.0f} px, "
        f"{eyes}; depth from {seen.path.stereo.mode}",
    )
    for problem in seen.problems[:3]:
        remedy = "" if problem.startswith(SKIPPED) else "check the cable and the driver"
        yield Finding("warn", "frames", problem, remedy)
    lasting = [condition for condition in in_order(seen.counts) if _lasts(condition, seen)]
    for condition in lasting:
        yield Finding(
            "FAIL" if condition in _FATAL else "warn",
            condition.reason,
            f"in {seen.counts[condition]} frames: {seen.details[condition]}",
            _REMEDIES.get(condition, ""),
        )
    if has_pair and not any(c.level == Level.BLIND or c == Condition.REALIGNED for c in lasting):
        yield Finding("ok", "calibration", "the eyes are in order and their rows agree")
    if seen.bag and has_word(seen.bag.topics.get("left_image", ""), "infra|infrared|ir"):
        remedy = "turn it off, or take colour with depth: dots that move along hide the walking"
        yield Finding("warn", "infrared", "the pictures may show the projector's dots", remedy)
    if seen.forces:
        yield from _check_imu(seen)
    if seen.grounded:
        yield from _check_blind_zones(seen, has_pair)


def _lasts(condition: Condition, seen: Examination) -> bool:
    """A camera that froze once will again. What the first steps put right is no fault."""
    if condition == Condition.FROZEN:
        return True
    if condition == Condition.DEPTH_OFFSET and seen.frame.depth:
        return False  # it is removed, and reported with the measurements
    if condition in _AT_THE_START and condition not in seen.latest:
        return seen.counts[condition] > _MOSTLY * seen.frames
    return seen.counts[condition] > _USUAL_SHARE * seen.frames


def _check_imu(seen: Examination) -> Iterator[Finding]:
    force, up = np.mean(seen.forces, axis=0)
    size = float(np.linalg.norm(force))
    yield check(
        abs(size - 9.81) < 1.5,
        "IMU units",
        f"it reads {size:.2f} on average",
        "publish m/s² with gravity left in (REP 145)",
    )
    error_deg = angle_deg(seen.path.ground.mounting @ force, up) if size else 180
    yield check(
        error_deg < _MAX_GRAVITY_ERROR_DEG,
        "IMU mounting",
        f"gravity is {error_deg:.1f}° from the fitted ground",
        "stand on level ground; if it stays, set ground.imu_roll_deg, imu_pitch_deg and imu_yaw_deg",
    )


def _check_blind_zones(seen: Examination, stereo: bool) -> Iterator[Finding]:
    camera, config, height_m, down = seen.camera, seen.config, seen.height_m, seen.down_rad
    below, above = (
        down + np.arctan((camera.height - camera.cy) / camera.fy),
        np.arctan(camera.cy / camera.fy) - down,
    )
    nearest_m = max(height_m / np.tan(below), 0) if below > 0 else np.inf
    yield check(
        nearest_m <= _MAX_BLIND_M,
        "nearest ground",
        f"seen from {nearest_m:.1f} m",
        "tilt the camera down, or use a wider lens; nearer kerbs are only remembered",
    )
    top_m = height_m + _HEAD_RANGE_M * np.tan(above)
    yield check(
        top_m >= config.hazards.wearer_height_m,
        "head height",
        f"at {_HEAD_RANGE_M:g} m it sees up to {top_m:.2f} m",
        "tilt the camera up, or use a wider lens; a low sign may be missed",
    )
    if stereo:
        kerb_px = camera.focal_baseline / np.hypot(_KERB_RANGE_M, height_m) * _KERB_M / height_m
        yield check(
            kerb_px >= _MIN_KERB_PX,
            "kerbs",
            f"a 10 cm kerb at {_KERB_RANGE_M:g} m is {kerb_px:.1f} px of disparity",
            "widen the baseline and calibrate again",
        )
        closest_m = camera.focal_baseline / config.stereo.max_disparity
        yield check(
            closest_m <= 0.8,
            "nearest depth",
            f"things nearer than {closest_m:.1f} m get no depth",
            "raise stereo.max_disparity, or narrow the baseline",
        )
