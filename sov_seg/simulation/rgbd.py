"""Depth as a RealSense-like camera measures it: by matching two infrared eyes of its own."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array

_RANGE_M = (0.3, 8.0)
# The noise is constant in disparity, so it grows with the square of range: 1.4 cm at 2 m.
_NOISE_PER_M = 0.0035
_RIPPLE_PX = 8  # neighbours share a matching window, and so their error
_EDGE_PER_M = 0.03  # a step in inverse depth across which the window cannot match
_BLACK_LEVEL = 30  # darker surfaces return too little of the projector's light


def measure_aligned_depth(depth_m: Array, grey: Array, rng: np.random.Generator) -> Array:
    """Whole millimetres, with NaN at edges, on black and far away. `grey` is the noiseless picture."""
    height, width = depth_m.shape
    coarse = rng.standard_normal((height // _RIPPLE_PX + 1, width // _RIPPLE_PX + 1), np.float32)
    ripple = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    near_m, far_m = _RANGE_M
    true_m = np.minimum(depth_m, 10 * far_m, dtype=np.float32)
    edges = np.abs(cv2.Laplacian(1 / true_m, cv2.CV_32F)) > _EDGE_PER_M
    # Wider than tall: one eye cannot see what lies just beside an edge.
    holes = cv2.dilate(edges.astype(np.uint8), np.ones((3, 5), np.uint8)) > 0
    holes |= cv2.blur(grey, (5, 5)) < _BLACK_LEVEL
    # The far limit is ragged, as the matches there fail in patches.
    holes |= (true_m < near_m) | (true_m > far_m + ripple)
    measured_m = np.rint(1000 * (true_m + _NOISE_PER_M * true_m**2 * ripple)) / np.float32(1000)
    return np.where(holes, np.float32(np.nan), measured_m)
