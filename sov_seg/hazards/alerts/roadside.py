"""Where the road borders the pavement, to either side, so that no detour leads on to it."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.core.geometry import inverse, transform
from sov_seg.ground.motion import Motion
from sov_seg.hazards.alerts.road_edge import SURE_CONFIDENCE
from sov_seg.hazards.things.naming import LatestLabels
from sov_seg.stereo.view import View

_SPACING_M = 0.2
_AHEAD_M, _LEFT_M = np.arange(0.6, 6, _SPACING_M), np.arange(-3.6, 3.7, _SPACING_M)
_POINTS = np.stack(np.meshgrid(_AHEAD_M, _LEFT_M, [0.0], indexing="ij"), axis=-1)[:, :, 0]
# In samples: the least patch that counts, and the reach across the border, which is unsure.
_PATCH, _BORDER = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)


def roadside_m(labels: LatestLabels | None, view: View, motion: Motion) -> Array:
    """(N, 2) places in the wearer frame: sure road that is near sure pavement."""
    if not (labels and motion.has_ground):
        return np.empty((0, 2))
    points = transform(inverse(motion.wearer_from_camera), _POINTS.reshape(-1, 3))
    if (found := labels.at(points, view, motion)) is None:
        return np.empty((0, 2))
    ids, confidence = (values.reshape(_POINTS.shape[:2]) for values in found)

    def patches(kind: Standard) -> Array:
        of_kind = np.zeros(256, np.uint8)
        of_kind[labels.classes.ids_within(frozenset({kind}))] = 1
        sure = of_kind[ids] * (confidence >= SURE_CONFIDENCE)
        return cv2.morphologyEx(sure, cv2.MORPH_OPEN, _PATCH)

    beside = patches(Standard.road) & cv2.dilate(patches(Standard.pavement), _BORDER)
    return _POINTS[beside > 0, :2]
