"""The result of labelling, at the size of the rectified left image."""

from dataclasses import dataclass

from sov_seg.arrays import Array


@dataclass(frozen=True)
class Labelling:
    labels: Array  # (H, W) uint8 ids
    confidence: Array  # (H, W) uint8: 255 × the chance that the label is right, 0 where undecided
