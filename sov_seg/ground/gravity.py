"""Which way is up by the accelerometer, for as long as that is credible."""

import math

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import angle_deg, unit
from sov_seg.ground.inertial import CHECK_MOUNTING, Inertial
from sov_seg.ground.plane_fit import Samples, within_tilt
from sov_seg.ground.tracker import USUAL_TILT_DEG, USUAL_UP, GroundTracker
from sov_seg.stereo.view import View

# Several steps long, so that the accelerations of walking cancel.
_AVERAGING_S = 2.0
_GRAVITY_M_S2 = 9.81
_PLAIN_FLOOR_SHARE = 0.15
_FRAMES_TO_CONVICT = 5


class Gravity:
    """`up` is in the camera's axes, or None. `fault` says why the accelerometer is not believed."""

    def __init__(self) -> None:
        self._force: Array | None = None
        self._averaged_s = 0.0
        self._contradictions: int | None = 0  # None once it has agreed with a ground
        self._contradiction = ""
        self.up: Array | None = None
        self.fault = ""

    def advance(
        self, inertial: Inertial, now_from_before: Array, speeding_m_s: Array, elapsed_s: float
    ) -> None:
        """`speeding_m_s` is the change of velocity that vision saw, which is no part of gravity."""
        if inertial.silent:
            self._force, self._averaged_s = None, 0.0
        force = None if self._force is None else now_from_before @ self._force
        if (reading := inertial.acceleration) is not None:
            span_s = max(elapsed_s, 1e-3)
            self._averaged_s += span_s
            if force is not None and not inertial.disagrees:
                reading = reading - speeding_m_s / span_s * math.hypot(*force) / _GRAVITY_M_S2
            gain = span_s / min(self._averaged_s, _AVERAGING_S)
            force = reading if force is None else force + gain * (reading - force)
        self._force = force
        self.fault = "" if force is None else _fault_of(force) or self._contradiction
        self.up = None if force is None or self.fault or inertial.fault else unit(force)

    def check(self, view: View, tracker: GroundTracker) -> None:
        """A wrongly mounted IMU shuts out a floor that vision sees plainly."""
        if self._contradictions is None or self._force is None or _fault_of(self._force):
            return
        plane = tracker.plane if tracker.seen else None
        if plane is None and tracker.plane is None and not tracker.candidate:
            floor = Samples.of(view, None).nearest_floor(within_tilt(USUAL_UP, USUAL_TILT_DEG))
            plane = floor.plane if floor and floor.share > _PLAIN_FLOOR_SHARE else None
        if plane is None:
            return
        error_deg = angle_deg(-plane, self._force)
        if error_deg < tracker.max_tilt_deg:
            self._contradictions, self._contradiction = None, ""
            return
        self._contradictions += 1
        if self._contradictions == _FRAMES_TO_CONVICT:
            self._contradiction = (
                f"the IMU's gravity is {error_deg:.0f}° from the ground in the images; "
                f"{CHECK_MOUNTING}"
            )


def _fault_of(force: Array) -> str:
    size = math.hypot(*force)
    # Only the direction is used, so readings in g serve as well as those in m/s².
    if not (4 < size < 16 or 0.6 < size < 1.4):
        return f"the accelerometer reads {size:.2f} on average, not gravity; publish it with gravity left in"
    if force[1] > 0.5 * size:
        return (
            "the IMU says that the camera is upside down; if only the IMU is, set "
            "ground.imu_roll_deg to 180, and if both are, stereo.orientation to upside_down"
        )
    return ""
