"""What the wearer is told, as serialised messages for the recorder."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CompressedImage, PointCloud2
from std_msgs.msg import String

from sov_seg.config import Config
from sov_seg.core.conditions import describe
from sov_seg.core.version import version
from sov_seg.recordings import told
from sov_seg.report.overlay import draw_overlay
from sov_seg.ros.messages.channels import MOTION, SURROUNDINGS, VIEW
from sov_seg.ros.messages.converting import header
from sov_seg.ros.runtime.inputs import ChannelInputs
from sov_seg.ros.runtime.node import Worker
from sov_seg.ros.runtime.tuning import follow_tuning
from sov_seg.safety_path import SafetyResult
from sov_seg.sensors.decoding import CAMERA_FRAME

_COPIED = {
    told.HAZARDS: PointCloud2,
    told.WARNED: DiagnosticArray,
    told.GUIDANCE: PointCloud2,
    told.EVENTS: String,
    told.STATUS: DiagnosticStatus,
}
# Half a minute of frames, for a disk that stalls.
_DEPTH = 1000
_PICTURE_WIDTH, _JPEG = 640, (cv2.IMWRITE_JPEG_QUALITY, 50)
# Stamps jitter, and a frame that is a little early is better than the one after it.
_PICTURE_EVERY_NS = 0.95e9 / told.PICTURE_HZ


class ToldTopics:
    """`write` takes a topic, its type and a serialised message."""

    def __init__(self, worker: Worker, write: Callable[[str, str, bytes], object]) -> None:
        self._write, self._classes = write, worker.model.classes
        self._pictured_ns: int | None = None
        self._take(told.VERSION, String(data=version()))
        self._take_config(worker.config)
        follow_tuning(worker, self._take_config)
        for name, kind in _COPIED.items():
            # The pictures' frames wake the node, and so does its own clock.
            take = partial(write, told.PREFIX + name, _type_name(kind))
            worker.inbox.subscribe(kind, f"sov_seg/{name}", take, _DEPTH, raw=True, wakes=False)
        ChannelInputs(worker, (VIEW, MOTION, SURROUNDINGS), self._take_frame)

    def _take(self, name: str, message: Any) -> None:
        self._write(told.PREFIX + name, _type_name(type(message)), serialize_message(message))

    def _take_config(self, config: Config) -> None:
        self._take(told.CONFIG, String(data=config.to_yaml()))

    def _take_frame(self, stamp_ns: int, decode: Callable[[], list[Any]]) -> None:
        if self._pictured_ns is not None and 0 <= stamp_ns - self._pictured_ns < _PICTURE_EVERY_NS:
            return
        self._pictured_ns, seen = stamp_ns, SafetyResult(*decode())
        picture = draw_overlay(
            seen.view,
            seen.motion,
            None,
            seen.surroundings,
            self._classes,
            seen.surroundings.parameters,
            describe(seen.findings),
        )
        scale = min(_PICTURE_WIDTH / max(picture.shape), 1)
        small = cv2.resize(picture, None, fx=scale, fy=scale)
        message = CompressedImage(header=header(stamp_ns, CAMERA_FRAME), format="jpeg")
        message.data.frombytes(cv2.imencode(".jpg", small, _JPEG)[1].tobytes())
        self._take(told.PICTURE, message)


def _type_name(kind: type) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
