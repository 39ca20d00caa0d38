"""Carries per-pixel results from an earlier frame into the current one."""

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.frames import to_grey
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.fusion.fused import Fused

_MIN_FLOW_SIDE_PX = 64


def continues(now: Fused, before: Fused) -> bool:
    return (
        now.full_camera == before.full_camera and 0 < now.stamp_ns - before.stamp_ns <= MAX_GAP_NS
    )


def source_pixels(now: Fused, before: Fused) -> Array | None:
    """(h, w, 2) float32: where each pixel was in `before`. None if `before` is no guide.

    The camera's motion and the depth give it. A camera without depth has no odometry, and
    optical flow stands in.
    """
    if not continues(now, before):
        return None
    if (before_from_now := now.motion.into(before.motion)) is not None:
        return _reproject(now.depth_m, now.camera.intrinsics, before_from_now)
    if np.isfinite(now.depth_m).any() or min(now.depth_m.shape) < _MIN_FLOW_SIDE_PX:
        return None
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    shifts = flow.calc(to_grey(now.image), to_grey(before.image), None)
    return shifts + np.indices(now.depth_m.shape, np.float32)[::-1].transpose(1, 2, 0)


@kernel
def _reproject(depth_m: Array, lens: tuple[float, ...], m: Array) -> Array:
    fx, fy, cx, cy = lens
    source = np.empty((*depth_m.shape, 2), np.float32)
    for v in range(depth_m.shape[0]):
        for u in range(depth_m.shape[1]):
            # What has no depth is taken to be far, where only the rotation matters.
            x, y, w = (u - cx) / fx, (v - cy) / fy, 1 / depth_m[v, u] if depth_m[v, u] > 0 else 0.0
            nearness = 1 / max(m[2, 0] * x + m[2, 1] * y + m[2, 2] + m[2, 3] * w, 1e-6)
            source[v, u, 0] = (
                fx * (m[0, 0] * x + m[0, 1] * y + m[0, 2] + m[0, 3] * w) * nearness + cx
            )
            source[v, u, 1] = (
                fy * (m[1, 0] * x + m[1, 1] * y + m[1, 2] + m[1, 3] * w) * nearness + cy
            )
    return source
