"""Bags as RealSense Viewer saves them, which are in ROS's format but not in its conventions."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sov_seg.core.geometry import inverse
from sov_seg.recordings.bag_files import BagFiles
from sov_seg.sensors.decoding import depth_in_metres, raw_pixels
from sov_seg.sensors.transforms import StaticTransforms, matrix_of

_STREAM = re.compile(r"/device_\d+/sensor_\d+/[A-Za-z]+_\d+")
_MILLIMETRE = 0.001


def is_sdk_bag(files: BagFiles) -> bool:
    return "/file_version" in files.types and any(map(_STREAM.match, files.types))


class SdkMessages:
    """Gives the messages the frames, lens models and depth unit that the ROS driver would."""

    def __init__(self, files: BagFiles, transforms: StaticTransforms) -> None:
        self._files, self._unit_m = files, _MILLIMETRE
        wanted = [
            topic for topic in files.types if re.search(r"/tf/\d+$|Depth[ _]Units/value$", topic)
        ]
        for topic, message in files.messages(wanted):
            if "/tf/" in topic:
                reference = f"reference_{topic.rpartition('/')[2]}"
                transforms.add_link(reference, _frame(topic), inverse(matrix_of(message)))
            elif message.data > 0:
                self._unit_m = message.data

    def __call__(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        for topic, message in self._files.messages(topics):
            message.header.frame_id = _frame(topic)
            if topic.endswith("camera_info"):
                yield topic, _with_ros_lens(message)
            elif "/Depth_" in topic and not np.isclose(self._unit_m, _MILLIMETRE):
                depth_m = depth_in_metres(raw_pixels(message), 1 / self._unit_m)
                data = depth_m.view(np.uint8).ravel()
                yield topic, replace(message, encoding="32FC1", step=4 * message.width, data=data)
            else:
                yield topic, message


def _frame(topic: str) -> str:
    return "_".join([*topic.split("/")[1:4], "optical"])


def _with_ros_lens(info: Any) -> Any:
    if "Kannala" in info.distortion_model:
        return replace(info, distortion_model="equidistant", D=info.D[:4])
    return replace(info, distortion_model="plumb_bob") if "Brown" in info.distortion_model else info
