"""Drops the pixels that a depth camera hangs in the air, between an outline and what lies behind."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array

# Neighbours whose depths differ by this share are on two surfaces, or on one at a grazing angle.
_JUMP = 0.05
# Within this share, a pixel belongs to its neighbour's surface.
_ALIKE = 0.015
# A blurred outline is a few pixels wide. A plane keeps its slope for further than this.
_REACH_PX = 8
_STEEPER = 1.5


@kernel
def without_flying_pixels(disparity: Array) -> Array:
    """A copy of (H, W) `disparity`, in any unit, with NaN for them.

    A thin pole stays, as it lies before both its neighbours and not between them.
    """
    kept = disparity.copy()
    height, width = disparity.shape
    for v in range(1, height - 1):
        above, row, below = disparity[v - 1], disparity[v], disparity[v + 1]
        for u in range(1, width - 1):
            jump = _JUMP * row[u]
            across, down = abs(row[u + 1] - row[u - 1]), abs(below[u] - above[u])
            if (across <= jump and down <= jump) or np.isnan(jump):
                continue
            if (
                (across > jump and _is_on_a_ramp(row, u))
                or (down > jump and _is_on_a_ramp(disparity[:, u], v))
                or _is_alone(disparity, v, u)
            ):
                kept[v, u] = np.nan
    return kept


@inline
def _is_on_a_ramp(line: Array, at: int) -> bool:
    """Whether it lies between its neighbours, on a slope that goes on to neither side."""
    before, own, after = line[at - 1], line[at], line[at + 1]
    if not min(before, after) + _ALIKE * own < own < max(before, after) - _ALIKE * own:
        return False
    slope = abs(after - before) / 2
    first, last = max(at - _REACH_PX, 0), min(at + _REACH_PX, len(line) - 1)
    goes_back = _STEEPER * abs(line[first] - own) > slope * _REACH_PX
    goes_on = _STEEPER * abs(line[last] - own) > slope * _REACH_PX
    return not (goes_back or goes_on)


@inline
def _is_alone(disparity: Array, v: int, u: int) -> bool:
    """Whether it has neighbours, and a jump parts it from each."""
    own, apart = disparity[v, u], 0
    for row in range(v - 1, v + 2):
        for column in range(u - 1, u + 2):
            gap = abs(disparity[row, column] - own)
            if gap <= _JUMP * own and (row != v or column != u):
                return False
            apart += gap > _JUMP * own
    return apart > 0
