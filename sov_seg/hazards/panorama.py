"""The depth image resampled by bearing and elevation, so that head roll and pitch drop out."""

from typing import NamedTuple

import numpy as np

from sov_seg.arrays import Array
from sov_seg.ground.motion import Motion
from sov_seg.kernels import kernel
from sov_seg.stereo.view import View

BEARING_STEP_RAD = float(np.radians(0.5))
ELEVATION_STEP_RAD = float(np.radians(0.3))
_LIMIT_RAD = np.radians(80)
_MIN_DISPARITY_PX = 0.2


class Panorama(NamedTuple):
    """Cells are (bearing, elevation), from the right and from below. NaN where there is no depth."""

    bearings_rad: Array
    elevations_rad: Array
    camera_height_m: float
    pixel: Array  # int32 index into the image, −1 outside it
    disparity: Array
    range_m: Array  # along the ground
    height_m: Array


def look_around(view: View, motion: Motion) -> Panorama:
    camera, rotation = view.camera, np.ascontiguousarray(motion.wearer_from_camera[:3, :3])
    rays = (
        camera.rays()[[0, camera.height // 2, -1]][:, [0, camera.width // 2, -1]].reshape(-1, 3)
        @ rotation.T
    )
    angles = (
        np.arctan2(rays[:, 1], rays[:, 0]),
        np.arctan2(rays[:, 2], np.hypot(rays[:, 0], rays[:, 1])),
    )
    bearings, elevations = (
        step
        * np.arange(
            np.floor(max(angle.min(), -_LIMIT_RAD) / step),
            np.ceil(min(angle.max(), _LIMIT_RAD) / step) + 1,
        )
        for angle, step in zip(angles, (BEARING_STEP_RAD, ELEVATION_STEP_RAD), strict=True)
    )
    lens = (*camera.intrinsics, camera.focal_baseline)
    return Panorama(
        bearings,
        elevations,
        motion.height_m,
        *_resample(view.disparity, lens, rotation, motion.height_m, bearings, elevations),
    )


@kernel
def _resample(
    disparity: Array,
    lens: tuple[float, ...],
    m: Array,
    camera_height_m: float,
    bearings: Array,
    elevations: Array,
) -> tuple[Array, Array, Array, Array]:
    fx, fy, cx, cy, focal_baseline = lens
    rows, columns = disparity.shape
    shape, rises = (len(bearings), len(elevations)), np.tan(elevations)
    pixel, seen = np.full(shape, -1, np.int32), np.full(shape, np.nan, np.float32)
    range_m, height_m = seen.copy(), seen.copy()
    for a, bearing in enumerate(bearings):
        level = m[0] * np.cos(bearing) + m[1] * np.sin(bearing)
        for e, rise in enumerate(rises):
            z = level[2] + rise * m[2, 2]
            u = fx * (level[0] + rise * m[2, 0]) / z + cx + 0.5
            v = fy * (level[1] + rise * m[2, 1]) / z + cy + 0.5
            if z > 0 and 0 <= u < columns and 0 <= v < rows:
                pixel[a, e], d = int(v) * columns + int(u), disparity[np.uintp(v), np.uintp(u)]
                if d >= 0:
                    seen[a, e] = max(d, _MIN_DISPARITY_PX)
                    range_m[a, e] = focal_baseline / (seen[a, e] * z)
                    height_m[a, e] = camera_height_m + rise * range_m[a, e]
    return pixel, seen, range_m, height_m
