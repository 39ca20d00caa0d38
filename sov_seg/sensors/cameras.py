"""The cameras of a shot, from CameraInfo, a calibration file and TF."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from sov_seg.core.camera import Camera, Numbers, Rig, numbers
from sov_seg.core.geometry import rigid
from sov_seg.sensors.calibration import Size
from sov_seg.sensors.decoding import UPSIDE_DOWN_FRAME, decode_camera, stamp_ns
from sov_seg.sensors.given import Given
from sov_seg.sensors.topic_names import is_aligned, is_rectified
from sov_seg.sensors.transforms import StaticTransforms

_REMEMBERED = 16


class Cameras:
    """`topics` are by stream. `images` are a shot's messages by role."""

    def __init__(
        self, topics: Mapping[str, str], given: Given, transforms: StaticTransforms
    ) -> None:
        self._topics, self._given, self._transforms = topics, given, transforms
        self._infos: dict[str, deque[Any]] = {}

    def add_info(self, role: str, message: Any) -> None:
        self._infos.setdefault(role, deque(maxlen=_REMEMBERED)).append(message)

    def uncalibrated(self, images: dict[str, Any]) -> list[str]:
        """The roles whose CameraInfo is needed and has not come."""
        return [
            role
            for role in images
            if role not in self._infos
            and not (self._is_aligned(images) if role == "depth" else self._given.calibration)
        ]

    def rig(self, images: dict[str, Any], size: Size) -> Rig:
        if self._given.calibration:
            rig = self._given.calibration.rig(size)
            if "right" not in images:
                rig = Rig(rig.left, None, rig.left_from_imu)
            if is_rectified(self._topics["left_image"]):
                return Rig(rig.left.rectified(), rig.right and rig.right.rectified())
            return rig
        left = self._of_info("left", images)
        if "right" not in images:
            return Rig(left)
        right = self._of_info("right", images)
        # depthai-ros gives the left eye the Tx that belongs to the right. The images show whether
        # the eyes are in order, and the stereo stage checks that.
        if left.p[3] < 0 == right.p[3]:
            return Rig(_with_tx(left, 0), _with_tx(right, left.p[3] * right.p[0] / left.p[0]))
        eyes = (images[eye].header.frame_id for eye in ("right", "left"))
        if (
            left.p[3] == right.p[3]
            and (motion := self._transforms.between_cameras(*eyes)) is not None
        ):
            return _unrectified(left, right, numbers(motion)) if motion[0, 3] else Rig(left, right)
        return Rig(left, right)

    def depth(self, images: dict[str, Any], size: Size, left: Camera | None) -> Camera:
        """The depth camera, whose R and P say where it sits against the rectified left one."""
        if "depth" not in self._infos:
            assert left is not None
            return left.resized(*size).placed(rigid(np.reshape(left.r, (3, 3))))
        camera = self._of_info("depth", images)
        if left is None or self._given.places_depth:
            return camera
        frames = [images[role].header.frame_id for role in ("left", "depth")]
        motion = None if frames[0] == frames[1] else self._transforms.between_cameras(*frames)
        return (
            camera if motion is None else camera.placed(rigid(np.reshape(left.r, (3, 3))) @ motion)
        )

    def is_upside_down(self, image: Any) -> bool:
        frame = image.header.frame_id
        return frame == UPSIDE_DOWN_FRAME or self._transforms.is_upside_down(frame)

    def _is_aligned(self, images: dict[str, Any]) -> bool:
        """Depth that is registered to the picture has the picture's camera."""
        if "left" not in images:
            return False
        frame = images["depth"].header.frame_id
        return (
            is_aligned(self._topics["depth_image"]) or "" != frame == images["left"].header.frame_id
        )

    def _of_info(self, role: str, images: dict[str, Any]) -> Camera:
        infos, image_ns = self._infos[role], stamp_ns(images[role])
        info = next((info for info in reversed(infos) if stamp_ns(info) == image_ns), infos[-1])
        return decode_camera(info, is_rectified(self._topics.get(f"{role}_image", "")))


def _with_tx(camera: Camera, tx: float) -> Camera:
    return replace(camera, p=(*camera.p[:3], float(tx), *camera.p[4:]))


@lru_cache(maxsize=2)
def _unrectified(left: Camera, right: Camera, right_from_left: Numbers) -> Rig:
    """Of two eyes that were calibrated each by itself, and that only TF relates."""
    return Rig.from_raw(left, right, np.reshape(right_from_left, (4, 4)))
