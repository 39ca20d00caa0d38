"""The features stage as a node."""

from sov_seg.features.stage import Features
from sov_seg.ros.messages.channels import FUSED, SUPERPIXELS
from sov_seg.ros.runtime.stage_node import StageNode


class FeaturesNode(StageNode):
    name, inputs, output, labelling = "features", (FUSED,), SUPERPIXELS, True

    def create_stage(self) -> Features:
        return Features(self.config.features, self.model.network)


NODE = FeaturesNode
