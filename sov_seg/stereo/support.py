"""ELAS support points: a sparse grid matched over the full range, keeping only sure matches."""

import numpy as np

from sov_seg.arrays import Array
from sov_seg.kernels import in_parallel, inline, kernel
from sov_seg.lanes import (
    HIGHEST,
    LANES,
    distance,
    lane_numbers,
    load,
    lowest,
    minimum,
    splat,
    splat_from,
    store,
    where_less,
)
from sov_seg.stereo.descriptors import Descriptors

GRID_PX = 5
NONE = -1

_MIN_TEXTURE = 100
_UNIQUENESS = 0.92
_NEIGHBOUR_CELLS = 2
_MIN_NEIGHBOURS = 3
_NEIGHBOUR_TOLERANCE_PX = 2


def match_support(descriptors: Descriptors, disparities: int) -> Array:
    """Whole-pixel disparity at the centre of each grid cell, int16, NONE where unsure."""
    grid = np.full((descriptors.height // GRID_PX, descriptors.width // GRID_PX), NONE, np.int16)
    # Every other pixel of a 9×9 window: the Sobel kernel covers the ones between.
    steps = np.arange(-4, 5, 2)
    window = (steps[:, None] * descriptors.stride + steps).ravel()
    in_parallel(_match_rows, descriptors, window, disparities, grid)
    return _like_their_neighbours(grid)


@inline
def _scan(
    values: Array, plane: int, window: Array, pixel: int, start: int, count: int, costs: Array
) -> int:
    """Compare `pixel` with `count` pixels from `start` on. The unique best one, or NONE."""
    highest = splat(HIGHEST)
    best = highest
    for first in range(0, count, LANES):
        cost = splat(0)
        for k in range(len(window)):
            here, there = pixel + window[k], start + first + window[k]
            cost = cost + distance(splat_from(values, here), load(values, there))
            cost = cost + distance(splat_from(values, here + plane), load(values, there + plane))
        cost = where_less(lane_numbers(), splat(count - first), cost, highest)
        store(costs, first, cost)
        best = minimum(best, cost)
    best_cost = lowest(best)
    places = highest
    for first in range(0, count, LANES):
        numbers = lane_numbers() + splat(first)
        places = minimum(places, where_less(splat(best_cost), load(costs, first), highest, numbers))
    place = lowest(places)
    rivals = highest
    for first in range(0, count, LANES):
        apart = distance(lane_numbers() + splat(first), splat(place))
        rivals = minimum(rivals, where_less(apart, splat(2), highest, load(costs, first)))
    return place if best_cost < _UNIQUENESS * lowest(rivals) else NONE


@kernel
def _match_rows(
    share: int, shares: int, eyes: Descriptors, window: Array, disparities: int, grid: Array
) -> None:
    values, plane = eyes.values, eyes.plane
    costs = np.empty(disparities + LANES, np.int16)
    for row in range(share, grid.shape[0], shares):
        line = (row * GRID_PX + GRID_PX // 2) * eyes.stride
        left, right = eyes.left + line, eyes.right + line
        for column in range(1, grid.shape[1]):
            x = column * GRID_PX + GRID_PX // 2
            texture = 0
            for k in range(len(window)):
                texture += abs(values[np.uintp(left + x + window[k])])
            if texture < _MIN_TEXTURE:
                continue
            count = min(disparities, x + 1)
            place = _scan(values, plane, window, left + x, right + x - count + 1, count, costs)
            if place == NONE:
                continue
            disparity = count - 1 - place
            match = x - disparity
            count = min(disparities, eyes.width - match)
            back = _scan(values, plane, window, right + match, left + match, count, costs)
            if back != NONE and abs(back - disparity) <= 1:
                grid[row, column] = disparity


@kernel
def _like_their_neighbours(grid: Array) -> Array:
    rows, columns = grid.shape
    kept = np.full_like(grid, NONE)
    for row in range(rows):
        for column in range(columns):
            disparity = grid[row, column]
            if disparity == NONE:
                continue
            alike = -1
            for y in range(max(row - _NEIGHBOUR_CELLS, 0), min(row + _NEIGHBOUR_CELLS + 1, rows)):
                for x in range(
                    max(column - _NEIGHBOUR_CELLS, 0), min(column + _NEIGHBOUR_CELLS + 1, columns)
                ):
                    alike += (grid[y, x] != NONE) & (
                        abs(grid[y, x] - disparity) <= _NEIGHBOUR_TOLERANCE_PX
                    )
                if alike >= _MIN_NEIGHBOURS:
                    kept[row, column] = disparity
                    break
    return kept
