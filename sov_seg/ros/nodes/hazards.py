"""The hazards stage. It takes labels when they come, and never waits for them."""

from collections import deque
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from sov_seg.ground.motion import Motion
from sov_seg.hazards.results import Surroundings
from sov_seg.hazards.stage import Hazards
from sov_seg.hazards.things.naming import LatestLabels
from sov_seg.ros.messages.channels import LABELLING, MOTION, SURROUNDINGS, VIEW
from sov_seg.ros.messages.converting import WEARER_FRAME, header
from sov_seg.ros.runtime.health import WARNED_TOPIC, frame_report
from sov_seg.ros.runtime.inputs import ChannelInputs
from sov_seg.ros.runtime.node import QUEUE
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.stereo.view import View


class HazardsNode(StageNode):
    name, inputs, output = "hazards", (VIEW, MOTION), SURROUNDINGS

    def create_stage(self) -> Hazards:
        return Hazards(self.config.hazards)

    def setup(self) -> None:
        self._classes = self.model.classes
        self._warned = self.node.create_publisher(DiagnosticArray, WARNED_TOPIC, QUEUE)
        super().setup()
        self._motions: deque[tuple[int, Motion]] = deque(maxlen=60)
        self._labels: LatestLabels | None = None
        ChannelInputs(self, [LABELLING], self._take_labels, depth=2)

    def process(self, view: View, motion: Motion) -> Surroundings:
        self._motions.append((view.stamp_ns, motion))
        self._upstream = view.findings | motion.findings
        return self.stage.process(view, motion, self._labels)

    def published(self, stamp_ns: int, value: Surroundings) -> None:
        findings = self._upstream | value.findings
        self._warned.publish(frame_report(header(stamp_ns, WEARER_FRAME), findings))

    def _take_labels(self, stamp_ns: int, decode: Callable[[], list[Any]]) -> None:
        if motion := dict(self._motions).get(stamp_ns):
            self._labels = LatestLabels(stamp_ns, motion, decode()[0], self._classes)


NODE = HazardsNode
