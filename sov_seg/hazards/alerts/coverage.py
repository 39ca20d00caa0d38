"""Whether the path has been seen, which is what the status `ok` promises."""

import math

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Condition, Findings
from sov_seg.hazards.alerts.corridor import Corridor
from sov_seg.hazards.frame.range_image import RangeImage
from sov_seg.hazards.mapping.cells import EDGE, MAYBE_EDGE, MAYBE_THING, THING, UNKNOWN
from sov_seg.hazards.mapping.sweep import AIR_RANGE_M
from sov_seg.hazards.walking import Course, Stance

PROMISED_M = 2.5
# A matcher paints ground a little way over an edge, and a gap must be seen to be one.
CHECKED_M = PROMISED_M + 0.45
_REACTION_S = 1.0
# The edges of the corridor are a margin: feet and shoulders pass further in.
_MARGIN_M = 0.1
# 21 cm square, into which a foot fits.
_GAP = np.ones((3, 3), np.uint8)
# The ground at a hazard's foot is not seen apart from it.
_FOOT_M = 0.25
_MAX_NEAR_GROUND_M = 3.5


class Coverage:
    def __init__(self) -> None:
        self._start_m = np.zeros(2)
        self._near_ground_m = self._near_air_m = np.inf

    @property
    def started(self) -> bool:
        return math.isfinite(self._near_air_m)

    def start(self, image: RangeImage, stance: Stance, head_m: float) -> None:
        """Notes how much around the wearer is too near for the first frame to see."""
        ahead = np.abs(image.bearings_rad).argmin()
        in_view = image.elevations_rad[image.pixel[ahead] >= 0]
        down, up = np.tan(np.maximum((-in_view[0], in_view[-1]), 1e-3)) if len(in_view) else (1, 1)
        # The head nods, and the corners of the view meet the ground further out than its middle.
        self._near_ground_m = min(1.5 * image.camera_height_m / down, _MAX_NEAR_GROUND_M)
        near_head_m = min(1.5 * max(head_m - image.camera_height_m, 0) / up, AIR_RANGE_M)
        self._near_air_m = max(self._near_ground_m, near_head_m)
        self._start_m = stance.position_m

    def findings(
        self, corridor: Corridor, width_m: float, first_hazard_m: float, course: Course
    ) -> Findings:
        rows = corridor.along_m[:, 0] <= min(CHECKED_M, first_hazard_m - _FOOT_M)
        spots = corridor.spots[rows][:, np.abs(corridor.across_m) <= width_m / 2 - _MARGIN_M]
        if not spots.size:
            return {}
        state = spots["state"]
        ground_seen = (state != UNKNOWN) & (state != MAYBE_EDGE)
        unseen = ~ground_seen | (~spots["air_seen"] & (state != THING))
        # What has not come into `hazards` counts even where it is thinner than a gap.
        unseen |= _thickened((state == MAYBE_EDGE) | (state == EDGE))
        if math.isinf(
            unseen_m := _first_gap_m(unseen | _thickened(state == MAYBE_THING), corridor)
        ):
            return {}
        from_start_m = np.linalg.norm(spots["place_m"] - self._start_m, axis=-1)
        too_near = from_start_m < np.where(ground_seen, self._near_air_m, self._near_ground_m)
        other_m = _first_gap_m(unseen & ~too_near & ~spots["behind_company"], corridor)
        if course.walking and other_m <= course.speed_m_s * _REACTION_S:
            return {Condition.INTO_UNSEEN: f"the way is unseen from {other_m:.1f} m: stop and look"}
        if math.isinf(other_m) and (unseen & too_near).any():
            cause = f"the way from {unseen_m:.1f} m has been too near to see since the start"
        elif math.isinf(other_m) and (unseen & spots["behind_company"]).any():
            cause = f"company hides the way from {unseen_m:.1f} m"
        else:
            cause = f"the way is unseen from {unseen_m:.1f} m: look along it"
        return {Condition.PATH_UNSEEN: cause}


def _thickened(mask: Array) -> Array:
    return cv2.dilate(mask.view(np.uint8), _GAP[:, :1]).view(bool)


def _first_gap_m(unseen: Array, corridor: Corridor) -> float:
    if not unseen.any():
        return np.inf
    gaps = cv2.erode(unseen.view(np.uint8), _GAP, anchor=(0, 0), borderValue=0).any(axis=1)
    return float(corridor.along_m[gaps.argmax(), 0]) if gaps.any() else np.inf
