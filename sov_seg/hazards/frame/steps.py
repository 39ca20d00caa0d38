"""How much the relief steps at each cell, beyond what its slope on either side explains.

A step is a difference of heights, so errors of the ground's plane and of odometry drop out of it,
and the map can average it over frames. It is a vector that points up the step.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.hazards.frame.relief import CELL_M, Relief

# Heights are means of 3×3 cells: those beside a cell give its step, and the next ones the slope.
_BESIDE, _BEYOND = 2, 5
_MAX_SLOPE = 0.12
# One frame's cliff must not outweigh many frames of level ground.
_CLIP_M = 0.2
# The windows feel a step from three cells away. It lies where this share of it is between neighbours.
_SHARP_SHARE = 0.25
# Roughness is judged over a metre. The cap keeps a pothole's rim from hiding the pothole.
_AROUND, _ROUGHEST_M = (11, 11), 0.08
# The smaller of two measured variances is below the true one.
_ROUGH_FACTOR = 2.0
# Of nine. At the rim of what is seen, a cell gets only the samples that noise throws outwards.
_MIN_FILLED, _WELL_FILLED = 3, 7
_RIM_FACTOR, _RIM_ERROR_M = 3.0, 0.03
_MEDIAN_SIGMAS = 0.6745
_MIN_CELLS_TO_JUDGE_NOISE, _LEAST_ERROR_SHARE = 100, 0.7


class Steps(NamedTuple):
    """Arrays as in the relief. Steps have a last axis for x and y."""

    height_variance_m2: Array  # of the mean around each cell
    step_m: Array
    step_variance_m2: Array  # infinite where one side is missing


def measure_steps(relief: Relief) -> Steps:
    total, weight = (
        cv2.boxFilter(own, -1, (3, 3), normalize=False)
        for own in (relief.height_m * relief.weight, relief.weight)
    )
    filled = cv2.boxFilter((relief.weight > 0).view(np.uint8), -1, (3, 3), normalize=False)
    steps, products_m2 = _measure(relief.height_m, relief.weight, total, weight, filled)
    _allow_for_roughness(steps, cv2.boxFilter(products_m2, -1, _AROUND, normalize=False))
    return steps


@kernel
def _measure(
    height_m: Array, own_weight: Array, total: Array, weight: Array, filled: Array
) -> tuple[Steps, Array]:
    """With xx, xy and yy of each cell's rises, and 1 where it has both."""
    rows, columns = height_m.shape
    mean_m = np.where(filled >= _MIN_FILLED, total / weight, np.float32(np.nan))
    variance_m2 = np.where(filled > 0, np.float32(1) / weight, np.float32(np.inf))
    step_m = np.zeros((rows, columns, 2), np.float32)
    step_variance_m2 = np.full((rows, columns, 2), np.inf, np.float32)
    products_m2, rises_m = np.zeros((rows, columns, 4), np.float32), np.empty(2)
    sigmas, count = np.empty(2 * rows * columns, np.float32), 0
    for i, j in np.ndindex(rows, columns):
        if own_weight[i, j] == 0:
            continue
        for axis, (x, y) in enumerate(((1, 0), (0, 1))):
            low, high = (i - _BESIDE * x, j - _BESIDE * y), (i + _BESIDE * x, j + _BESIDE * y)
            rises_m[axis] = mean_m[high] - mean_m[low]
            if np.isnan(rises_m[axis]):
                continue
            before_m = mean_m[low] - mean_m[i - _BEYOND * x, j - _BEYOND * y]
            after_m = mean_m[i + _BEYOND * x, j + _BEYOND * y] - mean_m[high]
            rises_m[axis] -= _slope(rises_m[axis], before_m, after_m) * 2 * _BESIDE * CELL_M
            variance = step_variance_m2[i, j, axis] = variance_m2[low] + variance_m2[high]
            if min(filled[low], filled[high]) < _WELL_FILLED:
                step_variance_m2[i, j, axis] = _RIM_FACTOR * variance + _RIM_ERROR_M**2
            sigmas[count], count = abs(rises_m[axis]) / math.sqrt(variance), count + 1

            near_low = height_m[i - x, j - y] if own_weight[i - x, j - y] else mean_m[low]
            near_high = height_m[i + x, j + y] if own_weight[i + x, j + y] else mean_m[high]
            rise_m = min(max(rises_m[axis], -_CLIP_M), _CLIP_M)
            if (near_high - near_low) * rise_m > _SHARP_SHARE * rise_m**2:
                step_m[i, j, axis] = rise_m
        size_m2 = rises_m[0] ** 2 + rises_m[1] ** 2
        if size_m2 >= 0:
            x_m, y_m = rises_m[0], rises_m[1]
            scale = _ROUGHEST_M**2 / max(size_m2, _ROUGHEST_M**2)
            products_m2[i, j] = scale * x_m * x_m, scale * x_m * y_m, scale * y_m * y_m, 1.0
    # Most ground is smooth. Where it seems not to be, the depth is worse than it says.
    if count >= _MIN_CELLS_TO_JUDGE_NOISE:
        typical = np.median(sigmas[: count : count // 1000 + 1]) / _MEDIAN_SIGMAS
        variance_m2 *= np.float32(max(typical, _LEAST_ERROR_SHARE) ** 2)
        step_variance_m2 *= np.float32(max(typical, _LEAST_ERROR_SHARE) ** 2)
    return Steps(variance_m2, step_m, step_variance_m2), products_m2


@kernel
def _allow_for_roughness(steps: Steps, sums_m2: Array) -> None:
    """Along a true edge nothing rises. What rises every way, as wet ground seems to, is error."""
    variance_m2 = steps.step_variance_m2
    for i, j in np.ndindex(sums_m2.shape[:2]):
        xx, xy, yy, count = sums_m2[i, j]
        if count > 0.5:
            least_m2 = ((xx + yy) / 2 - math.sqrt(((xx - yy) / 2) ** 2 + xy**2)) / count
            for axis in range(2):
                variance_m2[i, j, axis] = max(variance_m2[i, j, axis], _ROUGH_FACTOR * least_m2)


@inline
def _slope(rise_m: float, before_m: float, after_m: float) -> float:
    """The steeper slope on either side that goes the way of `rise_m`, as far as a ramp's could."""
    sign, steepest_m = math.copysign(1, rise_m), 0.0
    for side_m in (before_m, after_m):
        if side_m * sign > steepest_m:
            steepest_m = side_m * sign
    slope = min(steepest_m / ((_BEYOND - _BESIDE) * CELL_M), _MAX_SLOPE)
    return sign * min(slope, abs(rise_m) / (2 * _BESIDE * CELL_M))
