"""Turning, acceleration and footsteps from the IMU, each used only while it is credible.

Of the readings that have arrived, only those up to the frame's own instant are looked at. So the
result does not depend on how far the IMU's topic has run ahead of the images.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.frames import ImuSamples
from sov_seg.core.geometry import mounting_rpy_deg
from sov_seg.ground.imu_alignment import MAX_OFFSET_S, Alignment, Turn, align
from sov_seg.ground.imu_log import ImuLog, turned_rad

CHECK_MOUNTING = "check its units, and set ground.imu_roll_deg, imu_pitch_deg and imu_yaw_deg"

_BIAS_S, _MAX_BIAS_RAD_S = 5.0, 0.05
_MAX_SAMPLE_GAP_S = 0.15
# A gyro's error over one frame: what is left of its bias, and of its scale, mounting and timing.
_DRIFT_RAD_S, _TURN_ERROR = 0.01, 0.03
# How fast a head's rate of turn changes, for the time after the newest reading.
_HEAD_RAD_S2 = 6.0
# The gyro disagrees when, over about this long, it is off by this share of the turning and this rate.
_AGREEMENT_S, _MAX_DISAGREEMENT, _HARMLESS_RAD_S = 0.7, 0.45, 0.06
_HISTORY_NS = 4_000_000_000
_ALIGN_DOUBTFUL_NS, _ALIGN_SOUND_NS = 250_000_000, 2_000_000_000
# A change of offset below this is the estimate's own noise. Readings this near a measured
# offset's edge are left for the next frame, as they may not have arrived.
_OFFSET_NOISE_NS = 8_000_000
# Footsteps shake the head by 10% of gravity or more. Standing, it is about 1%.
_STEP_NS, _MIN_STEP_SHAKE = 600_000_000, 0.03


@dataclass(frozen=True)
class Felt:
    """What the IMU says of the time since the last frame. None is for what it cannot say."""

    turn_rad: Array | None = None  # (3,) the camera's, in its own axes
    turn_error_rad: float = 0.0
    proven: bool = False  # the gyro has matched the images, so it may overrule them
    stepping: bool | None = None


class Inertial:
    """`acceleration` is the mean of the new readings. `fault` says why the IMU is not used."""

    def __init__(self, log: ImuLog, mounting: Array, offset_s: float) -> None:
        self._log, self._mounting = log, mounting
        self._offset_ns = round(offset_s * 1e9)
        self._readings = ImuSamples.of()
        self._turns: deque[Turn] = deque()
        self._aligned_ns = 0
        self._bias_rad_s = np.zeros(3)
        self._turning = self._disagreeing = 0.0  # mean squares of rates
        self._unconfirmed: tuple[Array, Array] | None = None  # a frame's span, and the turn given
        self._averaged_until_ns = 0
        self._clock_gap_s = 0.0
        self._aligned: Alignment | None = None
        self.measured_offset_s: float | None = None
        self._measured_mounting: Array | None = None
        self.acceleration: Array | None = None
        self.silent = True

    @property
    def disagrees(self) -> bool:
        """Whether the gyro, as it is timed and mounted now, turns otherwise than the images."""
        return self._convicted or (
            self._disagreeing > _MAX_DISAGREEMENT**2 * self._turning + _HARMLESS_RAD_S**2
        )

    @property
    def fault(self) -> str:
        if self.silent and abs(self._clock_gap_s) > MAX_OFFSET_S + _MAX_SAMPLE_GAP_S:
            return f"the IMU's clock is {self._clock_gap_s:+.3f} s from the camera's; stamp both with one clock"
        if self._convicted and not self.silent:
            return f"the gyro does not turn as the images do; {CHECK_MOUNTING}"
        return ""

    def measured_mounting_deg(self, view_from_camera: Array) -> tuple[float, float, float] | None:
        if self._measured_mounting is None:
            return None
        return mounting_rpy_deg(view_from_camera.T @ self._measured_mounting)

    @property
    def _convicted(self) -> bool:
        return self._aligned is not None and not self._aligned.fits

    def feel(self, imu: ImuSamples, stamp_ns: int, elapsed_s: float) -> Felt:
        """`imu` is what has arrived since the last frame, and is in the log already."""
        now_ns = stamp_ns + self._offset_ns
        self._readings = self._log.until(now_ns - (_OFFSET_NOISE_NS if self._offset_ns else 0))
        late_s = (now_ns - self._readings.stamps_ns[-1]) / 1e9 if len(self._readings) else np.inf
        self.silent = late_s > _MAX_SAMPLE_GAP_S
        if len(imu):
            self._clock_gap_s = (imu.stamps_ns[-1] - stamp_ns) / 1e9
        unconfirmed, self._unconfirmed = self._unconfirmed, None
        self.acceleration = None if self.silent else self._newest_acceleration(elapsed_s)
        if self.silent:
            return Felt()
        self._clock_gap_s = 0.0
        if not elapsed_s or self.disagrees:
            return Felt()
        span_ns = np.array([now_ns - round(elapsed_s * 1e9), now_ns])
        turn = self._turn(span_ns)
        self._unconfirmed = span_ns, turn
        if unconfirmed:
            # The last frame's turn ended on a guess, which the readings since then put right.
            turn = turn + self._turn(unconfirmed[0]) - unconfirmed[1]
        error_rad = (
            _DRIFT_RAD_S * elapsed_s + _TURN_ERROR * math.hypot(*turn) + _HEAD_RAD_S2 * late_s**2
        )
        return Felt(turn, error_rad, self._aligned is not None, self._stepping(now_ns))

    def compare(self, turn_rad: Array | None, stamp_ns: int, elapsed_s: float) -> None:
        """Takes the turn that the images showed, to learn the gyro's bias, offset and mounting.

        None says that they fixed the pose, but with the gyro's help or over more than one frame.
        """
        self._unconfirmed = None
        if turn_rad is None:
            return
        self._turns.append(Turn(stamp_ns - round(elapsed_s * 1e9), stamp_ns, turn_rad / elapsed_s))
        while self._turns[0].from_ns < stamp_ns - _HISTORY_NS:
            self._turns.popleft()
        if not len(self._readings):
            return
        # The newest readings may still be on their way, so the turn before is the one to judge.
        if not self.silent and len(self._turns) > 1:
            self._judge(self._turns[-2], elapsed_s)
        sound = self._aligned is not None and not (self.disagrees or self.silent)
        interval_ns = _ALIGN_SOUND_NS if sound or self._convicted else _ALIGN_DOUBTFUL_NS
        if stamp_ns >= self._aligned_ns + interval_ns:
            self._aligned_ns = stamp_ns
            self._align()

    def _newest_acceleration(self, elapsed_s: float) -> Array | None:
        newest_ns = int(self._readings.stamps_ns[-1])
        since_ns = newest_ns - round(max(elapsed_s, _MAX_SAMPLE_GAP_S) * 1e9)
        fresh = self._readings.between(max(self._averaged_until_ns, since_ns), newest_ns)
        self._averaged_until_ns = newest_ns
        return self._mounting @ fresh.acceleration_m_s2.mean(axis=0) if len(fresh) else None

    def _turn(self, span_ns: Array) -> Array:
        before, after = turned_rad(self._readings, span_ns)
        return (
            self._mounting @ (after - before) - self._bias_rad_s * (span_ns[1] - span_ns[0]) / 1e9
        )

    def _judge(self, turn: Turn, elapsed_s: float) -> None:
        span_ns = np.array([turn.from_ns, turn.to_ns]) + self._offset_ns
        error = self._turn(span_ns) / ((span_ns[1] - span_ns[0]) / 1e9) - turn.rate_rad_s
        gain = 1 - math.exp(-elapsed_s / _AGREEMENT_S)
        self._turning += gain * (turn.rate_rad_s @ turn.rate_rad_s - self._turning)
        self._disagreeing += gain * (error @ error - self._disagreeing)
        self._bias_rad_s += np.clip(error, -_MAX_BIAS_RAD_S, _MAX_BIAS_RAD_S) * elapsed_s / _BIAS_S

    def _align(self) -> None:
        found = align(list(self._turns), self._readings, self._mounting, self._offset_ns / 1e9)
        # An IMU that has stopped fits nothing, and a proven one is not dropped for poor images.
        if found is None or (not found.fits and (self.silent or not self.disagrees)):
            return
        self._aligned = found
        if found.offset_s is not None:
            self.measured_offset_s = found.offset_s
        if found.mounting is not None:
            self._measured_mounting = found.mounting
        if found.fits and found.offset_s is not None:
            offset_ns = round(found.offset_s * 1e9)
            if self.disagrees or self.silent:
                self._disagreeing, self._averaged_until_ns = 0.0, 0
            if abs(offset_ns - self._offset_ns) > _OFFSET_NOISE_NS:
                self._offset_ns = offset_ns

    def _stepping(self, now_ns: int) -> bool | None:
        recent = self._readings.between(now_ns - _STEP_NS, now_ns)
        if len(recent) < 2 or np.ptp(recent.stamps_ns) < _STEP_NS / 2:
            return None
        sizes = np.linalg.norm(recent.acceleration_m_s2, axis=1)
        return bool(sizes.std() > _MIN_STEP_SHAKE * sizes.mean())
