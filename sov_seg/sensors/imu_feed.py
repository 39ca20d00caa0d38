"""From the messages of an IMU, whole or in halves, to readings in the camera's axes."""

from collections import deque
from typing import Any

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import IDENTITY, Rig
from sov_seg.core.frames import ImuReading
from sov_seg.core.geometry import BODY_FROM_OPTICAL
from sov_seg.sensors.decoding import CAMERA_FRAME, info_matrix, stamp_ns
from sov_seg.sensors.given import Given
from sov_seg.sensors.transforms import StaticTransforms

_WAITING = 4000
# The slowest accelerometers send 50 readings a second. One that is silent for longer has stopped.
_HOLD_NS = 100_000_000


class ImuFeed:
    """Takes the streams `imu`, or `gyro` and `accel`, and the cameras' CameraInfo for their frame."""

    def __init__(self, given: Given, transforms: StaticTransforms) -> None:
        self._given, self._transforms = given, transforms
        self._rig = given.calibration.any_rig if given.calibration else None
        self._ahead_ns = given.calibration.imu_ahead_ns if given.calibration else 0
        self._messages: dict[str, deque[Any]] = {
            stream: deque(maxlen=_WAITING) for stream in ("imu", "gyro", "accel")
        }
        self._cameras: dict[str, Any] = {}
        self.turn_by_tf = np.eye(3)  # beyond the mounting that would hold without TF

    def add(self, stream: str, message: Any) -> None:
        """Of a camera any message will do, but only CameraInfo says how it is rectified."""
        if stream in self._messages:
            self._messages[stream].append(message)
        else:
            self._cameras[stream] = message

    def drain(self) -> list[ImuReading]:
        """The readings since the last call. Each of a gyro has the acceleration that came before."""
        whole, gyros, accels = self._messages.values()
        pairs = [(message, message) for message in whole]
        for gyro in gyros:
            now_ns = stamp_ns(gyro)
            # The second condition drops what is left of an earlier lap.
            while len(accels) > 1 and not now_ns < stamp_ns(accels[1]) <= now_ns + 10 * _HOLD_NS:
                accels.popleft()
            if accels and abs(stamp_ns(accels[0]) - now_ns) <= _HOLD_NS:
                pairs.append((gyro, accels[0]))
        whole.clear()
        gyros.clear()
        frames = {message.header.frame_id for pair in pairs for message in pair}
        rotations = {frame: self._rectified_from(frame) for frame in frames}
        return [
            (
                stamp_ns(gyro) - self._ahead_ns,
                rotations[gyro.header.frame_id] @ _vector(gyro.angular_velocity),
                rotations[accel.header.frame_id] @ _vector(accel.linear_acceleration),
            )
            for gyro, accel in pairs
        ]

    def _rectified_from(self, frame: str) -> Array:
        usual = rectified_from_imu(self._rig, frame)
        calibrated = self._rig is not None and self._rig.left_from_imu is not None
        order = ("left_info", "left_image", "depth_info", "depth_image")
        camera = next((self._cameras[stream] for stream in order if stream in self._cameras), None)
        if camera is not None and not (calibrated or self._given.places_imu):
            # An IMU that shares the camera's frame says nothing by that of its axes.
            own = camera.header.frame_id
            motion = None if own == frame else self._transforms.optical_from(own, frame)
            if motion is not None:
                r = self._rig.left.r if self._rig else info_matrix(camera, "r")
                rotation = np.reshape(r if any(r) else IDENTITY, (3, 3)) @ motion[:3, :3]
                self.turn_by_tf = rotation @ usual.T
                return rotation
        return usual


def rectified_from_imu(rig: Rig | None, frame_id: str) -> Array:
    """How the IMU is mounted: as calibrated, or else aligned with the camera by REP 103."""
    if frame_id == CAMERA_FRAME:
        return np.eye(3)
    if rig and rig.left_from_imu:
        return np.reshape(rig.left.r, (3, 3)) @ np.reshape(rig.left_from_imu, (3, 3))
    return np.eye(3) if "optical" in frame_id else BODY_FROM_OPTICAL.T


def _vector(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z
