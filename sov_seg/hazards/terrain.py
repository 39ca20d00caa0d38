"""Walks outwards along each bearing: what is ground, where it breaks, and in what way.

Each cell is compared with the ground a short way before it. A ramp passes that test, a kerb
does not. What lies beyond a break tells a step from stairs, a hole or something in the way.
"""

from typing import NamedTuple

import numpy as np

from sov_seg.arrays import Array
from sov_seg.hazards.panorama import Panorama
from sov_seg.hazards.results import Kind
from sov_seg.kernels import kernel

# What a cell is. WALKABLE is ground that is reached without a break; GROUND lies beyond one.
UNKNOWN, WALKABLE, GROUND, STRUCTURE, OBSTACLE = range(5)

_BREAK_M = 0.045
_SIGMAS, _OBSTACLE_SIGMAS, _THIN_SIGMAS = 1.3, 2.0, 3.0
# Where the tolerance is wider than this, a low obstacle could hide in it.
_MAX_TOLERANCE_M = 0.16
_LOOK_BACK_M = 0.3
_MAX_SLOPE = 0.1
_SETTLING_M = 0.001
_MAX_GAP_M = 0.25
_MAX_STEP_M = 0.26
_LANDING_M = 0.8
# Below this disparity a kerb hides in the noise, so the ground is not vouched for.
_MIN_TERRAIN_PX = 5.0
_MIN_OBJECT_PX = 3.0
_UP, _DOWN, _STAIRS_UP, _STAIRS_DOWN, _DROP = (
    int(k) for k in (Kind.step_up, Kind.step_down, Kind.stairs_up, Kind.stairs_down, Kind.drop)
)
_NOT_TERRAIN = 0


class Terrain(NamedTuple):
    cells: Array  # as the panorama, uint8
    base_m: Array  # as the panorama: the height of the last ground before each cell
    clear_m: Array  # (bearings, 2): from where to where the ground is walkable, or NaN
    # (N, 5): bearing, range, Kind, height, and whether the edge itself is in view.
    edges: Array


@kernel
def _flat_run(z: Array, range_m: Array, start: int, tolerance: float) -> float:
    """How far the surface stays level from cell `start` on."""
    run = 0.0
    for e in range(start + 1, len(z)):
        further = range_m[e] - range_m[start]
        if (
            abs(z[e] - z[start]) > 0.7 * tolerance + 0.5 * _MAX_SLOPE * further
            or further > run + 0.7
            or run > _LANDING_M
        ):
            break
        if further > run:
            run = further
    return run


@kernel
def _rise(
    z: Array, range_m: Array, start: int, level: float, tolerance: float
) -> tuple[int, float, int]:
    """What rises at cell `start`: its Kind or _NOT_TERRAIN, the first step's height, and its last cell."""
    sums, counts, end = np.zeros(4), np.zeros(4), start
    for e in range(start, len(z)):
        further, above = range_m[e] - range_m[start], z[e] - level
        if np.isnan(above):
            continue
        # Back on the ground so soon, it was something lying there.
        if above < 0.5 * tolerance and e > start + 2 and further < 1.08:
            return _NOT_TERRAIN, 0.0, start
        # Steeper than any stairs, or beyond them.
        if above > 0.35 + 1.1 * max(further, 0) or (above < 0.5 * tolerance and e > start + 2):
            break
        end = e
        if 0.08 < further < 1.08:
            sums[int((further - 0.08) / 0.25)] += above
            counts[int((further - 0.08) / 0.25)] += 1
    first, second, third, fourth = sums / counts
    if (
        counts[2:].all()
        and max(first, second, third) < _MAX_STEP_M
        and abs(third - second) < tolerance
        and min(third, fourth) > max(tolerance, 0.6 * first)
    ):
        return _UP, (second + third) / 2, start
    if (
        counts.all()
        and first < second < third < fourth
        and 0.25 < fourth - first < 0.8
        and first < 0.4
    ):
        return _STAIRS_UP, (fourth - first) / 3, end
    return _NOT_TERRAIN, 0.0, start


@kernel
def _fall(z: Array, flat_m: Array, start: int, level: float, tolerance: float) -> tuple[int, float]:
    """What falls away at cell `start`, and by how much. `flat_m` is where each ray meets level ground."""
    sums, counts = np.zeros(3), np.zeros(3)
    for e in range(start + 1, len(z)):
        part = (flat_m[e] - flat_m[start]) / 0.25
        if not 0 <= part < 3:
            break
        if not np.isnan(z[e]):
            sums[int(part)] += z[e] - level
            counts[int(part)] += 1
    near, middle, far = sums / counts
    if not counts[0]:
        return _NOT_TERRAIN, 0.0
    if near > -0.7 and middle < near - 0.12:
        return _STAIRS_DOWN, near
    # A surface that comes back up is the far side of a hole.
    if near < -_MAX_STEP_M or (
        near < -1.6 * tolerance and far > max(near + tolerance, -0.5 * tolerance)
    ):
        return _DROP, near
    depth = middle if counts[1] else near
    return (_DOWN, depth) if max(near, depth) < -tolerance else (_NOT_TERRAIN, 0.0)


