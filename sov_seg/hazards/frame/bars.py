"""Finds bars, chains and tape across the path, which two eyes side by side cannot range.

A line along the rows fits at any disparity, so it gets that of its background. But the wearer's
own advance and bobbing move it up or down in the picture, by an amount that tells its range.
The same finds the edge of a plain table, or of a black sign before a depth camera.
"""

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.core.frames import to_grey
from sov_seg.core.geometry import inverse
from sov_seg.ground.motion import Motion
from sov_seg.hazards.frame.range_image import RangeImage, column_of, row_of
from sov_seg.hazards.frame.slices import SLICE
from sov_seg.stereo.view import View

# Edges are found in a picture that is squeezed sideways, which averages texture and noise away.
_SQUEEZE = 4
_FAINT_LEVELS, _BOLD_LEVELS = 10, 20
# Anything shorter has both ends near the path, and the matcher finds those.
_MIN_LENGTH_RAD, _MIN_LENGTH_M = math.radians(12), 0.8
# A line may run at a slant, so it is ranged piece by piece.
_PIECE_RAD, _POINTS = math.radians(8), 4
# The earlier pictures span one step of the wearer, and so one bob.
_EARLIER_VIEWS, _MIN_EARLIER_VIEWS, _VIEW_SPACING_M = 10, 4, 0.07
_DEPTHS_M = 1 / np.linspace(1 / 20, 1 / 0.4, 120)
_MAX_RANGE_M, _RANGE_ERROR_SHARE = 5.0, 0.04
# Shares of an edge's contrast that the earlier pictures show where a depth puts it.
_AGREES, _CLEARLY_BETTER = 0.7, 0.25
_BESIDE_PX = 4
_CLEARLY_NEARER = 0.88
_MIN_HEIGHT_M, _THICKNESS_M = 0.15, 0.03


class _Earlier(NamedTuple):
    edges: Array  # (views, height, width / _SQUEEZE) int16
    from_now: Array  # (views, 4, 4): each one's camera from the present camera


class Bars:
    def __init__(self) -> None:
        self._edges = np.zeros((_EARLIER_VIEWS, 0, 0), np.int16)
        self._motions: deque[Motion] = deque(maxlen=_EARLIER_VIEWS)
        self._kept = 0

    def find(self, view: View, motion: Motion, image: RangeImage, ceiling_m: float) -> Array:
        """The slices of lines that are much nearer than their disparity says."""
        camera, edges = view.camera, _level_edges(view.image)
        if self._motions and self._motions[-1].track != motion.track:
            self._motions.clear()
        if not self._motions:
            self._edges, self._kept = np.zeros((_EARLIER_VIEWS, *edges.shape), np.int16), 0
        poses = np.reshape([earlier.odom_from_camera for earlier in self._motions], (-1, 4, 4))
        # `_edges` is a ring, and `_motions` is oldest first.
        from_now = np.roll(np.linalg.inv(poses) @ motion.odom_from_camera, self._kept, axis=0)
        lines = _long_lines(edges, round(_MIN_LENGTH_RAD * camera.fx / _SQUEEZE))
        lens = (*camera.intrinsics, camera.focal_baseline)
        pose = motion.wearer_from_camera
        points = _ranged(*lines, edges, view.disparity, lens, pose, _Earlier(self._edges, from_now))

        step = inverse(poses[-1]) @ motion.odom_from_camera if len(poses) else None
        if step is None or math.hypot(*step[:3, 3]) >= _VIEW_SPACING_M:
            self._edges[self._kept % _EARLIER_VIEWS] = edges
            self._motions.append(motion)
            self._kept += 1
        return _as_slices(points, image, ceiling_m)


