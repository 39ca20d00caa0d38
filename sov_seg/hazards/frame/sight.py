"""How far each ray sees, also where it measures nothing; and walls too plain to match."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import (
    BEARING_STEP_RAD,
    ELEVATION_STEP_RAD,
    OUT_OF_VIEW,
    RangeImage,
)
from sov_seg.hazards.frame.slices import SLICE
from sov_seg.hazards.frame.terrain import MAX_RISER_M, MIRAGE, TERRAIN, THING, Terrain

# In place of a range, for a ray that is not in view.
NOT_LOOKED = 0.0

_HARMLESS_ROWS, _SEAM_COLUMNS = 3, 6
# The ground is 30 m away here, and what lies beyond is often plain.
HORIZON_RAD = float(np.radians(-3))
_BEAM_RAD, _BEAM_SHAPE = float(np.radians(12)), 6
# At least this much of a plain wall must be in view. It is also the height that is reported.
_WALL_HEIGHT_M = 1.2
_WALL_RANGE_M, _WALL_ERROR_M = 5.5, 0.1
_WALL_GROUND_ROWS = 10
_WALL_BLANK_SHARE, _WALL_SEEN_THROUGH_SHARE, _BEYOND_WALL = 0.7, 0.05, 1.4
# Wider than what only one eye sees beside a thing, and than the border that rectifying leaves.
_WALL_COLUMNS = round(np.radians(10) / BEARING_STEP_RAD)
_WALL_GAP_COLUMNS = 3


@kernel
def reach_of_rays(image: RangeImage, kinds: Array) -> Array:
    """As the range image: the range up to which each ray is free, or NOT_LOOKED.

    A blank is sky, or out of range, or starts where the last measured sample lies, so it is free up
    to there. But one with terrain below it, and more to see above it, may be a plain thing in
    mid-air. Its reach is negative.
    """
    reach_m = np.full(kinds.shape, NOT_LOOKED, np.float32)
    ranges, heights, camera_m = image.range_m, image.height_m, image.camera_height_m
    # For each column, the first and the last row of an enclosed blank at eye level.
    bands = np.zeros((len(kinds), 2), np.int64)
    for column, pixels in enumerate(image.pixel):
        reach, below, top = reach_m[column], -1, -1
        for row in range(len(reach)):
            top = row if pixels[row] != OUT_OF_VIEW else top
            if np.isnan(ranges[column, row]):
                continue
            reach[row] = ranges[column, row]
            if kinds[column, row] == MIRAGE:
                reach[row] *= camera_m / (camera_m - heights[column, row])
            if 0 <= below < row - 1:
                if row - below <= _HARMLESS_ROWS + 1:
                    reach[below + 1 : row] = min(reach[below], reach[row])
                elif image.elevations_rad[row] > HORIZON_RAD or kinds[column, below] == THING:
                    reach[below + 1 : row] = reach[below]
                    if (
                        image.elevations_rad[below] < -HORIZON_RAD
                        and image.elevations_rad[row] > HORIZON_RAD
                    ):
                        bands[column] = below + 1, row - 1
                else:
                    reach[below + 1 : row] = -reach[below]
            below = row
        if below >= 0:
            reach[below + 1 : top + 1] = reach[below]
    _bridge_seams(reach_m, ranges)
    _doubt_beams(bands, reach_m)
    return reach_m


@inline
def _bridge_seams(reach_m: Array, ranges: Array) -> None:
    """A depth camera measures nothing along an edge, which may run up the picture."""
    for column, row in np.ndindex(reach_m.shape):
        if reach_m[column, row] < 0 and column > 0 and ranges[column - 1, row] > 0:
            for end in range(column + 1, min(column + _SEAM_COLUMNS + 1, len(ranges))):
                if ranges[end, row] > 0:
                    reach_m[column:end, row] = min(ranges[column - 1, row], ranges[end, row])
                    break


@inline
def _doubt_beams(bands: Array, reach_m: Array) -> None:
    """A long, thin blank at eye level may be a beam of the same shade as what is behind it."""
    start = 0
    for end in range(1, len(bands) + 1):
        if (
            end < len(bands)
            and bands[end, 1]
            and np.abs(bands[end] - bands[end - 1]).max() <= _HARMLESS_ROWS + 1
        ):
            continue
        wide_rad = (end - start) * BEARING_STEP_RAD
        thick_rad = (bands[start:end, 1] - bands[start:end, 0] + 1).mean() * ELEVATION_STEP_RAD
        if bands[start, 1] and wide_rad >= max(_BEAM_RAD, _BEAM_SHAPE * thick_rad):
            for column in range(start, end):
                reach_m[column, bands[column, 0] : bands[column, 1] + 1] *= -1
        start = end


@kernel
def settle_blanks(reach_m: Array, lines: Array) -> None:
    """A blank that borders on a line is the rest of that thing, and lies at its range."""
    for line in lines:
        reach = reach_m[line["column"]]
        for edge, onward in ((line["last_row"], 1), (line["first_row"], -1)):
            row, found = edge + onward, False
            while 0 <= row < len(reach) and (
                reach[row] < 0 or not (found or abs(row - edge) > _HARMLESS_ROWS)
            ):
                if reach[row] < 0:
                    reach[row], found = line["range_m"], True
                row += onward


@kernel
def plain_walls(image: RangeImage, terrain: Terrain) -> Array:
    """Slices where the ground ends and nothing is matched from there up to eye level."""
    slices = np.zeros(len(image.bearings_rad), SLICE)
    eye_level = np.searchsorted(image.elevations_rad, 0)
    kept = found = skipped = 0
    for column, kinds in enumerate(terrain.kinds):
        ranges = image.range_m[column]
        foot = top = ground_rows = 0
        for row in range(eye_level):
            top = row if image.pixel[column, row] != OUT_OF_VIEW else top
            if kinds[row] == TERRAIN and abs(image.height_m[column, row]) < MAX_RISER_M:
                foot, ground_rows = row, ground_rows + 1
        top_m = image.camera_height_m + ranges[foot] * np.tan(image.elevations_rad[top])
        skipped += 1
        if ground_rows >= _WALL_GROUND_ROWS and ranges[foot] < _WALL_RANGE_M and foot < top:
            # Glare or a shadow on the ground is no wall: the street shows again before the horizon.
            above = ranges[foot + 1 : top + 1]
            if (
                top_m > min(_WALL_HEIGHT_M, 0.8 * image.camera_height_m)
                and np.isnan(above).mean() >= _WALL_BLANK_SHARE
                and (above > _BEYOND_WALL * ranges[foot]).mean() <= _WALL_SEEN_THROUGH_SHARE
            ):
                own = slices[found]
                own["column"], own["first_row"], own["last_row"] = column, foot + 1, top
                own["range_m"] = ranges[foot]
                own["range_error_m"], own["high_m"] = _WALL_ERROR_M, _WALL_HEIGHT_M
                found, skipped = found + 1, 0
        if skipped > _WALL_GAP_COLUMNS or column == len(slices) - 1:
            kept = found = found if found - kept >= _WALL_COLUMNS else kept
    return slices[:kept]
