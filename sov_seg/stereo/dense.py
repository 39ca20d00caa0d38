"""Dense ELAS matching: the best posterior among the disparities that the support points suggest.

The image is matched in tiles, one lane per column. A tile tries the disparities near its prior
and those of the support points around it. The same costs give the right eye's best match.
"""

import numpy as np

from sov_seg.compute.kernels import in_parallel, inline, kernel
from sov_seg.compute.simd import (
    HIGHEST,
    LANES,
    ahead,
    aligned,
    convert,
    distance,
    keep_lowest,
    lane_numbers,
    load,
    maximum,
    minimum,
    splat,
    store,
    where_equal,
    where_less,
)
from sov_seg.core.arrays import Array
from sov_seg.stereo.descriptors import Descriptors
from sov_seg.stereo.prior import interpolate_prior
from sov_seg.stereo.support import GRID_PX, NONE

SUBPIXELS = 32

_RADIUS = 4  # `_window_sums` adds three times three columns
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
    disparity = np.empty((height, width), np.int16)
    in_parallel(_match_bands, descriptors, support, prior, disparities, disparity)
    return disparity


@inline
def _window_sums(
    eyes: Descriptors, here: int, there: int, step: int, rows: Array, sums: Array, at: int
) -> None:
    """Sums of |here − there| over each window of a tile. `step` is the stride, or 0 to repeat a row."""
    values, plane, column = eyes.values, eyes.plane, splat(np.int16(0), LANES)
    for y in range(_TILE_HEIGHT + 2 * _RADIUS):
        a, b = here + y * eyes.stride, there + y * step
        across = distance(load(values, a, LANES), load(values, b, LANES))
        down = distance(load(values, a + plane, LANES), load(values, b + plane, LANES))
        row = convert(across + down, np.int16)
        store(rows, y * LANES, row)
        column = column + row
        if y >= 2 * _RADIUS:
            three = column + ahead(column, 1) + ahead(column, 2)
            store(sums, at + (y - 2 * _RADIUS) * LANES, three + ahead(three, 3) + ahead(three, 6))
            column = column - load(rows, (y - 2 * _RADIUS) * LANES, LANES)


@kernel
def _choose_candidates(
    support: Array, prior: Array, x0: int, y0: int, seen: Array, tried: Array
) -> int:
    """Writes the disparities that a tile tries into `tried`, in order, and returns how many."""
    seen[:] = False
    top, left = max(y0 - _SUPPORT_REACH_PX, 0) // GRID_PX, max(x0 - _SUPPORT_REACH_PX, 0) // GRID_PX
    bottom = min((y0 + _TILE_HEIGHT + _SUPPORT_REACH_PX) // GRID_PX + 1, support.shape[0])
    right = min((x0 + _TILE_WIDTH + _SUPPORT_REACH_PX) // GRID_PX + 1, support.shape[1])
    for row in range(top, bottom):
        for disparity in support[row, left:right]:
            seen[np.uintp(disparity + 2)] = True
    seen[NONE + 2] = False
    for y in range(y0 // 2, (y0 + _TILE_HEIGHT) // 2, 2):
        for x in range(x0, x0 + _TILE_WIDTH, 5):
            seen[min(max(prior[y, x], 0), len(tried) - 1) + 2] = True
    count = 0
    for d in range(len(tried)):
        tried[np.uintp(count)] = d
        count += seen[d] | seen[d + 1] | seen[d + 2] | seen[d + 3] | seen[d + 4]
    return count


@inline
def _refined(
    winner: Array, costs: Array, at: int, tried: Array, texture: Array, last: Array
) -> Array:
    """One row of a tile in 1/SUBPIXELS, from each lane's winner and the costs of all that were tried."""
    own = before = after = splat(np.int16(HIGHEST), LANES)
    for k, d in enumerate(tried):
        cost = load(costs, k * _TILE + at, LANES)
        before = where_equal(winner, d + 1, cost, before)
        own = where_equal(winner, d, cost, own)
        after = where_equal(winner, d - 1, cost, after)
    # Absolute differences rise in a V around the minimum, not in a parabola.
    worse = maximum(before, after)
    lean = convert(where_less(worse, HIGHEST, before - after, 0), np.float32)
    shift = minimum(maximum(lean / (convert(maximum(worse - own, 1), np.float32) * 2), -1), 1)
    exact = (convert(winner, np.float32) + shift) * SUBPIXELS + 0.5
    limit = convert(texture, np.float32) * _MAX_COST_PER_TEXTURE
    fine = convert(where_less(convert(own, np.float32), limit, exact, NONE), np.int16)
    # The true minimum may lie beyond the end of the range.
    return where_less(winner, last, fine, NONE)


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
    stride, width, flat_prior = eyes.stride, eyes.width, prior.ravel()
    seen, candidates = np.empty(disparities + 4, np.bool_), np.empty(disparities, np.int16)
    rows, texture = aligned((_TILE_HEIGHT + 2 * _RADIUS) * LANES), aligned(_TILE)
    costs, best, winner = aligned(disparities * _TILE), aligned(_TILE), aligned(_TILE)
    span = disparities + width + LANES
    band, right_best, right_winner = (
        aligned(_TILE_HEIGHT * span),
        aligned(_TILE_HEIGHT * span),
        aligned(_TILE_HEIGHT * span),
    )
    numbers = lane_numbers(load(best, 0, LANES))

    for y0 in range(share * _TILE_HEIGHT, eyes.height, shares * _TILE_HEIGHT):
        height = min(_TILE_HEIGHT, eyes.height - y0)
        right_best[:] = HIGHEST
        for x0 in range(0, width, _TILE_WIDTH):
            corner = (y0 - _RADIUS) * stride + x0 - _RADIUS
            tried = candidates[: _choose_candidates(support, prior, x0, y0, seen, candidates)]
            # Index 0 is padding, so this compares with a blank.
            _window_sums(eyes, eyes.left + corner, 0, 0, rows, texture, 0)
            best[:] = HIGHEST
            for k, d in enumerate(tried):
                _window_sums(
                    eyes,
                    eyes.left + corner,
                    eyes.right + corner - d,
                    stride,
                    rows,
                    costs,
                    k * _TILE,
                )
                for y in range(height):
                    at, match = y * LANES, y * span + disparities + x0 - d
                    surprise = distance(
                        load(flat_prior, (y0 + y) // 2 * prior.shape[1] + x0, LANES), d
                    )
                    energy = (
                        load(costs, k * _TILE + at, LANES)
                        + minimum(surprise, _PRIOR_REACH_PX) * _PRIOR_SLOPE
                    )
                    energy = where_less(numbers, min(_TILE_WIDTH, width - x0), energy, HIGHEST)
                    keep_lowest(energy, d, best, winner, at)
                    keep_lowest(energy, d, right_best, right_winner, match)
            last = minimum(numbers + x0, disparities - 1)
            for y in range(height):
                at = y * LANES
                store(
                    band,
                    y * span + x0,
                    _refined(
                        load(winner, at, LANES), costs, at, tried, load(texture, at, LANES), last
                    ),
                )

        for y in range(height):
            line, found = disparity[y0 + y], band[y * span :]
            for x in range(width):
                d = (found[x] + SUBPIXELS // 2) // SUBPIXELS
                agreed = abs(right_winner[np.uintp(y * span + disparities + x - d)] - d) <= 1
                line[x] = found[x] if agreed else NONE
