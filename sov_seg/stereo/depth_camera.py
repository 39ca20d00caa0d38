"""Registers a depth camera's image to the left camera."""

import math
from dataclasses import replace

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.camera import IDENTITY, Camera, Pinhole, Rig
from sov_seg.core.geometry import rigid
from sov_seg.stereo.coverage import beyond_picture, blocks_of
from sov_seg.stereo.flying_pixels import without_flying_pixels
from sov_seg.stereo.rectification import rectify

# Where "too near to measure" is put, so that it counts as an obstacle.
TOO_NEAR_M = 0.3
# The field shifts a little with range, as the two cameras sit apart. This is where hazards matter.
_FIELD_RANGE_M = 2.5


class DepthCamera:
    """A depth camera as it sits beside the rectified `left` camera, for as long as neither changes."""

    def __init__(self, camera: Camera, left: Pinhole, mounting: Array) -> None:
        self.cameras = camera, left
        self._own = Rig(camera).pinhole
        # R turns the points, not the image: turning changes how far ahead they are.
        self._lens = replace(camera, r=IDENTITY)
        self._left_from_depth = mounting @ rigid(np.reshape(camera.r, (3, 3)), camera.offset_m)
        self._aligned = replace(self._own, baseline_m=left.baseline_m) == left and np.allclose(
            self._left_from_depth, np.eye(4)
        )
        wall = np.where(beyond_picture(self._lens, self._own), np.nan, 1 / _FIELD_RANGE_M)
        seen = self._in_left_camera(wall.astype(np.float32))
        self.blocks_beyond_field = ~blocks_of(np.isfinite(seen))

    def register(self, depth_m: Array, max_depth_m: float = np.inf) -> Array:
        """Disparity as the left camera would have measured it, NaN where nothing lands."""
        depth_m = rectify(depth_m, self._lens, self._own, "depth", cv2.INTER_NEAREST)
        inverse_depth = _inverse(np.ascontiguousarray(depth_m, np.float32), max_depth_m)
        return self._in_left_camera(without_flying_pixels(inverse_depth))

    def _in_left_camera(self, inverse_depth: Array) -> Array:
        left = self.cameras[1]
        if self._aligned:
            return inverse_depth * np.float32(left.focal_baseline)
        disparity = np.full((left.height, left.width), np.nan, np.float32)
        target = (*left.intrinsics, left.focal_baseline)
        _splat(inverse_depth, self._own.intrinsics, self._left_from_depth, target, disparity)
        return disparity


@kernel
def _inverse(depth_m: Array, max_depth_m: float) -> Array:
    """1 / depth, and NaN where it is unknown or out of reach."""
    inverse_depth = np.empty_like(depth_m)
    for v in range(len(depth_m)):
        source, target = depth_m[v], inverse_depth[v]
        for u in range(len(source)):
            z = np.float32(TOO_NEAR_M) if source[u] == -np.inf else source[u]
            target[u] = np.float32(1) / z if (z > 0) & (z < max_depth_m) else np.float32(np.nan)
    return inverse_depth


@kernel
def _splat(
    inverse_depth: Array,
    source: tuple[float, ...],
    m: Array,
    target: tuple[float, ...],
    disparity: Array,
) -> None:
    """Each pixel covers its footprint in the other camera; the nearest surface wins."""
    fx, fy, cx, cy, focal_baseline = target
    half_x, half_y = 0.6 * fx / source[0], 0.6 * fy / source[1]
    height, width = disparity.shape
    for v in range(inverse_depth.shape[0]):
        for u in range(inverse_depth.shape[1]):
            z = 1 / inverse_depth[v, u]
            x, y = (u - source[2]) / source[0] * z, (v - source[3]) / source[1] * z
            ahead_m = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]
            if not ahead_m > 0.01:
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
