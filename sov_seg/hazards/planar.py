"""The wearer's motion over the ground. Everything remembered is moved by it into each new frame."""

import math
from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import inverse
from sov_seg.ground.motion import Motion


@dataclass(frozen=True)
class Stride:
    """`now_from_before` between two wearer frames."""

    rotation: Array  # (2, 2)
    shift_m: Array  # (2,)
    elapsed_s: float

    @staticmethod
    def between(before: Motion | None, now: Motion, elapsed_s: float) -> "Stride | None":
        camera_step = now.into(before)
        if before is None or camera_step is None or not elapsed_s:
            return None
        step = now.wearer_from_camera @ inverse(before.wearer_from_camera @ camera_step)
        yaw = np.arctan2(step[1, 0], step[0, 0])
        # At the camera, so that a change of the ground's tilt is not taken for a step.
        return Stride(turning(yaw), step[:2, 3] + step[:2, 2] * before.height_m, elapsed_s)

    def move(self, points: Array) -> Array:
        return points @ self.rotation.T + self.shift_m

    def turn(self, vectors: Array) -> Array:
        return vectors @ self.rotation.T


def turning(angle_rad: float) -> Array:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cos, -sin], [sin, cos]])


_COURSE_S = 0.5
_WALKING_M_S = 0.3
_TURN_TO_HEAD_S = 0.7


class Course:
    """Where the wearer is going, which is where they look only when they stand."""

    def __init__(self) -> None:
        self.velocity_m_s = np.zeros(2)
        self.angle_rad = 0.0
        self._known_s = 0.0

    @property
    def speed_m_s(self) -> float:
        return math.hypot(*self.velocity_m_s)

    @property
    def walking(self) -> bool:
        return self.speed_m_s > _WALKING_M_S

    def advance(self, stride: Stride) -> None:
        self._known_s = min(self._known_s + stride.elapsed_s, _COURSE_S)
        carried = stride.turn(self.velocity_m_s)
        gain = min(stride.elapsed_s / self._known_s, 1)
        self.velocity_m_s = carried + gain * (-stride.shift_m / stride.elapsed_s - carried)
        if self.walking:
            self.angle_rad = float(np.arctan2(self.velocity_m_s[1], self.velocity_m_s[0]))
        else:
            self.angle_rad *= float(np.exp(-stride.elapsed_s / _TURN_TO_HEAD_S))

    def along_and_across(self, points: Array) -> Array:
        return points @ turning(self.angle_rad)
