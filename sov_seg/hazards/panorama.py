"""The depth image resampled by bearing and elevation, so that head roll and pitch drop out."""

from typing import NamedTuple

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.compute.simd import FLOATS, load, maximum, splat, store, where_less
from sov_seg.core.arrays import Array
from sov_seg.ground.motion import Motion
from sov_seg.hazards.planar import Stride
from sov_seg.stereo.view import ERROR_STEP, View

BEARING_STEP_RAD = float(np.radians(0.5))
ELEVATION_STEP_RAD = float(np.radians(0.3))
_LIMIT_RAD = np.radians(80)
_MIN_DISPARITY_PX = 0.2
_REACH_BEARINGS, _REACH_ELEVATIONS = 4, 1
_SAME_SURFACE_M = 0.04
_STEADYING_S = 0.3
_STEADIED_BELOW_M = 0.45
# Part of the error is the same in every frame, and no averaging removes it.
_LASTING_SHARE = 0.55
# Cells within one window of the matcher err together.
_CELLS_PER_WINDOW = 12


class Panorama(NamedTuple):
    """Cells are (bearing, elevation), from the right and from below. NaN where there is no depth."""

    bearings_rad: Array
    elevations_rad: Array
    camera_height_m: float
    pixel: Array  # int32 index into the image, −1 outside it
    disparity: Array
    range_m: Array  # along the ground
    height_m: Array
    height_error_m: Array
    # The same two after averaging over each cell's surroundings on the same surface.
    level_m: Array
    level_error_m: Array


def steadied(now: Panorama, before: Panorama, stride: Stride) -> Panorama:
    """Averages the levels near the ground over time, since each frame's errors are its own."""
    before_from_now = np.column_stack([stride.rotation.T, -stride.rotation.T @ stride.shift_m])
    level_m, error_m = _blend(
        now, before, before_from_now, np.exp(-stride.elapsed_s / _STEADYING_S)
    )
    return now._replace(level_m=level_m, level_error_m=error_m)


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
    *cells, height_m, error_m = _resample(
        view.disparity, view.error_px, lens, rotation, motion.height_m, bearings, elevations
    )
    return Panorama(
        bearings,
        elevations,
        motion.height_m,
        cells[0],
        cells[1],
        cells[2],
        height_m,
        error_m,
        *_average(height_m, error_m),
    )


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
    rows, columns = disparity.shape
    shape, rises = (len(bearings), len(elevations)), np.tan(elevations)
    pixel, seen = np.full(shape, -1, np.int32), np.full(shape, np.nan, np.float32)
    range_m, height_m, error_m = seen.copy(), seen.copy(), seen.copy()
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
                    row, column = (
                        min(int(v) // ERROR_STEP, len(error_px) - 1),
                        min(int(u) // ERROR_STEP, error_px.shape[1] - 1),
                    )
                    error_m[a, e] = (
                        (abs(rise) + 0.02) * range_m[a, e] * error_px[row, column] / seen[a, e]
                    )
    return pixel, seen, range_m, height_m, error_m


@kernel
def _average(height_m: Array, error_m: Array) -> tuple[Array, Array]:
    """Weighted by precision, over the cells that agree with the middle one within their errors."""
    bearings, elevations = height_m.shape
    stride = elevations + 2 * _REACH_ELEVATIONS + FLOATS
    origin = _REACH_BEARINGS * stride + _REACH_ELEVATIONS
    heights, limits, weights = np.full(
        (3, (bearings + 2 * _REACH_BEARINGS) * stride), np.nan, np.float32
    )
    for a in range(bearings):
        for e in range(elevations):
            at, error = np.uintp(origin + a * stride + e), error_m[a, e]
            heights[at], limits[at] = height_m[a, e], np.float32(_SAME_SURFACE_M) + error + error
            weights[at] = np.float32(1) / (error * error + np.float32(1e-6))

    level_m, level_error_m = np.empty_like(height_m), np.empty_like(height_m)
    totals, trusts = np.empty((2, stride), np.float32)
    for a in range(bearings):
        for e in range(0, elevations, FLOATS):
            at = origin + a * stride + e
            own, limit = load(heights, at, FLOATS), load(limits, at, FLOATS)
            total = trust = splat(np.float32(0), FLOATS)
            for aside in range(-_REACH_BEARINGS, _REACH_BEARINGS + 1):
                for up in range(-_REACH_ELEVATIONS, _REACH_ELEVATIONS + 1):
                    theirs = load(heights, at + aside * stride + up, FLOATS)
                    weight = load(weights, at + aside * stride + up, FLOATS)
                    apart = maximum(theirs - own, own - theirs)
                    total = total + where_less(apart, limit, theirs * weight, 0)
                    trust = trust + where_less(apart, limit, weight, 0)
            store(totals, e, total)
            store(trusts, e, trust)
        for e in range(elevations):
            level_m[a, e] = totals[e] / trusts[e]
            pooled_m = np.sqrt(np.float32(_CELLS_PER_WINDOW) / trusts[e])
            level_error_m[a, e] = min(pooled_m, error_m[a, e]) if trusts[e] else np.nan
    return level_m, level_error_m


@kernel
def _blend(now: Panorama, before: Panorama, m: Array, memory: float) -> tuple[Array, Array]:
    level_m, error_m = now.level_m.copy(), now.level_error_m.copy()
    earlier_m, earlier_error_m, range_m = before.level_m, before.level_error_m, now.range_m
    rises, yaw = np.tan(now.elevations_rad), np.arctan2(m[1, 0], m[0, 0])
    for a, bearing in enumerate(now.bearings_rad):
        # Where this frame's origin was, along and across the direction that the bearing had then.
        cos, sin = np.cos(bearing + yaw), np.sin(bearing + yaw)
        along_m, across_m = cos * m[0, 2] + sin * m[1, 2], cos * m[1, 2] - sin * m[0, 2]
        for e in range(level_m.shape[1]):
            z, error = level_m[a, e], error_m[a, e]
            if not abs(z) < _STEADIED_BELOW_M:
                continue
            ahead_m = range_m[a, e] + along_m
            rise = (now.height_m[a, e] - before.camera_height_m) / np.sqrt(ahead_m**2 + across_m**2)
            was_bearing = bearing + yaw + _small_angle(across_m, ahead_m)
            was_elevation = now.elevations_rad[e] + _small_angle(
                rise - rises[e], 1 + rise * rises[e]
            )
            row = (was_bearing - before.bearings_rad[0]) / BEARING_STEP_RAD + 0.5
            column = (was_elevation - before.elevations_rad[0]) / ELEVATION_STEP_RAD + 0.5
            if ahead_m > 0 and 0 <= row < earlier_m.shape[0] and 0 <= column < earlier_m.shape[1]:
                was, was_error = (
                    earlier_m[int(row), int(column)],
                    earlier_error_m[int(row), int(column)],
                )
                if abs(was - z) < _SAME_SURFACE_M + 3 * (error + was_error):
                    own, theirs = 1 / error**2, memory / was_error**2
                    level_m[a, e] = (own * z + theirs * was) / (own + theirs)
                    error_m[a, e] = max(1 / np.sqrt(own + theirs), _LASTING_SHARE * error)
    return level_m, error_m


@inline
def _small_angle(y: float, x: float) -> float:
    """arctan(y / x), to a tenth of a degree up to 25°."""
    return 3 * x * y / (3 * x * x + y * y)
