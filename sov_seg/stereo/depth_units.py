"""Notices depth in a unit so wrong that no floor would be found to show it."""

import numpy as np

from sov_seg.core.conditions import Condition, Findings
from sov_seg.core.frames import DepthImage

# A worn camera soon sees something further than the first, and something nearer than the second.
_ARMS_LENGTH_M, _FURTHEST_FLOOR_M = 0.9, 7.0
_STEP_PX = 8


class DepthUnits:
    """One plausible image settles it, so a wall up close raises no doubt later in a walk."""

    def __init__(self, scale: float) -> None:
        self._scale, self._plausible = scale, False

    def check(self, depth: DepthImage | None) -> Findings:
        if self._plausible or depth is None:
            return {}
        sampled = depth.depth_m[::_STEP_PX, ::_STEP_PX]
        if not (measured := sampled[np.isfinite(sampled)]).size:
            return {}
        near_m, far_m = self._scale * np.quantile(measured, (0.05, 0.95))
        self._plausible = bool(far_m > _ARMS_LENGTH_M and near_m < _FURTHEST_FLOOR_M)
        if self._plausible:
            return {}
        return {
            Condition.DEPTH_UNIT: f"so far all depth lies from {near_m:.3g} to {far_m:.3g} m; "
            "if it is not in uint16 millimetres or float metres, set stereo.depth_scale"
        }
