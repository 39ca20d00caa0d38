"""Walks outwards along each bearing: what is ground, where it breaks, and in what way.

Each cell is compared with the ground a short way before it. A ramp passes that test, a kerb
does not.
"""

from typing import NamedTuple

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.breaks import (
    LANDING_M,
    MAX_SLOPE,
    MAX_STEP_M,
    NOT_TERRAIN,
    fall,
    flat_run,
    rise,
)
from sov_seg.hazards.panorama import Panorama
from sov_seg.hazards.results import Kind

# What a cell is. WALKABLE is ground that is reached without a break; GROUND lies beyond one.
UNKNOWN, WALKABLE, GROUND, STRUCTURE, OBSTACLE = range(5)

_BREAK_M = 0.045
_SIGMAS, _OBSTACLE_SIGMAS, _THIN_SIGMAS = 1.3, 2.0, 3.0
# Where the tolerance is wider than this, a low obstacle could hide in it.
_MAX_TOLERANCE_M = 0.16
_LOOK_BACK_M = 0.3
_SETTLING_M = 0.001
_MAX_GAP_M = 0.25
# Below this disparity a kerb hides in the noise, so the ground is not vouched for.
_MIN_TERRAIN_PX = 5.0
_MIN_OBJECT_PX = 3.0


class Terrain(NamedTuple):
    cells: Array  # as the panorama, uint8
    base_m: Array  # as the panorama: the height of the last ground before each cell
    clear_m: Array  # (bearings, 2): from where to where the ground is walkable, or NaN
    # (N, 5): bearing, range, Kind, height, and whether the edge itself is in view.
    edges: Array


class _Line(NamedTuple):
    """The cells of one bearing, from below. `flat_m` is where each ray meets level ground."""

    z: Array
    z_error: Array
    range_m: Array
    disparity: Array
    flat_m: Array
    camera_height_m: float


@kernel
def read_terrain(
    panorama: Panorama, trusted: Array, max_range_m: float, ceiling_m: float
) -> Terrain:
    """`trusted` says for each bearing that the nearest ground in view is known to be walkable."""
    h, shape = panorama.camera_height_m, panorama.range_m.shape
    cells, base_m = np.zeros(shape, np.uint8), np.zeros(shape, np.float32)
    clear_m, edges, found = np.full((shape[0], 2), np.nan), np.empty((4 * shape[0], 5)), 0
    flat_m = np.where(panorama.elevations_rad < -0.01, h / np.tan(-panorama.elevations_rad), np.inf)
    for a, bearing in enumerate(panorama.bearings_rad):
        levels = panorama.level_m[a], panorama.level_error_m[a]
        line = _Line(levels[0], levels[1], panorama.range_m[a], panorama.disparity[a], flat_m, h)
        count = _walk(line, trusted[a], max_range_m, cells[a], base_m[a], edges[found:, 1:])
        edges[found : found + count, 0] = bearing
        found += count
        walkable = np.flatnonzero(cells[a] == WALKABLE)
        if len(walkable):
            for end, e in enumerate((walkable[0], walkable[-1])):
                clear_m[a, end] = flat_m[e] * (h - base_m[a, e]) / h
    _mark_obstacles(panorama, base_m, max_range_m, ceiling_m, cells)
    return Terrain(cells, base_m, clear_m, edges[:found])


