"""Keeps `odom` level: a Kalman filter on its tilt, measured by flat ground and by gravity."""

import math

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import angle_deg, rotation_matrix

_UNKNOWN_DEG = 30.0
_DRIFT_DEG2_PER_S = 0.15**2
# Ground within this of level counts as flat, as paving drains at about 1°.
_FLAT_DEG = 0.8
# An IMU may be mounted this far out. So may odom be, when no ground has been flat for a long time.
_FLAT_BY_GRAVITY_DEG, _WIDENING_DEG_PER_S = 4.0, 0.15
# The error of each, averaged over a second. A slope says little, but most ground is level in the end.
_FLAT_ERROR_DEG, _GRAVITY_ERROR_DEG, _SLOPE_ERROR_DEG = 0.5, 1.5, 6.0
# At the start the accelerometer has felt only part of a step.
_FIRST_GRAVITY_DEG = 12.0


class Vertical:
    """`error_deg` is the doubt about odom's z axis. `flat` is whether level ground was last seen."""

    def __init__(self) -> None:
        self._variance_deg2 = _UNKNOWN_DEG**2
        self._age_s = self._sloping_s = 0.0
        self.flat = False

    @property
    def error_deg(self) -> float:
        return math.sqrt(self._variance_deg2)

    def advance(self, turn_variance_rad2: float, elapsed_s: float) -> None:
        growth = _DRIFT_DEG2_PER_S * elapsed_s + turn_variance_rad2 * math.degrees(1) ** 2
        self._variance_deg2 = min(self._variance_deg2 + growth, _UNKNOWN_DEG**2)
        self._age_s += elapsed_s

    def correction(
        self, up: Array, ground_up: Array | None, gravity_up: Array | None, elapsed_s: float
    ) -> Array:
        """The (3, 3) turn of the camera, in its own axes, that levels odom, whose z is now `up`."""
        gravity_deg = max(_FLAT_BY_GRAVITY_DEG, _FIRST_GRAVITY_DEG / (1 + 2 * self._age_s))
        flat_deg = min(_FLAT_DEG + _WIDENING_DEG_PER_S * self._sloping_s, _FLAT_BY_GRAVITY_DEG)
        self.flat = (
            ground_up is not None
            and angle_deg(ground_up, up) < flat_deg + self.error_deg
            and (gravity_up is None or angle_deg(ground_up, gravity_up) < gravity_deg)
        )
        if ground_up is not None:
            level = angle_deg(ground_up, up) < _FLAT_DEG
            self._sloping_s = 0.0 if level else self._sloping_s + elapsed_s
        if self.flat:
            measured, error_deg = ground_up, _FLAT_ERROR_DEG
        elif gravity_up is not None:
            measured, error_deg = (
                gravity_up,
                _GRAVITY_ERROR_DEG * gravity_deg / _FLAT_BY_GRAVITY_DEG,
            )
        else:
            measured, error_deg = ground_up, _SLOPE_ERROR_DEG
        if measured is None:
            return np.eye(3)
        if self.error_deg >= _UNKNOWN_DEG:
            gain, self._variance_deg2 = 1.0, error_deg**2
        else:
            gain = self._variance_deg2 / (self._variance_deg2 + error_deg**2 / elapsed_s)
            self._variance_deg2 *= 1 - gain
        axis = np.cross(measured, up)
        angle_rad = math.radians(angle_deg(measured, up))
        return rotation_matrix(gain * angle_rad * axis / max(math.hypot(*axis), 1e-12))
