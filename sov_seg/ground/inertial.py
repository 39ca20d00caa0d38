"""Rotation from the gyro and gravity from the accelerometer, each used only while it is credible."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.frames import ImuSamples
from sov_seg.core.geometry import rotation_matrix, rotation_vector, unit
from sov_seg.core.timeline import MAX_GAP_NS

# Several steps long, so that the accelerations of walking cancel.
_AVERAGING_S = 2.0
_BIAS_S = 5.0
_MAX_SAMPLE_GAP_S = 0.15
_MIN_TURNING_RAD2_S = 0.1
_MAX_DISAGREEMENT = 0.2


class Inertial:
    """`up` is in the camera's axes, or None. `fault` says why the IMU is not fully used."""

    def __init__(self, mounting: Array) -> None:
        self._mounting = mounting
        self._bias_rad_s = np.zeros(3)
        self._force = np.zeros(3)
        self._averaged_s = 0.0
        self._silent_s = np.inf
        self._gyro_rad_s = np.zeros(3)
        self._turned = self._disagreed = 0.0
        self._verdict = ""
        self.fault = ""
        self.up: Array | None = None

    @property
    def silent(self) -> bool:
        return self._silent_s > _MAX_SAMPLE_GAP_S

    def advance(self, imu: ImuSamples, stamp_ns: int, elapsed_s: float) -> Array | None:
        """Take in the readings up to `stamp_ns`. Returns `now_from_before`, if the gyro knows it."""
        self.up, self.fault = None, self._verdict
        ages_s = (stamp_ns - imu.stamps_ns) / 1e9
        usable = (np.abs(ages_s) <= MAX_GAP_NS / 1e9) & np.isfinite(
            imu.gyro_rad_s + imu.acceleration_m_s2
        ).all(axis=1)
        self._silent_s = ages_s[usable].min() if usable.any() else self._silent_s + elapsed_s
        if self.silent:
            self._averaged_s = 0
            if len(imu) and np.abs(ages_s).min() > _MAX_SAMPLE_GAP_S:
                self.fault = f"the IMU's clock is {-ages_s[-1]:+.3f} s from the camera's; stamp both with one clock"
            return None

        ages_s, gyro = ages_s[usable], imu.gyro_rad_s[usable] @ self._mounting.T
        # Each reading holds from the one before it, and the last until the frame.
        edges = np.concatenate([[elapsed_s], np.clip(ages_s, 0, elapsed_s), [0]])
        self._gyro_rad_s = gyro[-1] if len(gyro) else self._gyro_rad_s
        turn = -np.diff(edges) @ (np.vstack([gyro, self._gyro_rad_s]) - self._bias_rad_s)
        now_from_before = rotation_matrix(-turn)
        self._force = now_from_before @ self._force
        if len(gyro):
            self._averaged_s += max(elapsed_s, 1e-3)
            weight = max(elapsed_s, 1e-3) / min(self._averaged_s, _AVERAGING_S)
            self._force += min(weight, 1) * (
                self._mounting @ imu.acceleration_m_s2[usable].mean(axis=0) - self._force
            )
        if self._verdict:
            return None
        self._judge_gravity()
        return now_from_before if elapsed_s else None

    def compare(self, by_gyro: Array, by_vision: Array, elapsed_s: float) -> None:
        """Learn the gyro's bias from vision, or find that the two do not turn alike."""
        error, turn = rotation_vector(by_gyro.T @ by_vision), rotation_vector(by_vision)
        memory = np.exp(-elapsed_s / _BIAS_S)
        self._turned = memory * self._turned + turn @ turn / elapsed_s
        self._disagreed = memory * self._disagreed + min(error @ error, 2 * turn @ turn) / elapsed_s
        if (
            self._turned > _MIN_TURNING_RAD2_S
            and self._disagreed > _MAX_DISAGREEMENT * self._turned
        ):
            self.reject("the gyro does not turn as the images do")
        self._bias_rad_s += np.clip(error / elapsed_s, -0.05, 0.05) * (1 - memory)

    def reject(self, reason: str) -> None:
        self.up = None
        self._verdict = self.fault = (
            f"{reason}; check its units, and set ground.imu_roll_deg, imu_pitch_deg and imu_yaw_deg"
        )

    def _judge_gravity(self) -> None:
        size = float(np.linalg.norm(self._force))
        # Only the direction is used, so readings in g serve as well as those in m/s².
        if not (4 < size < 16 or 0.6 < size < 1.4):
            self.fault = f"the accelerometer reads {size:.2f} on average, not gravity; publish it with gravity left in"
        elif self._force[1] > 0.5 * size:
            self.fault = (
                "the IMU says that the camera is upside down; set ground.imu_roll_deg to 180"
            )
        else:
            self.up = unit(self._force)
