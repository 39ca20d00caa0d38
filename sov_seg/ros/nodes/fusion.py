"""The fusion stage, and the entrance of the labelling path: frames are dropped here and not later."""

import time
from collections import deque
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import PointCloud2

from sov_seg.core.table import Table
from sov_seg.fusion.cloud import COLOUR, HITS
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.policy import Governor
from sov_seg.fusion.stage import Fusion
from sov_seg.ground.motion import Motion
from sov_seg.ros.messages.channels import FUSED, MOTION, VIEW
from sov_seg.ros.messages.converting import ODOM_FRAME, header, table_message
from sov_seg.ros.runtime.health import LABELLED_TOPIC
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.sensors.decoding import nanoseconds
from sov_seg.stereo.view import View

_IN_FLIGHT = 2
_TIMEOUT_S = 1.0


class FusionNode(StageNode):
    name, inputs, output, labelling = "fusion", (VIEW, MOTION), FUSED, True

    def create_stage(self) -> Fusion:
        return Fusion(self.config.fusion)

    def setup(self) -> None:
        self._map = self.node.create_publisher(PointCloud2, "sov_seg/map", 1)
        super().setup()
        self.pending = deque(maxlen=1)
        self._governor = Governor(self.config.fusion.latency_budget_s)
        self._in_flight: deque[tuple[int, float]] = deque(maxlen=20)
        self.inbox.subscribe(DiagnosticArray, LABELLED_TOPIC, self._landed)

    def may_start(self) -> bool:
        return (
            sum(time.monotonic() - since_s < _TIMEOUT_S for _, since_s in self._in_flight)
            < _IN_FLIGHT
        )

    def process(self, view: View, motion: Motion) -> Fused:
        self._in_flight.append((view.stamp_ns, time.monotonic()))
        return self.stage.process(view, motion, self._governor.policy)

    def published(self, stamp_ns: int, value: Fused) -> None:
        self.values["policy"] = value.policy.name.lower()
        if self._map.get_subscription_count():
            cloud = self.stage.cloud
            rgb = cloud.points[:, COLOUR].astype(np.uint32).view(np.float32)
            columns = dict(zip("xyz", cloud.points[:, :HITS].T, strict=True)) | {
                "rgb": rgb,
                "confidence": cloud.confidence,
            }
            self._map.publish(table_message(Table.of(columns), header(stamp_ns, ODOM_FRAME)))

    def _landed(self, done: Any) -> None:
        stamp_ns, now_s = nanoseconds(done.header.stamp), time.monotonic()
        if (since_s := dict(self._in_flight).get(stamp_ns)) is not None:
            self._governor.observe(now_s - since_s, now_s)
            self.values["latency_ms"] = round(1000 * (now_s - since_s), 1)
            # Frames keep their order, so any earlier one is lost.
            while self._in_flight and self._in_flight[0][1] <= since_s:
                self._in_flight.popleft()


NODE = FusionNode
