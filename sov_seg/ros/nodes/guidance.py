"""The guidance stage. It reads small messages only, so it adds little to the delay of a warning."""

from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from sov_seg.guidance.results import Guidance
from sov_seg.guidance.stage import Guide
from sov_seg.ros.messages.channels import GUIDANCE, MOTION, SURROUNDINGS
from sov_seg.ros.runtime.announcing import Announcing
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
        self._announcing = Announcing(self)
        topics = [
            *((own.packed.kind, f"sov_seg/{own.packed.name}") for own in (MOTION, SURROUNDINGS)),
            (DiagnosticArray, WARNED_TOPIC),
        ]
        frames = Synchroniser(len(topics), self._take_frame)
        self._subscriptions = [
            self.inbox.subscribe(kind, topic, partial(frames.add, stream), _DEPTH)
            for stream, (kind, topic) in enumerate(topics)
        ]

    def process(self, *values: Any, **_: Any) -> Guidance:
        self._frame = values
        return self.stage.process(*values)

    def published(self, stamp_ns: int, value: Guidance) -> None:
        _, motion, surroundings, findings = self._frame
        self._announcing.frame(stamp_ns, motion, surroundings.hazards, value, findings)

    def work(self) -> bool:
        busy = super().work()
        self._announcing.watch()
        return busy

    def connected(self) -> bool:
        return all(self.node.count_publishers(own.topic_name) for own in self._subscriptions)

    def _take_frame(self, motion: Any, surroundings: Any, warned: Any) -> None:
        stamp, findings = stamp_ns(warned), findings_of(warned.status[0])
        self.offer(
            stamp,
            lambda: [stamp, MOTION.decode(motion), SURROUNDINGS.decode(surroundings), findings],
        )


NODE = GuidanceNode