@kernel
def _walk(
    line: _Line, trusted: bool, max_range_m: float, cells: Array, base_m: Array, edges: Array
) -> int:
    """Fills `cells` and `base_m`, and as many rows of `edges` as it returns."""
    z, z_error, range_m, disparity, flat_m, h = line
    # Range, level and cell of the ground since the last break.
    trail = np.zeros((len(z), 3))
    length = behind = found = 0
    level, state, started, skip_to = 0.0, WALKABLE, False, -1
    for e in range(len(z)):
        base_m[e] = level
        here_m, tolerance = flat_m[e] * (h - level) / h, _BREAK_M + _SIGMAS * z_error[e]
        if np.isnan(z[e]) or e <= skip_to or here_m > max_range_m:
            continue
        if not started and trusted and _is_floor(line, e, tolerance):
            level, here_m = z[e], range_m[e]
        elif started and not length:
            if not _is_landing(line, e, level, tolerance):
                continue
            level, here_m = z[e], range_m[e]
        gap_m = here_m - trail[length - 1, 0] if length else 0.0
        while behind + 1 < length and trail[behind + 1, 0] <= here_m - _LOOK_BACK_M:
            behind += 1
        reference = trail[behind, 1] if length else level
        error = z[e] - reference
        if abs(error) < tolerance + MAX_SLOPE * min(max(gap_m - 0.1, 0), 1):
            unseen = gap_m > _MAX_GAP_M and e > trail[length - 1, 2] + 1
            if unseen or disparity[e] < _MIN_TERRAIN_PX or tolerance > _MAX_TOLERANCE_M:
                state = GROUND
            # The level follows no faster than a ramp rises, or it would climb a low box.
            reach = _SETTLING_M + 1.3 * MAX_SLOPE * max(gap_m, 0) if length > 3 else _BREAK_M / 4
            level += min(max(0.4 * (z[e] - level), -reach), reach)
            trail[length] = here_m, level, float(e)
            cells[e], length, started = state, length + 1, True
            continue

        # The first cells of a face are still within the tolerance; they are not ground.
        edge_m, in_view = here_m, length > 0
        for k in range(length - 1, behind, -1):
            if (z[int(trail[k, 2])] - reference) * np.sign(error) <= 0.3 * tolerance:
                break
            cells[int(trail[k, 2])], edge_m = UNKNOWN, trail[k, 0]
        if error > 0:
            kind, step_m, skip_to = rise(z, range_m, e, reference, tolerance)
            cells[e : skip_to + 1] = STRUCTURE if kind else UNKNOWN
            edge_m = min(edge_m, range_m[e])
        else:
            kind, step_m = fall(z, flat_m, e, reference, tolerance)
            edge_m -= gap_m
            # Just after another break, this is the back of whatever made that one.
            if state != WALKABLE and here_m - trail[0, 0] < _LOOK_BACK_M and started:
                kind = NOT_TERRAIN
        near = disparity[e] * range_m[e] / here_m > _MIN_TERRAIN_PX
        if kind and near and gap_m < 1 and found < len(edges):
            edges[found] = edge_m, float(kind), step_m, 1.0 * in_view
            found += 1
        level = reference + (step_m if kind == Kind.step_up.value else 0)
        state, started, length, behind = GROUND, True, 0, 0
    return found


@inline
def _is_floor(line: _Line, e: int, tolerance: float) -> bool:
    return abs(line.z[e]) < 0.4 and flat_run(line.z, line.range_m, e, 2 * tolerance) > 0.4


@inline
def _is_landing(line: _Line, e: int, level: float, tolerance: float) -> bool:
    """After a break, ground starts again only where it is level for some way."""
    needed_m = LANDING_M if line.z[e] > level + _BREAK_M else 0.25
    return (
        abs(line.z[e] - level) <= MAX_STEP_M
        and flat_run(line.z, line.range_m, e, tolerance) >= needed_m
    )


@kernel
def _mark_obstacles(
    panorama: Panorama, base_m: Array, max_range_m: float, ceiling_m: float, cells: Array
) -> None:
    kinds, base, range_m = cells.ravel(), base_m.ravel(), panorama.range_m.ravel()
    level, level_error = panorama.level_m.ravel(), panorama.level_error_m.ravel()
    height, height_error = panorama.height_m.ravel(), panorama.height_error_m.ravel()
    for k, disparity in enumerate(panorama.disparity.ravel()):
        if kinds[k] == UNKNOWN and range_m[k] < max_range_m and disparity > _MIN_OBJECT_PX:
            # Averaging finds what is low and wide; a thin post stands out only by itself.
            least = max(
                level[k] - _OBSTACLE_SIGMAS * level_error[k],
                height[k] - _THIN_SIGMAS * height_error[k],
            )
            if least > base[k] + _BREAK_M and height[k] < base[k] + ceiling_m:
                kinds[k] = OBSTACLE


def without_ground(
    panorama: Panorama, max_range_m: float, lowest_m: float, ceiling_m: float
) -> Terrain:
    """Nothing is clear, and only what is surely too high to be the ground is an obstacle."""
    raised = (panorama.height_m > lowest_m) & (panorama.height_m < ceiling_m)
    raised &= (panorama.range_m < max_range_m) & (panorama.disparity > _MIN_OBJECT_PX)
    nothing = np.full((len(raised), 2), np.nan)
    return Terrain(
        raised.astype(np.uint8) * np.uint8(OBSTACLE),
        np.zeros_like(panorama.height_m),
        nothing,
        np.empty((0, 5)),
    )
