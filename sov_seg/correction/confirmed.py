"""No correction or prior may erase what the depth confirms."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import GROUND, OBSTACLES, THIN, ClassSet
from sov_seg.features.protrusion import protrusion_at
from sov_seg.fusion.fused import Fused

_MIN_PROTRUSION = 0.1
_MIN_HEIGHT_M = 0.3
_OTHER, _IS_GROUND, _IS_OBSTACLE, _IS_THIN = range(4)


def keep_confirmed(before: Array, after: Array, fused: Fused, classes: ClassSet) -> Array:
    """`after`, except where it erases a pole or a person that stands out, or lays a raised obstacle flat."""
    kinds = np.full(256, _OTHER, np.uint8)
    for kind, standard in ((_IS_GROUND, GROUND), (_IS_OBSTACLE, OBSTACLES), (_IS_THIN, THIN)):
        kinds[classes.ids_within(standard)] = kind
    motion = fused.motion
    height_m = motion.height_m if motion.has_ground else np.nan
    return _restore(
        before, after, kinds, fused.depth_m, fused.camera.intrinsics, motion.up, height_m
    )


@kernel
def _restore(
    before: Array,
    after: Array,
    kinds: Array,
    depth_m: Array,
    lens: tuple[float, ...],
    up: Array,
    camera_height_m: float,
) -> Array:
    fx, fy, cx, cy = lens
    labels = after.copy()
    for v in range(labels.shape[0]):
        for u in range(labels.shape[1]):
            was, z = kinds[before[v, u]], depth_m[v, u]
            if before[v, u] == after[v, u] or was < _IS_OBSTACLE or not z > 0:
                continue
            height_m = camera_height_m + z * (up[0] * (u - cx) / fx + up[1] * (v - cy) / fy + up[2])
            flattened = kinds[after[v, u]] == _IS_GROUND and height_m > _MIN_HEIGHT_M
            if flattened or (
                was == _IS_THIN and protrusion_at(depth_m, fx, u, v, z) > _MIN_PROTRUSION
            ):
                labels[v, u] = before[v, u]
    return labels
