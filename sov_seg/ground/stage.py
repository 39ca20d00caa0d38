"""Where the camera is, and where the ground is."""

import math

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import ImuSamples
from sov_seg.core.geometry import (
    HALF_TURN,
    LEVEL_UP,
    rigid,
    rotation_vector,
    wearer_from_camera,
)
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import Timeline
from sov_seg.ground.first_floor import HIGHEST_M, LOWEST_M
from sov_seg.ground.gravity import Gravity
from sov_seg.ground.imu_log import ImuLog
from sov_seg.ground.inertial import Felt, Inertial
from sov_seg.ground.motion import Motion, Support
from sov_seg.ground.odometry import Odometry
from sov_seg.ground.parameters import GroundParameters
from sov_seg.ground.plane_fit import Samples, up_and_height
from sov_seg.ground.reckoning import Reckoning, Step
from sov_seg.ground.tracker import Carriage, GroundTracker
from sov_seg.ground.treads import up_from_treads
from sov_seg.ground.vertical import Vertical
from sov_seg.stereo.view import View

# Beyond this doubt, odom's z no longer serves as the vertical.
_MAX_TILT_ERROR_DEG = 8.0
# A picture that is warped by a pose which was levelled by more than this is a few pixels off.
_MAX_QUIET_LEVELLING_RAD = math.radians(0.5)


