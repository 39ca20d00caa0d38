"""The depth resampled by bearing and elevation, so that the head's roll and pitch drop out."""

from typing import NamedTuple

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.ground.motion import Motion
from sov_seg.stereo.view import ERROR_STEP, View

# Two columns on a 5 cm pole at 3 m, and three rows on a 6 cm kerb there.
BEARING_STEP_RAD = float(np.radians(0.5))
ELEVATION_STEP_RAD = float(np.radians(0.3))
OUT_OF_VIEW = -1
_LIMIT_RAD = np.radians(80)
_INFINITY_PX = 0.2
_WINDOW_PX = 9
# A row is this wide, so even a level ray is unsure of its height.
_MIN_RISE = 0.02


class RangeImage(NamedTuple):
    """Arrays are (column, row): bearings from the right, and elevations from below.

    Ranges run along the ground, and heights are above its plane. They are NaN without depth.
    """

    bearings_rad: Array
    elevations_rad: Array
    camera_height_m: float
    samples_per_error: float  # so many share one window of a matcher, and so one error
    pixel: Array  # int32 index into the image, or OUT_OF_VIEW
    range_m: Array
    height_m: Array
    range_error_m: Array  # standard deviations
    height_error_m: Array


def range_image(view: View, motion: Motion) -> RangeImage:
    camera, rotation = view.camera, np.ascontiguousarray(motion.wearer_from_camera[:3, :3])
    border = camera.rays()[[0, camera.height // 2, -1]][:, [0, camera.width // 2, -1]]
    x, y, z = rotation @ border.reshape(-1, 3).T
    bearings = _spanning(np.arctan2(y, x), BEARING_STEP_RAD)
    elevations = _spanning(np.arctan2(z, np.hypot(x, y)), ELEVATION_STEP_RAD)
    lens = (*camera.intrinsics, camera.focal_baseline)
    height_m = float(motion.height_m)
    sharing = max(
        _WINDOW_PX**2 / (camera.fx * BEARING_STEP_RAD * camera.fy * ELEVATION_STEP_RAD), 1.0
    )
    samples = _resample(
        view.disparity, view.error_px, lens, rotation, height_m, bearings, elevations
    )
    return RangeImage(bearings, elevations, height_m, sharing, *samples)


def _spanning(angles_rad: Array, step_rad: float) -> Array:
    low, high = np.clip((angles_rad.min(), angles_rad.max()), -_LIMIT_RAD, _LIMIT_RAD) / step_rad
    return step_rad * np.arange(np.floor(low), np.ceil(high) + 1)


@inline
def column_of(bearings_rad: Array, bearing_rad: float) -> int:
    """It may lie outside the image."""
    return int(np.floor((bearing_rad - bearings_rad[0]) / BEARING_STEP_RAD + 0.5))


@inline
def row_of(elevations_rad: Array, above_camera_m: float, range_m: float) -> int:
    """It may lie outside the image."""
    elevation_rad = np.arctan2(above_camera_m, range_m)
    return int(np.floor((elevation_rad - elevations_rad[0]) / ELEVATION_STEP_RAD + 0.5))


@kernel
def _resample(
    disparity: Array,
    error_px: Array,
    lens: tuple[float, ...],
    m: Array,
    camera_height_m: float,
    bearings: Array,
    elevations: Array,
) -> tuple[Array, Array, Array, Array, Array]:
    fx, fy, cx, cy, focal_baseline = lens
    height, width = error_px.shape[0] * ERROR_STEP, error_px.shape[1] * ERROR_STEP
    shape, rises = (len(bearings), len(elevations)), np.tan(elevations)
    pixel, range_m = np.full(shape, OUT_OF_VIEW, np.int32), np.full(shape, np.nan, np.float32)
    height_m, range_error_m, height_error_m = range_m.copy(), range_m.copy(), range_m.copy()
    for column, bearing in enumerate(bearings):
        level = m[0] * np.cos(bearing) + m[1] * np.sin(bearing)
        for row, rise in enumerate(rises):
            z = level[2] + rise * m[2, 2]
            across = fx * (level[0] + rise * m[2, 0]) / z + cx + 0.5
            down = fy * (level[1] + rise * m[2, 1]) / z + cy + 0.5
            if not (z > 0 and 0 <= across < width and 0 <= down < height):
                continue
            u, v = int(across), int(down)
            error = error_px[np.uintp(v // ERROR_STEP), np.uintp(u // ERROR_STEP)]
            if np.isnan(error):
                continue
            pixel[column, row], seen = (
                v * disparity.shape[1] + u,
                disparity[np.uintp(v), np.uintp(u)],
            )
            if seen >= 0:
                per_px = 1 / max(seen, _INFINITY_PX)
                range_m[column, row] = away_m = focal_baseline * per_px / z
                height_m[column, row] = camera_height_m + rise * away_m
                range_error_m[column, row] = away_m * error * per_px
                height_error_m[column, row] = (abs(rise) + _MIN_RISE) * away_m * error * per_px
    return pixel, range_m, height_m, range_error_m, height_error_m
