"""How far a point stands out from what is on both sides of it, as poles and people do."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array

_REACH_M = 0.7
_PROBES = 4


@inline
def protrusion_at(depth_m: Array, fx: float, u: int, v: int, z: float) -> float:
    """0 to 1: 1 − z / the depth behind it, on the side where that is less. A gap in the depth counts a little."""
    least = 1.0
    for side in (-1, 1):
        gap = 0.0
        for probe in range(1, _PROBES + 1):
            column = u + side * int(fx * _REACH_M * probe / (_PROBES * z) + 1)
            if 0 <= column < depth_m.shape[1]:
                beside = depth_m[v, column]
                gap = max(gap, 1 - z / beside if beside > 0 else 0.15)
        least = min(least, gap)
    return least


@kernel
def protrusions(depth_m: Array, fx: float, pixels: Array, depths_m: Array) -> Array:
    result = np.full(len(pixels), np.nan)
    for i in range(len(pixels)):
        if depths_m[i] > 0:
            result[i] = protrusion_at(
                depth_m, fx, int(pixels[i, 0] + 0.5), int(pixels[i, 1] + 0.5), depths_m[i]
            )
    return result
