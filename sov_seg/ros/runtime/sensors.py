"""A node's subscriptions to the sensors, which find a named camera's topics as a bag's are found."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from sensor_msgs import msg as sensor_msgs

from sov_seg.core.errors import InputError
from sov_seg.ros.libraries import TFMessage
from sov_seg.ros.runtime.inputs import SensorInput
from sov_seg.ros.runtime.node import Worker
from sov_seg.sensors.streams import IMU, NONE, ROLES, STREAMS, TRANSFORMS, TopicChoice
from sov_seg.sensors.topic_names import folder
from sov_seg.sensors.topics import find_topics

_SEARCH_AGAIN_S = 0.5
_IMU_DEPTH, _TF_DEPTH = 1000, 100


class Sensors:
    """`inputs` and `heard` are by stream. `problem` says why the camera's topics were not found."""

    def __init__(
        self,
        worker: Worker,
        streams: Iterable[str],
        callback: Callable[[str, Any], object],
        depth: int = 10,
        raw: bool = False,
        imu_depth: int = _IMU_DEPTH,
    ) -> None:
        self._node, self._searched_s, self.problem = worker.node, 0.0, ""
        self._one_image = worker.config.stereo.layout != "separate"
        self._seen: dict[str, str] | None = None
        self._callback = callback
        self.heard: set[str] = set()
        named = {}
        for stream, (topic, _) in STREAMS.items():
            remapped = self._node.resolve_topic_name(topic)
            if remapped != self._node.resolve_topic_name(topic, only_expand=True):
                named[stream] = NONE if remapped.endswith(f"/{NONE}") else remapped
        self._choice = TopicChoice(worker.options.camera, named)
        self.inputs: dict[str, SensorInput] = {}
        for stream in streams:
            topic, kind = STREAMS[stream]
            name = kind.rpartition("/")[2]
            message_type = TFMessage if kind == TRANSFORMS else getattr(sensor_msgs, name)
            if message_type and named.get(stream) != NONE:
                queue = {IMU: imu_depth, TRANSFORMS: _TF_DEPTH}.get(kind, depth)
                take = partial(self._take, stream)
                self.inputs[stream] = SensorInput(worker, topic, message_type, take, queue, raw)
        for role in ROLES:
            info, image = f"{role}_info", named.get(f"{role}_image")
            if image and info in self.inputs and info not in named:
                self.inputs[info].aim(self.inputs[info].name, f"{folder(image)}/camera_info")

    @property
    def names(self) -> dict[str, str]:
        return {stream: sensor.name for stream, sensor in self.inputs.items()}

    def follow(self, at_once: bool = False) -> None:
        if self._choice.camera and time.monotonic() - self._searched_s > _SEARCH_AGAIN_S:
            self._searched_s = time.monotonic()
            self._search()
        for sensor in self.inputs.values():
            sensor.follow(at_once)

    def _take(self, stream: str, message: Any) -> None:
        self.heard.add(stream)
        self._callback(stream, message)

    def _search(self) -> None:
        types = {
            topic: kinds[0]
            for topic, kinds in self._node.get_topic_names_and_types()
            if self._choice.includes(topic) and self._node.count_publishers(topic)
        }
        if types == self._seen:
            return
        self._seen = types
        # A topic that the user has named is waited for.
        awaited = {topic: STREAMS[stream].kind for stream, topic in self._choice.named.items()}
        awaited.pop(NONE, None)
        try:
            found = find_topics(types | awaited, self._choice, self._one_image)
        except InputError as error:
            self.problem = (
                f"camera:={self._choice.camera} is not complete: {error}"
                if types
                else f"nobody publishes the topics of camera:={self._choice.camera}; "
                "start its driver with `sov-seg private`"
            )
            return
        self.problem = ""
        for stream, sensor in self.inputs.items():
            sensor.aim(found.get(stream) or self._node.resolve_topic_name(STREAMS[stream].topic))
