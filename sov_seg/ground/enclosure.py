"""Tells a room's floor from a table top by what lies around it: a table has edges, and a floor walls."""

from dataclasses import dataclass

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.ground.plane_fit import Floor, up_and_height
from sov_seg.stereo.view import View

_CELLS = 5000
# A desk or a counter that stands against a wall is no deeper than this.
_DEEPEST_DESK_M = 0.9
# Above the surface: noise, a wall or a person. Below it: more than a kerb.
_ON_M, _RISEN_M, _SUNK_M = 0.05, 0.4, 0.16
# Shares of the image, so that neither is a stray patch.
_MIN_FLOOR_SHARE, _MIN_RISEN_SHARE = 0.1, 0.05
# An edge can hide where there is no depth.
_MIN_MEASURED_PART = 0.8
# So much below the surface is no longer a table's corner, but the room around it.
_AMPLE_SUNK_SHARE = 0.03


@dataclass(frozen=True)
class Enclosure:
    """What the image shows around a level surface."""

    risen_share: float
    sunk_share: float
    measured_part: float  # of the image below the horizon

    @staticmethod
    def of(view: View, plane: Array) -> "Enclosure":
        step = view.camera.step_for(_CELLS)
        on_plane = view.camera.rays()[::step, ::step] @ plane
        disparity = view.disparity[::step, ::step]
        inverse_depth = np.where(disparity > 0, disparity, np.nan) / view.camera.focal_baseline
        heights_m = up_and_height(plane)[1] * (1 - on_plane / inverse_depth)
        # What has the surface on all its sides is a reflection, or a hole. It is no edge.
        sunk = (heights_m < -_SUNK_M) & ~_surrounded_by(np.abs(heights_m) < _ON_M)
        # A single cell may be a stray match.
        patches = cv2.morphologyEx(sunk.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
        downward = on_plane > 0
        return Enclosure(
            float(np.mean(heights_m > _RISEN_M)),
            float(patches.mean()),
            float(np.isfinite(heights_m[downward]).sum() / max(downward.sum(), 1)),
        )

    @property
    def falls_away(self) -> bool:
        return self.sunk_share > _AMPLE_SUNK_SHARE


def is_walled_in(view: View, floor: Floor) -> bool:
    """Whether `floor` is deeper than a desk, things rise from it, and nothing shows below it."""
    if floor.share < _MIN_FLOOR_SHARE or floor.far_m - floor.near_m < _DEEPEST_DESK_M:
        return False
    around = Enclosure.of(view, floor.plane)
    return (
        around.risen_share > _MIN_RISEN_SHARE
        and around.sunk_share == 0
        and around.measured_part > _MIN_MEASURED_PART
    )


def _surrounded_by(mask: Array) -> Array:
    """The cells that have some of `mask` above, below, to the left and to the right."""
    surrounded = np.ones_like(mask)
    for axis in (0, 1):
        so_far = mask.cumsum(axis)
        surrounded &= (so_far > 0) & (so_far < mask.sum(axis, keepdims=True))
    return surrounded