@kernel
def read_terrain(
    panorama: Panorama, trusted: Array, max_range_m: float, ceiling_m: float
) -> Terrain:
    """`trusted` says for each bearing that the nearest ground in view is known to be walkable."""
    h, shape = panorama.camera_height_m, panorama.range_m.shape
    cells, base_m = np.zeros(shape, np.uint8), np.zeros(shape, np.float32)
    clear_m, edges, found = np.full((shape[0], 2), np.nan), np.empty((4 * shape[0], 5)), 0
    flat_m = np.where(panorama.elevations_rad < -0.01, h / np.tan(-panorama.elevations_rad), np.inf)
    height_m, height_error_m = panorama.height_m, panorama.height_error_m
    trail = np.empty((shape[1], 3))
    for a in range(shape[0]):
        z, z_error = panorama.level_m[a], panorama.level_error_m[a]
        range_m, disparity, kinds = panorama.range_m[a], panorama.disparity[a], cells[a]
        # `trail` holds range, level and cell of the ground since the last break.
        length = behind = 0
        level, state, started, skip_to = 0.0, WALKABLE, False, -1
        for e in range(shape[1]):
            base_m[a, e] = level
            if np.isnan(z[e]) or e <= skip_to:
                continue
            here_m = flat_m[e] * (h - level) / h
            if here_m > max_range_m:
                continue
            tolerance = _BREAK_M + _SIGMAS * z_error[e]
            if (
                not started
                and trusted[a]
                and abs(z[e]) < 0.4
                and _flat_run(z, range_m, e, 2 * tolerance) > 0.4
            ):
                level = z[e]
                here_m = range_m[e]
            if started and not length:
                # After a break, ground starts again only where it is level for some way.
                needed_m = _LANDING_M if z[e] > level + _BREAK_M else 0.25
                if (
                    abs(z[e] - level) > _MAX_STEP_M
                    or _flat_run(z, range_m, e, tolerance) < needed_m
                ):
                    continue
                level = z[e]
                here_m = range_m[e]
            gap_m = here_m - trail[length - 1, 0] if length else 0.0
            while behind + 1 < length and trail[behind + 1, 0] <= here_m - _LOOK_BACK_M:
                behind += 1
            reference = trail[behind, 1] if length else level
            error = z[e] - reference
            if abs(error) < tolerance + _MAX_SLOPE * min(max(gap_m - 0.1, 0), 1):
                if (
                    (gap_m > _MAX_GAP_M and e > trail[length - 1, 2] + 1)
                    or disparity[e] < _MIN_TERRAIN_PX
                    or tolerance > _MAX_TOLERANCE_M
                ):
                    state = GROUND
                # The level follows no faster than a ramp rises, or it would climb a low box.
                reach = (
                    _SETTLING_M + 1.3 * _MAX_SLOPE * max(gap_m, 0) if length > 3 else _BREAK_M / 4
                )
                level += min(max(0.4 * (z[e] - level), -reach), reach)
                trail[length] = here_m, level, float(e)
                kinds[e], length, started = state, length + 1, True
                continue

            # The first cells of a face are still within the tolerance; they are not ground.
            edge_m, in_view = here_m, length > 0
            while length > behind + 1 and (
                z[int(trail[length - 1, 2])] - reference
            ) / error > 0.3 * tolerance / abs(error):
                length -= 1
                kinds[int(trail[length, 2])], edge_m = UNKNOWN, trail[length, 0]
            if error > 0:
                kind, step_m, skip_to = _rise(z, range_m, e, reference, tolerance)
                kinds[e : skip_to + 1] = STRUCTURE if kind else UNKNOWN
                edge_m = min(edge_m, range_m[e])
            else:
                kind, step_m = _fall(z, flat_m, e, reference, tolerance)
                # Just after another break, this is the back of whatever made that one.
                if state != WALKABLE and here_m - trail[0, 0] < _LOOK_BACK_M and started:
                    kind = _NOT_TERRAIN
            if (
                kind
                and gap_m < 1
                and disparity[e] * range_m[e] / here_m > _MIN_TERRAIN_PX
                and found < len(edges)
            ):
                edges[found] = (
                    panorama.bearings_rad[a],
                    edge_m - (gap_m if error < 0 else 0),
                    float(kind),
                    step_m,
                    1.0 * in_view,
                )
                found += 1
            level = reference + (step_m if kind == _UP else 0)
            state, started, length, behind = GROUND, True, 0, 0

        for e in range(shape[1]):
            if kinds[e] == WALKABLE:
                clear_m[a, 1] = flat_m[e] * (h - base_m[a, e]) / h
                if np.isnan(clear_m[a, 0]):
                    clear_m[a, 0] = clear_m[a, 1]
            elif kinds[e] == UNKNOWN and range_m[e] < max_range_m and disparity[e] > _MIN_OBJECT_PX:
                # Averaging finds what is low and wide; a thin post stands out only by itself.
                least = max(
                    z[e] - _OBSTACLE_SIGMAS * z_error[e],
                    height_m[a, e] - _THIN_SIGMAS * height_error_m[a, e],
                )
                if least > base_m[a, e] + _BREAK_M and height_m[a, e] < base_m[a, e] + ceiling_m:
                    kinds[e] = OBSTACLE
    return Terrain(cells, base_m, clear_m, edges[:found])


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
