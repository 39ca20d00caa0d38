"""What the doctor measures for the rig file, and why where it could not tell."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from sov_seg.core.conditions import Condition
from sov_seg.core.errors import InputError
from sov_seg.core.geometry import mounted, mounting_rpy_deg, rotation_vector
from sov_seg.doctor.examination import Examination
from sov_seg.doctor.finding import Finding

_HEIGHT_TOLERANCE_M = 0.08
# Within the measurement's own error, a mounting from TF or a calibration is the better one.
_MOUNTING_TOLERANCE_DEG = 4.0
_HARMLESS_OFFSET_S = 0.02
_MOVE = "try again while you walk a few steps, nod and shake your head"
_USE_IT = "--out FILE writes this into a rig file"


@dataclass(frozen=True)
class Measurement:
    finding: Finding
    stage: str
    values: dict[str, float] = field(
        default_factory=dict
    )  # by parameter; none if it could not tell


def measure(seen: Examination) -> Iterator[Measurement]:
    yield _ground(seen)
    if seen.with_imu:
        yield _imu_mounting(seen)
        offset_s = seen.path.ground.measured_imu_offset_s
        yield _offset("IMU offset", "ground", "imu_offset_s", offset_s, seen)
    if seen.bag and {"left_image", "depth_image"} <= seen.bag.topics.keys():
        clock = seen.bag.assembler.clock
        offset_ns = 0 if clock.in_step else clock.measured_ns
        offset_s = None if offset_ns is None else offset_ns / 1e9
        yield _offset("depth offset", "stereo", "depth_time_offset_s", offset_s, seen)


def _untold(subject: str, stage: str, why: str, remedy: str) -> Measurement:
    return Measurement(Finding("warn", subject, f"could not tell: {why}", remedy), stage)


def _ground(seen: Examination) -> Measurement:
    if not seen.grounded:
        why = seen.details.get(Condition.NO_GROUND, "no floor was seen")
        return _untold("height and tilt", "ground", why, "walk a few steps on open, level floor")
    down_deg, given_m = np.degrees(seen.down_rad), seen.config.ground.camera_height_m
    text = (
        f"{seen.height_m:.2f} m below the camera, which looks {abs(down_deg):.0f}° "
        f"{'down' if down_deg >= 0 else 'up'} and is rolled {np.degrees(seen.roll_rad):+.0f}°"
    )
    finding = Finding("ok", "ground", text)
    if given_m and abs(seen.height_m - given_m) > _HEIGHT_TOLERANCE_M:
        remedy = f"set ground.camera_height_m to {seen.height_m:.2f}, not {given_m:g}"
        finding = Finding("warn", "ground", text, remedy)
    return Measurement(finding, "ground", {"camera_height_m": round(seen.height_m, 2)})


def _imu_mounting(seen: Examination) -> Measurement:
    ground, names = seen.path.ground, ("imu_roll_deg", "imu_pitch_deg", "imu_yaw_deg")
    if ground.measured_imu_mounting_deg is None:
        return _untold("IMU axes", "ground", "that takes turns about two axes", _MOVE)
    measured = mounted(ground.measured_imu_mounting_deg)[:3, :3]
    given = seen.config.ground.camera_from_imu
    error_deg = np.degrees(np.linalg.norm(rotation_vector(measured @ given.T)))
    text = f"{error_deg:.1f}° from the mounting in use"
    if error_deg < _MOUNTING_TOLERANCE_DEG:
        kept = {name: getattr(seen.config.ground, name) for name in names}
        return Measurement(Finding("ok", "IMU axes", text), "ground", kept)
    # Angles in the rig file take the place of TF, so they have to hold its turn too.
    angles_deg = mounting_rpy_deg(measured @ seen.bag.feed.turn_by_tf if seen.bag else measured)
    values = {name: round(angle, 1) for name, angle in zip(names, angles_deg, strict=True)}
    settings = ", ".join(f"ground.{name} to {value:g}" for name, value in values.items())
    return Measurement(
        Finding("FAIL", "IMU axes", text, f"set {settings}; {_USE_IT}"), "ground", values
    )


def _offset(
    subject: str, stage: str, name: str, offset_s: float | None, seen: Examination
) -> Measurement:
    if offset_s is None:
        return _untold(subject, stage, "the pictures show too little motion", _MOVE)
    offset_ms = round(1000 * offset_s)
    text = f"stamped {offset_ms:+d} ms from the pictures"
    parameters = getattr(seen.config, stage)
    if abs(offset_s - getattr(parameters, name)) < _HARMLESS_OFFSET_S:
        finding = Finding("ok", subject, text)
    else:
        remedy = (
            f"a walk finds and removes it within its first seconds, and at once with {stage}.{name}"
        )
        finding = Finding("warn", subject, text, f"{remedy}; {_USE_IT}")
    try:
        parameters.updated({name: offset_s})
    except InputError:
        return Measurement(Finding("warn", subject, text, "stamp both with one clock"), stage)
    return Measurement(finding, stage, {name: offset_ms / 1000})
