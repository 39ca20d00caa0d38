"""Rigid motions as 4×4 matrices named `target_from_source`, with the axes of REP 103."""

import math

import cv2
import numpy as np

from sov_seg.core.arrays import Array

# Optical axes are x right, y down, z forward. Body axes are x forward, y left, z up.
BODY_FROM_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
LEVEL_UP = np.array([0.0, -1, 0])
HALF_TURN = np.diag([-1.0, -1, 1])  # about the optical axis


def rigid(rotation: Array, translation: Array | tuple[float, float, float] = (0, 0, 0)) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation, np.ravel(translation)
    return matrix


def inverse(motion: Array) -> Array:
    return rigid(motion[:3, :3].T, -motion[:3, :3].T @ motion[:3, 3])


def transform(motion: Array, points: Array) -> Array:
    """Move (..., 3) points."""
    return points @ motion[:3, :3].T.astype(points.dtype) + motion[:3, 3].astype(points.dtype)


def rotation_matrix(rotation_vector: Array) -> Array:
    return cv2.Rodrigues(np.asarray(rotation_vector, np.float64))[0]


def rotation_from_rpy(angles_rad: Array) -> Array:
    """Roll, pitch and yaw about the fixed x, y and z axes."""
    roll, pitch, yaw = map(rotation_matrix, np.diag(angles_rad))
    return yaw @ pitch @ roll


def mounted(
    rpy_deg: tuple[float, float, float], place_m: tuple[float, float, float] = (0, 0, 0)
) -> Array:
    """`camera_from_sensor` in optical axes, for a mounting that is given in body axes."""
    axes = rigid(BODY_FROM_OPTICAL)
    return axes.T @ rigid(rotation_from_rpy(np.radians(rpy_deg)), place_m) @ axes


def mounting_rpy_deg(camera_from_sensor: Array) -> tuple[float, float, float]:
    """The angles that `mounted` takes, of a 3×3 rotation in optical axes."""
    roll, pitch, yaw = cv2.RQDecomp3x3(
        BODY_FROM_OPTICAL @ camera_from_sensor @ BODY_FROM_OPTICAL.T
    )[0]
    return roll, pitch, yaw


def rotation_vector(rotation: Array) -> Array:
    return cv2.Rodrigues(np.ascontiguousarray(rotation))[0].ravel()


def unit(vector: Array) -> Array:
    return vector / math.hypot(*vector)


def angle_deg(a: Array, b: Array) -> float:
    return math.degrees(math.acos(min(max(float(unit(a) @ unit(b)), -1), 1)))


def wearer_from_camera(up: Array, height_m: float) -> Array:
    """The frame on the ground under the camera: z along `up` (optical axes), x along the heading."""
    # The head's top says which way it faces once the optical axis points at the ground.
    heading = np.array([0.0, 0, 1]) if abs(up[2]) < 0.95 else -np.sign(up[2]) * LEVEL_UP
    x, y, z = up
    up_cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    left = unit(up_cross @ heading)
    return rigid(np.array([left @ up_cross, left, up]), (0, 0, height_m))
