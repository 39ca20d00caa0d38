"""The published grid as the camera sees it."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.ground.motion import Motion
from sov_seg.hazards.results import GRID_CLEAR, Grid
from sov_seg.stereo.view import View

# What is higher than any wearer is neither ground nor in the way.
_ABOVE_HEADS_M = 2.0


def free_pixels(view: View, motion: Motion, grid: Grid) -> Array:
    """(H, W) uint8: 255 where a pixel's point lies in a cell that is clear."""
    depth_m = view.camera.focal_baseline / np.maximum(view.disparity, 0.1, dtype=np.float32)
    points = cv2.transform(view.camera.rays() * depth_m[..., None], motion.wearer_from_camera[:3])
    free = (grid.at(points[..., :2]) == GRID_CLEAR) & (points[..., 2] < _ABOVE_HEADS_M)
    return free * np.uint8(255)
