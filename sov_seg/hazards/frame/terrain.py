"""Walks up each column of the range image, and tells terrain from what stands on it.

Terrain is whatever is no steeper than stairs. Kerbs, holes and low things are its relief, which
`relief.py` and `steps.py` read from above.
"""

from typing import NamedTuple

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import RangeImage

# What a sample is.
UNUSED, TERRAIN, THING, MIRAGE = range(4)

# Building codes keep risers under 22 cm, stairs under 42° and ramps under 1 in 10.
MAX_RISER_M = 0.27
_STAIRS_SLOPE, _MAX_TREAD_M = 1.0, 0.35
_RAMP_SLOPE, _MAX_HIDDEN_RAMP_M = 0.1, 3.0
# How far the samples of one upright face lie from each other, apart from noise.
_FACE_DEPTH_M = 0.15
_CLEARLY_OFF_GROUND_M = 0.06
_FRINGE_COLUMNS = 2
# A sample that is this unsure of its range says no more than that it is far.
_MAX_ERROR_SHARE = 0.15


class Terrain(NamedTuple):
    """Arrays as in the range image."""

    kinds: Array  # uint8
    level_m: Array  # the highest terrain so far in the column, which a thing there stands above


@kernel
def read_terrain(image: RangeImage, echoes: Array, start_m: Array, max_range_m: float) -> Terrain:
    """`start_m` is the height of the terrain where each column begins, or NaN if any will do."""
    kinds = echoes * np.uint8(MIRAGE)
    level_m = np.zeros(image.range_m.shape, np.float32)
    for column in range(len(kinds)):
        ranges, heights = image.range_m[column], image.height_m[column]
        errors = image.range_error_m[column], image.height_error_m[column]
        _mark_mirages(ranges, heights, errors, kinds[column])
        _walk(ranges, heights, errors, start_m[column], max_range_m, kinds[column], level_m[column])
    _drop_fringes(kinds)
    return Terrain(kinds, level_m)


@inline
def _drop_fringes(kinds: Array) -> None:
    """Terrain that shares a matcher's window with a thing has a little of its disparity."""
    for column, row in np.ndindex(kinds.shape):
        if kinds[column, row] == THING:
            for beside in range(
                max(column - _FRINGE_COLUMNS, 0), min(column + _FRINGE_COLUMNS + 1, len(kinds))
            ):
                if kinds[beside, row] == TERRAIN:
                    kinds[beside, row] = UNUSED


@inline
def _mark_mirages(ranges: Array, heights: Array, errors: tuple[Array, Array], kinds: Array) -> None:
    """Nothing can be seen under the ground. What seems to be is a reflection or a false match.

    A real hole shows its far wall, which is no further away than the ground that follows it.
    """
    range_errors, height_errors = errors
    ground_again_m = np.inf
    for row in range(len(ranges) - 1, -1, -1):
        if kinds[row] == MIRAGE:
            continue
        if heights[row] < -_CLEARLY_OFF_GROUND_M - 2 * height_errors[row]:
            if ranges[row] > ground_again_m + _FACE_DEPTH_M + 2 * range_errors[row]:
                kinds[row] = MIRAGE
        elif heights[row] < MAX_RISER_M:
            ground_again_m = min(ground_again_m, ranges[row] + range_errors[row])


@inline
def _walk(
    ranges: Array,
    heights: Array,
    errors: tuple[Array, Array],
    start_m: float,
    max_range_m: float,
    kinds: Array,
    level_m: Array,
) -> None:
    range_errors, height_errors = errors
    level, allowed_m = start_m, start_m + MAX_RISER_M
    reached_m = np.nan  # the range of the furthest terrain
    behind_face = False
    for row in range(len(ranges)):
        away_m, z, noise_m = ranges[row], heights[row], 2 * height_errors[row]
        level_m[row] = level
        usable = away_m < max_range_m and range_errors[row] < _MAX_ERROR_SHARE * away_m
        if not usable or kinds[row] == MIRAGE:
            continue
        if np.isnan(level):
            level_m[: row + 1] = level = z
            allowed_m = z + MAX_RISER_M
        reached_m = away_m if np.isnan(reached_m) else reached_m
        further_m = min(max(away_m - reached_m, 0), _MAX_HIDDEN_RAMP_M)
        may_rise_m = _RAMP_SLOPE * further_m
        if not behind_face:
            may_rise_m += _STAIRS_SLOPE * min(further_m, _MAX_TREAD_M)
        if z - noise_m <= allowed_m + may_rise_m:
            kinds[row], behind_face = TERRAIN, False
            level = max(level, z - noise_m)
            allowed_m = min(allowed_m + may_rise_m, max(level, z) + MAX_RISER_M)
            # What is seen through open risers is no advance up the stairs.
            if z > level - MAX_RISER_M:
                reached_m = max(reached_m, away_m)
            continue
        kinds[row] = THING
        if not behind_face:
            level = _take_back_foot(ranges, heights, range_errors, row, kinds, level_m)
            allowed_m, behind_face = level + MAX_RISER_M / 2, True


@inline
def _take_back_foot(
    ranges: Array, heights: Array, range_errors: Array, top: int, kinds: Array, level_m: Array
) -> float:
    """The foot of the face at `top` passed for terrain, as did its reflection. Gives the level there."""
    foot, depth_m = top, _FACE_DEPTH_M + 2 * range_errors[top]
    for row in range(top - 1, -1, -1):
        if kinds[row] == TERRAIN:
            if abs(ranges[row] - ranges[top]) > depth_m:
                break
            foot = row
    level = level_m[foot]
    for row in range(foot, top + 1):
        level_m[row] = level
        if kinds[row] == TERRAIN and heights[row] > level + _CLEARLY_OFF_GROUND_M:
            kinds[row] = THING
        elif kinds[row] == TERRAIN and heights[row] < level - _CLEARLY_OFF_GROUND_M:
            kinds[row] = MIRAGE
        elif kinds[row] == TERRAIN and ranges[top] - ranges[row] < depth_m / 2:
            kinds[row] = UNUSED
    return level
