"""Tells what a break in the ground is, from the heights beyond it along one bearing."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.results import Kind

MAX_SLOPE = 0.1
MAX_STEP_M = 0.26
LANDING_M = 0.8
NOT_TERRAIN = 0
_UP, _DOWN, _STAIRS_UP, _STAIRS_DOWN, _DROP = (
    int(k) for k in (Kind.step_up, Kind.step_down, Kind.stairs_up, Kind.stairs_down, Kind.drop)
)


@kernel
def flat_run(z: Array, range_m: Array, start: int, tolerance: float) -> float:
    """How far the surface stays level from cell `start` on."""
    run = 0.0
    for e in range(start + 1, len(z)):
        further = range_m[e] - range_m[start]
        if (
            abs(z[e] - z[start]) > 0.7 * tolerance + 0.5 * MAX_SLOPE * further
            or further > run + 0.7
            or run > LANDING_M
        ):
            break
        if further > run:
            run = further
    return run


@kernel
def rise(
    z: Array, range_m: Array, start: int, level: float, tolerance: float
) -> tuple[int, float, int]:
    """What rises at cell `start`: its Kind or NOT_TERRAIN, the first step's height, and its last cell."""
    sums, counts, end = np.zeros(4), np.zeros(4), start
    for e in range(start, len(z)):
        further, above = range_m[e] - range_m[start], z[e] - level
        if np.isnan(above):
            continue
        # Back on the ground so soon, it was something lying there.
        if above < 0.5 * tolerance and e > start + 2 and further < 1.08:
            return NOT_TERRAIN, 0.0, start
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
        and max(first, second, third) < MAX_STEP_M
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
    return NOT_TERRAIN, 0.0, start


@kernel
def fall(z: Array, flat_m: Array, start: int, level: float, tolerance: float) -> tuple[int, float]:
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
        return NOT_TERRAIN, 0.0
    if near > -0.7 and middle < near - 0.12:
        return _STAIRS_DOWN, near
    # A surface that comes back up is the far side of a hole.
    if near < -MAX_STEP_M or (
        near < -1.6 * tolerance and far > max(near + tolerance, -0.5 * tolerance)
    ):
        return _DROP, near
    depth = middle if counts[1] else near
    return (_DOWN, depth) if max(near, depth) < -tolerance else (NOT_TERRAIN, 0.0)
