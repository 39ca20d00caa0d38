"""The result of labelling, at the size of the rectified left image."""

from dataclasses import dataclass, field

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Findings


@dataclass(frozen=True)
class Labelling:
    labels: Array  # (H, W) uint8 ids
    confidence: Array  # (H, W) uint8: 255 × the chance that the label is right, 0 where undecided
    findings: Findings = field(default_factory=dict)  # of the whole labelling path
