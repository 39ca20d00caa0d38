"""The correction stage as a node."""

from sov_seg.correction.stage import Correction
from sov_seg.ros.messages.channels import CORRECTED, FUSED, SUPERPIXELS, VOTES
from sov_seg.ros.runtime.stage_node import StageNode


class CorrectionNode(StageNode):
    name, inputs, output, labelling = "correction", (FUSED, SUPERPIXELS, VOTES), CORRECTED, True

    def create_stage(self) -> Correction:
        return Correction(self.config.correction, self.model)


NODE = CorrectionNode
