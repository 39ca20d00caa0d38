"""Finds walls too plain to match: the ground ends, and nothing is measured from there up to eye level."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.memory import ID, LOW
from sov_seg.hazards.panorama import BEARING_STEP_RAD, Panorama
from sov_seg.hazards.results import Kind
from sov_seg.hazards.terrain import WALKABLE, Terrain

# At least this much must be in view. It is also the height that is reported.
_HEIGHT_M = 1.2
_MAX_RANGE_M = 5.5
_MIN_GROUND_M = 0.3
_MAX_SEEN_THROUGH = 0.05
_MIN_BLANK_SHARE = 0.7
_BEYOND = 0.7  # of the disparity at its foot
# Wider than what only one eye sees beside a thing, and than the border that rectifying leaves.
_MIN_BEARINGS = round(np.radians(10) / BEARING_STEP_RAD)
_MAX_SKIPPED = 3
_SAME_WALL_M = 0.4


def with_blanks(marks: Array, panorama: Panorama, terrain: Terrain, blank_id: int) -> Array:
    """`marks` and those of the plain walls, which take over the few spots that did match."""
    if not len(feet := _feet(panorama, terrain)):
        return marks
    walls = np.tile((0, 0, 0, _HEIGHT_M, Kind.obstacle, blank_id, 0, 1), (len(feet), 1))
    walls[:, :LOW] = feet
    apart_m = np.linalg.norm(marks[:, None, :LOW] - feet, axis=2).min(axis=1)
    marks = np.vstack([marks, walls])
    marks[np.flatnonzero(apart_m < _SAME_WALL_M), ID] = blank_id
    return marks


@kernel
def _feet(panorama: Panorama, terrain: Terrain) -> Array:
    """(N, 2): x and y, for each bearing of each run that is wide enough."""
    feet = np.empty((len(panorama.bearings_rad), 2))
    kept = found = skipped = 0
    for a, bearing in enumerate(panorama.bearings_rad):
        start_m, end_m = terrain.clear_m[a]
        if start_m + _MIN_GROUND_M < end_m < _MAX_RANGE_M and _is_blank(panorama, terrain, a):
            feet[found] = end_m * np.cos(bearing), end_m * np.sin(bearing)
            found, skipped = found + 1, 0
        else:
            skipped += 1
        if skipped > _MAX_SKIPPED or a == len(feet) - 1:
            kept = found = found if found - kept >= _MIN_BEARINGS else kept
    return feet[:kept]


@inline
def _is_blank(panorama: Panorama, terrain: Terrain, a: int) -> bool:
    """Glare or a shadow on the ground is not: the street shows again before the horizon."""
    foot = np.flatnonzero(terrain.cells[a] == WALKABLE)[-1]
    top = np.flatnonzero((panorama.pixel[a] >= 0) & (panorama.elevations_rad <= 0))[-1]
    top_m = panorama.camera_height_m + terrain.clear_m[a, 1] * np.tan(panorama.elevations_rad[top])
    if top_m < _HEIGHT_M:
        return False
    above = panorama.disparity[a, foot + 1 : top + 1]
    through = (above < _BEYOND * panorama.disparity[a, foot]).mean()
    return bool(np.isnan(above).mean() >= _MIN_BLANK_SHARE and through <= _MAX_SEEN_THROUGH)
