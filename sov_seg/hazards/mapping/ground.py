"""Takes one frame's relief and steps into the map."""

import math
from typing import Any

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.relief import Relief
from sov_seg.hazards.frame.steps import Steps
from sov_seg.hazards.mapping.cells import Moment, claimed, from_wearer_m, has_ground

# Part of a frame's error comes again in the next, so no averaging gets below this share of it.
_LASTING_VARIANCE_SHARE = 0.4
# Ground whose height is less sure than this could hide a kerb. A look from afar may be coarser,
# since it lapses as the wearer nears.
_MAX_GROUND_ERROR_M = 0.04
# From afar, a bank or a low bush cannot be told from a ramp. A pavement is lower than this.
_MAX_FAR_HEIGHT_M = 0.2
# Where no plane fits, the depth is as likely to be bad as the ground to be stairs.
_NO_PLANE_FACTOR = 4
# Odometry's height drifts by about this in a second.
_DRIFT_M2_S = 0.02**2


@kernel
def take_ground(
    cells: Array, relief: Relief, steps: Steps, moment: Moment, sharp_m: float, walkable: bool
) -> None:
    """Within `sharp_m` a small gap would show. Without a ground plane, nothing is `walkable`."""
    stance = moment.stance
    for i, j in np.ndindex(relief.weight.shape):
        if relief.weight[i, j] == 0:
            continue
        x, y = relief.first_x + i, relief.first_y + j
        cell, (x_m, y_m) = claimed(cells, x, y), from_wearer_m(stance, x, y)
        for axis in range(2):
            variance_m2 = steps.step_variance_m2[i, j, axis] * (1 if walkable else _NO_PLANE_FACTOR)
            if variance_m2 < np.inf:
                cell["step_m"][axis], cell["step_variance_m2"][axis] = _fused(
                    cell["step_m"][axis],
                    cell["step_variance_m2"][axis],
                    steps.step_m[i, j, axis],
                    variance_m2,
                )
                cell["step_seen_s"] = stance.clock_s
        plane_m = stance.ground_m + stance.slope_x * x_m + stance.slope_y * y_m
        height_m, known = plane_m + float(relief.height_m[i, j]), has_ground(cell, moment)
        if not relief.seen[i, j]:
            if not known:
                cell["ground_m"], cell["ground_variance_m2"] = height_m, np.inf
            continue
        _take_height(cell, height_m, float(steps.height_variance_m2[i, j]), stance.clock_s)
        away_m = math.sqrt(x_m**2 + y_m**2)
        allowed_m = _MAX_GROUND_ERROR_M * max(away_m / sharp_m, 1) ** 2
        plausible = away_m <= sharp_m or relief.height_m[i, j] < _MAX_FAR_HEIGHT_M
        if walkable and plausible and cell["ground_variance_m2"] < allowed_m**2:
            seen_from_m = away_m if away_m > sharp_m else 0
            cell["seen_from_m"] = min(seen_from_m, cell["seen_from_m"]) if known else seen_from_m
            cell["ground_seen_s"], cell["ground_doubt_m2"] = stance.clock_s, stance.doubt_m2
        cell["blank_s"] = 0


@inline
def _take_height(cell: Any, height_m: float, variance_m2: float, clock_s: float) -> None:
    before_m2 = cell["ground_variance_m2"] + _DRIFT_M2_S * min(clock_s - cell["ground_seen_s"], 1)
    if (height_m - cell["ground_m"]) ** 2 > 9 * (before_m2 + variance_m2):
        before_m2 = np.inf
    cell["ground_m"], cell["ground_variance_m2"] = _fused(
        cell["ground_m"], before_m2, height_m, variance_m2
    )


@inline
def _fused(value: float, variance: float, new: float, new_variance: float) -> tuple[float, float]:
    """One step of a Kalman filter."""
    if variance == np.inf:
        return new, new_variance
    gain = variance / (variance + new_variance)
    least = min(_LASTING_VARIANCE_SHARE * new_variance, variance)
    return value + gain * (new - value), max((1 - gain) * variance, least)
