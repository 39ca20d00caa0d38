"""Dense ELAS matching: the best posterior among the disparities that the support points suggest.

The image is matched in tiles, one lane per column. A tile tries the disparities near its prior
and those of the support points around it. The same costs give the right eye's best match.
"""

import numpy as np

from sov_seg.arrays import Array
from sov_seg.kernels import in_parallel, inline, kernel
from sov_seg.lanes import (
    HIGHEST,
    LANES,
    distance,
    lane_numbers,
    load,
    minimum,
    splat,
    store,
    where_less,
)
from sov_seg.stereo.descriptors import Descriptors
from sov_seg.stereo.prior import interpolate_prior
from sov_seg.stereo.support import GRID_PX, NONE

SUBPIXELS = 32

_RADIUS = 4
_WINDOW = 2 * _RADIUS + 1
_TILE_WIDTH = LANES - 2 * _RADIUS
_TILE_HEIGHT = 16
_TILE = _TILE_HEIGHT * LANES
_SUPPORT_REACH_PX = 12
# −log of the prior: a peak around the interpolated disparity on a uniform floor.
_PRIOR_SLOPE = 80
_PRIOR_REACH_PX = 4
# Unrelated noise costs about 1.4 times its own texture; a true match costs less.
_MAX_COST_PER_TEXTURE = 1.15


