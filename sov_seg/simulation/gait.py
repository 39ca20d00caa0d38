"""How the wearer's head moves."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import BODY_FROM_OPTICAL, rigid, rotation_from_rpy, rotation_vector
from sov_seg.simulation.manoeuvres import Manoeuvres, eased

GRAVITY_M_S2 = 9.81
_STEP_HZ = 1.8
_DELTA_S = 0.01
_WAVES_HZ = np.array([0.07, _STEP_HZ / 2, _STEP_HZ, 0.13, 0.31, _STEP_HZ, 0.23, _STEP_HZ / 2])
_STRIDE_M = np.linspace(-0.35, 0.35, 29)
_STRAIGHT_ON = Manoeuvres()


@dataclass(frozen=True)
class Gait:
    """Along +x, but for its manoeuvres. The defaults are the reference headset's; swings are ± amplitudes."""

    seed: int = 0
    speed_m_s: float = 1.2
    height_m: float = 1.65
    mount_down_deg: float = 15.0
    bob_m: float = 0.03
    sway_deg: float = 5.0
    glance_deg: float = 40.0
    weave_m: float = 0.12
    # Corners (x, z) of the ground under the walk, where it is not level.
    profile: tuple[tuple[float, float], ...] = ((0.0, 0.0),)
    manoeuvres: Manoeuvres | None = None
    start_m: tuple[float, float] = (0.0, 0.0)

    def progress_m(self, time_s: float) -> tuple[float, float, float]:
        """The wearer's x and y, less the weave, and how far they have walked."""
        x, y, length = self.manoeuvres.progress(time_s) if self.manoeuvres else (time_s, 0, time_s)
        speed = self.speed_m_s
        return self.start_m[0] + speed * x, self.start_m[1] + speed * y, speed * length

    def course_and_pace(self, time_s: float) -> tuple[float, float]:
        """Degrees to the left of +x, and the share of `speed_m_s`."""
        moves = self.manoeuvres or _STRAIGHT_ON
        return eased(moves.course_deg, time_s), eased(moves.pace, time_s)

    def world_from_camera(self, time_s: float) -> Array:
        waves = np.sin(2 * np.pi * _WAVES_HZ * time_s + self._phases).tolist()
        drift, stride, bob, glance, nod, jolt, lean, rock = waves
        moves = self.manoeuvres or _STRAIGHT_ON
        course_deg, pace = self.course_and_pace(time_s)
        walking = min(self.speed_m_s, 1.0)
        x_m, y_m, walked_m = self.progress_m(time_s)
        if self.manoeuvres and self.speed_m_s:
            # Someone who stops stays where they have drifted to.
            drift = math.sin(2 * np.pi * _WAVES_HZ[0] * walked_m / self.speed_m_s + self._phases[0])
        weave = walking * (self.weave_m * drift + 0.015 * pace * stride)
        x_m -= weave * math.sin(math.radians(course_deg))
        y_m += weave * math.cos(math.radians(course_deg))
        z_m = self._ground_m(x_m) + self.height_m + walking * pace * self.bob_m * bob
        # Cubed, the head points ahead most of the time and looks aside briefly.
        yaw = self.glance_deg * glance**3 + course_deg + eased(moves.look_left_deg, time_s)
        pitch = self.mount_down_deg + self.sway_deg * (0.75 * nod + 0.25 * jolt)
        pitch -= eased(moves.look_up_deg, time_s)
        roll = self.sway_deg * (0.6 * lean + 0.4 * rock)
        turn = rotation_from_rpy(np.radians([roll, pitch, yaw]))
        return rigid(turn @ BODY_FROM_OPTICAL, (x_m, y_m, z_m))

    def inertial(self, time_s: float) -> tuple[Array, Array]:
        """What a perfect gyro and accelerometer read, in the camera's axes."""
        before, now, after = (self.world_from_camera(time_s + k * _DELTA_S) for k in (-1, 0, 1))
        gyro = rotation_vector(before[:3, :3].T @ after[:3, :3]) / (2 * _DELTA_S)
        acceleration = (before - 2 * now + after)[:3, 3] / _DELTA_S**2
        return gyro, now[:3, :3].T @ np.add(acceleration, (0, 0, GRAVITY_M_S2))

    def _ground_m(self, x_m: float) -> float:
        """The feet are a stride apart, so the head rounds off the ground's corners."""
        return float(np.interp(x_m + _STRIDE_M, *self._corners).sum()) / len(_STRIDE_M)

    @cached_property
    def _corners(self) -> Array:
        return np.array(self.profile).T.copy()

    @cached_property
    def _phases(self) -> Array:
        return np.sin(np.arange(1, 9) * (self.seed * 12.9898 + 1)) * 1000
