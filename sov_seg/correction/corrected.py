"""What the correction stage hands on."""

from dataclasses import dataclass

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet


@dataclass(frozen=True)
class Corrected:
    labels: Array  # (h, w) uint8 ids
    evidence: Array  # (h, w, classes) uint8, 255 × probability; all 0 where nothing was classified

    def among(self, classes: ClassSet) -> ClassSet:
        """`classes`, or their groups if the classifier stopped after the first layer."""
        return classes if self.evidence.shape[2] == len(classes) else classes.of_groups