def match_dense(descriptors: Descriptors, support: Array, disparities: int) -> Array:
    """Disparity in 1/SUBPIXELS of a pixel, int16, NONE where the eyes disagree."""
    height, width = descriptors.height, descriptors.width
    prior = np.zeros(((height + _TILE_HEIGHT) // 2 + 1, width + LANES), np.int16)
    interpolate_prior(support, prior)
    disparity = np.full((height, width), NONE, np.int16)
    in_parallel(_match_bands, descriptors, support, prior, disparities, disparity)
    return disparity


@inline
def _window_sums(
    values: Array,
    plane: int,
    stride: int,
    here: int,
    there: int,
    step: int,
    rows: Array,
    sums: Array,
) -> None:
    """Sums of |here − there| down each window's columns. `step` is `stride`, or 0 to repeat a row."""
    total = splat(0)
    for y in range(_TILE_HEIGHT + 2 * _RADIUS):
        a, b = here + y * stride, there + y * step
        row = distance(load(values, a), load(values, b)) + distance(
            load(values, a + plane), load(values, b + plane)
        )
        store(rows, y * LANES, row)
        total = total + row
        if y >= 2 * _RADIUS:
            store(sums, (y - 2 * _RADIUS) * LANES, total)
            total = total - load(rows, (y - 2 * _RADIUS) * LANES)


@inline
def _across(sums: Array, at: int) -> Array:
    total = load(sums, at)
    for dx in range(1, _WINDOW):
        total = total + load(sums, at + dx)
    return total


@kernel
def _choose_candidates(support: Array, prior: Array, x0: int, y0: int, tried: Array) -> None:
    tried[:] = False
    top, left = max(y0 - _SUPPORT_REACH_PX, 0) // GRID_PX, max(x0 - _SUPPORT_REACH_PX, 0) // GRID_PX
    bottom = min((y0 + _TILE_HEIGHT + _SUPPORT_REACH_PX) // GRID_PX + 1, support.shape[0])
    right = min((x0 + _TILE_WIDTH + _SUPPORT_REACH_PX) // GRID_PX + 1, support.shape[1])
    for row in range(top, bottom):
        for column in range(left, right):
            if support[row, column] != NONE:
                for d in range(
                    max(support[row, column] - 2, 0), min(support[row, column] + 3, len(tried))
                ):
                    tried[d] = True
    for y in range(y0 // 2, (y0 + _TILE_HEIGHT) // 2, 2):
        for x in range(x0, x0 + _TILE_WIDTH, 5):
            for d in range(max(prior[y, x] - 2, 0), min(prior[y, x] + 3, len(tried))):
                tried[d] = True


@kernel
def _match_bands(
    share: int,
    shares: int,
    eyes: Descriptors,
    support: Array,
    prior: Array,
    disparities: int,
    disparity: Array,
) -> None:
    values, plane, stride, width = eyes.values, eyes.plane, eyes.stride, eyes.width
    flat_prior = prior.ravel()
    tried = np.empty(disparities, np.bool_)
    rows = np.empty((_TILE_HEIGHT + 2 * _RADIUS) * LANES, np.int16)
    sums = np.zeros(_TILE + LANES, np.int16)
    costs = np.empty(disparities * _TILE, np.int16)
    texture, best, winner = (
        np.empty(_TILE, np.int16),
        np.empty(_TILE, np.int16),
        np.empty(_TILE, np.int16),
    )
    span = disparities + width + LANES
    right_best = np.empty(_TILE_HEIGHT * span, np.int16)
    right_winner = np.zeros(_TILE_HEIGHT * span, np.int16)
    highest = splat(HIGHEST)

    for y0 in range(share * _TILE_HEIGHT, eyes.height, shares * _TILE_HEIGHT):
        height = min(_TILE_HEIGHT, eyes.height - y0)
        right_best[:] = HIGHEST
        for x0 in range(0, width, _TILE_WIDTH):
            corner = (y0 - _RADIUS) * stride + x0 - _RADIUS
            columns = min(_TILE_WIDTH, width - x0)
            _choose_candidates(support, prior, x0, y0, tried)
            # Index 0 is padding, so this compares with a blank.
            _window_sums(values, plane, stride, eyes.left + corner, 0, 0, rows, sums)
            for y in range(height):
                store(texture, y * LANES, _across(sums, y * LANES))
                store(best, y * LANES, highest)

            for d in range(disparities):
                if not tried[d]:
                    continue
                _window_sums(
                    values,
                    plane,
                    stride,
                    eyes.left + corner,
                    eyes.right + corner - d,
                    stride,
                    rows,
                    sums,
                )
                candidate = splat(d)
                for y in range(height):
                    at, match = y * LANES, y * span + disparities + x0 - d
                    cost = _across(sums, at)
                    store(costs, d * _TILE + at, cost)
                    surprise = distance(
                        load(flat_prior, (y0 + y) // 2 * prior.shape[1] + x0), candidate
                    )
                    energy = cost + minimum(surprise, splat(_PRIOR_REACH_PX)) * splat(_PRIOR_SLOPE)
                    energy = where_less(lane_numbers(), splat(columns), energy, highest)
                    so_far = load(best, at)
                    store(winner, at, where_less(energy, so_far, candidate, load(winner, at)))
                    store(best, at, minimum(energy, so_far))
                    so_far = load(right_best, match)
                    store(
                        right_winner,
                        match,
                        where_less(energy, so_far, candidate, load(right_winner, match)),
                    )
                    store(right_best, match, minimum(energy, so_far))

            for y in range(height):
                line = disparity[y0 + y, x0:]
                for x in range(columns):
                    pixel = np.uintp(y * LANES + x)
                    d = winner[pixel]
                    # The true minimum may lie beyond the end of the range.
                    if best[pixel] == HIGHEST or d >= min(x0 + x, disparities - 1):
                        continue
                    place = d * _TILE + y * LANES + x
                    cost = costs[np.uintp(place)]
                    if cost >= _MAX_COST_PER_TEXTURE * texture[pixel]:
                        continue
                    shift = np.float32(0)
                    if d > 0 and tried[np.uintp(d - 1)] and tried[np.uintp(d + 1)]:
                        # Absolute differences rise in a V around the minimum, not in a parabola.
                        before, after = (
                            costs[np.uintp(place - _TILE)],
                            costs[np.uintp(place + _TILE)],
                        )
                        slope = max(max(before, after) - cost, 1)
                        shift = np.float32(before - after) / np.float32(2 * slope)
                        shift = min(max(shift, np.float32(-1)), np.float32(1))
                    line[x] = np.int16(
                        (np.float32(d) + shift) * np.float32(SUBPIXELS) + np.float32(0.5)
                    )

        for y in range(height):
            line = disparity[y0 + y]
            for x in range(width):
                d = (line[x] + SUBPIXELS // 2) // SUBPIXELS
                agreed = abs(right_winner[np.uintp(y * span + disparities + x - d)] - d) <= 1
                line[x] = line[x] if agreed else NONE
