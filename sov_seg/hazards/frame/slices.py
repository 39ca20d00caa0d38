"""What stands on the terrain, as upright slices: runs of one column that lie at one range."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.range_image import OUT_OF_VIEW, RangeImage
from sov_seg.hazards.frame.terrain import TERRAIN, THING, Terrain

SLICE = np.dtype(
    [
        ("column", "i4"),
        ("first_row", "i4"),
        ("last_row", "i4"),
        ("range_m", "f4"),
        ("range_error_m", "f4"),
        ("low_m", "f4"),  # above the terrain there
        ("high_m", "f4"),
        ("cut_below", "?"),  # it runs out of the bottom of the view
        ("is_line", "?"),  # ranged by motion, as depth looks through it
    ],
    align=True,
)
_DEPTH_M = 0.1
_MAX_GAP_ROWS = 2
# A matcher's window fattens things by about this angle, and measures nothing as near the border.
_FRINGE_RAD, _FRINGE_ROWS = 0.01, 3


@kernel
def slice_things(image: RangeImage, terrain: Terrain, ceiling_m: float) -> Array:
    """The slices that reach below `ceiling_m`, by column and from below."""
    slices, count = np.empty(terrain.kinds.size, SLICE), 0
    for column, kinds in enumerate(terrain.kinds):
        ranges, heights = image.range_m[column], image.height_m[column]
        errors, pixels = image.range_error_m[column], image.pixel[column]
        first = 0
        while first < len(kinds):
            if kinds[first] != THING:
                first += 1
                continue
            last, range_m = _run(kinds, ranges, errors, first)
            level_m = _level_under(kinds, ranges, terrain.level_m[column], first, range_m)
            above_camera_m = (heights[first] - image.camera_height_m) * range_m / ranges[first]
            low_m = image.camera_height_m + above_camera_m - level_m
            if low_m + _FRINGE_RAD * range_m < ceiling_m:
                own = slices[count]
                own["column"], own["first_row"], own["last_row"] = column, first, last
                own["range_m"], own["range_error_m"] = range_m, errors[(first + last) // 2]
                own["range_error_m"] = np.fmax(own["range_error_m"], errors[first])
                own["cut_below"] = (
                    first < _FRINGE_ROWS or pixels[first - _FRINGE_ROWS] == OUT_OF_VIEW
                )
                own["low_m"] = 0 if own["cut_below"] else low_m
                own["high_m"] = min(heights[last] - level_m, ceiling_m)
                own["is_line"], count = False, count + 1
            first = last + 1
    return slices[:count].copy()


@inline
def _run(kinds: Array, ranges: Array, errors: Array, first: int) -> tuple[int, float]:
    """The last row of the run that starts at `first`, and its mean range."""
    last, samples, range_m = first, 1, float(ranges[first])
    for row in range(first + 1, len(kinds)):
        if kinds[row] == THING and abs(ranges[row] - range_m) < _DEPTH_M + 2.5 * errors[row]:
            last, samples = row, samples + 1
            range_m += (ranges[row] - range_m) / samples
        elif kinds[row] == THING or row - last > _MAX_GAP_ROWS:
            break
    return last, range_m


@inline
def _level_under(kinds: Array, ranges: Array, level_m: Array, first: int, range_m: float) -> float:
    """What hangs in the air is seen against terrain far beyond it, which may lie higher."""
    while first > 0 and not (kinds[first - 1] == TERRAIN and ranges[first - 1] <= range_m):
        first -= 1
    return float(level_m[first])
