"""How the wearer's head moves."""

from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import BODY_FROM_OPTICAL, rigid, rotation_from_rpy, rotation_vector

GRAVITY_M_S2 = 9.81
_STEP_HZ = 1.8
_DELTA_S = 0.01


@dataclass(frozen=True)
class Gait:
    """Along +x. The defaults are the reference headset's; swings are ± amplitudes."""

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

    def world_from_camera(self, time_s: float) -> Array:
        phases = np.sin(np.arange(1, 9) * (self.seed * 12.9898 + 1)) * 1000

        def wave(index: int, hertz: float) -> float:
            return float(np.sin(2 * np.pi * hertz * time_s + phases[index]))

        walking = min(self.speed_m_s, 1.0)
        weave = walking * (self.weave_m * wave(0, 0.07) + 0.015 * wave(1, _STEP_HZ / 2))
        x_m = self.speed_m_s * time_s
        # The feet are a stride apart, so the head rounds off the ground's corners.
        corners = np.array(self.profile)
        ground_m = np.interp(
            x_m + np.linspace(-0.35, 0.35, 29), corners[:, 0], corners[:, 1]
        ).mean()
        position = x_m, weave, ground_m + self.height_m + walking * self.bob_m * wave(2, _STEP_HZ)
        # Cubed, the head points ahead most of the time and looks aside briefly.
        yaw = self.glance_deg * wave(3, 0.13) ** 3
        pitch = self.mount_down_deg + self.sway_deg * (
            0.75 * wave(4, 0.31) + 0.25 * wave(5, _STEP_HZ)
        )
        roll = self.sway_deg * (0.6 * wave(6, 0.23) + 0.4 * wave(7, _STEP_HZ / 2))
        return rigid(
            rotation_from_rpy(np.radians([roll, pitch, yaw])) @ BODY_FROM_OPTICAL, position
        )

    def inertial(self, time_s: float) -> tuple[Array, Array]:
        """What a perfect gyro and accelerometer read, in the camera's axes."""
        before, now, after = (self.world_from_camera(time_s + k * _DELTA_S) for k in (-1, 0, 1))
        gyro = rotation_vector(before[:3, :3].T @ after[:3, :3]) / (2 * _DELTA_S)
        acceleration = (before - 2 * now + after)[:3, 3] / _DELTA_S**2
        return gyro, now[:3, :3].T @ np.add(acceleration, (0, 0, GRAVITY_M_S2))
