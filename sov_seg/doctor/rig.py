"""Runs the first frames through stereo and ground, and judges the rig by what they find."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from sov_seg.config import Config
from sov_seg.core.camera import Pinhole
from sov_seg.core.conditions import Condition, Findings, in_order
from sov_seg.core.frames import Frame
from sov_seg.core.geometry import angle_deg
from sov_seg.doctor.finding import Finding, check
from sov_seg.ground.motion import Motion, Support
from sov_seg.ground.stage import Ground
from sov_seg.recordings.recording import SKIPPED, Recording
from sov_seg.safety_path import SafetyPath

_FRAMES = 60
_USUAL_SHARE = 0.25
_MAX_GRAVITY_ERROR_DEG = 8.0
_MAX_BLIND_M = 2.2
_KERB_M, _KERB_RANGE_M, _MIN_KERB_PX = 0.1, 2.5, 0.7
_HEAD_RANGE_M = 1.0
_REMEDIES = {
    Condition.BAD_INPUT: "no depth is given until the calibration fits the images",
    Condition.DARK: "add light, or connect a depth camera",
    Condition.COVERED: "uncover the lens and point it at a textured scene",
    Condition.NO_DEPTH: "check both eyes, their focus and their exposure",
    Condition.NO_GROUND: "look at open floor, and set ground.camera_height_m to the camera's height",
    Condition.TRACKING_LOST: "shorten the exposure or raise the frame rate",
    Condition.IMU_REJECTED: "until then, the ground comes from vision alone",
    Condition.NO_IMU: "publish imu/data, so that a ramp or a wall cannot pass for the ground",
    Condition.GREY: "labels are better from a colour camera",
}
_FATAL = (
    Condition.BAD_INPUT,
    Condition.DARK,
    Condition.COVERED,
    Condition.NO_DEPTH,
    Condition.NO_GROUND,
    Condition.IMU_REJECTED,
)


def check_rig(recording: Recording, config: Config) -> Iterator[Finding]:
    path = SafetyPath(config)
    counts: Counter[Condition] = Counter()
    details: Findings = {}
    seen: list[tuple[Frame, Motion]] = []
    for frame in islice(recording, _FRAMES):
        view, motion = path.locate(frame)
        seen.append((frame, motion))
        details |= view.findings | motion.findings
        counts.update([*view.findings, *motion.findings])
    frame = seen[-1][0]
    camera = frame.rig.pinhole
    eyes = (
        "one eye" if frame.right is None else f"eyes paired, {100 * camera.baseline_m:.1f} cm apart"
    )
    yield Finding(
        "ok",
        "frames",
        f"{len(seen)} read; {camera.width}×{camera.height}, focal length {camera.fx:.0f} px, "
        f"{eyes}; depth from {path.stereo.mode}",
    )
    for problem in recording.problems[:3]:
        remedy = "" if problem.startswith(SKIPPED) else "check the cable and the driver"
        yield Finding("warn", "frames", problem, remedy)
    usual = [
        condition for condition in in_order(counts) if counts[condition] > _USUAL_SHARE * len(seen)
    ]
    for condition in usual:
        yield Finding(
            "FAIL" if condition in _FATAL else "warn",
            condition.reason,
            f"in {counts[condition]} frames: {details[condition]}",
            _REMEDIES[condition],
        )
    if frame.right is not None and not set(usual) & set(_FATAL[:4]):
        yield Finding("ok", "calibration", "the eyes are in order and their rows agree")
    if grounded := [(frame, motion) for frame, motion in seen if motion.support == Support.SEEN]:
        yield from _check_imu(grounded, path.ground)
        yield from _check_blind_zones(
            camera, [motion for _, motion in grounded], config, stereo=frame.right is not None
        )


def _check_imu(grounded: list[tuple[Frame, Motion]], ground: Ground) -> Iterator[Finding]:
    if with_imu := [
        (frame.imu.acceleration_m_s2.mean(axis=0), motion.up)
        for frame, motion in grounded
        if len(frame.imu)
    ]:
        force, up = np.mean(with_imu, axis=0)
        size, error_deg = float(np.linalg.norm(force)), angle_deg(ground.mounting @ force, up)
        yield check(
            abs(size - 9.81) < 1.5,
            "IMU units",
            f"it reads {size:.2f} on average",
            "publish m/s² with gravity left in (REP 145)",
        )
        remedy = "stand on level ground; if it stays, set ground.imu_roll_deg, imu_pitch_deg and imu_yaw_deg"
        yield check(
            error_deg < _MAX_GRAVITY_ERROR_DEG,
            "IMU mounting",
            f"gravity is {error_deg:.1f}° from the fitted ground",
            remedy,
        )


def _check_blind_zones(
    camera: Pinhole, motions: list[Motion], config: Config, stereo: bool
) -> Iterator[Finding]:
    height_m = float(np.median([motion.height_m for motion in motions]))
    down = float(np.median([np.arcsin(-motion.up[2]) for motion in motions]))
    below, above = (
        down + np.arctan((camera.height - camera.cy) / camera.fy),
        np.arctan(camera.cy / camera.fy) - down,
    )
    configured_m = config.ground.camera_height_m or height_m
    yield check(
        abs(height_m - configured_m) < 0.08,
        "ground",
        f"{height_m:.2f} m below the camera, which looks {np.degrees(down):.0f}° down",
        f"set ground.camera_height_m to {height_m:.2f}, not {configured_m:g}",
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