def _level_edges(image: Array) -> Array:
    """How much brighter each place is below than above."""
    grey = to_grey(image)[:, : image.shape[1] // _SQUEEZE * _SQUEEZE]
    narrow = cv2.resize(grey, (grey.shape[1] // _SQUEEZE, len(grey)), interpolation=cv2.INTER_AREA)
    return cv2.Sobel(narrow, cv2.CV_16S, 0, 1, ksize=1)


@kernel
def _long_lines(edges: Array, min_length: int) -> tuple[Array, Array]:
    """(N, 2) rows and columns of the bold lines' points, left to right, and where each line starts."""
    rows, columns = edges.shape
    ridge = np.zeros(edges.shape, np.int8)
    for v in range(2, rows - 2):
        for u in range(columns):
            above, own, below = edges[v - 1, u], edges[v, u], edges[v + 1, u]
            rising = (own >= _FAINT_LEVELS) & (own >= above) & (own > below)
            falling = (own <= -_FAINT_LEVELS) & (own <= above) & (own < below)
            ridge[v, u] = np.int8(rising) - np.int8(falling)
    points, starts, count = np.empty((edges.size, 2), np.int32), [0], 0
    for first in range(columns - min_length):
        for first_row in range(2, rows - 2):
            sign = ridge[first_row, first]
            if sign == 0 or abs(edges[first_row, first]) < _BOLD_LEVELS:
                continue
            v, contrast, missed = first_row, 0, 0
            for u in range(first, columns):
                missed += 1
                for row in (v, v - 1, v + 1):
                    if ridge[row, u] == sign:
                        ridge[row, u], points[count, 0], points[count, 1] = 0, row, u
                        v, contrast, count, missed = (
                            row,
                            contrast + abs(edges[row, u]),
                            count + 1,
                            0,
                        )
                        break
                if missed > 1:
                    break
            length = count - starts[-1]
            if length >= min_length and contrast >= _BOLD_LEVELS * length:
                starts.append(count)
            count = starts[-1]
    return points[:count], np.array(starts)


@kernel
def _ranged(
    points: Array,
    starts: Array,
    edges: Array,
    disparity: Array,
    lens: tuple[float, ...],
    wearer_from_camera: Array,
    earlier: _Earlier,
) -> Array:
    """(N, 3) in the wearer frame: the points of the pieces that only a nearer depth explains."""
    fx, fy, cx, cy, focal_baseline = lens
    found, count = np.empty((len(points), 3)), 0
    rays, contrasts, depths_m = np.empty((_POINTS, 2)), np.empty(_POINTS), np.empty(_POINTS)
    for line in range(len(starts) - 1):
        length = starts[line + 1] - starts[line]
        pieces = max(round(length * _SQUEEZE / fx / _PIECE_RAD), 1)
        for piece in range(pieces):
            own = points[starts[line] + piece * length // pieces :][: length // pieces + 1]
            own = own[: starts[line + 1] - starts[line] - piece * length // pieces]
            for k in range(_POINTS):
                v, u = own[(2 * k + 1) * len(own) // (2 * _POINTS)]
                above, contrasts[k], below = edges[v - 1 : v + 2, u]
                peak = v + (below - above) / (2 * (2 * contrasts[k] - above - below))
                rays[k] = ((u + 0.5) * _SQUEEZE - 0.5 - cx) / fx, (peak - cy) / fy
                # An edge belongs to its nearer side, and a depth camera measures nothing on it.
                around = disparity[max(v - _BESIDE_PX, 0) : v + _BESIDE_PX + 1, u * _SQUEEZE]
                depths_m[k] = focal_baseline / np.fmax(np.nanmax(around), 0.1)
            nearest_m = _MIN_LENGTH_M * fx / (length * _SQUEEZE)
            depth_m = _better_depth(rays, contrasts, depths_m, nearest_m, lens, earlier)
            if not np.isnan(depth_m):
                for v, u in own:
                    x, y = ((u + 0.5) * _SQUEEZE - 0.5 - cx) / fx, (v - cy) / fy
                    for axis, m in enumerate(wearer_from_camera[:3]):
                        found[count, axis] = depth_m * (m[0] * x + m[1] * y + m[2]) + m[3]
                    count = min(count + 1, len(found) - 1)
    return found[:count]


@inline
def _better_depth(
    rays: Array,
    contrasts: Array,
    depths_m: Array,
    nearest_m: float,
    lens: tuple[float, ...],
    earlier: _Earlier,
) -> float:
    """NaN unless the earlier pictures clearly prefer a nearer depth to `depths_m`."""
    as_measured = _agreement(rays, contrasts, depths_m, lens, earlier)
    if not as_measured < 1 - _CLEARLY_BETTER:
        return np.nan
    limit_m, trial_m = min(_CLEARLY_NEARER * np.median(depths_m), _MAX_RANGE_M), np.empty(_POINTS)
    best, best_m = 0.0, np.nan
    for depth_m in _DEPTHS_M:
        if depth_m < nearest_m or limit_m < nearest_m:
            break
        trial_m[:] = depth_m
        agreement = _agreement(rays, contrasts, trial_m, lens, earlier)
        if depth_m > limit_m and agreement > as_measured:
            as_measured = agreement
        elif depth_m <= limit_m and agreement > best:
            best, best_m = agreement, depth_m
    return best_m if best >= max(_AGREES, as_measured + _CLEARLY_BETTER) else np.nan


@kernel
def _agreement(
    rays: Array, contrasts: Array, depths_m: Array, lens: tuple[float, ...], earlier: _Earlier
) -> float:
    """From 0 to 1: how well the earlier pictures show the edge there. NaN if too few can."""
    fx, fy, cx, cy, _ = lens
    edges, m = earlier
    total, samples = 0.0, 0
    for view in range(len(m)):
        for k in range(_POINTS):
            x, y, near = rays[k, 0], rays[k, 1], 1 / depths_m[k]
            z = m[view, 2, 0] * x + m[view, 2, 1] * y + m[view, 2, 2] + m[view, 2, 3] * near
            across = m[view, 0, 0] * x + m[view, 0, 1] * y + m[view, 0, 2] + m[view, 0, 3] * near
            down = m[view, 1, 0] * x + m[view, 1, 1] * y + m[view, 1, 2] + m[view, 1, 3] * near
            u, v = (fx * across / z + cx + 0.5) / _SQUEEZE, fy * down / z + cy
            if z > 0 and 0 <= u < edges.shape[2] and 0 <= v < edges.shape[1] - 1:
                upper, lower = edges[view, int(v), int(u)], edges[view, int(v) + 1, int(u)]
                shown = (upper + (v - int(v)) * (lower - upper)) / contrasts[k]
                total, samples = total + min(max(shown, 0), 1), samples + 1
    return total / samples if samples >= _MIN_EARLIER_VIEWS * _POINTS else np.nan


@kernel
def _as_slices(points: Array, image: RangeImage, ceiling_m: float) -> Array:
    slices, count = np.zeros(2 * len(points), SLICE), 0
    for x, y, z in points:
        range_m, middle = math.hypot(x, y), column_of(image.bearings_rad, math.atan2(y, x))
        row = row_of(image.elevations_rad, z - image.camera_height_m, range_m)
        # Points lie further apart than columns do.
        for column in (middle, middle + 1):
            inside = (
                0 <= column < len(image.bearings_rad) and 0 < row < len(image.elevations_rad) - 1
            )
            if inside and _MIN_HEIGHT_M < z < ceiling_m:
                own = slices[count]
                own["column"], own["first_row"], own["last_row"] = column, row - 1, row + 1
                own["range_m"], own["range_error_m"] = range_m, _RANGE_ERROR_SHARE * range_m
                own["low_m"], own["high_m"] = z - _THICKNESS_M / 2, z + _THICKNESS_M / 2
                own["is_line"], count = True, count + 1
    return slices[:count]