class Ground(Stage):
    def __init__(self, parameters: GroundParameters) -> None:
        self._parameters = parameters
        self._timeline = Timeline()
        self._view_from_camera = np.eye(3)
        self.reset()

    def reset(self) -> None:
        self._log = ImuLog()
        self._start_afresh()

    def _start_afresh(self) -> None:
        """The log outlives a jump in time, as readings may have come ahead of their frames."""
        self.mounting = self._view_from_camera @ self._parameters.camera_from_imu  # into the view
        self._inertial = Inertial(self._log, self.mounting, self._parameters.imu_offset_s)
        self._gravity = Gravity()
        self._odometry = Odometry()
        self._reckoning = Reckoning()
        self._vertical = Vertical()
        self._tracker = GroundTracker(self._parameters)
        self._levelled_by_ground = self._levelled_by_treads = False
        self._last: Motion | None = None

    @property
    def measured_imu_offset_s(self) -> float | None:
        """The value for `imu_offset_s` that the images show. None until the head has turned enough."""
        return self._inertial.measured_offset_s

    @property
    def measured_imu_mounting_deg(self) -> tuple[float, float, float] | None:
        """Likewise for `imu_roll_deg`, `imu_pitch_deg` and `imu_yaw_deg`. It takes turns about two axes."""
        return self._inertial.measured_mounting_deg(self._view_from_camera)

    @property
    def standing_height_m(self) -> float | None:
        """The camera's height when the wearer stands. None if it was neither given nor found."""
        return self._tracker.standing.height_m if self._tracker.standing.known else None

    def process(self, view: View, imu: ImuSamples) -> Motion:
        """`imu` is whatever has arrived since the last call, however it is stamped."""
        self._log.add(imu, view.stamp_ns)
        elapsed_s = self._timeline.advance(view.stamp_ns, view.camera)
        if elapsed_s == 0 and self._last:
            return self._last
        if elapsed_s is None or self._last is None:
            self._view_from_camera = HALF_TURN if view.camera.half_turned else np.eye(3)
            self._start_afresh()
            elapsed_s = 0.0
        reckoning, tracker, last = self._reckoning, self._tracker, self._last
        frozen = view.repeated or Condition.FROZEN in view.findings
        felt = self._inertial.feel(imu, view.stamp_ns, elapsed_s)
        step = self._move(None if frozen else view, felt, view.stamp_ns, elapsed_s)

        self._gravity.advance(
            self._inertial, step.now_from_before[:3, :3], reckoning.speeding_m_s, elapsed_s
        )
        carriage = Carriage(
            step.now_from_before,
            elapsed_s,
            reckoning.velocity_m_s,
            math.hypot(*reckoning.turn_rate_rad_s),
            reckoning.fit_to_carry_by(step),
            # Treads are too weak a witness to shut a floor out.
            self._vertical_up() if self._levelled_by_ground else self._gravity.up,
        )
        tracker.advance(None if frozen else view, carriage)
        self._gravity.check(view, tracker)
        levelled_rad = self._level(view, elapsed_s)
        if frozen:
            self._odometry.skip(step, elapsed_s)
        else:
            self._odometry.settle(view, step, elapsed_s, tracker.plane, reckoning.coasted_s)

        up, height_m, support = self._ground()
        if last is None:
            reckoning.pose = wearer_from_camera(reckoning.pose[2, :3], height_m)
        elif tracker.seen and tracker.same_level and self._vertical.flat:
            # Flat ground keeps its height, so what seems to raise it is the odometry's drift.
            risen_m = (
                reckoning.pose[2, 3] - height_m - (last.odom_from_camera[2, 3] - last.height_m)
            )
            reckoning.pose[2, 3] -= risen_m
        unbroken = reckoning.fit_to_warp_by(step) and levelled_rad < _MAX_QUIET_LEVELLING_RAD
        self._last = Motion(
            reckoning.pose,
            last.track if last and unbroken else view.stamp_ns / 1e9,
            reckoning.velocity_m_s,
            up,
            height_m,
            support,
            self._findings(),
            reckoning.travel_variance_m2,
            reckoning.turn_variance_rad2,
            reckoning.turn_rate_rad_s,
            reckoning.speed_variance_m2_s2,
            reckoning.turn_rate_variance_rad2_s2,
            math.radians(self._vertical.error_deg) ** 2,
        )
        return self._last

    def _move(self, view: View | None, felt: Felt, stamp_ns: int, elapsed_s: float) -> Step:
        """Measures the step since the last frame, or else coasts, and moves the pose by it."""
        reckoning = self._reckoning
        if not elapsed_s:
            reckoning.pose = wearer_from_camera(LEVEL_UP, 0)
            return Step(np.eye(4))
        forecast = reckoning.forecast(felt, elapsed_s)
        step = (view and self._odometry.measure(view, forecast)) or Step(forecast.now_from_before)
        if step.turn_seen:
            turn_rad = -rotation_vector(step.now_from_before[:3, :3])
            self._inertial.compare(
                turn_rad if step.by_corners and not step.rematched else None, stamp_ns, elapsed_s
            )
        before_rad2 = reckoning.turn_variance_rad2
        reckoning.advance(step, felt, elapsed_s)
        self._vertical.advance(reckoning.turn_variance_rad2 - before_rad2, elapsed_s)
        return step

    def _vertical_up(self) -> Array | None:
        """The best vertical in the camera's axes, or None."""
        levelled = self._levelled_by_ground or self._levelled_by_treads
        if levelled and self._vertical.error_deg < _MAX_TILT_ERROR_DEG:
            return self._reckoning.pose[2, :3]
        return self._gravity.up

    def _level(self, view: View, elapsed_s: float) -> float:
        """Turns the pose so that odom stays level. Returns by how much."""
        tracker, reckoning = self._tracker, self._reckoning
        plane = tracker.plane if tracker.seen else None
        if tracker.candidate and tracker.plane is None:
            plane = tracker.candidate.plane
        if tracker.seen and not self._levelled_by_ground:
            self._levelled_by_ground, self._vertical = True, Vertical()
        gravity_up = None if self._inertial.disagrees else self._gravity.up
        if plane is None and tracker.plane is None and self._vertical_up() is None:
            gravity_up = up_from_treads(Samples.of(view, None))
            if gravity_up is not None:
                self._levelled_by_treads, self._vertical = True, Vertical()
        turn = self._vertical.correction(
            reckoning.pose[2, :3],
            None if plane is None else up_and_height(plane)[0],
            gravity_up,
            elapsed_s,
        )
        reckoning.pose = reckoning.pose @ rigid(turn)
        return math.hypot(*rotation_vector(turn))

    def _ground(self) -> tuple[Array, float, Support]:
        tracker = self._tracker
        if tracker.plane is not None:
            return *up_and_height(tracker.plane), Support.SEEN if tracker.seen else Support.CARRIED
        up, height_m = self._vertical_up(), tracker.standing.height_m
        if tracker.candidate:
            up = up_and_height(tracker.candidate.plane)[0] if up is None else up
            if not tracker.standing.known and LOWEST_M < tracker.candidate.height_m < HIGHEST_M:
                height_m = tracker.candidate.height_m
        if up is not None:
            return up, height_m, Support.GRAVITY
        return (
            LEVEL_UP,
            height_m,
            Support.GRAVITY if self._parameters.level_camera else Support.GUESS,
        )

    def _findings(self) -> Findings:
        findings = {}
        if self._tracker.plane is None:
            findings[Condition.NO_GROUND] = self._tracker.explain()
        if self._reckoning.lost:
            findings[Condition.TRACKING_LOST] = (
                "the wearer's motion has not been seen for a while; what is remembered may be misplaced"
            )
        if fault := self._gravity.fault or self._inertial.fault:
            findings[Condition.IMU_REJECTED] = fault
        elif self._inertial.silent:
            findings[Condition.NO_IMU] = "the ground comes from vision alone"
        return findings
