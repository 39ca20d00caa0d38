"""Registers a depth camera's image to the left camera."""

import cv2
import numpy as np

from sov_seg.arrays import Array
from sov_seg.camera import Pinhole, Rig
from sov_seg.frames import DepthImage
from sov_seg.kernels import kernel
from sov_seg.stereo.rectification import rectify

# Where "too near to measure" is put, so that it counts as an obstacle.
TOO_NEAR_M = 0.3


def register_depth(depth: DepthImage, left: Pinhole, max_depth_m: float = np.inf) -> Array:
    """Disparity as the left camera would have measured it, NaN where nothing lands."""
    own = Rig(depth.camera).pinhole
    depth_m = np.where(depth.depth_m == -np.inf, np.float32(TOO_NEAR_M), depth.depth_m)
    depth_m = rectify(depth_m, depth.camera, own, "depth", cv2.INTER_NEAREST)
    disparity = np.zeros((left.height, left.width), np.float32)
    _splat(
        depth_m,
        max_depth_m,
        own.intrinsics,
        depth.camera.offset_m,
        left.intrinsics,
        left.focal_baseline,
        disparity,
    )
    disparity[disparity == 0] = np.nan
    return disparity


@kernel
def _splat(
    depth_m: Array,
    max_depth_m: float,
    source: tuple[float, ...],
    offset_m: Array,
    target: tuple[float, ...],
    focal_baseline: float,
    disparity: Array,
) -> None:
    """Each pixel covers its footprint in the other camera; the nearest surface wins."""
    half_x, half_y = 0.55 * target[0] / source[0], 0.55 * target[1] / source[1]
    for v in range(depth_m.shape[0]):
        for u in range(depth_m.shape[1]):
            z = depth_m[v, u]
            if not 0 < z < max_depth_m:
                continue
            x = ((u - source[2]) / source[0] + offset_m[0] / z) * target[0] + target[2]
            y = ((v - source[3]) / source[1] + offset_m[1] / z) * target[1] + target[3]
            for row in range(
                max(int(np.ceil(y - half_y)), 0),
                min(int(np.floor(y + half_y)) + 1, disparity.shape[0]),
            ):
                for column in range(
                    max(int(np.ceil(x - half_x)), 0),
                    min(int(np.floor(x + half_x)) + 1, disparity.shape[1]),
                ):
                    disparity[row, column] = max(disparity[row, column], focal_baseline / z)
