"""The smoothing stage, with its optional sensors. It ends the labelling path."""

from functools import partial

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image, NavSatFix

from sov_seg.core.frames import BANDS
from sov_seg.core.labelling import Labelling
from sov_seg.correction.corrected import Corrected
from sov_seg.fusion.fused import Fused
from sov_seg.ros.messages.channels import CORRECTED, FUSED, LABELLING
from sov_seg.ros.messages.converting import header
from sov_seg.ros.runtime.health import LABELLED_TOPIC, frame_report
from sov_seg.ros.runtime.inputs import SensorInput
from sov_seg.ros.runtime.node import QUEUE
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.sensors.context import ContextBuffer
from sov_seg.sensors.decoding import CAMERA_FRAME
from sov_seg.smoothing.stage import Smoothing


class SmoothingNode(StageNode):
    name, inputs, output, labelling = "smoothing", (FUSED, CORRECTED), LABELLING, True

    def create_stage(self) -> Smoothing:
        return Smoothing(self.config.smoothing, self.model)

    def setup(self) -> None:
        self._labelled = self.node.create_publisher(DiagnosticArray, LABELLED_TOPIC, QUEUE)
        super().setup()
        self._context = ContextBuffer()
        self.sensors = [
            SensorInput(self, f"{band}/image_raw", Image, partial(self._context.add, band))
            for band in BANDS
        ]
        self.sensors.append(
            SensorInput(self, "gps/fix", NavSatFix, partial(self._context.add, "fix"))
        )

    def process(self, fused: Fused, corrected: Corrected) -> Labelling:
        return self.stage.process(fused, corrected, self._context.at(fused.stamp_ns))

    def published(self, stamp_ns: int, value: Labelling) -> None:
        self.values["scene"] = self.stage.scene
        self._labelled.publish(frame_report(header(stamp_ns, CAMERA_FRAME), value.findings))


NODE = SmoothingNode
