"""Where the camera is, and where the ground is."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import ImuSamples
from sov_seg.core.geometry import (
    LEVEL_UP,
    angle_deg,
    inverse,
    mounted,
    rigid,
    rotation_from_rpy,
    wearer_from_camera,
)
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import Timeline
from sov_seg.ground.inertial import Inertial
from sov_seg.ground.motion import Motion, Support
from sov_seg.ground.odometry import Odometry
from sov_seg.ground.parameters import GroundParameters
from sov_seg.ground.plane_fit import up_and_height
from sov_seg.ground.tracker import GroundTracker
from sov_seg.stereo.view import View

_VELOCITY_S = 0.3
_FRAMES_TO_CONVICT_IMU = 5


class Ground(Stage):
    def __init__(self, parameters: GroundParameters) -> None:
        self._parameters = parameters
        self._timeline = Timeline()
        angles_deg = parameters.imu_roll_deg, parameters.imu_pitch_deg, parameters.imu_yaw_deg
        self.mounting = mounted(angles_deg)[:3, :3]  # camera from IMU
        self.reset()

    def reset(self) -> None:
        self._inertial = Inertial(self.mounting)
        self._odometry = Odometry()
        self._tracker = GroundTracker(self._parameters)
        self._last: Motion | None = None
        self._last_step = np.eye(4)
        self._tracked_s = 0.0
        self._contradictions: int | None = 0  # None once the IMU and a ground have agreed

    def process(self, view: View, imu: ImuSamples) -> Motion:
        elapsed_s = self._timeline.advance(view.stamp_ns, view.camera) or 0.0
        if not elapsed_s:
            self.reset()
        by_gyro = self._inertial.advance(imu, view.stamp_ns, elapsed_s)
        guess = self._last_step if by_gyro is None else rigid(by_gyro, self._last_step[:3, 3])
        step = self._odometry.advance(view, guess)
        if step is not None and by_gyro is not None:
            self._inertial.compare(by_gyro, step[:3, :3], elapsed_s)
        self._last_step = np.eye(4) if step is None else step
        self._tracker.advance(view, step, self._inertial.up, elapsed_s)
        self._check_gravity(view)

        up, height_m, support = self._ground()
        last = self._last
        if step is None or last is None:
            self._tracked_s = 0.0
            pose, track, velocity = self._restart(up, height_m), view.stamp_ns / 1e9, np.zeros(3)
        else:
            pose = last.odom_from_camera @ inverse(step)
            self._tracked_s += elapsed_s
            change = (pose - last.odom_from_camera)[:3, 3] / elapsed_s - last.velocity_m_s
            velocity = last.velocity_m_s + change * min(
                elapsed_s / min(self._tracked_s, _VELOCITY_S), 1
            )
            track = last.track
        findings = self._findings(lost=step is None and last is not None)
        self._last = Motion(pose, track, velocity, up, height_m, support, findings)
        return self._last

    def _ground(self) -> tuple[Array, float, Support]:
        tracker = self._tracker
        if tracker.plane is not None:
            return (
                *up_and_height(tracker.plane),
                Support.SEEN if tracker.seen else Support.CARRIED,
            )
        if self._inertial.up is not None:
            return self._inertial.up, tracker.standing_height_m, Support.GRAVITY
        return (
            LEVEL_UP,
            tracker.standing_height_m,
            Support.GRAVITY if self._parameters.level_camera else Support.GUESS,
        )

    def _restart(self, up: Array, height_m: float) -> Array:
        """A level pose, at the place and with the heading where tracking stopped."""
        pose = wearer_from_camera(up, height_m)
        if self._last is None:
            return pose
        before = self._last.odom_from_camera @ inverse(self._last.wearer_from_camera)
        heading = rotation_from_rpy(np.array([0, 0, np.arctan2(before[1, 0], before[0, 0])]))
        return rigid(heading, before[:3, 3]) @ pose

    def _check_gravity(self, view: View) -> None:
        """A wrongly mounted IMU shuts out a floor that vision sees plainly."""
        gravity_up = self._inertial.up
        if self._contradictions is None or gravity_up is None:
            return
        if self._tracker.seen:
            self._contradictions = None
        elif (plane := self._tracker.by_vision_alone(view)) is not None:
            self._contradictions += 1
            if self._contradictions >= _FRAMES_TO_CONVICT_IMU:
                self._inertial.reject(
                    f"the IMU's gravity is {angle_deg(-plane, gravity_up):.0f}° from the ground in the images"
                )

    def _findings(self, lost: bool) -> Findings:
        findings = {}
        if self._tracker.plane is None:
            height_m = self._tracker.standing_height_m
            findings[Condition.NO_GROUND] = (
                f"no level surface is seen about {height_m:.2f} m below the camera"
            )
        if lost:
            findings[Condition.TRACKING_LOST] = (
                "too few corners could be followed; history is cleared"
            )
        if self._inertial.fault:
            findings[Condition.IMU_REJECTED] = self._inertial.fault
        elif self._inertial.silent:
            findings[Condition.NO_IMU] = "the ground comes from vision alone"
        return findings
