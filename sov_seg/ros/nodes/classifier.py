"""The classifier stage as a node."""

from sov_seg.classifier.stage import Classifier
from sov_seg.ros.messages.channels import SUPERPIXELS, VOTES
from sov_seg.ros.runtime.stage_node import StageNode


class ClassifierNode(StageNode):
    name, inputs, output, labelling = "classifier", (SUPERPIXELS,), VOTES, True

    def create_stage(self) -> Classifier:
        return Classifier(self.config.classifier, self.model)


NODE = ClassifierNode
