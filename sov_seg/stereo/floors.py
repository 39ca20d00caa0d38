"""How much of a view is floor, if a given direction is up. A quick look, and no fit."""

import math

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.stereo.view import View

_ROWS = 16
# A worn camera is 0.6 to 2.2 m up. The margin is for the noise of so small a patch.
_HEIGHTS_M = (0.45, 2.8)
# A head's own pitch and roll, and a patch's noise.
_WITHIN_DEG = 20.0
# Shares are of what is measured, as a depth camera's reach is short, but of no less than this.
_MIN_MEASURED = 0.25


class Floors:
    """The planes of a coarse grid of patches, in the axes of the view's camera."""

    def __init__(self, view: View) -> None:
        camera, step = view.camera, view.camera.height // _ROWS
        samples = np.s_[step // 2 :: step, step // 2 :: step]
        disparity, rays = view.disparity[samples], camera.rays()[samples]
        down, across = np.gradient(disparity, step / camera.fy, step / camera.fx)
        ahead = disparity - across * rays[..., 0] - down * rays[..., 1]
        # On a plane, the disparity is the ray times its normal, times fx·baseline over its distance.
        planes = np.dstack([across, down, ahead]).reshape(-1, 3) / camera.focal_baseline
        nearness = np.linalg.norm(planes, axis=1)
        in_reach = (nearness > 1 / _HEIGHTS_M[1]) & (nearness < 1 / _HEIGHTS_M[0])
        self._ups = -planes[in_reach] / nearness[in_reach, None]
        self._count = max(int(np.isfinite(nearness).sum()), _MIN_MEASURED * len(planes))

    def share(self, *ups: Array) -> float:
        """The share of the view that could be stood on, with any of these unit vectors as up."""
        level = self._ups @ np.transpose(ups) > math.cos(math.radians(_WITHIN_DEG))
        return int(level.any(axis=1).sum()) / self._count
