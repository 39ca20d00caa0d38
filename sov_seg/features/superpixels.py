"""What the features stage hands on."""

from dataclasses import dataclass

from sov_seg.core.arrays import Array
from sov_seg.core.table import Table
from sov_seg.fusion.policy import Policy


@dataclass(frozen=True)
class Superpixels:
    policy: Policy
    step: int  # as in `Fused`
    segments: Array  # (h, w) uint16: each pixel's row of `table`
    table: Table  # x, y, z in the wearer frame, `pixels`, `wanted` and the features
    # (h, w, standard classes) uint8, 255 × the network's probability; (1, 1, ...) without one.
    scores: Array
