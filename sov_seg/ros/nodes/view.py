"""Draws for RViz, and only while someone is subscribed."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from sensor_msgs.msg import Image, PointCloud2
from visualization_msgs.msg import MarkerArray

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import inverse, transform
from sov_seg.core.labelling import Labelling
from sov_seg.ground.motion import Motion
from sov_seg.hazards.results import Surroundings
from sov_seg.report.overlay import draw_overlay
from sov_seg.ros.messages.channels import LABELLING, MOTION, SURROUNDINGS, VIEW
from sov_seg.ros.messages.converting import (
    WEARER_FRAME,
    cloud_message,
    header,
    image_message,
    point_message,
)
from sov_seg.ros.messages.markers import draw_markers
from sov_seg.ros.runtime.health import STATUS_TOPIC
from sov_seg.ros.runtime.inputs import ChannelInputs
from sov_seg.ros.runtime.node import QUEUE, Worker
from sov_seg.sensors.decoding import CAMERA_FRAME
from sov_seg.stereo.view import View

_TOPICS = {"overlay": Image, "points": PointCloud2, "markers": MarkerArray, "path": Path}
_POINT = np.dtype(
    {
        "names": ["x", "y", "z", "rgb", "label", "confidence"],
        "formats": ["f4"] * 4 + ["u1"] * 2,
        "itemsize": 20,
    }
)
_CLOUD_PIXELS = 130_000
_CLOUD_RANGE_M = 40.0
_PATH_SPACING_M, _PATH_POINTS = 0.25, 200


class ViewNode(Worker):
    name = "view"

    def setup(self) -> None:
        self.yield_the_cores()
        self._publishers = {
            topic: self.node.create_publisher(kind, f"sov_seg/{topic}", QUEUE)
            for topic, kind in _TOPICS.items()
        }
        self._inputs: ChannelInputs | None = None
        self._newest: Callable[[], list[Any]] | None = None
        self._path: deque[Array] = deque(maxlen=_PATH_POINTS)
        self._track: float | None = None
        self._status_text = ""
        self.inbox.subscribe(DiagnosticStatus, STATUS_TOPIC, self._take_status, 1, wakes=False)

    def work(self) -> bool:
        self.report({})
        wanted = {
            topic
            for topic, publisher in self._publishers.items()
            if publisher.get_subscription_count()
        }
        if wanted and not self._inputs:
            self._inputs = ChannelInputs(self, (VIEW, MOTION, LABELLING, SURROUNDINGS), self._take)
        elif self._inputs and not wanted:
            self._inputs.close()
            self._inputs = None
        decode, self._newest = self._newest, None
        if decode:
            self._draw(wanted, *decode())
        return bool(decode)

    def _take_status(self, status: Any) -> None:
        self._status_text = status.message

    def _take(self, _: int, decode: Callable[[], list[Any]]) -> None:
        self._newest = decode

    def _draw(
        self,
        wanted: set[str],
        view: View,
        motion: Motion,
        labelling: Labelling,
        surroundings: Surroundings,
    ) -> None:
        wearer, hazards = header(view.stamp_ns, WEARER_FRAME), surroundings.parameters
        drawings = {
            "overlay": lambda: image_message(
                draw_overlay(
                    view,
                    motion,
                    labelling.labels,
                    surroundings,
                    self.model.classes,
                    hazards,
                    self._status_text,
                ),
                header(view.stamp_ns, CAMERA_FRAME),
            ),
            "points": lambda: cloud_message(
                _labelled_points(view, motion, labelling, self.model.classes.palette()), wearer
            ),
            "markers": lambda: draw_markers(
                motion, surroundings, self.model.classes, hazards, wearer
            ),
            "path": lambda: self._walked(motion, wearer),
        }
        for topic in wanted:
            self._publishers[topic].publish(drawings[topic]())

    def _walked(self, motion: Motion, wearer: Any) -> Any:
        odom_from_wearer = motion.odom_from_camera @ inverse(motion.wearer_from_camera)
        if motion.track != self._track:
            self._path.clear()
        self._track = motion.track
        if (
            not self._path
            or np.linalg.norm(odom_from_wearer[:3, 3] - self._path[-1]) > _PATH_SPACING_M
        ):
            self._path.append(odom_from_wearer[:3, 3])
        path = Path(header=wearer)
        for place in (*transform(inverse(odom_from_wearer), np.array(self._path)), np.zeros(3)):
            path.poses.append(pose := PoseStamped(header=wearer))
            pose.pose.position = point_message(place)
        return path


def _labelled_points(view: View, motion: Motion, labelling: Labelling, palette: Array) -> Array:
    """Coloured half by the image and half by the label, as the overlay is."""
    every = np.s_[:: view.camera.step_for(_CLOUD_PIXELS), :: view.camera.step_for(_CLOUD_PIXELS)]
    pixels = np.arange(view.disparity.size).reshape(view.disparity.shape)[every]
    pixels = pixels[view.disparity[every] > view.camera.focal_baseline / _CLOUD_RANGE_M]
    points = np.zeros(len(pixels), _POINT)
    points["x"], points["y"], points["z"] = transform(
        motion.wearer_from_camera, view.points_at(pixels)
    ).T
    points["label"], points["confidence"] = (
        labelling.labels.ravel()[pixels],
        labelling.confidence.ravel()[pixels],
    )
    bgr = view.image.reshape(-1, 3)[pixels] // 2 + palette[points["label"]] // 2
    points["rgb"] = (bgr @ np.array([1, 1 << 8, 1 << 16], np.uint32)).view(np.float32)
    return points


NODE = ViewNode
