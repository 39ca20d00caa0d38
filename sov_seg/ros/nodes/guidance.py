"""The guidance stage. It reads small messages only, so it adds little to the delay of a warning."""

from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from sov_seg.guidance.stage import Guide
from sov_seg.ros.messages.channels import GUIDANCE, MOTION, SURROUNDINGS
from sov_seg.ros.runtime.health import WARNED_TOPIC, findings_of
from sov_seg.ros.runtime.inputs import Synchroniser
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.sensors.decoding import stamp_ns

_DEPTH = 10


class GuidanceNode(StageNode):
    name, output = "guidance", GUIDANCE

    def create_stage(self) -> Guide:
        return Guide(self.config.guidance)

    def setup(self) -> None:
        super().setup()
        topics = [
            *((own.packed.kind, f"sov_seg/{own.packed.name}") for own in (MOTION, SURROUNDINGS)),
            (DiagnosticArray, WARNED_TOPIC),
        ]
        frames = Synchroniser(len(topics), self._take_frame)
        self._subscriptions = [
            self.inbox.subscribe(kind, topic, partial(frames.add, stream), _DEPTH)
            for stream, (kind, topic) in enumerate(topics)
        ]

    def connected(self) -> bool:
        return all(self.node.count_publishers(own.topic_name) for own in self._subscriptions)

    def _take_frame(self, motion: Any, surroundings: Any, warned: Any) -> None:
        stamp, findings = stamp_ns(warned), findings_of(warned.status[0])
        self.offer(
            stamp,
            lambda: [stamp, MOTION.decode(motion), SURROUNDINGS.decode(surroundings), findings],
        )


NODE = GuidanceNode
