"""Registers a depth camera's image to the left camera."""

import math
from dataclasses import replace

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.camera import IDENTITY, Pinhole, Rig
from sov_seg.core.frames import DepthImage
from sov_seg.core.geometry import rigid
from sov_seg.stereo.rectification import rectify

# Where "too near to measure" is put, so that it counts as an obstacle.
TOO_NEAR_M = 0.3


def register_depth(
    depth: DepthImage, left: Pinhole, mounting: Array, max_depth_m: float = np.inf
) -> Array:
    """Disparity as the left camera would have measured it, NaN where nothing lands."""
    own = Rig(depth.camera).pinhole
    depth_m = np.where(depth.depth_m == -np.inf, np.float32(TOO_NEAR_M), depth.depth_m)
    # R turns the points, not the image: turning changes how far ahead they are.
    depth_m = rectify(depth_m, replace(depth.camera, r=IDENTITY), own, "depth", cv2.INTER_NEAREST)
    left_from_depth = mounting @ rigid(np.reshape(depth.camera.r, (3, 3)), depth.camera.offset_m)
    disparity = np.full((left.height, left.width), np.nan, np.float32)
    _splat(
        depth_m,
        max_depth_m,
        own.intrinsics,
        left_from_depth,
        (*left.intrinsics, left.focal_baseline),
        disparity,
    )
    return disparity


@kernel
def _splat(
    depth_m: Array,
    max_depth_m: float,
    source: tuple[float, ...],
    m: Array,
    target: tuple[float, ...],
    disparity: Array,
) -> None:
    """Each pixel covers its footprint in the other camera; the nearest surface wins."""
    fx, fy, cx, cy, focal_baseline = target
    half_x, half_y = 0.6 * fx / source[0], 0.6 * fy / source[1]
    height, width = disparity.shape
    for v in range(depth_m.shape[0]):
        for u in range(depth_m.shape[1]):
            z = depth_m[v, u]
            x, y = (u - source[2]) / source[0] * z, (v - source[3]) / source[1] * z
            ahead_m = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]
            if not (0 < z < max_depth_m and ahead_m > 0.01):
                continue
            across = fx * (m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]) / ahead_m + cx
            down = fy * (m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]) / ahead_m + cy
            for row in range(
                max(math.ceil(down - half_y), 0), min(math.floor(down + half_y) + 1, height)
            ):
                for column in range(
                    max(math.ceil(across - half_x), 0), min(math.floor(across + half_x) + 1, width)
                ):
                    if not disparity[row, column] > focal_baseline / ahead_m:
                        disparity[row, column] = focal_baseline / ahead_m
