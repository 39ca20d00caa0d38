"""Stands in for the sensors: plays a recording once the graph is ready."""

import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs import msg as sensor_msgs
from tqdm import tqdm

from sov_seg.core.conditions import Condition
from sov_seg.core.errors import InputError
from sov_seg.core.frames import Frame
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.recordings.opening import open_recording
from sov_seg.recordings.serialising import serialise
from sov_seg.ros.runtime.health import LABELLED_TOPIC, STATUS_TOPIC, findings_of, values_of
from sov_seg.ros.runtime.node import QUEUE, Worker
from sov_seg.ros.runtime.parameters import ReplayParameters
from sov_seg.sensors.decoding import nanoseconds
from sov_seg.sensors.streams import STREAMS

# Discovery takes a moment to match the far ends of what is already announced.
_SETTLE_S = 0.5
_FRAME_TIMEOUT_S = 10.0
_MAX_BEHIND_S = 0.2
_IMU_DEPTH = 1000


class Replay(Worker):
    name, options_type = "replay", ReplayParameters

    def setup(self) -> None:
        options = self.options
        # The launch file passes on every topic argument, also those left at their defaults.
        defaults = {f"{name}:={stream.topic}" for name, stream in STREAMS.items()} | {"camera:="}
        topics = [word for word in options.topics.split() if word not in defaults]
        self._recording = open_recording(
            options.bag, options.calibration_files, options.fps or None, self.config, topics
        )
        if self._recording.remark:
            self.node.get_logger().info(self._recording.remark)
        self._publishers: dict[str, Any] = {}
        self._status_now: Any = None
        self._labelled_ns: int | None = None
        self._labelled = self._sent = 0
        self._refusal = ""
        self.inbox.subscribe(DiagnosticStatus, STATUS_TOPIC, self._take_status)
        self.inbox.subscribe(DiagnosticArray, LABELLED_TOPIC, self._take_labelled, 50)
        self._publisher("imu/data", "sensor_msgs/msg/Imu")
        for message in serialise(next(iter(self._recording))):
            self._publisher(message.topic, message.kind)

    def work(self) -> bool:
        """The whole replay is one piece of work."""
        self.report({})
        self.node.get_logger().info(
            "Waiting for the nodes. The first start on a machine compiles for a minute or two."
        )
        self._wait(self._ready, float("inf"))
        self._wait(lambda: False, _SETTLE_S)
        self._play()
        while self.options.loop and self._labelled and not self.stop.is_set():
            self._play()
        for problem in self._recording.problems[:5]:
            self.node.get_logger().warning(problem)
        if not (self._labelled or self.stop.is_set()):
            raise InputError(
                f"no frame of {self._recording.name} was labelled; {self._refusal or 'see the log above'}"
            )
        self._wait(lambda: False, _SETTLE_S)
        self.node.get_logger().info(f"Labelled {self._labelled} of {self._sent} frames.")
        self.stop.set()
        return False

    def _play(self) -> None:
        last: Frame | None = None
        due_s = 0.0
        for frame in tqdm(self._recording, "replaying", unit="frame", disable=None, leave=False):
            messages = list(serialise(frame))
            gap_ns = frame.stamp_ns - last.stamp_ns if last else 0
            if self.options.rate and 0 < gap_ns <= MAX_GAP_NS:
                due_s = max(
                    due_s + gap_ns / 1e9 / self.options.rate, time.monotonic() - _MAX_BEHIND_S
                )
                self._wait(lambda: False, due_s - time.monotonic())
            else:
                # Stills and jumps have no pace of their own.
                self._await_labels(last)
                due_s = time.monotonic()
            if self.stop.is_set():
                return
            self._labelled_ns = None
            for message in messages:
                self._publisher(message.topic, message.kind).publish(message.data)
            last, self._sent = frame, self._sent + 1
        self._await_labels(last)

    def _await_labels(self, frame: Frame | None) -> None:
        if frame:
            self._wait(
                lambda: self._labelled_ns == frame.stamp_ns,
                _SETTLE_S if self._refusal else _FRAME_TIMEOUT_S,
            )

    def _wait(self, condition: Callable[[], bool], timeout_s: float) -> None:
        end_s = time.monotonic() + timeout_s
        self.inbox.deliver(0)
        while not (self.stop.is_set() or condition()) and (left_s := end_s - time.monotonic()) > 0:
            self.inbox.deliver(min(left_s, self.patience_s()))

    def _ready(self) -> bool:
        heard = self._status_now is not None and Condition.STARTING not in findings_of(
            self._status_now
        )
        return heard and self._publishers["left/image_raw"].get_subscription_count() > 0

    def _publisher(self, topic: str, kind: str) -> Any:
        if topic not in self._publishers:
            depth = _IMU_DEPTH if topic == "imu/data" else QUEUE
            self._publishers[topic] = self.node.create_publisher(
                getattr(sensor_msgs, kind.rpartition("/")[2]), topic, depth
            )
        return self._publishers[topic]

    def _take_status(self, status: Any) -> None:
        self._status_now = status
        self._refusal = findings_of(status).get(Condition.BAD_INPUT, "")
        if "refused" in values_of(status):
            raise InputError(f"a node refused to start: {self._refusal}")

    def _take_labelled(self, done: Any) -> None:
        self._labelled_ns, self._labelled = nanoseconds(done.header.stamp), self._labelled + 1


NODE = Replay
